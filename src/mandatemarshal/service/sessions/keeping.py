"""Backs up what a call is about to destroy, so that `run restore` can bring it back."""

from collections.abc import Sequence

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.guard import losses
from mandatemarshal.guard.decision import Decision
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import writers
from mandatemarshal.workspaces import backups


def keep(ledger: Ledger, payload: Payload, decision: Decision) -> str | None:
    """Back up what the decision found at risk. If that fails, return why the call may not go ahead."""
    for at_risk in decision.at_risk:
        top = at_risk.project.top
        try:
            backups.keep(top, at_risk.losses, _reason(payload), _run_id(ledger, top), losses=at_risk.losses)
        except (OSError, Refusal) as error:
            if lost := losses.surely_lost(at_risk):
                return _cannot_keep(lost, error)
    return None


def words(decision: Decision) -> str:
    """What to tell a session whose call removes or resets files that were kept. Empty if it only overwrites some."""
    sentences = []
    for project, at_risk in decision.at_risk:
        if wiped := [path for path, loss in at_risk.items() if loss in ("removed", "cleaned")]:
            command = "`mandatemarshal run restore .`"
            if project.top != decision.project.top:
                command += f" in {text.one_line(project.top)[:300]} (make that folder again if it has gone)"
            sentences.append(
                f"MandateMarshal first kept {text.listed(wiped, 3)[:400]}. If that was not meant to go, "
                f"{command} brings it back."
            )
    return " ".join(sentences[:3])


def _reason(payload: Payload) -> str:
    """What the listing calls this call. A command line is left out, since it may hold a secret."""
    return f"a session's {text.one_line(payload.tool)[:60]} call"


def _run_id(ledger: Ledger, worktree: str) -> str | None:
    try:
        return writers.live_run(ledger, worktree)
    except Refusal:  # The decision reports a ledger that cannot be read.
        return None


def _cannot_keep(paths: Sequence[str], error: Exception) -> str:
    cause = text.one_line(str(error))[:300]
    return f"It would destroy {text.listed(paths, 5)}, and no copy could be kept ({cause}). Tell the Owner."
