"""Which checks a run requires, and running them. A result counts only for the bytes that it was gathered on (R3)."""

import re
from contextlib import suppress
from itertools import takewhile

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.records import Hold
from mandatemarshal.checks import running, signals
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckResult, CheckRun, CheckSpec
from mandatemarshal.checks.signals import Signal
from mandatemarshal.runs import authorship, events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach, Run, Task
from mandatemarshal.runs.verify import ignored_files, obstacles
from mandatemarshal.workspaces import setup_commands
from mandatemarshal.workspaces.setup_commands import SetupFailed

FOUND = "the project's files"
_OF_THE_TASK = "--check"
_OF_THE_PACKET = "the packet"
_NOT_FOUND = 127
_RERUN_SECONDS = 60


class Held(Exception):
    """A check failed for a reason that no implementer can mend."""

    def __init__(self, hold: Hold) -> None:
        self.hold = hold


def task_checks(task: Task) -> list[CheckSpec]:
    given = [CheckSpec(command, _OF_THE_TASK) for command in task.checks]
    return given + [CheckSpec(command, FOUND) for command in task.found_checks]


def _own_checks(run: Run) -> list[CheckSpec]:
    """The checks that this run's caller asked for."""
    return (task_checks(run.task) if run.task else []) + packet_checks(run)


def packet_checks(run: Run) -> list[CheckSpec]:
    specs = []
    for item in run.packet.verification if run.packet else []:
        if item.kind == "command":
            stated = re.fullmatch(r"exits?(?: with)?(?: code| status)? ([0-9]{1,3})\.?", item.success.strip().lower())
            specs.append(CheckSpec(item.target, _OF_THE_PACKET, expected_exit=int(stated[1]) if stated else 0))
    return specs


def is_standing(spec: CheckSpec) -> bool:
    """Whether every change must pass this check, and not only this run's."""
    return spec.source not in (_OF_THE_TASK, _OF_THE_PACKET, FOUND)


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


def runner_for(handle: RunHandle) -> Runner:
    return Runner(
        handle.store,
        handle.candidate.head,
        trace_stream=handle.run.id,
        setup=handle.in_force.policy.setup,
        here=handle.checks_in_place,
        sandbox_required=handle.sandbox_required,
    )


def builders(handle: RunHandle, spec: CheckSpec) -> list[CheckResult]:
    """The checks before this one that left files which it may need."""
    building = {result.command: result for result in handle.run.checks if result.builds}
    earlier = takewhile(lambda each: each != spec, required(handle))
    return [building[each.command] for each in earlier if each.command in building]


def prepare(handle: RunHandle, runner: Runner) -> list[Breach]:
    """Run the `prepare` commands, which may change the candidate. Returns the first failure."""
    if handle.run.prepared or not handle.in_force.prepare or handle.run.place == "nowhere":
        return []
    for spec in handle.in_force.prepare:
        _announce(handle, spec)
        ran = runner.run(spec, handle.candidate.content, new_files=True)
        if handle.checks_in_place:
            handle.observe(by_our_command=True)
        elif ran.tree != handle.candidate.content:
            handle.adopt(ran.tree)
        if not ran.result.passed:
            return [_failure(handle, runner, ran)]
    handle.record(events.Prepared())
    return []


def run_due(handle: RunHandle, runner: Runner, *, again: bool = False) -> list[Breach]:
    """Run and record each check that is due, after those whose output it may need. Returns the failures."""
    wanted = due(handle)
    if wanted and not handle.checks_in_place:
        wanted += [result.spec for result in builders(handle, wanted[-1])]
    specs = [spec for spec in required(handle) if spec in wanted]
    failures: list[CheckRun] = []
    differences: list[ignored_files.Difference] = []
    for spec in specs:
        before = handle.candidate.content
        ran, flaky = _run_twice_if_need_be(handle, runner, spec)
        after = handle.candidate.content if handle.observe() else ran.tree
        if after != before:
            touched = authorship.changed_paths(handle.store, before, after)
            if not again and _takes_on(handle, touched, after):
                return run_due(handle, runner, again=True)
            cause = f"{text.listed(touched)} changed while `{spec.command}` ran, so its result is for other bytes"
            advice = "If the check writes there, have git ignore what it writes, or make it a `prepare` command"
            raise Held(Hold("RUN_RECEIPT_CHECK_CHANGED_WORKTREE", f"{cause}. {advice}."))
        if spec == specs[-1]:  # Until the last one is recorded it stays due, so a kill cannot skip this.
            results = {result.command: result for result in (*handle.run.checks, ran.result)}
            differences = ignored_files.compare(handle, runner, [results[each.command] for each in required(handle)])
        if differences or not ran.result.passed:  # The reviewer will be shown what changed since.
            authorship.keep_trees(handle.store, handle.run.id, before)
        overturned = [events.CheckRan(difference.failure, handle.terms) for difference in differences]
        handle.record(events.CheckRan(ran.result, handle.terms, flaky), *overturned)
        if not ran.result.passed:
            failures.append(ran)
            if ran.result.stopped_by_sandbox:
                break
    explained = [difference.failure.spec for difference in differences]
    faults = [_failure(handle, runner, ran) for ran in failures if ran.result.spec not in explained]
    return faults + [_failed(*difference) for difference in differences]


