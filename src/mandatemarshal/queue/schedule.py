"""The state of each task, and the steps that can be taken next. Both follow from the ledger, with no I/O (Q1)."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal, NamedTuple

from mandatemarshal.base.records import Hold
from mandatemarshal.queue.records import Queue, QueuedTask
from mandatemarshal.runs import receipt
from mandatemarshal.runs.run import Run

State = Literal["waiting", "running", "done", "held", "blocked", "dropped"]
INTERRUPTED = "RUN_RECEIPT_INTERRUPTED"
HOLDS_FOR_ALL = ("HOST_LIMITED", "HOST_NOT_LOGGED_IN", "HOST_NO_SANDBOX", "HOST_TOO_OLD", "HOST_UNAVAILABLE")
"""Holds that any other task would meet too. While one stands, no new task starts."""


class QueueStep(NamedTuple):
    """One worker's job. Each can be repeated after a kill, and then does only what is left."""

    kind: Literal["review-start", "build", "land", "sync"]
    task: str = ""


class QueueState:
    """A queue as the ledger has it at one moment."""

    def __init__(self, queue: Queue, tasks: Iterable[QueuedTask], open_runs: Mapping[str, Run]) -> None:
        self.queue = queue
        self.tasks = {task.name: task for task in tasks}
        self.open_runs = open_runs
        """By the task's name."""

    @cached_property
    def in_order(self) -> list[QueuedTask]:
        """The tasks, each after those that it follows."""
        graph = TopologicalSorter({task.name: task.after for task in self.tasks.values()})
        return [self.tasks[name] for name in graph.static_order()]

    @cached_property
    def states(self) -> dict[str, State]:
        """Each task's state while no runner is at work."""
        states: dict[str, State] = {}
        for task in self.in_order:
            if self.is_dropped(task):
                states[task.name] = "dropped"
            elif self.hold(task):
                states[task.name] = "held"
            elif task.finished:
                states[task.name] = "done"
            elif any(states[name] != "waiting" and not self.tasks[name].finished for name in task.after):
                states[task.name] = "blocked"
            else:
                states[task.name] = "waiting"
        return states

    def is_dropped(self, task: QueuedTask) -> bool:
        """Whether it was dropped, or its run was aborted before it was finished."""
        run = self.open_runs.get(task.name)
        return task.dropped or (run is not None and run.phase == "aborted" and not task.finished)

    def hold(self, task: QueuedTask) -> Hold | None:
        """Why the task waits for someone. A run that was only interrupted goes on by itself."""
        run = self.open_runs.get(task.name)
        if task.hold:
            return task.hold
        if run is None:
            return None if task.change or task.after else self.queue.hold
        if run.question or (run.hold and run.hold.code != INTERRUPTED):
            return receipt.hold(run)
        return None

    def is_under_way(self, task: QueuedTask | None) -> bool:
        """Whether a runner has more to do for the task."""
        state = task and self.states[task.name]
        return state == "waiting" or bool(task and state == "done" and task.sync_to)

    def predecessors(self, task: QueuedTask) -> list[QueuedTask]:
        return [self.tasks[name] for name in task.after]

    def with_followers(self, name: str) -> list[str]:
        """The task, and all that follow it directly or through others."""
        found = {name}
        for task in self.in_order:
            if found.intersection(task.after):
                found.add(task.name)
        return sorted(found)

    def landed_on(self, branch: str | None) -> list[QueuedTask]:
        """The tasks whose commits make up an `--into` branch, oldest first."""
        landed = (task for task in self.tasks.values() if branch and task.into == branch and not task.merged)
        return sorted(landed, key=lambda task: task.position)

    def landed_after(self, task: QueuedTask) -> list[QueuedTask]:
        """The tasks that landed later on the same `--into` branch."""
        return [each for each in self.tasks.values() if each.into == task.into and each.position > task.position]

    def synced_with(self, task: QueuedTask) -> list[QueuedTask]:
        """The tasks that are rebased in one step with this one: all that share its branch."""
        return self.landed_on(task.into) or [task]


def next_steps(now: QueueState, at_work: Collection[QueueStep], *, may_start: bool = True) -> list[QueueStep]:
    """The steps to hand out beside those at work. Without `may_start`, only tasks that have begun go on."""
    taken = list(at_work)
    for step in _due(now, may_start):
        if len(taken) >= now.queue.jobs:
            break
        if not any(_excludes(now, step, other) for other in taken):
            taken.append(step)
    return taken[len(at_work) :]


def _due(now: QueueState, may_start: bool) -> list[QueueStep]:
    """Every step whose predecessors are finished. Those nearest to their end come first."""
    queue = now.queue
    wanted = now.tasks.keys() if queue.only is None else set(queue.only)
    has_start = not queue.unreviewed
    syncs, landings, begun, fresh = [], [], [], []
    for task in now.tasks.values():
        if task.name not in wanted or now.states[task.name] not in ("waiting", "done"):
            continue
        is_ready = all(each.finished and not each.sync_to for each in now.predecessors(task))
        if task.sync_to:
            if has_start and _can_sync(now, task):
                syncs.append(QueueStep("sync", task.name))
        elif task.finished:
            continue
        elif task.change:
            if not queue.into or (has_start and is_ready):
                landings.append(QueueStep("land", task.name))
        elif task.open_run:
            begun.append(QueueStep("build", task.name))
        elif is_ready and has_start and may_start:
            fresh.append(QueueStep("build", task.name))
    review = [QueueStep("review-start")] if queue.unreviewed and not queue.hold and may_start else []
    return review + syncs + landings + begun + fresh


def _can_sync(now: QueueState, task: QueuedTask) -> bool:
    if task.into:
        return not any(now.hold(each) for each in now.landed_on(task.into))
    return not any(now.tasks[name].sync_to for name in task.after)


def _excludes(now: QueueState, one: QueueStep, other: QueueStep) -> bool:
    """Whether two steps must not be at work together."""
    if one.task == other.task:
        return True
    if not (one.task and other.task):
        return False
    first, second = now.tasks[one.task], now.tasks[other.task]
    # One step at a time moves a branch, through any review that it needs. Otherwise that review would be wasted.
    if (branch := _moves(now, one)) and branch == _moves(now, other):
        return True
    is_new = one.kind == "build" and not first.open_run
    return bool(is_new and now.queue.into and set(first.files) & set(second.files))


def _moves(now: QueueState, step: QueueStep) -> str | None:
    """The `--into` branch that a step may move."""
    if step.kind == "land":
        return now.queue.into
    return now.tasks[step.task].into if step.kind == "sync" else None
