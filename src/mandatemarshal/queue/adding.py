"""Turns drafts into tasks: names them, resolves what they follow, and adds all of them or none."""

import itertools
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from msgspec.structs import replace

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.queue import branches
from mandatemarshal.queue.backlog import BacklogEntry
from mandatemarshal.queue.records import QueuedTask
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.worktree.project import Project

TASK_LIMIT = 2000
NAME_LIMIT = 60
_MADE_NAME_LENGTH = 40


class Adder(NamedTuple):
    """Who adds tasks. Each task keeps this, since it may be run by someone else."""

    is_owner: bool
    agent: str | None = None
    confined: bool = False


def add(
    store: QueueStore, project: Project, entries: Sequence[BacklogEntry], by: Adder, backlog: str | None
) -> list[str]:
    """Add the entries that the queue lacks, and return the names of all. A backlog can so be read many times."""
    wanted = [entry for entry in entries if not entry.ticked]
    drafted = [_as_task(entry, project, by, backlog) for entry in wanted]
    in_git = branches.task_names(project)
    with store.ledger.write() as tx:
        known = {task.name.casefold(): task for task in store.tasks()}
        _name_all(wanted, drafted, known, in_git, repeatable=backlog is not None)
        done_by_hand = _ticked_since(entries, drafted, known, by, backlog)
        for task in done_by_hand:
            store.save_task(tx, replace(task, dropped=True), "task-dropped")
        _resolve_order(entries, drafted, known, {task.name for task in done_by_hand})
        for entry, task in zip(wanted, drafted, strict=True):
            before = known.get(task.name.casefold())
            if before is None:
                store.save_task(tx, task, "task-added")
            elif _terms(before) != _terms(task):
                with entry.naming_its_line():
                    _require_rewordable(before, task)
                store.save_task(tx, replace(task, dropped=before.dropped, runs=before.runs), "task-reworded")
        require_room(len(known.keys() | {task.name.casefold() for task in drafted}))
    return [task.name for task in drafted]


def slug(words: str) -> str:
    """The words in lower case, joined by hyphens."""
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", words).casefold()))


def require_room(count: int) -> None:
    if count > TASK_LIMIT:
        cause = f"that makes {count:,} tasks, and a queue holds at most {TASK_LIMIT:,}"
        raise Refusal("INPUT_TOO_LARGE", cause, "Split the list. `mandatemarshal queue clear` forgets finished tasks.")


def _as_task(entry: BacklogEntry, project: Project, by: Adder, backlog: str | None) -> QueuedTask:
    draft, name = entry.draft, unicodedata.normalize("NFC", (entry.draft.name or "").strip())
    if draft.name is not None and not _is_valid(name):
        with entry.naming_its_line():
            rule = f"Use up to {NAME_LIMIT} letters, digits, hyphens, dots and underscores: it names a branch."
            raise Refusal("QUEUE_NAME_INVALID", f"{draft.name[:100]!r} cannot be a task's name", rule)
    literal = [path.lstrip("/") for path in draft.own if not re.search(r"[*?!]|/$", path)]
    files = [path for path in literal if not os.path.isdir(os.path.join(project.top, path))]
    return QueuedTask(name, draft.objective, draft.after, draft.own, draft.check, files, *by, backlog)


def _is_valid(name: str) -> bool:
    return len(name) <= NAME_LIMIT and bool(re.fullmatch(r"\w[\w-]*(?:\.[\w-]+)*", name)) and not name.endswith(".lock")


def _name_all(
    entries: Sequence[BacklogEntry],
    drafted: list[QueuedTask],
    known: dict[str, QueuedTask],
    in_git: Collection[str],
    *,
    repeatable: bool,
) -> None:
    """Give each task its name: the one asked for, that of the task which it already is, or a new one."""
    used: set[str] = set()
    for entry, task in zip(entries, drafted, strict=True):
        if not (key := task.name.casefold()):
            continue
        with entry.naming_its_line():
            if key in used or (key in known and not repeatable):
                raise Refusal("QUEUE_NAME_TAKEN", f"the name {task.name} is taken by another task", "Choose another.")
            if key in in_git and key not in known:
                cause = f"the name {task.name} is taken: the branch {task.branch} already exists"
                raise Refusal("QUEUE_NAME_TAKEN", cause, "Choose another name, or delete that branch.")
        used.add(key)
        task.name = known[key].name if key in known else task.name
    # A task is known by its whole objective. Failing that, it is known by its first line in the same file.
    for identity in (_by_objective, _by_title) if repeatable else ():
        free: dict[object, list[QueuedTask]] = {}
        for key, earlier in known.items():
            if key not in used:
                free.setdefault(identity(earlier), []).append(earlier)
        for task in drafted:
            if not task.name and (same := free.get(identity(task))):
                task.name = same.pop(0).name
                used.add(task.name.casefold())
    used |= {*known, *in_git}
    for task in drafted:
        if not task.name:
            task.name = next(name for name in _made_names(task.title) if name not in used)
            used.add(task.name)