def _takes_on(handle: RunHandle, touched: list[str], tree: str) -> bool:
    """Make what a check formatted the candidate, if the packet owns it. The user's checkout is never written (W4)."""
    if handle.run.packet is None or handle.run.packet.unowned(touched):
        return False
    if handle.candidate.content != tree and handle.run.origin and handle.run.destination:
        # It would be delivered, so a check may rewrite only what an implementer wrote, and delete nothing.
        written = authorship.changed_paths(handle.store, handle.run.origin.candidate.content, handle.candidate.content)
        if set(touched) <= set(written) and all(handle.store.entries(tree, touched).values()):
            handle.adopt(tree)
    return handle.candidate.content == tree


def _run_twice_if_need_be(handle: RunHandle, runner: Runner, spec: CheckSpec) -> tuple[CheckRun, list[Signal]]:
    """Run a check, and once more if it fails quickly. Returns the last run, and a signal if it is flaky."""
    tree = handle.candidate.content
    earlier = runner.recall(spec, tree)
    ran = _run(handle, runner, spec)
    if _may_be_flaky(ran) and ran.result.seconds < _RERUN_SECONDS and ran.tree == tree:
        earlier = ran
        runner.forget_output()  # What the failure left behind must not make it pass.
        for builder in builders(handle, spec):
            runner.run(builder.spec, tree)
        ran = _run(handle, runner, spec)
    if not (earlier and _may_be_flaky(earlier) and ran.result.passed):
        return ran, []
    running.keep_output(signals.stream(handle.run.id, "flaky"), spec.command, earlier.output)
    names = signals.storable_names(earlier.summary.failing)
    words = f"{earlier.result.ending} and then passed, on the same bytes" + (f": {text.listed(names)}" if names else "")
    return ran, [signals.about(spec.command, "flaky", words, names)]


def _run(handle: RunHandle, runner: Runner, spec: CheckSpec) -> CheckRun:
    _announce(handle, spec)
    if spec == required(handle)[-1]:
        return runner.run(spec, handle.candidate.content)
    there_before = runner.written_ignored()
    ran = runner.run(spec, handle.candidate.content)
    builds = handle.checks_in_place or not set(runner.written_ignored()).issubset(there_before)
    return ran._replace(result=msgspec.structs.replace(ran.result, builds=builds))


def _may_be_flaky(ran: CheckRun) -> bool:
    """Whether the check itself failed, where a timeout, the sandbox or a missing program did not stop it."""
    return not (ran.result.passed or ran.result.stopped_by_sandbox or ran.result.exit_code in (None, _NOT_FOUND))


def _announce(handle: RunHandle, spec: CheckSpec) -> None:
    if handle.on_activity:
        handle.on_activity(f"Running {spec.command}")


def _failure(handle: RunHandle, runner: Runner, ran: CheckRun) -> Breach:
    """The fault to send back, unless it is not the change's fault: then the run holds, naming the setting."""
    result = ran.result
    if result.stopped_by_sandbox:
        raise Held(obstacles.stopped_by_sandbox(result))
    unstarted = obstacles.cannot_start(handle, ran, is_first=False)
    if (unstarted or is_standing(result.spec)) and (on_base := _failure_on_base(handle, runner, ran)):
        if unstarted and obstacles.cannot_start(handle, on_base, is_first=False):
            raise Held(unstarted)
        if is_standing(result.spec):
            raise Held(obstacles.fails_on_base(handle, on_base))
    return _failed(result, result.missed(ran.output))


def _failed(result: CheckResult, explanation: str = "") -> Breach:
    message = f"`{result.command}` {result.ending}. {explanation}".rstrip()
    return Breach("RUN_RECEIPT_CHECK_FAILED", result.command, message)


def _failure_on_base(handle: RunHandle, runner: Runner, ran: CheckRun) -> CheckRun | None:
    """How a check that failed on the candidate fails on the base. None if it passes there."""
    spec = ran.result.spec
    if not handle.changed:
        return ran
    recalled = runner.recall(spec, handle.base.tree)
    if recalled and recalled.result.passed:  # A failure is tried again: the Owner may have mended its cause.
        return None
    runner.forget_output()
    earlier = [result.spec for result in builders(handle, spec)] if spec in required(handle) else []
    runs = [runner.run(each, handle.base.tree, trace_stream=f"{handle.run.id}-base") for each in (*earlier, spec)]
    return None if runs[-1].result.passed else runs[-1]


def setup_failure(handle: RunHandle, runner: Runner, failed: SetupFailed) -> Breach:
    """The fault to send back if the change broke setup. The run holds if setup fails without the change too."""
    trees = (handle.base.tree, handle.candidate.content)
    if len({setup_commands.inputs(handle.store, tree, handle.in_force.policy.setup) for tree in trees}) > 1:
        with suppress(SetupFailed):
            runner.folder_with(handle.base.tree)
            return Breach(failed.code, "[[setup]]", f"{failed.cause.rstrip('.')}. It works without this change.")
    raise Held(Hold(failed.code, failed.message))
