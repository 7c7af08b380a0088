"""The checks of a run for which nobody has set any: those that `init` would find, as far as they work."""

from contextlib import suppress

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.checks import discovery
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.checks.trials import names_tests, runs_tests
from mandatemarshal.runs import events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Task
from mandatemarshal.runs.verify import checks


def adopt(handle: RunHandle) -> None:
    """Add the project's usual checks to the observed run's task, if it has no other check.

    One that passes neither on the base nor on the change says nothing about the change, and is left out with a note.
    One that was adopted stays, so that deleting a failing test target does not drop it.
    Where a contract keeps the tests, only a standing check that runs tests takes their place.
    The base's are then found too.
    """
    if _has_chosen_checks(handle):
        return
    task = handle.run.task or Task(builds=False)
    with checks.runner_for(handle) as runner:
        found, standing = discovery.checks(handle.run.worktree), handle.in_force.checks(handle.changed)
        if _keeps_tests(handle) and not task.found_checks:
            with suppress(Refusal):  # If the base cannot be set up, the contract is reported as unchecked.
                is_tested = any(_tests_the_base(handle, runner, spec) for spec in standing)
                found = [] if is_tested else discovery.checks(runner.folder_with(handle.base.tree)) + found
        known = task.found_checks + [spec.command for spec in standing]
        new = [command for command in dict.fromkeys(found) if command not in known]
        usable = [command for command in new if _is_usable(handle, runner, CheckSpec(command, checks.FOUND))]
    notes = [task.note] if task.note else []
    if left_out := [f"`{command}`" for command in new if command not in usable]:
        note = f"Left out, since it does not pass cleanly with or without this change: {text.listed(left_out)}."
        notes += [] if note in (task.note or "") else [note]
    adopted = msgspec.structs.replace(task, found_checks=task.found_checks + usable, note=" ".join(notes) or None)
    if adopted != handle.run.task:
        handle.record(events.TaskSet(adopted))


def adopt_for_kept_tests(handle: RunHandle) -> None:
    """Do the same for any run, whatever its packet checks, if a contract keeps the tests."""
    if _keeps_tests(handle):
        adopt(handle)


def are_still_to_find(handle: RunHandle) -> bool:
    """Whether a contract keeps the tests, and a Parent's run has not yet looked for the commands that run them."""
    return not handle.run.task and _keeps_tests(handle) and not _has_chosen_checks(handle)


def _has_chosen_checks(handle: RunHandle) -> bool:
    of_policy = [check.command for check in handle.in_force.policy.checks]  # Their `paths` are the Owner's choice.
    if _keeps_tests(handle):
        return any(map(names_tests, of_policy + [spec.command for spec in handle.in_force.checks(handle.changed)]))
    return bool(of_policy) or any(spec.source != checks.FOUND for spec in checks.required(handle))


def _keeps_tests(handle: RunHandle) -> bool:
    return any(rule.keep_tests for rule in handle.in_force.rules)


def _tests_the_base(handle: RunHandle, runner: Runner, spec: CheckSpec) -> bool:
    tree = handle.base.tree
    ran = runner.recall(spec, tree) or runner.run(spec, tree, trace_stream=f"{handle.run.id}-base")
    return runs_tests(ran.result)


def _is_usable(handle: RunHandle, runner: Runner, spec: CheckSpec) -> bool:
    """Whether the check passes, and changes no file, on the base or else on the change."""
    if (recalled := runner.recall(spec, handle.base.tree)) and recalled.result.passed:
        return True
    if handle.on_activity:
        handle.on_activity(f"Trying {spec.command}")
    for tree in (handle.base.tree, handle.candidate.content):
        try:
            ran = runner.run(spec, tree, trace_stream=f"{handle.run.id}-base")
        except Refusal:  # There is no sandbox for it, or the workspace cannot be set up.
            continue
        if ran.result.passed and ran.tree == tree:
            return True
        if ran.result.exit_code is None:  # Waiting out the timeout once is enough.
            return False
    return False
