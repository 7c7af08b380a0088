"""Signals: measured facts about what a passing check is worth. A signal is never a verdict (E2)."""

from typing import Literal

from mandatemarshal.base.records import Record

Kind = Literal["old-tests-fail", "new-tests-pass-on-base", "fewer-tests", "needs-ignored-file", "flaky"]


class Signal(Record):
    kind: Kind
    message: str
    check: str | None = None
    """The command that showed it."""
