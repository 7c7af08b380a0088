"""The verifiers, in order. A new kind of verification is a file in this package and a line here.

A verifier is a function that takes only what it reads, records nothing, and returns an `Outcome`. Its line here
hands it those things from the run.
"""

from collections.abc import Callable, Iterable

from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.trials import Trials
from mandatemarshal.rules import path_waivers
from mandatemarshal.runs import authorship
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.verify import (
    artifacts,
    checks,
    commands,
    contracts,
    kept_tests,
    ownership,
    portability,
    trial_signals,
    user_edits,
)
from mandatemarshal.runs.verify.outcome import Outcome
from mandatemarshal.worktree import git

Verifier = Callable[[RunHandle], Outcome]

BOUNDS: tuple[Verifier, ...] = (
    lambda on: user_edits.verify(on.store, on.run.id, on.run.packet, on.run.baseline, on.candidate.content),
    lambda on: contracts.verify(on.in_force.rules, on.changed, on.run.misconduct, excused(on)),
    lambda on: kept_tests.verify(
        on.in_force.rules, _tried(on), _project_commands(on), on.run.signals, on.candidate.id, on.run.waived
    ),
    lambda on: commands.verify(commands.Conduct.of(on.run), checks.required(on), on.run.waived),
    lambda on: ownership.verify(on.run.packet, written(on), on.run.waived),
    lambda on: artifacts.verify(on.run.packet, on.folder, on.run.baseline),
    lambda on: portability.verify(on.store, on.run.workspace, on.run.origin, on.candidate),
    lambda on: portability.unignored(on.workspace(), on.run.origin, on.candidate),
)
"""These only read, so they are asked again at every step that relies on them."""

TRIALS: tuple[Callable[[RunHandle, Trials], Outcome], ...] = (
    lambda _, trials: trial_signals.old_tests_fail(trials),
    lambda _, trials: trial_signals.fewer_tests(trials),
    lambda _, trials: trial_signals.new_tests_pass_on_base(trials),
    lambda on, trials: trial_signals.needs_ignored_file(trials, _newer_ignored_files(on, trials)),
)
"""These run a test command again, so they are asked once for each, when all the checks have passed.

Only their signals are stored. To make a signal stop the run, read it in `BOUNDS`, as `kept_tests` does.
"""


def ask(verifiers: Iterable[Verifier], handle: RunHandle) -> Outcome:
    """What these verifiers find in the observed candidate, together."""
    outcome = Outcome()
    for verifier in verifiers:
        outcome.add(verifier(handle))
    return outcome


def written(handle: RunHandle) -> list[str]:
    """The paths that implementers changed. Without a packet nothing bounds them, so they are not looked up."""
    if handle.run.packet is None:
        return []
    if handle.run.origin and handle.run.baseline:  # All that changes in a workspace counts (W1).
        return authorship.changed_paths(handle.store, handle.run.baseline.tree, handle.candidate.content)
    return ownership.written(handle.store, handle.run.baseline, handle.candidate, handle.changed)


def excused(handle: RunHandle) -> set[str]:
    """The breaches that the Owner has excused: by answering an escalation, or by waiving paths for the session."""
    run = handle.run
    return run.waived if run.destination else run.waived | path_waivers.granted(handle.ledger, run.worktree)


def _tried(handle: RunHandle) -> list[CheckResult]:
    return [result for result in handle.run.checks if result.command in handle.run.tried]


def _project_commands(handle: RunHandle) -> list[str]:
    """The checks that were not chosen for this run: the standing ones, and those found in the project's files."""
    found = handle.run.task.found_checks if handle.run.task else []
    return [spec.command for spec in handle.in_force.checks(handle.changed)] + found


def _newer_ignored_files(handle: RunHandle, trials: Trials) -> list[str]:
    """The ignored files that were edited since the base was committed, and are no dependency or cache."""
    own = trials.environment.own_files()
    if not (own and handle.base.commit):
        return []
    committed = int(git.git(handle.store.project, "rev-list", "-1", "--timestamp", handle.base.commit).split()[0])
    return sorted(path for path, edited in own.items() if edited > committed)
