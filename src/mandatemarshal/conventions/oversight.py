"""What is done from outside the panel: admitting, resealing and deciding (S5)."""

from collections.abc import Sequence

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import moves, packets, storage, table
from mandatemarshal.conventions.convention import Admission, Convention
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import at


def admit(ledger: Ledger, convention_id: str | None, admission: Admission) -> tuple[Convention, str]:
    """Admit a member, and return the convention with that member's new credential."""
    with storage.changing(ledger, convention_id) as convention:
        moves.admit(convention, admission)
    return convention, storage.issue_credential(ledger, convention.id, admission.name)


def reseal(ledger: Ledger, convention_id: str | None, paths: Sequence[str], credential: str | None) -> Convention:
    """Seal the packet's paths again as they are now, with these added. If nothing differs, nothing restarts."""
    before = storage.load(ledger, convention_id)
    name = _acting(ledger, before, credential, "reseal")
    project, old = at(before.worktree), before.round.packet
    packet = packets.freeze(project, list(dict.fromkeys([*old.paths, *packets.inside(project, paths)])), old.notes)
    with storage.changing(ledger, before.id) as convention:
        moves.reseal(convention, name, packet)
    return convention


def decide(
    ledger: Ledger,
    convention_id: str | None,
    verdict: table.Verdict,
    credential: str | None,
    note: str | None = None,
    tickets: Sequence[str] = (),
) -> Convention:
    with storage.changing(ledger, convention_id) as convention:
        name = _acting(ledger, convention, credential, verdict)
        moves.decide(convention, name, verdict, clock.stamp(), note, tickets)
    return convention


def _acting(ledger: Ledger, convention: Convention, credential: str | None, event: table.Event) -> str:
    """Return the name of the member who holds the credential or, with none, the Owner's. Refuses one who may not."""
    if credential is None:
        issued_for, name = convention.id, moves.OWNER
    else:
        issued_for, name = storage.holder(ledger, credential)
    if issued_for != convention.id:
        raise Refusal("CONVENTION_NOT_ADMITTED", f"that credential is for {issued_for}, not {convention.id}")
    table.step(convention.phase, event, moves.actor(convention, name))
    return name
