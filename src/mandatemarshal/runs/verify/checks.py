"""Which checks a run requires, and running them. A result counts only for the bytes that it was gathered on (R3)."""

import re
import shutil

from mandatemarshal.base import text
from mandatemarshal.base.records import Hold
from mandatemarshal.checks import running
from mandatemarshal.checks.running import CheckResult, CheckSpec
from mandatemarshal.runs import authorship, events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach, Run, Task

_OF_THE_TASK = "--check"
_OF_THE_PACKET = "the packet"


class Held(Exception):
    """A check failed for a reason that no implementer can mend."""

    def __init__(self, code: str, message: str) -> None:
        self.hold = Hold(code, message)


def task_checks(task: Task) -> list[CheckSpec]:
    return [CheckSpec(command, _OF_THE_TASK) for command in task.checks]


def _own_checks(run: Run) -> list[CheckSpec]:
    """The checks that this run's caller asked for."""
    specs = task_checks(run.task) if run.task else []
    for item in run.packet.verification if run.packet else []:
        if item.kind == "command":
            stated = re.fullmatch(r"exits?(?: with)?(?: code| status)? ([0-9]{1,3})\.?", item.success.strip().lower())
            specs.append(CheckSpec(item.target, _OF_THE_PACKET, expected_exit=int(stated[1]) if stated else 0))
    return specs


def required(handle: RunHandle) -> list[CheckSpec]:
    """The run's own checks and the standing ones, each command once, with the network that the Owner gave it."""
    standing = handle.in_force.checks(handle.changed)
    online = {spec.command for spec in standing if spec.network}
    unique: dict[tuple[str, int], CheckSpec] = {}
    for spec in _own_checks(handle.run) + standing:
        merged = CheckSpec(spec.command, spec.source, spec.command in online, spec.expected_exit)
        unique.setdefault((spec.command, spec.expected_exit), merged)
    return list(unique.values())


def due(handle: RunHandle) -> list[CheckSpec]:
    """The required checks that have not yet passed on the observed candidate."""
    passed = [result.spec for result in handle.run.checks if result.passed]
    return [spec for spec in required(handle) if spec not in passed]


def prepare(handle: RunHandle) -> list[Breach]:
    """Run the `prepare` commands, which may change the candidate. Returns the first failure."""
    if handle.run.prepared or not handle.in_force.prepare:
        return []
    for spec in handle.in_force.prepare:
        result = _run(handle, spec)
        handle.observe(by_our_command=True)
        if not result.passed:
            return [_failure(handle, result)]
    handle.record(events.Prepared())
    return []


def run_due(handle: RunHandle, *, again: bool = False) -> list[Breach]:
    """Run and record each check that is due. Returns the failures."""
    faults = []
    for spec in due(handle):
        before = handle.candidate.content
        result = _run(handle, spec)
        if handle.observe():
            touched = authorship.changed_paths(handle.store, before, handle.candidate.content)
            if handle.run.packet and not handle.run.packet.unowned(touched) and not again:
                return run_due(handle, again=True)  # A check may format what it checks, if it then settles.
            cause = f"{text.listed(touched)} changed while `{spec.command}` ran, so its result is for other bytes"
            advice = "If the check writes there, have git ignore what it writes"
            raise Held("RUN_RECEIPT_CHECK_CHANGED_WORKTREE", f"{cause}. {advice}.")
        handle.record(events.CheckRan(result, handle.terms))
        if not result.passed:
            faults.append(_failure(handle, result))
    return faults


def _run(handle: RunHandle, spec: CheckSpec) -> CheckResult:
    if handle.on_activity:
        handle.on_activity(f"Running {spec.command}")
    top, stream, required = handle.run.worktree, handle.run.id, handle.sandbox_required
    if handle.run.origin is None:
        return running.run_check(spec, top, trace_stream=stream, sandbox_required=required)
    from mandatemarshal.checks.runner import Runner

    seen, setup = handle.candidate, handle.in_force.policy.setup
    with Runner(handle.store, seen.head, trace_stream=stream, setup=setup, sandbox_required=required) as runner:
        done = runner.run(spec, seen.content)
    if done.tree != seen.content:
        if not (handle.run.destination and spec in handle.in_force.prepare):
            cause = f"`{spec.command}` changed tracked files, so its result is for other bytes."
            raise Held("RUN_RECEIPT_CHECK_CHANGED_WORKTREE", cause)
        handle.adopt(done.tree)
    return done.result


def _failure(handle: RunHandle, result: CheckResult) -> Breach:
    """The fault to send back, unless it is not the change's fault: then the run holds, naming the setting."""
    check = f"`{result.command}` (from {result.source})"
    program = result.command.split()[0]
    if result.stopped_by_sandbox:
        remedy = "`network = true` in its [[check]], or `network_checks` in config.toml, gives it the network"
        cause = f"The sandbox stopped {check}. It may write only to the worktree, temp and the cache folder; {remedy}."
        raise Held("RUN_RECEIPT_CHECK_STOPPED_BY_SANDBOX", cause)
    if result.exit_code == 127 and re.fullmatch(r"[\w.-]+", program) and _is_missing(handle, result, program):
        cause = f"{check} cannot start, because {program} is not on PATH. Install it, or activate its environment."
        raise Held("RUN_RECEIPT_CHECK_NOT_FOUND", cause)
    if result.source not in (_OF_THE_TASK, _OF_THE_PACKET) and _fails_on_base(handle, result.spec):
        remedy = "The Owner mends the base or that setting; passing it with --check makes mending it part of the job"
        raise Held("RUN_RECEIPT_CHECK_FAILS_ON_BASE", f"{check} fails without this change too. {remedy}.")
    return Breach("RUN_RECEIPT_CHECK_FAILED", result.command, f"`{result.command}` {result.ending}.")


def _is_missing(handle: RunHandle, result: CheckResult, program: str) -> bool:
    """`cd` is on no PATH either, so the shell's own complaint has to name the program."""
    return not shutil.which(program) and f"{program}: " in (running.output(handle.run.id, result.command) or "")


def _fails_on_base(handle: RunHandle, spec: CheckSpec) -> bool:
    from mandatemarshal.checks.runner import Runner

    if not handle.changed:
        return True
    stream, required = f"{handle.run.id}-base", handle.sandbox_required
    with Runner(handle.store, handle.base.commit, trace_stream=stream, sandbox_required=required) as runner:
        return not runner.run(spec, handle.base.tree).result.passed
