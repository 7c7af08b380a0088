"""`queue run`, `sync`, `resume` and `stop`: the use cases that start or end a runner."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from mandatemarshal import inbox
from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.queue import preparing, runner, schedule
from mandatemarshal.queue.listing import QueueListing, listing
from mandatemarshal.queue.records import USUAL_JOBS as USUAL_JOBS
from mandatemarshal.queue.records import Queue
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.rules import expiry
from mandatemarshal.runs import storage
from mandatemarshal.runs.receipt import Receipt, receipt
from mandatemarshal.runs.updates import Update
from mandatemarshal.service import launching, runs, unattended, work
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, LaunchOptions
from mandatemarshal.service.queue import tasks
from mandatemarshal.workspaces import commits
from mandatemarshal.worktree.project import Project, at
from mandatemarshal.worktree.store import Store

JOBS_LIMIT = 64


class RunSettings(NamedTuple):
    """How the queue is run this time."""

    jobs: int = USUAL_JOBS
    into: str | None = None
    """The branch on which tasks land. None keeps the last choice, and "" gives each task only its own branch."""
    until: str | None = None
    """A time or a duration, after which no task starts."""
    detach: bool = False
    options: LaunchOptions = USUAL


def run(caller: Caller, backlog: str | None, settings: RunSettings) -> QueueListing:
    """Add a backlog's new tasks, and work until nothing can go on. Held tasks are tried again."""
    return _run(caller, lambda: backlog is None or tasks.add_backlog(caller, backlog), settings)


def submit(caller: Caller, drafts: Sequence[tasks.TaskDraft], settings: RunSettings) -> QueueListing:
    """Add tasks and run the queue, or leave them to its runner if it is running with the same `into`."""
    try:
        return _run(caller, lambda: tasks.add(caller, drafts), settings)
    except runner.AlreadyRunning:
        if settings.into not in (None, tasks.list_tasks(caller).into):
            raise
        return tasks.add(caller, drafts)


def _run(caller: Caller, add_tasks: Callable[[], object], settings: RunSettings) -> QueueListing:
    """Run the queue. The tasks are added only once the settings are known to be usable."""
    store, project = tasks.open_queue(caller)
    with runner.exclusive(project.root) as lock:
        queue = _configured(caller, store, project, settings)
        queue.origin = preparing.head(store, project)
        if settings.into is not None:
            queue.into = settings.into.removeprefix("refs/heads/") or None
        preparing.require_usable_into(store, project, queue)
        add_tasks()
        if (listed := listing(store, running=False)).is_finished and settings.into is None:
            return listed
        launching.pick_host(caller, settings.options)
        _store(store, queue, preparing.for_run(store, project, queue))
        for task in store.tasks():
            store.lift_hold(task.name, caller.actor)
        if not settings.detach:
            return _work(caller, store, project, lock)
    return _detach(store, project)


def sync(caller: Caller, settings: RunSettings) -> QueueListing:
    """Rebase the finished branches that have not been pushed onto their target."""
    store, project = tasks.open_queue(caller)
    with runner.exclusive(project.root) as lock:
        queue = _configured(caller, store, project, settings)
        queue.only, unreviewed = preparing.for_sync(store, project, queue)
        _store(store, queue, unreviewed)
        for name in queue.only:
            store.lift_hold(name, caller.actor)
        if not settings.detach:
            return _work(caller, store, project, lock, notifies=False)
    return _detach(store, project)


def carry_on(caller: Caller) -> QueueListing:
    """Be the runner for a queue that is set up already. This is what a detached process does."""
    store, project = tasks.open_queue(caller)
    with runner.exclusive(project.root) as lock:
        return _work(caller, store, project, lock)


def resume(caller: Caller, name: str | None) -> QueueListing:
    """Take a held task, and those that follow it, to their end. With no name, go on with the whole queue.

    Tasks start from the same commit as before. If a runner is at work, this waits for it to do the task.
    """
    store, project = tasks.open_queue(caller)
    now = store.snapshot()
    if now.queue.origin is None:
        return run(caller, None, RunSettings())
    task = store.task(name) if name else None
    hold = task and now.hold(task)
    if task is None or (hold and hold.code in (*schedule.HOLDS_FOR_ALL, "BUDGET_EXCEEDED", "QUEUE_START_NOT_COVERED")):
        held, wanted = list(now.tasks), list(now.tasks)  # The others have waited for the same thing.
    else:
        held = [task.name]
        wanted = [each for peer in now.synced_with(task) for each in now.with_followers(peer.name)]
    for each in held:
        store.lift_hold(each, caller.actor)
    with store.changing_queue("queue-resumed") as queue:
        queue.hold, queue.confined = None, queue.confined or caller.sandboxed
        queue.only = queue.only and sorted({*queue.only, *wanted})
    if runner.is_running(project.root) and caller.progress.on_update:
        caller.progress.on_update(Update(task.name if task else "", "The running queue takes it up", step="queued"))
    while True:
        if not runner.is_running(project.root):
            with suppress(runner.AlreadyRunning), runner.exclusive(project.root) as lock:
                with store.changing_queue("queue-started") as queue:
                    queue.only, queue.until, queue.stopping = wanted, None, False
                return _work(caller, store, project, lock)
        time.sleep(0.2)
        now = store.snapshot()
        if now.queue.stopping or (task and not now.is_under_way(now.tasks.get(task.name))):
            return listing(store)


