"""Signals: measured facts about what a passing check is worth. A signal is never a verdict (E2)."""

from collections.abc import Sequence
from typing import Literal

from mandatemarshal.base import text
from mandatemarshal.base.records import Record
from mandatemarshal.checks import running

Kind = Literal["old-tests-fail", "new-tests-pass-on-base", "fewer-tests", "needs-ignored-file", "flaky"]

NAMES_LIMIT = 100


class Signal(Record):
    kind: Kind
    message: str
    check: str | None = None
    """The command that showed it."""
    tests: list[str] = []
    """The tests that it is about, as the runner names them."""


def about(command: str, kind: Kind, words: str, tests: Sequence[str] = ()) -> Signal:
    """A signal whose message is the command followed by `words`."""
    return Signal(kind, text.one_line(f"`{text.opening(command, 200)}` {words}."), command, list(tests))


def storable_names(names: Sequence[str]) -> list[str]:
    """Tests' names as the ledger may keep them: few, short and without secrets (T5)."""
    return [text.excerpt(text.one_line(name), 200) for name in names[:NAMES_LIMIT]]


def stream(run_id: str, kind: Kind) -> str:
    """The trace stream of the output that shows a signal. `fewer-tests` shows in the check's own."""
    return run_id if kind == "fewer-tests" else f"{run_id}-{kind}"


def excerpt(run_id: str, signal: Signal) -> str | None:
    """What the run that showed a signal printed, while the trace lasts."""
    return running.output(stream(run_id, signal.kind), signal.check or "")
