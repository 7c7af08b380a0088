"""`review` and `run review`: verifying and reviewing changes that are already there."""

from collections.abc import Sequence

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.redaction import Secrets
from mandatemarshal.gate import coverage, history, review_base
from mandatemarshal.gate import decision as gate
from mandatemarshal.gate.carrying import Checking, run_checks
from mandatemarshal.gate.decision import Coverage
from mandatemarshal.rules import path_waivers
from mandatemarshal.runs import events, inheriting, opening, steps, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import driver, review_input
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.runs.receipt import Receipt, receipt
from mandatemarshal.runs.run import Origin, Run, Task
from mandatemarshal.runs.verify import checks, contracts, found_checks
from mandatemarshal.service import launching, runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, Engine, LaunchOptions
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.project import Project, branch


def review(
    caller: Caller,
    objective: str | None = None,
    checks: Sequence[str] = (),
    options: LaunchOptions = USUAL,
    to: str | None = None,
    *,
    here: bool = False,
    commit: str | None = None,
) -> Receipt | Coverage:
    """Verify and review the changes that are already there, from the target branch `to` or else the nearest.

    With `commit`, exactly that revision is reviewed, whatever else the worktree holds. If earlier reviews reach the
    commit, no run is opened, and the result is the gate's answer for it. With `here`, the checks run in the checkout.
    """
    storage.refuse_recursion()
    if here and commit is not None:
        raise Refusal("ARGUMENT_INVALID", "a commit is checked apart from the checkout", "Leave out --here.")
    ledger, project = caller.ledger, caller.workplace()
    task = launching.new_task(caller, objective, checks, options, Secrets.around(project.top), builds=False)
    with launching.engine_in(caller, project.top, options) as engine:
        run, found = storage.live(ledger, project.top), RunHandle.preview(ledger, project)
        task.to = to or (run.task.to if run and run.task else None)
        task.here = here
        found.run.task = task
        if commit is not None:
            origin = opening.at_commit(found.store, gate.commit_of(project, commit))
            if not _is_the_open_runs(origin, run, found):
                task.commit = origin.candidate.head
                return _review_commit(caller, project, task, origin, options)
        return _review_worktree(engine, run, found, task)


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


def require_change(handle: RunHandle) -> None:
    """Refuse to pay for the review of a candidate that has nothing new, in its files or in its history."""
    if not (handle.changed or _versions(handle) or handle.run.phase == "passed"):
        raise _nothing_to_review(handle)


def _review_worktree(engine: Engine, run: Run | None, found: RunHandle, task: Task) -> Receipt | Coverage:
    """Review the worktree as it was `found`, in its open `run` or else in a new one."""
    caller, ledger, project = engine.caller, found.ledger, found.store.project
    committed = _ask_gate(caller, project, "HEAD", task) if found.candidate.head else None
    versions = _versions(found)
    if not run and (done := _already_passed(found, task, review_input.blob_ids(versions))):
        return receipt(done)
    if not (found.changed or versions or (run and (run.reviews or run.question))):
        return _without_review(caller, found, committed, task)
    task.branch = text.storable(branch(project) or "") or None
    if run and _is_for_other_work(run, project, task.branch, found.candidate.head):
        raise steps.already_active(run)
    if run is None:
        inheriting.sources(found)  # If it has to wait, no run is opened.
    launcher = engine.launcher(run or storage.ensure(ledger, project, by=caller.actor)[0])
    launcher.handle.observe(found.candidate)
    return _carry_out(caller, launcher, found, task)


