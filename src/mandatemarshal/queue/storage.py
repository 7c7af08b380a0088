"""Queues in the ledger. Each change is stored with an event that says what it was."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from mandatemarshal import inbox
from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.queue.records import Queue, QueuedTask
from mandatemarshal.queue.schedule import QueueState
from mandatemarshal.runs import events
from mandatemarshal.runs import storage as runs
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.table import Actor


class QueueStore:
    """One project's queue. `root` is the project's main worktree."""

    def __init__(self, ledger: Ledger, root: str) -> None:
        self.ledger = ledger
        self.root = text.storable(root)
        self.stream = f"queue:{self.root}"

    def subject(self, name: str) -> str:
        """What the inbox calls a task or, with no name, the whole queue."""
        return f"{self.stream}:{name}"

    def queue(self) -> Queue:
        stored = self.ledger.value("SELECT record FROM queues WHERE project = ?", self.root)
        return msgspec.json.decode(stored or "{}", type=Queue)

    def tasks(self) -> list[QueuedTask]:
        rows = self.ledger.rows("SELECT record FROM queue_tasks WHERE project = ? ORDER BY number", self.root)
        return [msgspec.json.decode(record, type=QueuedTask) for (record,) in rows]

    def task(self, name: str) -> QueuedTask:
        sql = "SELECT record FROM queue_tasks WHERE project = ? AND name = ? COLLATE NOCASE"
        if stored := self.ledger.value(sql, self.root, name.removeprefix("task/")):
            return msgspec.json.decode(stored, type=QueuedTask)
        raise Refusal("QUEUE_TASK_NOT_FOUND", f"there is no task {name}", "See `mandatemarshal queue list`.")

    def task_of_run(self, run_id: str) -> str | None:
        """The name of the task that waits for this run's result."""
        sql = "SELECT name FROM queue_tasks WHERE project = ? AND json_extract(record, '$.openRun') = ?"
        name: str | None = self.ledger.value(sql, self.root, run_id)
        return name

    def snapshot(self) -> QueueState:
        tasks = self.tasks()
        open_runs = {task.name: runs.load(self.ledger, task.open_run) for task in tasks if task.open_run}
        return QueueState(self.queue(), tasks, open_runs)

    def save_queue(self, tx: Transaction, queue: Queue, event: str) -> None:
        tx.append(self.stream, event)
        tx.execute("INSERT OR REPLACE INTO queues VALUES (?, ?)", self.root, msgspec.json.encode(queue).decode())
        self._update_inbox(tx, queue, None)

    def save_task(self, tx: Transaction, task: QueuedTask, event: str) -> None:
        tx.append(self.stream, event, {"task": task.name} | ({"commit": task.change.commit} if task.change else {}))
        tx.execute(
            "INSERT INTO queue_tasks (project, name, record) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record = ?3",
            *(self.root, task.name, msgspec.json.encode(task).decode()),
        )
        self._update_inbox(tx, self.queue(), task)

    def remove_task(self, tx: Transaction, task: QueuedTask) -> None:
        tx.append(self.stream, "task-cleared", {"task": task.name})
        tx.execute("DELETE FROM queue_tasks WHERE project = ? AND name = ?", self.root, task.name)

    @contextmanager
    def changing_queue(self, event: str) -> Iterator[Queue]:
        """Load the queue under the write lock, and store what the caller makes of it."""
        with self.ledger.write() as tx:
            queue = self.queue()
            yield queue
            self.save_queue(tx, queue, event)

    @contextmanager
    def changing_task(self, name: str, event: str) -> Iterator[QueuedTask]:
        """Load a task under the write lock, and store what the caller makes of it."""
        with self.ledger.write() as tx:
            task = self.task(name)
            yield task
            self.save_task(tx, task, event)

    def lift_hold(self, name: str, by: Actor) -> None:
        """Let a held task be tried again. A question stays until the Owner answers it."""
        task = self.task(name)
        if task.hold:
            with self.changing_task(name, "task-resumed") as stored:
                stored.hold = None
        run = runs.load(self.ledger, task.open_run) if task.open_run else None
        if run and run.live and run.hold and not run.question:
            RunHandle(self.ledger, run).record(events.RunResumed(by=by))

    def hold(self, name: str, hold: Hold) -> None:
        """Hold a task or, with no name, the whole queue."""
        with self.changing_task(name, "task-held") if name else self.changing_queue("queue-held") as held:
            held.hold = hold

    def end_sync(self, names: Iterable[str], note: str) -> None:
        """Give up the rebase or landing of these finished tasks. Their branch stays where it is."""
        with self.ledger.write() as tx:
            for task in map(self.task, names):
                task.change, task.sync_to, task.open_run, task.hold, task.note = task.placed, None, None, None, note
                task.to_land = False
                self.save_task(tx, task, "sync-ended")

    def _update_inbox(self, tx: Transaction, queue: Queue, task: QueuedTask | None) -> None:
        """Post or settle the item for a hold that no run has: that of a task, or of the whole queue."""
        subject = self.subject(task.name if task else "")
        hold = queue.hold if task is None else None if task.dropped else task.hold
        if hold is None:
            inbox.settle(tx, "hold", subject)
            return
        where = ["--project", queue.worktree]
        if task:
            give_up = "leave it as it is" if task.placed else "drop the task"
            answers = [
                inbox.Answer("r", "try again", ["queue", "resume", task.name, *where]),
                inbox.Answer("x", give_up, ["queue", "drop", task.name, *where]),
            ]
        else:
            answers = [inbox.Answer("r", "run the queue again", ["queue", "run", *where])]
        details = [f"Task {task.name}: {task.title}"] if task else []
        inbox.post(tx, inbox.Item("hold", subject, hold.message, answers, details, queue.worktree))


def roots(ledger: Ledger) -> list[str]:
    """The projects that have tasks."""
    return [root for (root,) in ledger.rows("SELECT DISTINCT project FROM queue_tasks")]
