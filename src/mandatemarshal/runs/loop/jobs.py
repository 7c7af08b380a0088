"""The jobs that launch roles: `work`, `review`, `run review` and `run resume`. Every door calls these."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mandatemarshal.base import config, identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Effort, HostName
from mandatemarshal.checks.running import require_usable
from mandatemarshal.gate import coverage, history, review_base
from mandatemarshal.gate import decision as gate
from mandatemarshal.gate.carrying import Checking, run_checks
from mandatemarshal.hosts import choice
from mandatemarshal.hosts.launch import Host
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import events, steps, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import driver, review_input
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import MAX_FIXES, Run, Task
from mandatemarshal.runs.verify import bounds, verification
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.project import Project, branch

OBJECTIVE_LIMIT = 20_000


class Options(NamedTuple):
    """How a job is carried out, whichever job it is."""

    host: HostName | None = None
    effort: Effort | None = None
    sandbox_required: bool = False
    on_event: Callable[[Run, events.Event], None] | None = None
    on_activity: Callable[[str], None] | None = None
    stand_in: Host | None = None
    """Plays every role in place of a real host, for the demo."""


USUAL = Options()


class AlreadyCovered(Refusal):
    """There is nothing to review, because earlier PASSes reach this very commit. A new check may still have failed."""

    def __init__(self, answer: gate.Answer) -> None:
        failure = answer.hold
        cause = failure.message if failure else f"no new review is needed: this commit is {answer.how}"
        super().__init__(failure.code if failure else "RUN_RECEIPT_NOTHING_TO_REVIEW", cause)
        self.coverage = answer


def work(
    ledger: Ledger,
    project: Project,
    objective: str,
    packet: Packet | None = None,
    checks: Sequence[str] = (),
    max_fixes: int | None = None,
    options: Options = USUAL,
) -> Run:
    """Take an objective to a reviewed result. With no packet, a planner writes one."""
    storage.refuse_recursion()
    task = new_task(True, objective, checks, max_fixes, options)
    with _rig(ledger, project.top, options) as rig:
        run = storage.live(ledger, project.top)
        if run and run.builds and run.objective != task.objective:
            raise steps.already_active(run)
        if run and run.question:
            return run
        launcher = rig.launcher(RunHandle(ledger, run or storage.ensure(ledger, project)[0]))
        launcher.handle.observe()
        _set_task(launcher.handle, task, keeps_bound=max_fixes is None)
        if packet and packet != launcher.handle.run.packet:
            steps.attach(launcher.handle, packet, storage.caller())
        driver.drive(launcher, builds=True)
    return launcher.handle.run


def review(
    ledger: Ledger,
    project: Project,
    objective: str | None = None,
    checks: Sequence[str] = (),
    options: Options = USUAL,
) -> Run:
    """Verify and review the changes that are already there."""
    storage.refuse_recursion()
    task = new_task(False, objective, checks, None, options)
    with _rig(ledger, project.top, options) as rig:
        run, found = storage.live(ledger, project.top), RunHandle.preview(ledger, project)
        # Asking the gate carries an earlier review over a rebase, so that it is not paid for again (G4).
        checking: Checking = "confined" if options.sandbox_required else "as-caller"
        committed = gate.check(ledger, project, checking=checking) if found.candidate.head else None
        versions = review_base.intermediate(found.store, found.base, found.candidate.head, found.candidate.tree)
        if not run and (done := _already_passed(found, task, review_input.blob_ids(versions))):
            return done
        if not (found.changed or versions or (run and (run.reviews or run.question))):
            if committed and committed.how in ("reviewed", "carried"):
                raise AlreadyCovered(_checked_too(committed, task, options).answer())
            if committed and committed.hold:
                raise AlreadyCovered(committed.answer())
            since = f"commit {found.base.commit[:10]}" if found.base.commit else "the base"
            next_step = "A review starts from the remote's default branch or, with no remote, from HEAD at first use."
            raise table.refusal("NOTHING_TO_REVIEW", f"nothing in {project.top} has changed since {since}", next_step)
        task.branch = text.storable(branch(project) or "") or None
        if run and _is_for_other_work(run, project, task.branch, found.candidate.head):
            raise steps.already_active(run)
        launcher = rig.launcher(RunHandle(ledger, run or storage.ensure(ledger, project)[0]))
        launcher.handle.observe(found.candidate)
        events.require_reviewable(launcher.handle.run)
        _set_task(launcher.handle, task, keeps_bound=True)
        driver.drive(launcher, builds=False)
    return launcher.handle.run


def review_once(handle: RunHandle, options: Options = USUAL) -> Run:
    """Launch a reviewer, after any verification that is still due, and record its verdict."""
    handle.require_live()
    with _rig(handle.ledger, handle.run.worktree, options) as rig:
        launcher = rig.launcher(handle)
        handle.observe()
        events.require_reviewable(handle.run)
        driver.drive(launcher, builds=False, completes=False)
    return handle.run


def resume(handle: RunHandle, options: Options = USUAL) -> Run:
    """Go on from wherever the run stopped. A run that a Parent began is verified and reviewed as it stands."""
    if handle.run.phase == "completed" or handle.run.question:
        return handle.run
    handle.require_live()
    with _rig(handle.ledger, handle.run.worktree, options) as rig:
        launcher = rig.launcher(handle)
        handle.observe()
        driver.drive(launcher, builds=handle.run.builds)
    return handle.run


def new_task(
    builds: bool, objective: str | None, checks: Sequence[str], max_fixes: int | None, options: Options
) -> Task:
    if max_fixes is not None and max_fixes > MAX_FIXES:
        identity.require_owner(f"allow more than {MAX_FIXES} fix rounds")
    if max_fixes is not None and max_fixes < 0:
        raise Refusal("ARGUMENT_INVALID", "the number of fix rounds cannot be negative")
    if objective is not None and not objective.strip():
        raise table.refusal("FIELD_EMPTY", "the objective is empty", "Say what should be true when the work is done.")
    if objective and len(objective) > OBJECTIVE_LIMIT:
        raise table.refusal("FIELD_TOO_LONG", f"the objective has more than {OBJECTIVE_LIMIT:,} characters")
    for command in checks:
        require_usable(command)
    objective = objective and text.without_tokens(text.storable(objective.strip()))
    bound = MAX_FIXES if max_fixes is None else max_fixes
    return Task(builds, objective, list(checks), bound, options.host, options.effort, identity.is_owner())


def pick_host(options: Options, task: Task | None = None) -> tuple[Host, config.Config]:
    if options.host or options.effort:
        identity.require_owner("choose the host or the effort that reviews")
    settings = config.load()
    return options.stand_in or choice.choose(settings, options.host or (task.host if task else None)), settings


class _Rig(NamedTuple):
    """A host and the worktree's lock. They are had before a run is opened, so that failing leaves none behind."""

    host: Host
    settings: config.Config
    options: Options
    lock: int

    def launcher(self, handle: RunHandle) -> Launcher:
        handle.run = storage.load(handle.ledger, handle.run.id)  # It may have moved on while we waited for the lock.
        handle.on_event, handle.on_activity = self.options.on_event, self.options.on_activity
        handle.host, handle.sandbox_required = self.host.name, self.options.sandbox_required
        effort = self.options.effort or (handle.run.task.effort if handle.run.task else None)
        return Launcher(handle, self.host, self.settings, effort, (self.lock,))


