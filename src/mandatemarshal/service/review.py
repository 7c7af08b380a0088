"""`review` and `run review`: verifying and reviewing changes that are already there."""

from collections.abc import Sequence

from mandatemarshal.base import text
from mandatemarshal.gate import coverage, history, review_base
from mandatemarshal.gate import decision as gate
from mandatemarshal.gate.carrying import Checking, run_checks
from mandatemarshal.gate.decision import Coverage
from mandatemarshal.rules import path_waivers
from mandatemarshal.runs import events, steps, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import driver, review_input
from mandatemarshal.runs.receipt import Receipt, receipt
from mandatemarshal.runs.run import Run, Task
from mandatemarshal.runs.verify import checks, contracts
from mandatemarshal.service import launching, runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, LaunchOptions
from mandatemarshal.worktree.project import Project, branch


def review(
    caller: Caller,
    objective: str | None = None,
    checks: Sequence[str] = (),
    options: LaunchOptions = USUAL,
    to: str | None = None,
    *,
    here: bool = False,
) -> Receipt | Coverage:
    """Verify and review the changes that are already there, from the target branch `to` or else the nearest.

    If earlier reviews reach this very commit, no run is opened, and the result is the gate's answer for it. With
    `here`, the checks run in the checkout itself.
    """
    storage.refuse_recursion()
    ledger, project = caller.ledger, caller.workplace()
    task = launching.new_task(caller, objective, checks, options, builds=False)
    with launching.engine_in(caller, project.top, options) as engine:
        run, found = storage.live(ledger, project.top), RunHandle.preview(ledger, project)
        task.to = to or (run.task.to if run and run.task else None)
        task.here = here
        found.run.task = task
        # Asking the gate carries an earlier review over a rebase, so that it is not paid for again (G4).
        checking: Checking = "confined" if caller.sandboxed else "as-caller"
        committed = gate.check(ledger, project, checking=checking, to=task.to) if found.candidate.head else None
        versions = review_base.intermediate(found.store, found.base, found.candidate.head, found.candidate.tree)
        if not run and (done := _already_passed(found, task, review_input.blob_ids(versions))):
            return receipt(done)
        if not (found.changed or versions or (run and (run.reviews or run.question))):
            if committed and committed.how in ("reviewed", "carried"):
                return _checked_too(caller, committed, task).answer()
            if committed and committed.hold:
                return committed.answer()
            since = f"commit {found.base.commit[:10]}" if found.base.commit else "the base"
            next_step = "A review starts from the nearest target branch or, with no remote, from HEAD at first use."
            raise table.refusal("NOTHING_TO_REVIEW", f"nothing in {project.top} has changed since {since}", next_step)
        task.branch = text.storable(branch(project) or "") or None
        if run and _is_for_other_work(run, project, task.branch, found.candidate.head):
            raise steps.already_active(run)
        task.note = review_base.note_on(ledger, project, found.start, found.candidate.head)
        if not (task.objective or (run and run.objective)):
            task.objective = _objective_before_rebase(found)
        launcher = engine.launcher(run or storage.ensure(ledger, project)[0])
        launcher.handle.observe(found.candidate)
        events.require_reviewable(launcher.handle.run)
        launching.set_task(caller, launcher, task, keeps_bound=True)
        if launcher.handle.base != found.base:  # The task has named another target.
            launcher.handle.observe(found.candidate)
        driver.drive(launcher, builds=False)
    return receipt(launcher.handle.run)


def review_run(caller: Caller, name: str | None, options: LaunchOptions = USUAL) -> Receipt:
    """Launch a reviewer for a run, after any verification that is still due, and record its verdict."""
    handle = runs.open_run(caller, name)
    handle.require_live()
    with launching.engine_for(caller, handle.run, options) as engine:
        launcher = engine.launcher(handle.run)
        launcher.handle.observe()
        events.require_reviewable(launcher.handle.run)
        driver.drive(launcher, builds=False, completes=False)
    return receipt(launcher.handle.run)


def _already_passed(found: RunHandle, task: Task, blobs: list[str]) -> Run | None:
    """Return the worktree's last run, if a reviewer that we launched passed exactly this, under the same terms (R3)."""
    run = storage.last_ended(found.ledger, found.run.worktree)
    if not (run and run.phase == "completed" and run.review and run.review.trust == "observed" and run.terms):
        return None
    fix = storage.fix_on(found.ledger, run.project, found.candidate.id)
    excused = run.waived | path_waivers.of_last_run(found.ledger, run.worktree)
    same = (
        run.review.candidate_id == found.candidate.id
        and found.base.tree in (run.terms.base.tree, found.candidate.tree)
        and found.terms.contracts == run.terms.contracts
        and task.objective in (None, run.objective)
        and set(task.checks) <= {result.command for result in run.checks}
        and not contracts.verify(found.in_force.rules, found.changed, [], excused).breaches
        and set(blobs) <= set(run.review.shown)
    )
    return run if same and not (fix and fix.blocks) else None


def _objective_before_rebase(found: RunHandle) -> str | None:
    """Return the objectives under which this change passed before a rebase made it overlap with the target."""
    overlap = review_base.overlap(found.ledger, found.store, found.base, found.candidate.tree)
    objectives = [storage.load(found.ledger, run_id).objective for run_id in overlap.runs] if overlap else []
    return "\n\n".join(dict.fromkeys(filter(None, objectives))) or None


def _checked_too(caller: Caller, covered: gate.GateDecision, task: Task) -> gate.GateDecision:
    """Run the checks that are asked now of a commit that needs no review, and hold it if one fails."""
    span = covered.span
    due = coverage.unchecked(span.ledger, span.project, span.tree, checks.task_checks(task))
    failure = run_checks(span, due, sandbox_required=caller.sandboxed) if due else None
    return covered._replace(how=None, hold=failure) if failure else covered


def _is_for_other_work(run: Run, project: Project, on_branch: str | None, head: str | None) -> bool:
    """Whether the run belongs to another branch, whose objective, checks and findings do not apply to this one."""
    before, was_on = run.candidate and run.candidate.head, run.task and run.task.branch
    if not (before and head and was_on and on_branch) or was_on == on_branch:
        return False
    return bool(history.peel(project, [before])) and not history.contains(project, head, before)
