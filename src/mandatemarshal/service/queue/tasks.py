"""`queue add`, `list`, `drop`, `retry`, `clear` and `report`: the use cases that launch nothing."""

import os
import time
from collections.abc import Sequence

from msgspec.structs import replace

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.redaction import Secrets
from mandatemarshal.gate import decision
from mandatemarshal.queue import adding, backlog, branches
from mandatemarshal.queue.backlog import BacklogEntry
from mandatemarshal.queue.backlog import TaskDraft as TaskDraft
from mandatemarshal.queue.listing import ListedTask as ListedTask
from mandatemarshal.queue.listing import QueueListing as QueueListing
from mandatemarshal.queue.listing import facts as facts
from mandatemarshal.queue.listing import listing
from mandatemarshal.queue.records import QueuedTask
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs import packet, storage
from mandatemarshal.service import launching, runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.workspaces import location
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.project import Project


def open_queue(caller: Caller) -> tuple[QueueStore, Project]:
    """Return the queue of the caller's project, for a use case that changes it."""
    storage.refuse_recursion()
    caller.require_write_access()
    project = caller.workplace()
    # A host may keep MANDATEMARSHAL_ROLE from its MCP servers, so a launched role is known by where it works (R12).
    if location.containing(project.top) or (caller.sandboxed and lock.is_held(project.top)):
        cause = f"a run is at work in {project.top}, and its roles may not change a queue"
        raise Refusal("RUN_RECEIPT_RECURSION", cause, "If it launched you, do your own part. Otherwise wait for it.")
    if project.git_dir is None:
        cause = f"{project.top} is not a git repository, and each task ends as a branch"
        raise Refusal("GATE_NO_REPOSITORY", cause, "Run `git init` and commit, or use `mandatemarshal work`.")
    return QueueStore(caller.ledger, project.root), project


def list_tasks(caller: Caller) -> QueueListing:
    """Return the project's tasks, in the order in which they were added."""
    return listing(QueueStore(caller.ledger, caller.project().root))


def next_change(caller: Caller, seconds: float) -> QueueListing:
    """Return the tasks as soon as one is done or held, or the runner ends, or after that many seconds."""
    deadline, first = time.monotonic() + seconds, list_tasks(caller)
    listed = first
    while listed.running and _settled(listed) == _settled(first) and time.monotonic() < deadline:
        time.sleep(0.25)
        listed = list_tasks(caller)
    return listed


def _settled(listed: QueueListing) -> dict[str, str]:
    return {task.name: task.state for task in listed.tasks if task.state not in ("waiting", "running")}


def page(caller: Caller) -> str:
    """Return the report as a self-contained HTML page."""
    from mandatemarshal.queue import report

    project = caller.project()
    return report.render(QueueStore(caller.ledger, project.root), project)


def add(caller: Caller, drafts: Sequence[TaskDraft]) -> QueueListing:
    """Add these tasks, or none if any is refused. They may follow each other."""
    places = [f"task {number}" for number in range(1, len(drafts) + 1)] if len(drafts) > 1 else [""]
    return _add(caller, [BacklogEntry(draft, where) for draft, where in zip(drafts, places, strict=False)], None)


def add_backlog(caller: Caller, source: str) -> QueueListing:
    """Add the tasks of a Markdown or TOML file that the queue does not have yet. `-` is standard input."""
    return _add(caller, backlog.read(source), "-" if source == "-" else text.storable(os.path.realpath(source)))


