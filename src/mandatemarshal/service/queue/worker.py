"""A worker of the queue's runner. It reads one step a line, takes it, and prints what happens as JSON lines.

When its input ends, the runner has stopped or died. The worker then interrupts its step, as Ctrl-C would.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

import msgspec

from mandatemarshal.base import clock, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.queue.records import Queue
from mandatemarshal.queue.runner import WorkerMessage
from mandatemarshal.queue.schedule import QueueStep
from mandatemarshal.queue.steps import Steps
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs.receipt import Receipt
from mandatemarshal.runs.updates import Reporter, Update
from mandatemarshal.service import review, unattended, work
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import LaunchOptions


def main(worktree: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lines: SimpleQueue[bytes] = SimpleQueue()
    stopping = threading.Event()
    with suppress(KeyboardInterrupt):
        threading.Thread(target=_listen, args=(lines, stopping), daemon=True).start()
        while not stopping.is_set():
            step = msgspec.json.decode(lines.get(), type=QueueStep)
            take(worktree, step, lambda update: _tell(WorkerMessage(update)))
            _tell(WorkerMessage(step_ended=True))


def take(worktree: str, step: QueueStep, tell: Callable[[Update], None]) -> None:
    """Take one step of a project's queue."""
    caller = Caller(worktree, progress=unattended.progress_to(tell, step.task))
    project = caller.project()
    store = QueueStore(caller.ledger, project.root)
    Steps(store, project, _Jobs(caller, store.queue()), Reporter(tell, step.task)).take(step)


class _Jobs:
    """Launches roles as the queue was set up to."""

    def __init__(self, caller: Caller, queue: Queue) -> None:
        self._caller, self._queue = caller, queue
        self._options = LaunchOptions(wait_until=clock.seconds(queue.until) if queue.until else None)

    def resume(self, run_id: str, confined: bool) -> None:
        work.resume(self._caller_for(confined), run_id, self._options)

    def review(self, commit: str, confined: bool) -> tuple[str | None, Hold | None]:
        host, effort = self._queue.host, self._queue.effort
        caller = self._caller_for(confined)._replace(owner=bool(host or effort))  # Only the Owner can have set those.
        result = review.review(caller, options=self._options._replace(host=host, effort=effort), commit=commit)
        return result.run_id if isinstance(result, Receipt) else None, result.hold

    def _caller_for(self, confined: bool) -> Caller:
        return self._caller._replace(sandbox=self._caller.folder if confined else None)


def _listen(lines: SimpleQueue[bytes], stopping: threading.Event) -> None:
    while line := os.read(0, 4096):  # The runner sends the next short line only after the last step has ended.
        lines.put(line)
    stopping.set()
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _tell(message: WorkerMessage) -> None:
    with suppress(BrokenPipeError):
        unsent = msgspec.json.encode(message) + b"\n"
        while unsent:
            unsent = unsent[os.write(1, unsent) :]


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except (Refusal, OSError) as error:  # Not even a hold could be stored. The runner reports our exit.
        sys.exit(text.one_line(str(error)))
