"""What the use cases that launch roles have in common: the task, the choice of host, and the run's lock."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from mandatemarshal.base import config, documents, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Effort, HostName
from mandatemarshal.base.redaction import Secrets
from mandatemarshal.checks.running import require_usable
from mandatemarshal.hosts import choice
from mandatemarshal.hosts.launch import Host
from mandatemarshal.runs import events, storage, table
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.runs.run import MAX_FIXES, Run, Task
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.runs import handle_for
from mandatemarshal.worktree import lock

OBJECTIVE_LIMIT = 20_000


class LaunchOptions(NamedTuple):
    """Who plays the roles, where that is not what the settings say. Only the Owner may choose."""

    host: HostName | None = None
    effort: Effort | None = None
    wait_until: float | None = None
    """In seconds since the epoch. A usage limit that ends later is not waited out."""


USUAL = LaunchOptions()


class Engine(NamedTuple):
    """A host and the run's lock. Both are had before a run is opened, so that a failure leaves no run behind."""

    caller: Caller
    host: Host
    settings: config.Config
    effort: Effort | None
    lock: int

    def launcher(self, run: Run) -> Launcher:
        """Return a launcher for the run as the ledger has it now. It may have moved on while we waited for the lock."""
        handle = handle_for(self.caller, storage.load(self.caller.ledger, run.id))
        handle.host = self.host.name
        effort = self.effort or (handle.run.task.effort if handle.run.task else None)
        return Launcher(handle, self.host, self.settings, effort, (self.lock,))


@contextmanager
def engine_in(caller: Caller, worktree: str, options: LaunchOptions) -> Iterator[Engine]:
    """Choose the host, and hold the lock of the run that works in the worktree itself, which may not exist yet."""
    run = storage.live(caller.ledger, worktree)
    with _engine(caller, worktree, run.task if run else None, options) as engine:
        yield engine


def engine_for(caller: Caller, run: Run, options: LaunchOptions) -> AbstractContextManager[Engine]:
    """Choose the run's host, and hold its lock."""
    return _engine(caller, run.lock_key, run.task, options)


@contextmanager
def _engine(caller: Caller, lock_key: str, task: Task | None, options: LaunchOptions) -> Iterator[Engine]:
    caller.require_write_access()
    host, settings = pick_host(caller, options, task)
    with lock.held(lock_key) as descriptor:
        yield Engine(caller, host, settings, options.effort, descriptor)


def pick_host(caller: Caller, options: LaunchOptions, task: Task | None = None) -> tuple[Host, config.Config]:
    """Return the host that plays the roles, and the settings that it was chosen by."""
    if options.host or options.effort:
        caller.require_owner("choose the host or the effort that reviews")
    settings = config.load()
    name = options.host or (task.host if task else None)
    return choice.choose(settings, name, wait_until=options.wait_until, on_wait=caller.progress.on_wait), settings


def new_task(
    caller: Caller,
    objective: str | None,
    checks: Sequence[str],
    options: LaunchOptions,
    secrets: Secrets,
    *,
    builds: bool,
    max_fixes: int | None = None,
) -> Task:
    """Check what was asked for, and return it as a run stores it."""
    if max_fixes is not None and max_fixes > MAX_FIXES:
        caller.require_owner(f"allow more than {MAX_FIXES} fix rounds")
    if max_fixes is not None and max_fixes < 0:
        raise Refusal("ARGUMENT_INVALID", "the number of fix rounds cannot be negative")
    if objective is not None and not objective.strip():
        raise table.refusal("FIELD_EMPTY", "the objective is empty", "Say what should be true when the work is done.")
    if objective and len(objective) > OBJECTIVE_LIMIT:
        raise table.refusal("FIELD_TOO_LONG", f"the objective has more than {OBJECTIVE_LIMIT:,} characters")
    for command in checks:
        require_usable(command)
    objective = objective and secrets.in_request(text.storable(objective.strip()))
    bound = MAX_FIXES if max_fixes is None else max_fixes
    return Task(builds, objective, list(checks), bound, options.host, options.effort, caller.owner)


def read_objective(source: str) -> str:
    """Return the objective in a file, or on standard input for `-`."""
    try:
        content = documents.decode(documents.read(source))
    except UnicodeDecodeError as error:
        raise Refusal("TEXT_INVALID", f"the objective in {source} is not UTF-8", "Save it as UTF-8.") from error
    if not content.strip():
        raise table.refusal("FIELD_EMPTY", f"the objective in {'standard input' if source == '-' else source} is empty")
    return content.replace("\r\n", "\n").replace("\r", "\n")


def set_task(caller: Caller, launcher: Launcher, task: Task, *, keeps_bound: bool) -> None:
    """Record the run's task. What it leaves unsaid stays as it was, and others can only add to the Owner's (T3)."""
    if before := launcher.handle.run.task:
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
            here=task.here,
            to=task.to,
            note=task.note,
            commit=task.commit,
            found_checks=[] if task.checks else before.found_checks,
        )
    if task != before:
        launcher.handle.record(events.TaskSet(task, by=caller.actor))