def resume_run(caller: Caller, name: str | None, options: LaunchOptions = USUAL) -> Receipt:
    """Go on with a run. If it is a task's, the task is carried on to its branch, and not only the run to its end."""
    found = runs.open_run(caller, name).run
    store = QueueStore(caller.ledger, found.project)
    task, queue = store.task_of_run(found.id), store.queue()
    if task is None and queue.open_run != found.id:
        with unattended.awake(at(found.worktree)):
            return work.resume(caller, found.id, options)
    if options != USUAL:
        work.resume(caller, found.id, options)
    if not found.question:
        resume(caller.at(found.worktree), task)
    return receipt(storage.load(caller.ledger, found.id))


def stop(caller: Caller) -> QueueListing:
    """End the runner and its roles. Every finished step is kept."""
    store, project = tasks.open_queue(caller)
    if runner.is_running(project.root):
        deadline = time.monotonic() + 3 * runner.PATIENCE
        while runner.is_running(project.root):
            if time.monotonic() > deadline:
                cause = "the runner was asked to stop, and has not yet"
                raise Refusal("QUEUE_RUNNING", cause, "If it was suspended with Ctrl-Z, continue it with `fg`.")
            if not store.queue().stopping:  # A runner that was still being set up has cleared the request.
                with store.changing_queue("stop-requested") as queue:
                    queue.stopping = True
            time.sleep(0.05)
    return listing(store)


def _configured(caller: Caller, store: QueueStore, project: Project, settings: RunSettings) -> Queue:
    """Return the stored queue with this run's settings, once they are checked."""
    if not 1 <= settings.jobs <= JOBS_LIMIT:
        raise Refusal("ARGUMENT_INVALID", f"--jobs is {settings.jobs}, but must be from 1 to {JOBS_LIMIT}")
    if settings.options != USUAL:
        launching.pick_host(caller, settings.options)
    commits.require_identity(project)
    if rules_in_force(caller.ledger, Store(project)).policy.here:
        cause = "`here = true` in mandatemarshal.toml ties work to the checkout, and a queue needs workspaces"
        raise Refusal("ARGUMENT_INVALID", cause, "Use `mandatemarshal work` for one task at a time.")
    preparing.catch_up(store, project)
    return replace(
        store.queue(),
        worktree=text.storable(project.top),
        jobs=settings.jobs,
        host=settings.options.host,
        effort=settings.options.effort,
        confined=caller.sandboxed,
        until=None if settings.until is None else _deadline(settings.until),
        only=None,
        hold=None,
        stopping=False,
    )


def _deadline(typed: str) -> str:
    """Return the stamp for a duration such as `8h`, or for a time such as `07:00`."""
    if ":" not in typed:
        with suppress(Refusal):
            return expiry.after(typed)
    return expiry.until(typed)


def _store(store: QueueStore, queue: Queue, unreviewed: list[str]) -> None:
    with store.ledger.write() as tx:
        store.save_queue(tx, replace(queue, unreviewed=unreviewed, open_run=None), "queue-started")


def _work(caller: Caller, store: QueueStore, project: Project, lock: int, *, notifies: bool = True) -> QueueListing:
    worktree = store.queue().worktree
    if not os.path.isdir(worktree):
        worktree = project.top
        with store.changing_queue("worktree-changed") as queue:
            queue.worktree = text.storable(worktree)
    command = [sys.executable, "-P", "-m", "mandatemarshal.service.queue.worker", worktree]
    heading = f"The queue in {os.path.basename(project.root)}"
    try:
        with unattended.awake(project):
            took_steps = runner.run(store, command, lock, caller.progress.on_update or (lambda _: None))
    except KeyboardInterrupt:
        return listing(store, running=False)
    except Refusal as refusal:
        inbox.notify(f"{heading} has stopped: {refusal.message}")
        raise
    ended = listing(store, running=False)
    if notifies and took_steps and not store.queue().stopping:
        inbox.notify(f"{heading} has ended: {ended.summary}")
    return ended


def _detach(store: QueueStore, project: Project) -> QueueListing:
    """Start a runner that outlives this terminal, and return once it has taken over."""
    detached = unattended.detach(project, ["queue", "resume", "--as-set-up"])
    detached.wait_until(lambda: runner.is_running(project.root))
    return replace(listing(store), log=detached.log)
