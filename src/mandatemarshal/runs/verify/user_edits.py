"""Verifies that the edits from before an implementer started in the checkout are still there (R9)."""

from mandatemarshal.base import text
from mandatemarshal.base.records import Hold
from mandatemarshal.runs import authorship
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Baseline
from mandatemarshal.runs.verify.outcome import Outcome
from mandatemarshal.worktree.store import Store

LOST = "RUN_RECEIPT_EARLIER_EDITS_LOST"


def verify(store: Store, run_id: str, packet: Packet | None, baseline: Baseline | None, content: str) -> Outcome:
    """Hold the run if such edits are missing from the tree `content`.

    Without a packet nothing says whose files are whose, so a Parent's own rewriting is never held.
    """
    edits = baseline.edits if baseline and packet else []
    paths = sorted({path for edit in edits for path in authorship.lost(store, edit, content, packet)})
    if not paths:
        return Outcome()
    cause = f"Uncommitted edits to {text.listed(paths)} are gone since the implementer started"
    remedy = f"`mandatemarshal run restore {run_id}` brings them back; with --discard, the Owner gives them up"
    return Outcome(hold=Hold(LOST, f"{cause}. {remedy}."))
