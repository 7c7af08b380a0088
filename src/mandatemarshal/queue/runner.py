"""The runner: hands the next steps to worker processes until none is left. A project has one runner at a time."""

import os
import selectors
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from mandatemarshal.base import clock, config, home, identity, processes
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Record, Usage
from mandatemarshal.queue import schedule
from mandatemarshal.queue.schedule import QueueState, QueueStep
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs import budget
from mandatemarshal.runs.updates import Update
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import project_id

PATIENCE = 2 * processes.GRACE + 2
"""Seconds for a worker to stop its role and put that on record."""
_POLL = 0.5
"""Seconds between looks at the ledger, where a stop, a new task or an answer may have arrived."""


class AlreadyRunning(Refusal):
    def __init__(self) -> None:
        next_step = "`mandatemarshal queue add` still adds tasks, and `mandatemarshal queue stop` ends it."
        super().__init__("QUEUE_RUNNING", "this project's queue is running already", next_step)


class WorkerMessage(Record):
    """One line from a worker."""

    update: Update | None = None
    step_ended: bool = False


@contextmanager
def exclusive(root: str) -> Iterator[int]:
    """Become the project's runner. Workers inherit the lock that this yields, so the next runner waits for them."""
    home.folder("locks")
    with ExitStack() as held:
        try:
            _lock(held, _lock_path(root, "runner"), 0.2)  # A look by `is_running` holds it for an instant.
            workers = _lock(held, _lock_path(root, "workers"), PATIENCE)
        except BlockingIOError:
            raise AlreadyRunning from None
        yield workers


def is_running(root: str) -> bool:
    try:
        with files.locked(_lock_path(root, "runner"), shared=True, wait=False):
            return False
    except BlockingIOError:
        return True
    except OSError:  # No queue has run, or the home folder is read-only from here.
        return False


def _lock_path(root: str, holder: str) -> str:
    return home.path("locks", f"queue-{holder}-{project_id(root)}")


def _lock(held: ExitStack, path: str, patience: float) -> int:
    deadline = time.monotonic() + patience
    while True:
        try:
            return held.enter_context(files.locked(path, wait=False))
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def run(store: QueueStore, command: Sequence[str], lock: int, tell: Callable[[Update], None]) -> int:
    """Work until nothing can go on or a stop is asked for, and count the steps. `command` starts a worker."""
    pool, taken = _Pool(command, lock, tell), 0
    try:
        ended: list[tuple[QueueStep, int | None]] = []
        while True:
            for step, exit_code in ended:
                if exit_code is not None:
                    cause = f"The worker ended early, with exit code {exit_code}. Every finished step is kept."
                    store.hold(step.task, Hold("QUEUE_WORKER_DIED", cause))
            now = store.snapshot()
            for step, _ in ended:
                tell(_outcome(now, step))
            if now.queue.stopping:
                return taken
            for step in schedule.next_steps(now, pool.at_work, may_start=_may_start(store, now)):
                pool.hand_out(step)
                taken += 1
            if not pool.at_work:
                return taken
            ended = pool.wait(_POLL)
    finally:
        pool.stop()


def _may_start(store: QueueStore, now: QueueState) -> bool:
    """Whether new tasks may start: time is not up, and no task is held for a reason that would hold them all."""
    if now.queue.until and now.queue.until <= clock.stamp():
        return False
    codes = {run.hold.code for run in now.open_runs.values() if run.live and run.hold}
    if "BUDGET_EXCEEDED" in codes and budget.exceeded(store.ledger, config.load().budget, Usage()):
        return False
    return codes.isdisjoint(schedule.HOLDS_FOR_ALL)


def _outcome(now: QueueState, step: QueueStep) -> Update:
    """The update that takes a step's row away, and says how the task stands if it goes no further."""
    task = now.tasks.get(step.task)
    hold = now.hold(task) if task else now.queue.hold
    if hold:
        return Update(step.task, f"Held: {hold.message}", "held", ended=True)
    if task and now.is_dropped(task):
        return Update(step.task, "Dropped", ended=True)
    if task and task.placed and task.finished and not task.sync_to:
        branch, last = task.into or task.branch, now.synced_with(task)[-1].placed or task.placed
        moved = f"Rebased: {branch} is at {last.commit[:10]}"
        where = task.note or (moved if step.kind == "sync" else f"Done: {task.placed.commit[:10]} is on {branch}")
        return Update(step.task, where, "good", ended=True)
    return Update(step.task, ended=True)


class _Worker:
    """A process that takes one step for each line that it is sent. When its input ends, it stops (R10)."""

    def __init__(self, command: Sequence[str], lock: int) -> None:
        self.process = subprocess.Popen(
            command,
            cwd="/",
            env=identity.child_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            pass_fds=[lock],
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.step: QueueStep | None = None
        self._unread = b""

    def read(self) -> list[WorkerMessage] | None:
        """The messages that have arrived whole. None if the worker has gone."""
        if not (chunk := os.read(self.output.fileno(), 1 << 16)):
            return None
        *lines, self._unread = (self._unread + chunk).split(b"\n")
        return [msgspec.json.decode(line, type=WorkerMessage) for line in lines]


class _Pool:
    """Workers that are started as they are needed, and kept for the next step."""

    def __init__(self, command: Sequence[str], lock: int, tell: Callable[[Update], None]) -> None:
        self._command, self._lock, self._tell = command, lock, tell
        self._workers: list[_Worker] = []
        self._selector = selectors.DefaultSelector()

    @property
    def at_work(self) -> list[QueueStep]:
        return [worker.step for worker in self._workers if worker.step]

    def hand_out(self, step: QueueStep) -> None:
        worker = next((worker for worker in self._workers if worker.step is None), None)
        if worker is None:
            self._workers.append(worker := _Worker(self._command, self._lock))
            self._selector.register(worker.output, selectors.EVENT_READ, worker)
        worker.step = step
        with suppress(BrokenPipeError):  # `wait` finds that it has gone.
            worker.input.write(msgspec.json.encode(step) + b"\n")

    def wait(self, seconds: float) -> list[tuple[QueueStep, int | None]]:
        """Pass updates on until a step ends. Returns those that did, each with an exit code if its worker died."""
        deadline = time.monotonic() + seconds
        ended: list[tuple[QueueStep, int | None]] = []
        while self._workers and not ended and (left := deadline - time.monotonic()) > 0:
            for key, _ in self._selector.select(left):
                worker = key.data
                messages = worker.read()
                if messages is None:
                    exit_code = self._remove(worker)
                    ended += [(worker.step, exit_code)] if worker.step else []
                for message in messages or []:
                    if message.update:
                        self._tell(message.update)
                    if message.step_ended:
                        ended.append((worker.step, None))
                        worker.step = None
        return ended

    def stop(self) -> None:
        """Ask every worker to stop, and kill those that do not."""
        deadline = time.monotonic() + PATIENCE
        try:
            for worker in self._workers:
                worker.input.close()
            while self._workers and time.monotonic() < deadline:
                self.wait(_POLL)
        finally:
            for worker in list(self._workers):
                worker.process.kill()
                self._remove(worker)
            self._selector.close()

    def _remove(self, worker: _Worker) -> int:
        self._workers.remove(worker)
        self._selector.unregister(worker.output)
        worker.input.close()
        worker.output.close()
        return worker.process.wait()
