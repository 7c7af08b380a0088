"""Checks: commands that we run ourselves, confined, recording exactly what ran and how it ended (T4)."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.checks.summaries import Counts, Summary
from mandatemarshal.ledger import trace

if TYPE_CHECKING:
    from mandatemarshal.sandbox.confine import Confined

LENGTH_LIMIT = 20_000


class CheckSpec(Record):
    command: str
    source: str
    """The setting that asks for it, in words that the Owner can act on."""
    network: bool = False
    expected_exit: int = 0


class CheckResult(Record):
    command: str
    source: str
    passed: bool
    seconds: float
    sandbox: str
    """What confined it, or `none`."""
    exit_code: int | None = None
    """Unset if it timed out."""
    stopped_by_sandbox: bool = False
    network: bool = False
    expected_exit: int = 0
    tests: Counts | None = None
    base_tests: Counts | None = None
    """Each is set where the runner's output shows it."""
    still_failing: list[str] = []
    """The tests that failed on the base and still do as the base has them, so that editing tests made this pass."""
    builds: bool = False
    """Whether it left files that a later check may need."""

    @property
    def spec(self) -> CheckSpec:
        return CheckSpec(self.command, self.source, self.network, self.expected_exit)

    @property
    def ending(self) -> str:
        return f"timed out after {self.seconds:.0f} s" if self.exit_code is None else f"exited {self.exit_code}"

    @property
    def tally(self) -> str:
        """Its counts beside the base's, in words. Empty if it printed none."""
        on_base = f" (base: {self.base_tests})" if self.base_tests else ""
        return f"{self.tests or 'no counts'}{on_base}" if self.tests or self.base_tests else ""

    @property
    def how_it_came_to_pass(self) -> str:
        """`still_failing`, as a sentence."""
        names = text.listed(self.still_failing)
        return f"These failed on the base, and as the base has them they still do, so the tests changed: {names}"


class CheckRun(NamedTuple):
    result: CheckResult
    output: str
    tree: str
    """The tree that the check left. If it was given another, it changed files and its result is for neither."""
    summary: Summary
    """Read from the whole output, of which a recalled run has only an excerpt."""

    @property
    def failed(self) -> bool:
        """Whether it failed, or exited 0 while it reported failures."""
        return not self.result.passed or self.summary.has_failures


def result_of(spec: CheckSpec, ended: "Confined", summary: Summary) -> CheckResult:
    passed = ended.exit_code == spec.expected_exit
    return CheckResult(
        command=spec.command,
        source=spec.source,
        passed=passed,
        seconds=round(ended.seconds, 2),
        sandbox=ended.sandbox or "none",
        exit_code=ended.exit_code,
        stopped_by_sandbox=ended.stopped_by_sandbox and not passed,
        network=spec.network,
        expected_exit=spec.expected_exit,
        tests=summary.counts,
    )


def require_usable(command: str) -> None:
    """A check is stored and run to the letter, so what cannot be is refused at once."""
    if not command.strip():
        raise Refusal("RUN_RECEIPT_FIELD_EMPTY", "a check is empty, and so could never fail")
    if len(command) > LENGTH_LIMIT:
        raise Refusal(
            "CHECK_INVALID", f"a check is over the limit of {LENGTH_LIMIT:,} characters", "Put it in a script."
        )
    if "\0" in command or text.storable(command) != command:
        raise Refusal("CHECK_INVALID", f"the check {command!a} is not text that a shell can run")
    if (blanked := text.without_tokens(command)) != command:
        cause = f"the check `{blanked}` holds a credential, which the ledger would keep"
        raise Refusal("CHECK_INVALID", cause, "Have the check read it from a file.")  # T5


def keep_output(trace_stream: str, command: str, printed: str) -> None:
    trace.keep(trace_stream, _trace_name(command), printed)


def output(trace_stream: str, command: str) -> str | None:
    """An excerpt of what the check last printed, while the trace lasts."""
    return trace.recall(trace_stream, _trace_name(command))


def _trace_name(command: str) -> str:
    return f"check-{hashlib.sha256(text.storable(command).encode()).hexdigest()[:16]}.txt"