def _add(caller: Caller, entries: Sequence[BacklogEntry], source: str | None) -> QueueListing:
    """Whatever a task's run would refuse in the night is refused now."""
    store, project = open_queue(caller)
    decision.commit_of(project, "HEAD")
    wanted = [entry for entry in entries if not entry.ticked]
    adding.require_room(len(wanted))
    folder = project.top if source else caller.folder  # A file means the same wherever it is read from.
    secrets = Secrets.around(project.top)
    for entry in entries:  # A task is found by its first line, so that must read alike wherever it is written.
        after = [secrets.in_request(each) if " " in each else each for each in entry.draft.after]  # Names stay.
        objective = secrets.in_request(entry.draft.objective) if entry.ticked else entry.draft.objective
        entry.draft = replace(entry.draft, objective=objective, after=after)
    for entry in wanted:
        with entry.naming_its_line():
            draft = entry.draft
            task = launching.new_task(caller, draft.objective, draft.check, launching.USUAL, secrets, builds=True)
            objective, own = task.objective or "", [packet.as_pattern(each, project.top, folder) for each in draft.own]
            if own:
                own = packet.compose(objective, own).ownership.allowed_paths
            entry.draft = replace(draft, objective=objective, own=own)
    adding.add(store, project, entries, adding.Adder(caller.owner, caller.agent, caller.sandboxed), source)
    return listing(store)


def drop(caller: Caller, name: str) -> QueueListing:
    """Give a task up, stopping any role at work on it. Of a finished task, give up only a pending rebase or landing."""
    store, _ = open_queue(caller)
    now, task = store.snapshot(), store.task(name)
    _require_authority(caller, task, "drop")
    if task.into and not task.sync_to:
        raise Refusal("QUEUE_TASK_DONE", f"task {task.name} has landed on {task.into}", "Revert it there.")
    affected = now.synced_with(task) if task.sync_to else [task]
    for each in affected:
        if (run := now.open_runs.get(each.name)) and run.live:
            runs.abort(caller, run.id)
    if task.sync_to or task.to_land:
        store.end_sync([each.name for each in affected], "Left as it was")
    else:
        with store.changing_task(task.name, "task-dropped") as stored:
            stored.dropped, stored.hold = True, None
        if stored.open_run and stored.open_run != task.open_run:  # A worker opened it just now.
            runs.abort(caller, stored.open_run)
    return listing(store)


def retry(caller: Caller, name: str) -> QueueListing:
    """Put a dropped or aborted task back, to be started afresh."""
    store, project = open_queue(caller)
    now, task = store.snapshot(), store.task(name)
    if (state := now.states[task.name]) != "dropped":
        next_step = f"`mandatemarshal queue resume {task.name}` lets it go on." if state == "held" else ""
        raise Refusal("QUEUE_TASK_NOT_DROPPED", f"task {task.name} is {state}, and not dropped or aborted", next_step)
    if task.name.casefold() in branches.task_names(project):
        raise Refusal("QUEUE_NAME_TAKEN", f"the branch {task.branch} exists", "Rename or delete it first.")
    _require_authority(caller, task, "retry")
    with caller.ledger.write() as tx:
        store.save_task(tx, task.afresh(), "task-retried")
    return listing(store)


def clear(caller: Caller) -> QueueListing:
    """Forget the done and dropped tasks that no other task follows. Their branches and runs stay."""
    store, project = open_queue(caller)
    with caller.ledger.write() as tx:
        now = store.snapshot()
        kept = {name for name, state in now.states.items() if state not in ("done", "dropped")}
        kept |= {task.name for task in now.tasks.values() if task.sync_to or (task.of_owner and not caller.owner)}
        if kept:  # Later tasks must still pass the checks of those that have landed.
            kept |= {task.name for task in now.landed_on(now.queue.into)}
        for task in reversed(now.in_order):
            kept |= set(task.after) if task.name in kept else set()
        cleared = [task for task in now.tasks.values() if task.name not in kept]
        for task in cleared:
            store.remove_task(tx, task)
        if not kept:
            store.save_queue(tx, replace(now.queue, into=None, hold=None, unreviewed=[]), "queue-cleared")
    for task in cleared:
        if task.merged or (task.placed and not branches.tip(project, task.into or task.branch)):
            branches.forget(project, task.name)
    return listing(store)


def _require_authority(caller: Caller, task: QueuedTask, verb: str) -> None:
    if task.of_owner:
        caller.require_owner(f"{verb} task {task.name}, which the Owner added")
