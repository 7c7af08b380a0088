"""Issues and revokes team mandates. The service has made sure of the Owner (T3), and the server judges the role."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mandatemarshal.base import clock, identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import replica, storage
from mandatemarshal.rules.replica import Address
from mandatemarshal.rules.rule import TEAM, TEAM_PREFIX, Rule
from mandatemarshal.rules.team import refresh

if TYPE_CHECKING:
    from mandatemarshal.rules.team.server import Server
    from mandatemarshal.rules.team.tables import Snapshot


def issue(ledger: Ledger, draft: Rule, lasts: float | None = None) -> Rule:
    """Put a draft into force on every machine. `lasts` seconds count from the server's time, not from ours.

    The id is random. A counter would give an old id to a new mandate once the server was restored from a backup.
    """
    from mandatemarshal.rules.team import tables

    address = replica.joined(ledger).address
    with _connection(address) as server:
        now = tables.reading(server).server_time
        rule = draft._replace(
            id=TEAM_PREFIX + os.urandom(4).hex(),
            author=identity.owner_name(),
            source=TEAM,
            issued_at=clock.stamp(now),
            expires_at=draft.expires_at if lasts is None else clock.stamp(now + lasts),
        )
        if rule.expires_at and rule.expires_at <= clock.stamp(now):
            cause = f"{rule.expires_at} has passed: by the team's clock it is {rule.issued_at}"
            raise Refusal("TIME_INVALID", cause, "Give a later time, and check this machine's clock.")
        _write(ledger, address, server, [rule])
    return storage.find(ledger, rule.id)


def revoke(ledger: Ledger, rule_id: str) -> Rule:
    """End a mandate on every machine, even one that the server has lost and only their copies remember."""
    from mandatemarshal.rules.team import tables

    address = replica.joined(ledger).address
    with _connection(address) as server:
        refresh.keep(ledger, address, tables.read(server, [rule_id]))
        _write(ledger, address, server, [storage.find(ledger, rule_id)._replace(revoked_at=clock.stamp())])
    return storage.find(ledger, rule_id)


def restore(ledger: Ledger) -> list[Rule]:
    """Give the server back what it has lost and this machine remembers."""
    from mandatemarshal.rules.team import tables

    address = replica.joined(ledger).address
    with _connection(address) as server:
        # Of a mandate that it could not read, the copy has only a stand-in.
        missing = [rule for rule in lost(ledger, tables.read(server, ended_too=True)) if not rule.unreadable]
        _write(ledger, address, server, missing)
    return missing


def lost(ledger: Ledger, everything: "Snapshot") -> list[Rule]:
    """The mandates and revocations in the copy that the server lacks. Those that have expired no longer matter."""
    there = {rule.id: rule for rule in everything.mandates}
    return [
        rule
        for rule in replica.mandates(ledger, ended_too=True)
        if not rule.lapsed and (rule.id not in there or (rule.revoked_at and not there[rule.id].revoked_at))
    ]


def _connection(address: Address) -> "Server":
    from mandatemarshal.rules.team.server import WRITE_SECONDS, Server

    return Server(address, WRITE_SECONDS)


def _write(ledger: Ledger, address: Address, server: "Server", rules: Sequence[Rule]) -> None:
    from mandatemarshal.rules.team import tables

    tables.write(server, rules)
    try:
        known = [rule.id for rule in (*rules, *replica.mandates(ledger))]
        refresh.keep(ledger, address, tables.read(server, known))
    except Refusal as refusal:
        refusal.next_step = "The change itself was stored: see `mandatemarshal mandate list`."
        raise
