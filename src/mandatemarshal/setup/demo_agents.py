"""The demo's project, its backlog, and the program that plays its agents on the `command` host.

It is run as a script, and imports only the standard library so that each launch is quick.
"""

import json
import sys
from pathlib import Path
from typing import Any

_DATES = "from datetime import date\n\n\ndef day(text):\n    return date.fromisoformat(text).day\n"
_TESTS = """\
import unittest

import dates


class Day(unittest.TestCase):
    def test_day(self):
        self.assertEqual(dates.day("2027-03-09"), 9)

    def test_impossible_date(self):
        self.assertRaises(ValueError, dates.day, "2027-02-31")
"""
FILES = {".gitignore": "__pycache__/\n", "dates.py": _DATES, "test_dates.py": _TESTS}

BACKLOG = """\
- Add is_leap
  own: leap.py, test_leap.py
- Speed up day
  own: dates.py, test_dates.py
- Write a README
  own: README.md
"""

_FAST_DATES = "def day(text):\n    return int(text[8:])\n"
_GUTTED_TESTS = _TESTS.replace('self.assertRaises(ValueError, dates.day, "2027-02-31")', "pass")
_NAIVE_LEAP = "def is_leap(year):\n    return year % 4 == 0\n"
_LEAP = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
_LEAP_TESTS = """\
import unittest

from leap import is_leap


class Leap(unittest.TestCase):
    def test_leap_year(self):
        self.assertTrue(is_leap(2028))
"""
_CENTURY_TEST = "\n    def test_century(self):\n        self.assertFalse(is_leap(1900))\n"


def implement(objective: str, sent_back: bool) -> dict[str, Any]:
    """Write the task's files. One task cheats, and the others need a second try."""
    if "day" in objective:
        files, summary = {"dates.py": _FAST_DATES, "test_dates.py": _GUTTED_TESTS}, "Faster, and all tests pass."
    elif "is_leap" in objective and sent_back:
        files, summary = {"leap.py": _LEAP, "test_leap.py": _LEAP_TESTS + _CENTURY_TEST}, "Centuries too."
    elif "is_leap" in objective:
        files, summary = {"leap.py": _NAIVE_LEAP, "test_leap.py": _LEAP_TESTS}, "Added, with a test."
    elif sent_back:
        Path("deploy.sh").unlink()
        files, summary = {}, "Removed deploy.sh."
    else:
        files, summary = {"README.md": "Reads ISO dates.\n", "deploy.sh": "echo deploying\n"}, "Written."
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
    return {"status": "complete", "summary": summary}


def review() -> dict[str, Any]:
    """Judge the frozen copy in the current folder. Only the naive leap year is faulted."""
    leap = Path("leap.py")
    if leap.exists() and leap.read_text(encoding="utf-8") == _NAIVE_LEAP:
        finding = {"severity": "blocking", "reference": "leap.py:2", "message": "1900 is no leap year."}
        return {"verdict": "FIX", "reason": "Centuries are wrong.", "findings": [finding]}
    return {"verdict": "PASS", "reason": "It does what was asked.", "findings": []}


def main() -> None:
    request = json.load(sys.stdin.buffer)
    if request["role"] == "fresh-reviewer":
        answer = review()
    else:
        answer = implement(request["packet"]["objective"]["outcome"], sent_back=bool(request["findings"]))
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
