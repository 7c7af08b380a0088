"""Verification: the bounds, then the checks. Evidence counts only for the bytes that it was gathered on (R3)."""

import re
import shutil

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks import running
from mandatemarshal.checks.running import CheckResult, CheckSpec
from mandatemarshal.runs import authorship, events, storage, table
from mandatemarshal.runs.escalation import Question
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach, Run, Task
from mandatemarshal.runs.verify import bounds, user_edits

_OF_THE_TASK = "--check"
_OF_THE_PACKET = "the packet"


class _Stopped(Exception):
    """The run has been held or escalated, so there is no point in going on."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def verify(handle: RunHandle, *, prepare: bool = False) -> bool:
    """Run whatever has not yet passed on the observed candidate. If anything is wrong, the run records what."""
    try:
        _enforce(handle)
        faults = (_prepare(handle) if prepare else []) or _run_checks(handle)
        faults = [breach for breach in _enforce(handle) if breach.code != bounds.ARTIFACT_WARNING] + faults
    except _Stopped:
        return False
    if faults:
        if any(breach.keys for breach in faults):  # What is about to be undone may be a person's.
            authorship.keep_trees(handle.store, handle.run.id, handle.candidate.content)
        handle.record(events.SentBack(faults))
    elif handle.run.hold:
        handle.record(events.RunResumed())
    return not faults


def screen(handle: RunHandle) -> bool:
    """Whether the run may go on: the last implementer left nothing that holds the run or needs the Owner."""
    try:
        _enforce(handle)
    except _Stopped:
        return False
    return True


def require_evidence(handle: RunHandle) -> list[Breach]:
    """Refuse unless the observed candidate is within bounds and its checks have passed. Returns the warnings."""
    try:
        breaches = _enforce(handle)
    except _Stopped as stopped:
        raise stopped.refusal from None
    if blocking := [breach for breach in breaches if breach.code != bounds.ARTIFACT_WARNING]:
        raise Refusal(blocking[0].code, " ".join(breach.message for breach in blocking))
    if due := _due(handle):
        cause = f"{text.listed([f'`{spec.command}`' for spec in due])} must pass on this candidate first"
        raise table.refusal("EVIDENCE_REQUIRED", cause, f"Run `mandatemarshal run verify {handle.run.id}`.")
    return breaches


def task_checks(task: Task) -> list[CheckSpec]:
    return [CheckSpec(command, _OF_THE_TASK) for command in task.checks]


def own_checks(run: Run) -> list[CheckSpec]:
    """The checks that this run's caller asked for."""
    specs = task_checks(run.task) if run.task else []
    for item in run.packet.verification if run.packet else []:
        if item.kind == "command":
            stated = re.fullmatch(r"exits?(?: with)?(?: code| status)? ([0-9]{1,3})\.?", item.success.strip().lower())
            specs.append(CheckSpec(item.target, _OF_THE_PACKET, expected_exit=int(stated[1]) if stated else 0))
    return specs


def all_checks(handle: RunHandle) -> list[CheckSpec]:
    """The run's own checks and the standing ones, each command once, with the network that the Owner gave it."""
    standing = handle.in_force.checks(handle.changed)
    online = {spec.command for spec in standing if spec.network}
    unique: dict[tuple[str, int], CheckSpec] = {}
    for spec in own_checks(handle.run) + standing:
        merged = CheckSpec(spec.command, spec.source, spec.command in online, spec.expected_exit)
        unique.setdefault((spec.command, spec.expected_exit), merged)
    return list(unique.values())


def _due(handle: RunHandle) -> list[CheckSpec]:
    passed = [result.spec for result in handle.run.checks if result.passed]
    return [spec for spec in all_checks(handle) if spec not in passed]


def _enforce(handle: RunHandle) -> list[Breach]:
    """Hold or escalate the run for whatever an implementer cannot mend, and return the breaches that one can."""
    if hold := user_edits.hold(handle):
        raise _hold(handle, hold.code, hold.message)
    breaches = bounds.judge(handle)
    if for_the_owner := [breach for breach in breaches if breach.for_owner]:
        question = bounds.question(handle.run, for_the_owner)
        raise _escalate(handle, question, question.code)
    if handle.changed and (asked := storage.question_on(handle.ledger, handle.run, handle.candidate.id)):
        raise _escalate(handle, asked, "RUN_RECEIPT_OWNER_DECISION_PENDING")
    return breaches + _commands_not_run(handle)


