"""What a participant can do. The credential says who they are and in which convention, so authorship is a fact."""

from collections.abc import Mapping

from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import briefing, moves, overview, packets, storage, turns
from mandatemarshal.conventions.briefing import Brief
from mandatemarshal.conventions.convention import Dissent
from mandatemarshal.conventions.overview import Status
from mandatemarshal.ledger.database import Ledger


def brief(ledger: Ledger, credential: str) -> Brief:
    """Open the participant's turn, or show the open one again: what they may see, and what they must answer."""
    convention_id, name = storage.holder(ledger, credential)
    packets.verified(storage.load(ledger, convention_id).round.packet.digest)
    with storage.changing(ledger, convention_id) as convention:
        task = turns.begin(convention, name)
    return briefing.compose(convention, task, packets.folder(convention.round.packet.digest))


def submit(ledger: Ledger, credential: str, artifact: object, spent: Mapping[str, float] | None = None) -> Status:
    """Answer the brief. `spent` is the capacity that the participant says the turn used."""
    convention_id, name = storage.holder(ledger, credential)
    with storage.changing(ledger, convention_id) as convention:
        turns.refuse_if_overtaken(convention, name, artifact)
        task = turns.require(convention, name)
        reportable = sorted(convention.charter.bounds.ceilings.keys() - {"turns"})
        if set(spent or ()) - set(reportable):
            cause = f"only units with a ceiling can be reported: {', '.join(reportable) or 'here there are none'}"
            raise Refusal("CONVENTION_BOUND_INVALID", cause)
        moves.charge(convention, spent or {})
        turns.finish(convention, task, artifact)
    return overview.describe(convention)


def dissent(ledger: Ledger, credential: str, statement: str) -> Dissent:
    convention_id, name = storage.holder(ledger, credential)
    with storage.changing(ledger, convention_id) as convention:
        return moves.raise_dissent(convention, name, statement)


def withdraw(ledger: Ledger, credential: str, dissent_id: str) -> Dissent:
    convention_id, name = storage.holder(ledger, credential)
    with storage.changing(ledger, convention_id) as convention:
        return moves.withdraw(convention, name, dissent_id)


def status(ledger: Ledger, convention_id: str | None = None) -> Status:
    return overview.describe(storage.load(ledger, convention_id))
