"""A queue as the commands print it: each task's state and outcome."""

from collections import Counter

from mandatemarshal.base import text
from mandatemarshal.base.records import Hold, Record, Usage
from mandatemarshal.checks.signals import Signal
from mandatemarshal.hosts.retrying import limited_until
from mandatemarshal.queue import runner
from mandatemarshal.queue.records import ChangeSize, QueuedTask
from mandatemarshal.queue.schedule import INTERRUPTED, QueueState, State
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs import narrative, storage
from mandatemarshal.runs.run import Run

URGENCY: tuple[State, ...] = ("held", "blocked", "running", "waiting", "done", "dropped")
"""The order in which people are shown the states."""


class TestTotals(Record):
    """The counts of all the checks that print any, and how many more passed than on the base."""

    passed: int
    failed: int
    skipped: int
    gained: int | None = None


class ListedTask(Record):
    name: str
    objective: str
    state: State
    after: list[str]
    run_id: str | None = None
    branch: str | None = None
    commit: str | None = None
    hold: Hold | None = None
    into: str | None = None
    rebasing: bool = False
    note: str | None = None
    size: ChangeSize | None = None
    tests: TestTotals | None = None
    signals: list[Signal] = []
    fix_rounds: int = 0
    usage: Usage | None = None
    """Like `fix_rounds`, this counts all of the task's runs."""

    @property
    def title(self) -> str:
        return self.objective.partition("\n")[0].strip()


class QueueListing(Record):
    tasks: list[ListedTask]
    project: str
    running: bool = False
    into: str | None = None
    limited_until: str | None = None
    """When a usage limit ends, if the runner is waiting for one."""
    log: str | None = None
    """Where a runner that was just detached writes its events."""

    @property
    def is_finished(self) -> bool:
        return all(task.state in ("done", "dropped") for task in self.tasks)

    @property
    def urgent_first(self) -> list[ListedTask]:
        return sorted(self.tasks, key=lambda task: URGENCY.index(task.state))

    @property
    def usage(self) -> Usage:
        return sum((task.usage for task in self.tasks if task.usage), Usage())

    @property
    def summary(self) -> str:
        """Such as "1 held, 4 done"."""
        counts = Counter(task.state for task in self.tasks)
        return ", ".join(f"{counts[state]:,} {state}" for state in URGENCY if counts[state]) or "no tasks"


def listing(store: QueueStore, *, running: bool | None = None) -> QueueListing:
    """List the queue. The runner itself says whether it is still `running`."""
    now, running = store.snapshot(), runner.is_running(store.root) if running is None else running
    tasks = [_listed(store, now, task, running) for task in now.tasks.values()]
    return QueueListing(tasks, store.root, running, now.queue.into, limited_until(store.ledger) if running else None)


def _listed(store: QueueStore, now: QueueState, task: QueuedTask, is_running: bool) -> ListedTask:
    state, open_run = now.states[task.name], now.open_runs.get(task.name)
    was_stopped = bool(open_run and open_run.hold and open_run.hold.code == INTERRUPTED)
    is_left_out = is_running and now.queue.only is not None and task.name not in now.queue.only
    if is_running and state == "waiting" and (task.open_run or task.change) and not (was_stopped or is_left_out):
        state = "running"
    listed = ListedTask(task.name, task.objective, state, task.after, note=task.note, size=task.size)
    listed.rebasing = task.sync_to is not None
    if state == "held":
        listed.hold = now.hold(task)
    if state == "blocked":
        stuck = [name for name in task.after if now.states[name] != "waiting" and not now.tasks[name].finished]
        listed.note = "It follows " + text.listed([f"{name} ({now.states[name]})" for name in stuck])
    if state == "waiting" and is_left_out:
        listed.note = "Not part of this run: it waits for the next `mandatemarshal queue run`"
    if task.placed:
        listed.branch, listed.commit, listed.into = task.branch, task.placed.commit, task.into
    runs = [storage.load(store.ledger, run_id) for run_id in task.runs]
    if runs and (task.open_run or task.change):
        listed.run_id, listed.tests = runs[-1].id, _tests(runs[-1])
        counted = [run for run in runs if run.phase != "aborted"]
        listed.signals = list({(s.kind, s.message): s for run in counted for s in run.signals}.values())
        listed.fix_rounds = sum(run.fix_rounds for run in counted)
    if runs:
        listed.usage = sum((run.usage for run in runs), Usage())
    return listed


def _tests(run: Run) -> TestTotals | None:
    pairs = [(check.tests, check.base_tests) for check in run.checks if check.tests]
    if not pairs:
        return None
    gains = [now.passed - before.passed for now, before in pairs if before]
    return TestTotals(
        passed=sum(now.passed for now, _ in pairs),
        failed=sum(now.failed for now, _ in pairs),
        skipped=sum(now.skipped for now, _ in pairs),
        gained=sum(gains) if gains else None,
    )


def facts(task: ListedTask) -> list[str]:
    """A task's size, tests, rounds and cost, each as a short phrase."""
    found = []
    if size := task.size:
        found.append(f"{text.counted(size.files, 'file')} +{size.added} -{size.removed}")
    if tests := task.tests:
        gained = f" ({tests.gained:+})" if tests.gained else ""
        others = "".join(f", {n} {word}" for n, word in ((tests.failed, "failed"), (tests.skipped, "skipped")) if n)
        found.append(f"{text.counted(tests.passed, 'test')} passed{gained}{others}")
    if task.fix_rounds:
        found.append(text.counted(task.fix_rounds, "fix round"))
    if task.usage and task.usage.seconds:
        found.append(narrative.spending(task.usage))
    return found
