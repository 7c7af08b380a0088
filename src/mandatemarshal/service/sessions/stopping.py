"""Reminds a session that wrote, and is about to stop, that its change is unreviewed: once for each candidate."""

from mandatemarshal import inbox
from mandatemarshal.base import procedure, text
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, project_lookup
from mandatemarshal.runs import receipt, storage, writers
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Run
from mandatemarshal.worktree import lock


def reminder(ledger: Ledger, session: str, run_ids: list[str]) -> str | None:
    """The words with which to send the session back. None if it may stop."""
    for run in (storage.load(ledger, run_id) for run_id in run_ids):
        if not activation.is_enabled(project_lookup.around(run.worktree)) or _waits_for_others(ledger, run):
            continue
        handle = RunHandle(ledger, run)
        handle.observe()
        if handle.run.phase in ("reviewing", "passed", "escalated") or not handle.changed:
            continue
        earlier = storage.last_ended(ledger, run.worktree)
        if (
            earlier
            and earlier.phase == "completed"
            and earlier.candidate
            and earlier.candidate.id == handle.candidate.id
        ):
            continue
        if writers.remind(ledger, session, run.worktree, handle.candidate.id):
            return _words(handle)
    return None


def _waits_for_others(ledger: Ledger, run: Run) -> bool:
    asked = (item for item in inbox.waiting(ledger) if item.kind in ("escalation", "dispute", "waiver-request"))
    ours = any(run.id in item.subject or item.subject.endswith(f"@{run.worktree}") for item in asked)
    return ours or lock.is_held(run.worktree)


def _words(handle: RunHandle) -> str:
    hold = receipt.hold(handle.run)
    return text.printable(
        f"MandateMarshal: no fresh reviewer has passed the change in run {handle.run.id} "
        f"({text.listed(handle.changed, 5)[:600]}), so it is not done. "
        + (f"{hold.message[:1500]} " if hold else "")
        + f"When it is ready, {procedure.REVIEW}. "
        "If you have to stop before that, say that it is unreviewed."
    )