@contextmanager
def _rig(ledger: Ledger, worktree: str, options: Options) -> Iterator[_Rig]:
    run = storage.live(ledger, worktree)
    host, settings = pick_host(options, run.task if run else None)
    with lock.held(worktree) as descriptor:
        yield _Rig(host, settings, options, descriptor)


def _set_task(handle: RunHandle, task: Task, *, keeps_bound: bool) -> None:
    """What the caller leaves unsaid stays as it was. To the Owner's task, anyone else can only add (T3)."""
    if before := handle.run.task:
        if before.of_owner and not task.of_owner:
            task.objective, task.max_fixes = before.objective or task.objective, min(before.max_fixes, task.max_fixes)
            task.checks, task.of_owner = list(dict.fromkeys(before.checks + task.checks)), True
        task = Task(
            builds=task.builds or before.builds,
            objective=task.objective or before.objective,
            checks=task.checks or before.checks,
            max_fixes=before.max_fixes if keeps_bound else task.max_fixes,
            host=task.host or before.host,
            effort=task.effort or before.effort,
            of_owner=task.of_owner,
            branch=task.branch or before.branch,
        )
    if task != before:
        handle.record(events.TaskSet(task, by=storage.caller()))


def _already_passed(found: RunHandle, task: Task, blobs: list[str]) -> Run | None:
    """The worktree's last run, if a reviewer that we launched passed exactly this, under the same terms (R3)."""
    run = storage.last_ended(found.ledger, found.run.worktree)
    if not (run and run.phase == "completed" and run.review and run.review.trust == "observed" and run.terms):
        return None
    fix = storage.fix_on(found.ledger, run.project, found.candidate.id)
    same = (
        run.review.candidate_id == found.candidate.id
        and found.base.tree in (run.terms.base.tree, found.candidate.tree)
        and found.terms.contracts == run.terms.contracts
        and task.objective in (None, run.objective)
        and set(task.checks) <= {result.command for result in run.checks}
        and not any(bounds.conflicts(found, run.waived))
        and set(blobs) <= set(run.review.shown)
    )
    return run if same and not (fix and fix.blocks) else None


def _checked_too(covered: gate.Decision, task: Task, options: Options) -> gate.Decision:
    """A commit that needs no review still has to pass the checks that are asked of it now."""
    span = covered.span
    due = coverage.unchecked(span.ledger, span.project, span.tree, verification.task_checks(task))
    failure = run_checks(span, due, sandbox_required=options.sandbox_required) if due else None
    return covered._replace(how=None, hold=failure) if failure else covered


def _is_for_other_work(run: Run, project: Project, on_branch: str | None, head: str | None) -> bool:
    """One branch's objective, checks and findings must not be held against another's."""
    before, was_on = run.candidate and run.candidate.head, run.task and run.task.branch
    if not (before and head and was_on and on_branch) or was_on == on_branch:
        return False
    return bool(history.peel(project, [before])) and not history.contains(project, head, before)
