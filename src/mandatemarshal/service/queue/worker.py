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

from mandatemarshal.base import clock
from mandatemarshal.queue.runner import WorkerMessage
from mandatemarshal.queue.schedule import QueueStep
from mandatemarshal.queue.steps import Steps
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs.updates import Reporter, Update
from mandatemarshal.service import unattended, work
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, LaunchOptions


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


def take(worktree: str, step: QueueStep, tell: Callable[[Update], None], options: LaunchOptions = USUAL) -> None:
    """Take one step of a project's queue. A worker is never the Owner."""
    caller = Caller(worktree, progress=unattended.progress_to(tell, step.task))
    project = caller.project()
    store = QueueStore(caller.ledger, project.root)
    until = store.queue().until
    options = options._replace(wait_until=clock.seconds(until) if until else None)

    def drive(run_id: str, confined: bool) -> None:
        work.resume(caller._replace(sandbox=project.top if confined else None), run_id, options)

    Steps(store, project, drive, Reporter(tell, step.task)).take(step)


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
    main(sys.argv[1])
