"""Looking at runs, which changes nothing."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import receipt, storage
from mandatemarshal.runs.receipt import Receipt as Receipt
from mandatemarshal.runs.receipt import as_json as as_json
from mandatemarshal.runs.receipt import brief as brief
from mandatemarshal.runs.receipt import check_output as check_output
from mandatemarshal.runs.receipt import state as state
from mandatemarshal.runs.run import Run as Run
from mandatemarshal.runs.storage import short_name as short_name
from mandatemarshal.service.caller import Caller

if TYPE_CHECKING:
    from mandatemarshal.runs.narrative import Line
    from mandatemarshal.worktree.diff import FileDiff


class History(NamedTuple):
    document: dict[str, Any]
    """The receipt and every event, as JSON."""
    lines: list[tuple[str, "Line"]]
    """Each event's time, and the event in words."""


def find(caller: Caller, name: str | None) -> Run:
    """Return the run of that id, short name or task; for `.` or None, the latest one where the caller works.

    A session that names no run means its own, however many others were started from its worktree since.
    """
    if name is None and caller.sandboxed:
        top = caller.project().top
        if own := storage.live(caller.ledger, top) or storage.last_ended(caller.ledger, top):
            return own
    if os.path.isdir(caller.folder):
        caller.project()  # If the repository has been moved, this brings its runs along.
    try:
        return storage.load(caller.ledger, name, caller.folder)
    except Refusal as refusal:
        if not (name and refusal.code == "RUN_RECEIPT_NOT_FOUND" and (run_id := _last_run_of_task(caller, name))):
            raise
        return storage.load(caller.ledger, run_id)


def _last_run_of_task(caller: Caller, name: str) -> str | None:
    from mandatemarshal.queue.storage import QueueStore

    tasks = QueueStore(caller.ledger, caller.project().root).tasks() if os.path.isdir(caller.folder) else []
    return next((task.runs[-1] for task in tasks if task.runs and name in (task.name, task.branch)), None)


def live(caller: Caller) -> Run | None:
    """Return the live run of the caller's worktree."""
    return storage.live(caller.ledger, caller.project().top)


def show(caller: Caller, name: str | None) -> Receipt:
    """Return a run's receipt, without looking at the worktree."""
    return receipt.receipt(find(caller, name))


def listing(caller: Caller, limit: int | None = None) -> Iterator[Receipt]:
    """Yield the receipts of all projects' runs, newest first."""
    return map(receipt.receipt, storage.newest_first(caller.ledger, limit))


def history(caller: Caller, name: str | None) -> History:
    """Return everything that has happened in a run."""
    from mandatemarshal.runs import narrative

    run = find(caller, name)
    lines = [(at, narrative.tell(event, run)) for at, event in storage.history(caller.ledger, run.id)]
    return History(receipt.history(caller.ledger, run), lines)


def diff(caller: Caller, name: str | None) -> list["FileDiff"]:
    """Return the change under review: the worktree's while the run is live, else the run's last candidate."""
    from mandatemarshal.runs import change

    return change.files(caller.ledger, find(caller, name))


def patch(caller: Caller, name: str | None) -> Iterator[str]:
    """Yield the same change as a patch, in pieces."""
    from mandatemarshal.runs import change

    return change.as_patch(diff(caller, name))


def report_page(caller: Caller, name: str | None) -> str:
    """Return a self-contained HTML page with a run's timeline, change and evidence."""
    from mandatemarshal.runs.report import render

    return render(caller.ledger, find(caller, name))
