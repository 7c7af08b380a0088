"""What the `synthesis` commands share: their arguments, and a convention's status in words."""

import os
from argparse import Namespace

from mandatemarshal.base import clock, identity, text
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, HELD, Reply, argument
from mandatemarshal.service.conventions import Status

CONVENTION = argument("id", metavar="CONVENTION", help="its id, or . for this project's newest")
NEWEST = argument("id", metavar="CONVENTION", nargs="?", help="its id (default: this project's newest)")
CREDENTIAL = argument("--credential", help="from the Owner's admission (default: $MANDATEMARSHAL_CREDENTIAL)")


def credential(given: Namespace) -> str | None:
    return os.environ.get(identity.CREDENTIAL) if given.credential is None else str(given.credential)


def status_reply(status: Status, *, held_if_blocked: bool = True) -> Reply:
    return Reply(status, lambda: _words(status), HELD if held_if_blocked and status.phase == "blocked" else DONE)


def _words(status: Status) -> str:
    bounds = status.bounds
    used = (f"{status.spent.get(unit, 0):,.10g} of {ceiling:,.10g} {unit}" for unit, ceiling in bounds.ceilings.items())
    rows = [
        ("Phase", f"{status.phase}, round {status.round} of {bounds.rounds}"),
        ("Packet", f"{status.packet_sha256[:19]}, files: {status.file_count}"),
        ("Used", f"{', '.join(used)}; deadline {clock.local(bounds.deadline)}"),
        ("Awaited", ", ".join(f"{owed.task} ({owed.holder or owed.role})" for owed in status.awaited)),
        ("To admit", ", ".join(status.vacancies)),
        *(("Proposed", f"another {wish.role}: {wish.reason}") for wish in status.role_proposals),
        ("Candidate", status.candidate),
        *((f"Dissent {d.id}", f"{d.originator} ({d.status.lower()}): {d.statement}") for d in status.dissent),
        ("Decided", status.decision and f"{status.decision.verdict}, by {status.decision.by}"),
        ("Blocked", status.blocked_by),
        ("Held run", status.run_id and f"{status.run_id}, until `mandatemarshal run resolve`"),
        ("In full", status.phase == "decision" and f"mandatemarshal synthesis report {status.convention}"),
        ("Next", status.next),
    ]
    facts = output.table((label, str(fact)) for label, fact in rows if fact)
    return f"{status.convention}  {text.one_line(status.objective)}\n\n{facts}"
