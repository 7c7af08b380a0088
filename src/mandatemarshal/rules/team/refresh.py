"""Brings the copy up to date, and says whether a public action may go by it when that fails."""

import json
from typing import TYPE_CHECKING, NamedTuple

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import replica, waivers
from mandatemarshal.rules.replica import Address, Team
from mandatemarshal.rules.rule import as_json, encode, stream

if TYPE_CHECKING:
    from mandatemarshal.rules.team.server import Server
    from mandatemarshal.rules.team.tables import Snapshot

_LASTING = ("TEAM_DRIVER_MISSING", "TEAM_UNREADABLE")
"""These are no outage that will pass, so the copy gets no period of grace."""


class RefreshResult(NamedTuple):
    """What follows from a try at reading the server. Empty if it was read, or there is no team."""

    caution: str | None = None
    """How old the copy is, and why."""
    hold: str | None = None
    """Why nothing public may go out."""


def refresh_copy(ledger: Ledger, *, ended_too: bool = False, spent: float = 0) -> RefreshResult:
    """Read the team's server, if there is a team. With the seconds already `spent`, it takes `READ_SECONDS` at most."""
    if not (team := replica.team(ledger)):
        return RefreshResult()
    try:
        from mandatemarshal.rules.team.server import READ_SECONDS, Server

        with Server(team.address, READ_SECONDS - spent) as server:
            snapshot = fetch(ledger, server, ended_too=ended_too)
    except Refusal as failure:
        return after(team, failure)
    keep(ledger, team.address, snapshot)
    return RefreshResult()


def fetch(ledger: Ledger, server: "Server", *, ended_too: bool = False) -> "Snapshot":
    """Read the active mandates, and what has become of those that the copy takes for active."""
    from mandatemarshal.rules.team import tables

    return tables.read(server, [rule.id for rule in replica.mandates(ledger)], ended_too=ended_too)


def keep(ledger: Ledger, address: Address, snapshot: "Snapshot") -> None:
    """Add what was read to the copy. If the ledger cannot be written, this process at least goes by it."""
    earlier = replica.unstored.get(ledger.path)
    carried = earlier.mandates if earlier and earlier.address == address else []
    snapshot = snapshot._replace(mandates=list(replica.merged(carried, snapshot.mandates).values()))
    try:
        with ledger.write() as tx:
            if (team := replica.team(ledger)) and team.address == address:  # The Owner may have left meanwhile.
                store(tx, snapshot)
        replica.unstored.pop(ledger.path, None)
    except (Refusal, OSError):
        replica.unstored[ledger.path] = replica.Unstored(address, snapshot.reading, snapshot.mandates)


def store(tx: Transaction, snapshot: "Snapshot") -> None:
    """Write a reading, and the mandates and revocations that are new in it, into the copy."""
    tx.execute("UPDATE team SET reading = ?", json.dumps(snapshot.reading))
    known = {rule.id: rule for rule in replica.stored(tx.ledger, [rule.id for rule in snapshot.mandates])}
    for rule in replica.merged(known.values(), snapshot.mandates).values():
        before = known.get(rule.id)
        if rule == before:
            continue
        row = rule.id, rule.enforce, "" if rule.revoked_at else rule.expires_at or "never", encode(rule)
        tx.execute("INSERT OR REPLACE INTO team_mandates VALUES (?, ?, ?, ?)", *row)
        if before is None or before.unreadable != rule.unreadable:
            tx.append(stream(rule.id), "rule-issued", as_json(rule._replace(revoked_at=None)))
        if rule.revoked_at and not (before and before.revoked_at):
            tx.append(stream(rule.id), "rule-revoked", {"by": snapshot.revokers.get(rule.id, "the team")})
            waivers.drop(tx, rule.id)


def after(team: Team, failure: Refusal) -> RefreshResult:
    """The caution, and any hold, after a failure to read the server."""
    caution = f"The team's mandates were last read {clock.span(team.reading.age)} ago. {failure}".rstrip(".") + "."
    if team.waived_for or (failure.code not in _LASTING and team.reading.age <= team.reading.stale_after):
        return RefreshResult(caution)
    if failure.code in _LASTING:
        return RefreshResult(caution, f"Nothing public may go out until the team's mandates can be read. {failure}")
    limit = clock.span(team.reading.stale_after)
    return RefreshResult(
        caution,
        f"TEAM_STALE: nothing public may go out on a copy of the team's mandates that is over {limit} old. {caution} "
        "Go on with other work, and try again later. The Owner's remedy is `mandatemarshal team waive`.",
    )
