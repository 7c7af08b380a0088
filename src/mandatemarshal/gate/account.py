"""What a PASS keeps of its run: for the people who read about it later, and for a contract that keeps the tests."""

from mandatemarshal.base.records import Record
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.signals import Signal


class Note(Record):
    """A reviewer's finding that did not stop the change."""

    reference: str
    message: str
    overruled: str | None = None
    """The Owner's reason."""


class Ruling(Record):
    """A question that the Owner answered with `continue`."""

    question: str
    answer: str


class Account(Record):
    objective: str | None = None
    reason: str = ""
    residual_risk: str = ""
    checks: list[CheckResult] = []
    signals: list[Signal] = []
    warnings: list[Note] = []
    overruled: list[Note] = []
    decisions: list[Ruling] = []
