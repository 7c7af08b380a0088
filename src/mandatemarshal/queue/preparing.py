"""Sets a queue up for its runner: where tasks start and land, and which branches are to be rebased."""

from collections.abc import Iterable

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import decision, target
from mandatemarshal.queue import branches
from mandatemarshal.queue.bases import Bases
from mandatemarshal.queue.placing import Placing
from mandatemarshal.queue.records import Queue, QueuedTask, StartPoint
from mandatemarshal.queue.schedule import QueueState
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.rules import start_commit
from mandatemarshal.workspaces import commits
from mandatemarshal.worktree import project as projects
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store


def head(store: QueueStore, project: Project) -> StartPoint:
    commit = decision.commit_of(project, "HEAD")
    start_commit.remember(store.ledger, project)
    return StartPoint(commit, projects.branch(project))


def catch_up(store: QueueStore, project: Project) -> None:
    """Record the moves of branches that a killed runner made but did not record."""
    moving = {task.into or task.branch for task in store.tasks() if task.sync_to}
    for branch in moving | store.queue().branches.keys():
        Placing(store, project).catch_up(branch)


def require_usable_into(store: QueueStore, project: Project, queue: Queue) -> None:
    """Refuse an `--into` branch that we may not move, or that would be in the way of others."""
    if into := queue.into:
        branches.require_ours(project, queue, into)
        if commits.clash(into, "task") or target.Targets.usual(store.ledger, project, None).includes(into):
            cause = f"the name {into} is kept for the tasks' own branches or for a target branch"
            raise Refusal("QUEUE_BRANCH_NOT_OURS", cause, "Give --into a new name.")


def for_run(store: QueueStore, project: Project, queue: Queue) -> list[str]:
    """Ready the tasks for a run of the queue, and return the commits that they start from and that need a review."""
    assert queue.origin
    now, objects = store.snapshot(), Store(project)
    in_git = branches.task_names(project)
    for task in now.tasks.values():
        if now.states[task.name] != "dropped" and not task.change and task.name.casefold() in in_git:
            cause = f"the name {task.name} is taken: the branch {task.branch} has been made since the task was added"
            raise Refusal("QUEUE_NAME_TAKEN", cause, "Rename that branch, or drop the task.")
    bases, start = Bases(store.ledger, objects, confined=queue.confined), queue.origin.commit
    if queue.into:
        tip, start = bases.end_of(queue, queue.into)
        if start != tip:
            _forget_landings(store, now.landed_on(queue.into))
    for task in now.tasks.values():
        if task.placed and not (task.into or task.merged or task.dropped):
            is_ours = bool(queue.into) and branches.tip(project, task.branch) == task.placed.commit
            to_land = is_ours and not branches.has_taken_in(objects, start, task.placed.commit)
            if to_land != task.to_land and (to_land or not task.open_run):
                with store.changing_task(task.name, "task-to-land" if to_land else "task-not-to-land") as stored:
                    stored.to_land = to_land
                    if not (to_land or stored.sync_to):  # A landing that had begun is given up.
                        stored.change, stored.hold = stored.placed, None
    is_needed = any(state not in ("done", "dropped") for state in store.snapshot().states.values())
    return [start] if is_needed and bases.needs_review(start) else []


def _forget_landings(store: QueueStore, tasks: Iterable[QueuedTask]) -> None:
    """The branch starts anew, because it was merged or deleted."""
    for task in tasks:
        with store.changing_task(task.name, "task-merged") as stored:
            stored.take_as_merged(note=None)


def for_sync(store: QueueStore, project: Project, queue: Queue) -> tuple[list[str], list[str]]:
    """Mark the finished tasks that are to be rebased. Returns their names, and the targets that need a review."""
    now, objects = store.snapshot(), Store(project)
    finished = [task for task in now.in_order if task.finished and not task.merged]
    origins = {(task.origin.commit, task.origin.branch) for task in finished if task.origin}
    targets = {origin: _target_of(store, objects, StartPoint(*origin)) for origin in origins}
    onto = {}
    for task in finished:
        origin = now.synced_with(task)[0].origin
        onto[task.name] = origin and targets[origin.commit, origin.branch]
    merged = _merged(now, objects, finished, onto)
    reasons: dict[str, str | None] = {}
    for task in finished:
        branch, last = task.into or task.branch, now.synced_with(task)[-1]
        if branch not in reasons and last.placed:
            reasons[branch] = branches.why_not_movable(project, branch, last.placed.commit)
    names = []
    with store.ledger.write() as tx:
        for task in [store.task(each.name) for each in finished]:
            goal = onto[task.name]
            if task.name in merged:
                task.take_as_merged()
            elif goal is None:
                task.sync_to, task.note = None, "Left as it is: the branch that it grew from is gone"
            else:
                task.note = reasons[task.into or task.branch]
                task.sync_to = None if task.note else goal
                names += [task.name] if task.sync_to else []
            store.save_task(tx, task, "sync-planned")
    bases = Bases(store.ledger, objects, confined=queue.confined)
    goals = dict.fromkeys(goal.commit for name in names if (goal := onto[name]))
    return names, [commit for commit in goals if bases.needs_review(commit)]


def _target_of(store: QueueStore, objects: Store, origin: StartPoint) -> StartPoint | None:
    """What a task is rebased onto: the remote's target branch, unless it grew from local work which that lacks."""
    project = objects.project
    remote = target.Targets.usual(store.ledger, project, origin.branch).nearest(origin.commit)
    if remote.branch and remote.commit and branches.has_taken_in(objects, remote.commit, origin.commit):
        return StartPoint(remote.commit, origin.branch)
    local = origin.branch and branches.tip(project, origin.branch)
    return StartPoint(local, origin.branch) if local else None


def _merged(
    now: QueueState, objects: Store, finished: list[QueuedTask], onto: dict[str, StartPoint | None]
) -> set[str]:
    """The tasks whose work their target has. One squash of a stack takes in all the tasks below its top."""
    merged: set[str] = set()
    oldest_first = sorted(finished, key=lambda task: task.position)
    for task in reversed(oldest_first):
        goal = onto[task.name]
        if task.name in merged or (
            goal and task.placed and branches.has_taken_in(objects, goal.commit, task.placed.commit)
        ):
            below = [each.name for each in now.landed_on(task.into) if each.position < task.position]
            merged.update([task.name, *(below if task.into else task.after)])
    return merged