def _commands_not_run(handle: RunHandle) -> list[Breach]:
    run = handle.run
    if not (run.commands_seen and run.packet and run.packet.execution_contract.required_commands):
        return []
    from mandatemarshal.runs.verify import commands

    return [
        Breach("RUN_RECEIPT_REQUIRED_COMMAND_MISSING", command, f"The packet requires running `{command}`.")
        for command in commands.unmet(run, [spec.command for spec in all_checks(handle)])
    ]


def _prepare(handle: RunHandle) -> list[Breach]:
    if handle.run.prepared or not handle.in_force.prepare:
        return []
    for spec in handle.in_force.prepare:
        result = _run(handle, spec)
        handle.observe(by_our_command=True)
        if not result.passed:
            return [_failure(handle, result)]
    handle.record(events.Prepared())
    return []


def _run_checks(handle: RunHandle, *, again: bool = False) -> list[Breach]:
    faults = []
    for spec in _due(handle):
        before = handle.candidate.content
        result = _run(handle, spec)
        if handle.observe():
            touched = authorship.changed_paths(handle.store, before, handle.candidate.content)
            if handle.run.packet and not handle.run.packet.unowned(touched) and not again:
                return _run_checks(handle, again=True)  # A check may format what it checks, if it then settles.
            cause = f"{text.listed(touched)} changed while `{spec.command}` ran, so its result is for other bytes"
            advice = "If the check writes there, have git ignore what it writes"
            raise _hold(handle, "RUN_RECEIPT_CHECK_CHANGED_WORKTREE", f"{cause}. {advice}.")
        handle.record(events.CheckRan(result, handle.terms))
        if not result.passed:
            faults.append(_failure(handle, result))
    return faults


def _run(handle: RunHandle, spec: CheckSpec) -> CheckResult:
    if handle.on_activity:
        handle.on_activity(f"Running {spec.command}")
    top, stream = handle.run.worktree, handle.run.id
    return running.run_check(spec, top, trace_stream=stream, sandbox_required=handle.sandbox_required)


def _failure(handle: RunHandle, result: CheckResult) -> Breach:
    """The fault to send back, unless it is not the change's fault: then the run holds, naming the setting."""
    check = f"`{result.command}` (from {result.source})"
    program = result.command.split()[0]
    if result.stopped_by_sandbox:
        remedy = "`network = true` in its [[check]], or `network_checks` in config.toml, gives it the network"
        cause = f"The sandbox stopped {check}. It may write only to the worktree, temp and the cache folder; {remedy}."
        raise _hold(handle, "RUN_RECEIPT_CHECK_STOPPED_BY_SANDBOX", cause)
    if result.exit_code == 127 and re.fullmatch(r"[\w.-]+", program) and _is_missing(handle, result, program):
        cause = f"{check} cannot start, because {program} is not on PATH. Install it, or activate its environment."
        raise _hold(handle, "RUN_RECEIPT_CHECK_NOT_FOUND", cause)
    if result.source not in (_OF_THE_TASK, _OF_THE_PACKET) and _fails_on_base(handle, result.spec):
        remedy = "The Owner mends the base or that setting; passing it with --check makes mending it part of the job"
        raise _hold(handle, "RUN_RECEIPT_CHECK_FAILS_ON_BASE", f"{check} fails without this change too. {remedy}.")
    return Breach("RUN_RECEIPT_CHECK_FAILED", result.command, f"`{result.command}` {result.ending}.")


def _is_missing(handle: RunHandle, result: CheckResult, program: str) -> bool:
    """`cd` is on no PATH either, so the shell's own complaint has to name the program."""
    return not shutil.which(program) and f"{program}: " in (running.output(handle.run.id, result.command) or "")


def _fails_on_base(handle: RunHandle, spec: CheckSpec) -> bool:
    from mandatemarshal.worktree import frozen

    if not handle.changed:
        return True
    with frozen.frozen(handle.store, handle.base.tree) as copy:
        result = running.run_check(
            spec,
            handle.run.worktree,
            trace_stream=f"{handle.run.id}-base",
            sandbox_required=handle.sandbox_required,
            stand_in=copy,
            borrow=frozen.lendable(handle.store, handle.base.tree, handle.candidate.content),
        )
    return not (result.passed or result.stopped_by_sandbox)  # If it builds in a lent folder, the copy proves nothing.


def _escalate(handle: RunHandle, question: Question, code: str) -> _Stopped:
    if not handle.run.question:
        handle.record(events.Escalated(question))
    next_step = f"The run is held until the Owner answers with `mandatemarshal run resolve {handle.run.id}`."
    return _Stopped(Refusal(code, question.escalation.conflict.why_conflict, next_step))


def _hold(handle: RunHandle, code: str, message: str) -> _Stopped:
    handle.hold(Hold(code, message))
    return _Stopped(Refusal(code, message))
