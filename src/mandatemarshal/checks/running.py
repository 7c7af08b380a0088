"""Checks: commands that we run ourselves, confined, recording exactly what ran and how it ended (T4)."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Denial, Record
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
    old_tests_unknown: bool = False
    builds: bool = False
    """Whether it left files that a later check may need."""
    denied: Denial | None = None
    """What its output shows that the sandbox kept from it. A suite may skip tests for that, and still pass."""
    withheld_variables: list[str] = []
    """Those that it did not get, because they look secret."""

    @property
    def spec(self) -> CheckSpec:
        return CheckSpec(self.command, self.source, self.network, self.expected_exit)

    @property
    def ending(self) -> str:
        return f"timed out after {self.seconds:.0f} s" if self.exit_code is None else f"exited {self.exit_code}"

    @property
    def denial(self) -> str:
        """What the sandbox kept from it, with the setting that allows that, as sentences. Empty if nothing."""
        from mandatemarshal.sandbox import denials

        return denials.explain(self.denied)

    def missed(self, output: str) -> str:
        """What this failing check may have lacked through no fault of the change, as sentences. Empty if nothing."""
        from mandatemarshal.sandbox import denials

        hints = [self.denial, denials.explain_withheld(self.withheld_variables, output)]
        if self.sandbox != "none" and not (self.denied or self.network) and denials.mentions_refused_connection(output):
            hints.append("A connection was refused. A local server needs `network_checks` in config.toml.")
        return " ".join(filter(None, hints))

    @property
    def limits(self) -> list[str]:
        """What it lacked that may have made it skip tests, in sentences. For private eyes, as they name variables."""
        lacked = [self.denial] if self.denied else []
        if self.tests and self.tests.skipped:
            if self.withheld_variables:
                lacked.append(f"It skipped tests, and did not get {text.listed(self.withheld_variables, 30)}.")
            if self.sandbox == "bubblewrap" and not (self.network or self.denied):
                lacked.append("It had no network, so any test that needs a server on this machine could not run.")
        return lacked

    @property
    def tally(self) -> str:
        """The check's counts beside the base's, in words. Empty if it printed none."""
        on_base = f" (base: {self.base_tests})" if self.base_tests else ""
        return f"{self.tests or 'no counts'}{on_base}" if self.tests or self.base_tests else ""

    @property
    def notes(self) -> list[str]:
        """What its trials showed that is no signal, in sentences."""
        notes = []
        if self.still_failing:
            cause = "These tests failed on the base, and as the base has them they still do. Editing tests made it pass"
            notes.append(f"{cause}: {text.listed(self.still_failing)}.")
        if self.old_tests_unknown:
            notes.append("The base's tests timed out or could not be set up, so it is unknown whether they still pass.")
        return notes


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
        denied=ended.denial,
        withheld_variables=ended.withheld,
    )


def require_usable(command: str) -> None:
    """Refuse a check that cannot be stored and run to the letter."""
    from mandatemarshal.base import redaction

    if not command.strip():
        raise Refusal("RUN_RECEIPT_FIELD_EMPTY", "a check is empty, and so could never fail")
    if len(command) > LENGTH_LIMIT:
        raise Refusal(
            "CHECK_INVALID", f"a check is over the limit of {LENGTH_LIMIT:,} characters", "Put it in a script."
        )
    if "\0" in command or text.storable(command) != command:
        raise Refusal("CHECK_INVALID", f"the check {command!a} is not text that a shell can run")
    if place := redaction.typed_password(command):
        cause = f"a check holds a credential, in {place}, and the ledger and attestations would keep it"
        raise Refusal("CHECK_INVALID", cause, "Export it, and name its variable under `check_env` in config.toml.")


def keep_output(trace_stream: str, command: str, printed: str) -> None:
    trace.keep(trace_stream, _trace_name(command), printed)


def output(trace_stream: str, command: str) -> str | None:
    """An excerpt of what the check last printed, while the trace lasts."""
    return trace.recall(trace_stream, _trace_name(command))


def _trace_name(command: str) -> str:
    return f"check-{hashlib.sha256(text.storable(command).encode()).hexdigest()[:16]}.txt"
