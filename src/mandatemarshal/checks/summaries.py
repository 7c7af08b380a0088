"""Reads what a test runner printed: how many tests passed, failed and were skipped, and which ones failed."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from mandatemarshal.base.records import Record

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\([A-Z]")
_LINE_LIMIT = 500
_FAILED = ("failed", "fail", "failures", "error", "errors", "cancelled", "unexpected successes")
_SKIPPED = ("skipped", "skip", "ignored", "todo", "xfailed", "xpassed", "expected failures", "expected fail")
"""A test that is expected to fail holds the code to nothing, so it counts as skipped."""


class Counts(Record):
    passed: int
    failed: int
    skipped: int

    def __str__(self) -> str:
        numbers = {"passed": self.passed, "failed": self.failed, "skipped": self.skipped}
        return ", ".join(f"{number:,} {word}" for word, number in numbers.items() if number or word == "passed")


class Summary(Record):
    counts: Counts | None = None
    failing: list[str] = []
    packages: int = 0
    """The Go packages whose tests passed. Without `-v`, `go test` counts nothing finer."""

    @property
    def has_failures(self) -> bool:
        return bool(self.counts.failed if self.counts else self.failing)


class _Format(NamedTuple):
    summary: str
    """Matches a summary. A format that prints several has them added up by `to_counts`."""
    to_counts: Callable[[list[str]], Counts | None]
    failing: str
    """Matches a line that names a failing test, in whichever group."""


def read(output: str) -> Summary:
    """The summary that was printed last. An earlier one may be a look-alike that a test printed."""
    plain = "\n".join(line[:_LINE_LIMIT].rstrip() for line in _TERMINAL_CODES.sub("", output).splitlines())
    found = [(matches, each) for each in _FORMATS if (matches := list(re.finditer(each.summary, plain, re.MULTILINE)))]
    if not found:
        return Summary(failing=_names(_PYTEST.failing, plain))  # `pytest -qq` names failures, and prints no summary.
    matches, last = max(found, key=lambda pair: pair[0][-1].end())
    summaries = [match[0] for match in matches]
    packages = sum(line.startswith("ok ") and "[no tests to run]" not in line for line in summaries)
    return Summary(last.to_counts(summaries), _names(last.failing, plain), packages)


def _names(pattern: str, plain: str) -> list[str]:
    matches = re.finditer(pattern, plain, re.MULTILINE)
    names = (next(filter(None, match.groups())) for match in matches)
    return list(dict.fromkeys(re.sub(r"\n +", " ", name) for name in names))  # Mocha gives each suite its own line.


def _counts(numbers: Counter[str]) -> Counts:
    failed, skipped = (sum(numbers[word] for word in words) for words in (_FAILED, _SKIPPED))
    return Counts(numbers["passed"] + numbers["pass"], failed, skipped)


def _numbers(summary: str, pattern: str = r"(?P<number>\d+) (?P<word>expected fail|[a-z]+)") -> Counter[str]:
    numbers: Counter[str] = Counter()
    for match in re.finditer(pattern, summary):
        numbers[match["word"]] += int(match["number"])
    return numbers


def _count_last(summaries: list[str]) -> Counts:
    return _counts(_numbers(summaries[-1]))


def _count_all(summaries: list[str]) -> Counts:
    return _counts(_numbers("\n".join(summaries)))


def _count_node(summaries: list[str]) -> Counts:
    return _counts(_numbers(summaries[-1], r"(?P<word>[a-z]+) (?P<number>\d+)"))


def _count_tape(summaries: list[str]) -> Counts:
    """Tape counts assertions, and has those that are still to do among the passed."""
    numbers = _numbers(summaries[-1], r"(?P<word>[a-z]+) +(?P<number>\d+)")
    return Counts(max(0, numbers["pass"] - numbers["todo"]), numbers["fail"], numbers["todo"])


def _count_mocha(summaries: list[str]) -> Counts:
    numbers = _numbers(summaries[-1])
    return Counts(numbers["passing"], numbers["failing"], numbers["pending"])


def _count_unittest(summaries: list[str]) -> Counts:
    counts = _counts(_numbers(summaries[-1], r"(?P<word>[a-z][a-z ]*)=(?P<number>\d+)"))
    ran = int(summaries[-1].split()[1])
    return Counts(max(0, ran - counts.failed - counts.skipped), counts.failed, counts.skipped)


def _count_go(lines: list[str]) -> Counts | None:
    if not any(line.startswith("=== RUN") for line in lines):
        return None
    return _counts(Counter(line.split()[1].lower().rstrip(":") for line in lines if line.lstrip().startswith("---")))


_PYTEST = _Format(
    r"^(?:=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$",
    _count_last,
    r"^(?:FAILED|ERROR|SUBFAILED(?:\(.*?\)|\[.*?\])) ([^\s\[]+\.\w+(?:::[^\s\[]+)?(?:\[.*?\])?)(?: - .*)?$",
)
_UNITTEST = _Format(
    r"^Ran \d+ tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$",
    _count_unittest,
    r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \([\w.]+\))",
)
_NODE = _Format(
    r"^[#\u2139] tests \d+\n(?:[#\u2139] (?:suites|pass|fail|cancelled|skipped|todo) \d+\n?)+",
    _count_node,
    r"^ *(?:not ok \d+ - (?!.* # TODO)(.+)|\u2716 (.+) \([\d.]+ms\))$",
)
_TAPE = _Format(
    r"^# tests \d+\n# pass  \d+(?:\n# (?:todo|fail)  \d+)*$",
    _count_tape,
    r"^# (.+)\n(?:(?!# ).*\n)*?not ok \d+(?!.* # TODO)\b",
)
_MOCHA = _Format(
    r"^  \d+ passing \(\d+[a-z]+\)(?:\n  \d+ (?:pending|failing))*$",
    _count_mocha,
    r"^  \d+\) (.+(?:\n {7,}\S.*)*?):$",
)
_JEST = _Format(
    r"^Tests: +(?:\d+ [a-z]+, )*\d+ total$",
    _count_last,
    r"^(?: ?FAIL +(\S+).*\n +\u25cf Test suite failed to run| +\u25cf (?!Console$|Test suite failed to run$)(.+))$",
)
_VITEST = _Format(
    r"^ +Tests +(?:no tests|\d+ [a-z ]+(?:\| \d+ [a-z ]+)*\(\d+\))$",
    _count_last,
    r"^ FAIL +(\S.*?)(?: \[ .* \])?$",
)
_CARGO = _Format(
    r"^test result: (?:ok|FAILED)\. \d+ passed; \d+ failed; \d+ ignored;",
    _count_all,
    r"^(?:test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. FAILED|---- (.+?)(?: \(line \d+\))? stdout ----)$",
)
_GO = _Format(
    r"^(?:=== RUN | *--- (?:PASS|FAIL|SKIP): |(?:ok  |FAIL|\?   )\t\S.*)",
    _count_go,
    r"^(?: *--- FAIL: (\S+)|FAIL\t(\S+) \[(?:build|setup) failed\])",
)
_FORMATS = (_PYTEST, _UNITTEST, _NODE, _TAPE, _MOCHA, _JEST, _VITEST, _CARGO, _GO)
