"""Checks: commands that we run ourselves, confined, recording exactly what ran and how it ended (T4)."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple

from mandatemarshal.base import config, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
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

    @property
    def spec(self) -> CheckSpec:
        return CheckSpec(self.command, self.source, self.network, self.expected_exit)

    @property
    def ending(self) -> str:
        return f"timed out after {self.seconds:.0f} s" if self.exit_code is None else f"exited {self.exit_code}"


class CheckRun(NamedTuple):
    result: CheckResult
    output: str
    tree: str
    """The tree that the check left. If it was given another, it changed files and its result is for neither."""


def run_check(spec: CheckSpec, folder: str, *, trace_stream: str, sandbox_required: bool = False) -> CheckResult:
    from mandatemarshal.sandbox import confine

    settings = config.load()
    network = spec.network or spec.command in settings.network_checks
    ended = confine.run(
        spec.command, folder=folder, timeout=settings.check_timeout, network=network, required=sandbox_required
    )
    keep_output(trace_stream, spec.command, ended.output)
    return result_of(spec, ended)


def result_of(spec: CheckSpec, ended: "Confined") -> CheckResult:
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