def _by_objective(task: QueuedTask) -> object:
    return " ".join(task.objective.split())


def _by_title(task: QueuedTask) -> object:
    return task.backlog, task.title


def _made_names(title: str) -> Iterator[str]:
    stem = slug(title) or "task"
    if len(stem) > _MADE_NAME_LENGTH:
        stem = stem[: _MADE_NAME_LENGTH + 1].rpartition("-")[0] or stem[:_MADE_NAME_LENGTH]
    yield stem
    yield from (f"{stem}-{number}" for number in itertools.count(2))


def _ticked_since(
    entries: Sequence[BacklogEntry],
    drafted: list[QueuedTask],
    known: dict[str, QueuedTask],
    by: Adder,
    backlog: str | None,
) -> list[QueuedTask]:
    """The file's tasks that have not started, and that it now marks as done."""
    ticked = {slug(each.draft.name or each.draft.objective.partition("\n")[0]) for each in entries if each.ticked}
    still_wanted = {task.name for task in drafted}
    return [
        task
        for task in known.values()
        if task.backlog == backlog and task.name not in still_wanted and not (task.open_run or task.change)
        if ticked & {slug(task.name), slug(task.title)} and (by.is_owner or not task.of_owner)
    ]


def _resolve_order(
    entries: Sequence[BacklogEntry], drafted: list[QueuedTask], known: dict[str, QueuedTask], done: Collection[str]
) -> None:
    """Replace each `after` by a task's name. It may be a name or a first line. No task waits for those `done`."""
    everything = [*known.values(), *drafted]
    ticked = [entry.draft for entry in entries if entry.ticked]
    names: dict[str, str | None] = {slug(draft.name or draft.objective.partition("\n")[0]): None for draft in ticked}
    names |= {next(_made_names(draft.objective.partition("\n")[0])): None for draft in ticked}
    names |= {slug(task.title): task.name for task in everything}
    names |= {task.name.casefold(): task.name for task in everything}
    entry_of = dict(zip((task.name for task in drafted), (each for each in entries if not each.ticked), strict=True))
    for task in drafted:
        earlier = []
        for typed in task.after:
            key = next((each for each in (typed.strip().casefold(), slug(typed)) if each in names), None)
            if key is None:
                with entry_of[task.name].naming_its_line():
                    cause = f"task {task.name} is to follow {typed[:100]!r}, and there is no such task"
                    others = text.listed([each.name for each in everything if each is not task]) or "none"
                    raise Refusal("QUEUE_TASK_NOT_FOUND", cause, f"The other tasks are: {others}.")
            earlier.append(names[key])
        task.after = list(dict.fromkeys(name for name in earlier if name and name not in done))
    try:
        TopologicalSorter({task.name: task.after for task in everything}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        with next(entry_of[name] for name in cycle if name in entry_of).naming_its_line():
            cause = f"these tasks form a cycle: {text.opening(' after '.join(cycle), 500)}"
            raise Refusal("QUEUE_CYCLE", cause, "Take one `after` out.") from None


def _terms(task: QueuedTask) -> object:
    return _by_objective(task), task.after, task.own, task.checks


def _require_rewordable(before: QueuedTask, task: QueuedTask) -> None:
    if before.open_run or before.change:
        cause = f"the name {before.name} is taken by a task that was started with other words or fields"
        raise Refusal("QUEUE_NAME_TAKEN", cause, "Take it out of the file, or give it a new `name` to run it anew.")
    if before.backlog != task.backlog:
        raise Refusal("QUEUE_NAME_TAKEN", f"the name {before.name} is taken by another task", "Choose another.")
    if before.of_owner and not task.of_owner:
        raise Refusal("OWNER_ONLY", f"the Owner added task {before.name}, so only the Owner may reword it")