def _review_commit(
    caller: Caller, project: Project, task: Task, origin: Origin, options: LaunchOptions
) -> Receipt | Coverage:
    """Review one commit in a run of its own, beside the worktree's."""
    assert task.commit
    ledger = caller.ledger
    found = RunHandle.preview(ledger, project, origin.candidate)
    found.run.origin, found.run.task = origin, task
    committed = _ask_gate(caller, project, task.commit, task)
    if not (found.changed or _versions(found)):
        return _without_review(caller, found, committed, task)
    live = storage.live_from(ledger, project.top)
    run = next((each for each in live if each.task and each.task.commit == task.commit), None)
    if run is None:
        for other in inheriting.sources(found):  # The host is chosen before the rest is inherited.
            task.host = task.host or (other.task.host if other.task else None)
        run = opening.open_apart(ledger, found.store, task, origin, None, agent=caller.agent_name(project))
    with launching.engine_for(caller, run, options) as engine:
        launcher = engine.launcher(run)
        launcher.handle.observe()
        return _carry_out(caller, launcher, found, task)


def _carry_out(caller: Caller, launcher: Launcher, found: RunHandle, task: Task) -> Receipt:
    """Give the observed run its task, what it inherits and its checks, and take it as far as it goes."""
    handle = launcher.handle
    events.require_reviewable(handle.run)
    task.note = review_base.note_on(found.ledger, found.store.project, found.start, found.candidate.head)
    if not (task.objective or handle.run.objective):
        task.objective = _objective_before_rebase(found)
    launching.set_task(caller, launcher, task, keeps_bound=True)
    if handle.base != found.base:  # The task has named another target.
        handle.observe(found.candidate)
    require_change(handle)
    inheriting.inherit(handle)  # Checks are looked for only if it inherits none.
    with handle.until_aborted():
        found_checks.adopt(handle)
    if handle.run.live:
        driver.drive(launcher, builds=False)
    return receipt(handle.run)


def _is_the_open_runs(origin: Origin, run: Run | None, found: RunHandle) -> bool:
    """Whether the commit is all that the worktree holds, so that its open run can review it and end."""
    if run is None or run.question or run.builds:
        return False
    return origin.candidate == found.candidate and not found.in_force.prepare


def _ask_gate(caller: Caller, project: Project, revision: str, task: Task) -> gate.GateDecision:
    """Ask the gate, which carries an earlier review over a rebase, so that it is not paid for again (G4)."""
    checking: Checking = "confined" if caller.sandboxed else "as-caller"
    return gate.check(caller.ledger, project, revision, checking=checking, to=task.to)


def _versions(handle: RunHandle) -> list[Change]:
    return review_base.intermediate(handle.store, handle.base, handle.candidate.head, handle.candidate.tree)


def _without_review(caller: Caller, found: RunHandle, committed: gate.GateDecision | None, task: Task) -> Coverage:
    """Return the gate's answer for a candidate that has nothing new, or refuse if the gate has nothing to say."""
    if committed and committed.how in ("reviewed", "carried"):
        return _checked_too(caller, committed, task).answer()
    if committed and committed.hold:
        return committed.answer()
    raise _nothing_to_review(found)


def _nothing_to_review(handle: RunHandle) -> Refusal:
    since = f"commit {handle.base.commit[:10]}" if handle.base.commit else "the base"
    where = handle.run.origin.words if handle.run.origin else handle.run.worktree
    next_step = "A review starts from the nearest target branch or, with no remote, from HEAD at first use."
    if handle.run.id:
        next_step = f"If the change was given up, end its run with `mandatemarshal run abort {handle.run.id}`."
    return table.refusal("NOTHING_TO_REVIEW", f"nothing in {where} has changed since {since}", next_step)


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
    failure = run_checks(span, due, sandbox_required=caller.sandboxed, here=task.here) if due else None
    return covered._replace(how=None, hold=failure) if failure else covered


def _is_for_other_work(run: Run, project: Project, on_branch: str | None, head: str | None) -> bool:
    """Whether the run belongs to another branch, whose objective, checks and findings do not apply to this one."""
    before, was_on = run.candidate and run.candidate.head, run.task and run.task.branch
    if not (before and head and was_on and on_branch) or was_on == on_branch:
        return False
    return bool(history.peel(project, [before])) and not history.contains(project, head, before)
