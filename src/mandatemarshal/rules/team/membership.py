"""Creates, joins and leaves a team, waives a stale copy, and says how things stand. Leaving needs no driver."""

import json
import os

from mandatemarshal.base import clock, identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import elapsed, replica
from mandatemarshal.rules.replica import PASSWORD_FROM, STREAM, Address
from mandatemarshal.rules.rule import Rule
from mandatemarshal.rules.team import passwords, refresh


class TeamServer(Record):
    server: str
    operator_role: str
    reader_role: str
    stale_after_seconds: int


class Membership(Record):
    """Whether this machine follows a team, and how fresh its copy is."""

    joined: bool
    server: str | None = None
    reachable: bool | None = None
    may_write: bool | None = None
    active_mandates: int | None = None
    copy_age_seconds: int | None = None
    stale_after_seconds: int | None = None
    waived_for_seconds: int | None = None
    clock_ahead_seconds: int | None = None
    """How far this machine's clock is ahead of the server's."""
    lost: list[str] | None = None
    """The ids of mandates of which this machine knows more than the server."""
    problem: str | None = None
    hold: str | None = None
    note: str | None = None


def create(url: str, stale_after: float | None) -> TeamServer:
    """Prepare an existing database for a team's mandates."""
    from mandatemarshal.rules.team import tables
    from mandatemarshal.rules.team.server import WRITE_SECONDS, Server, parse

    with Server(parse(url), WRITE_SECONDS, typed=True) as server:
        roles, seconds = tables.create(server, stale_after)
        return TeamServer(replica.name(server.pinned()), roles.operator, roles.reader, round(seconds))


def join(ledger: Ledger, url: str) -> str | None:
    """Follow a team, keeping the mandates known so far. Returns the password file if a password was put there."""
    from mandatemarshal.rules.team.server import WRITE_SECONDS, Server, parse

    given, password_file = parse(url), None
    with Server(given, WRITE_SECONDS, typed=True) as server:
        address, snapshot = server.pinned(), refresh.fetch(ledger, server)
    if (failure := _failure_at(address)) and "password" in given:
        password_file = passwords.remember(address, given["password"])
        failure = _failure_at(address)
    elif failure and "PGPASSWORD" in os.environ:
        address[PASSWORD_FROM] = "PGPASSWORD"
        failure = _failure_at(address)
    if failure:
        failure.next_step = "Hooks connect without the URL's secrets. Check the password file."
        raise failure
    with ledger.write() as tx:
        tx.execute("DELETE FROM team")
        tx.execute("INSERT INTO team VALUES (?, ?, NULL)", json.dumps(address), json.dumps(snapshot.reading))
        tx.append(STREAM, "team-joined", {"server": replica.name(address), "by": identity.owner_name()})
        refresh.store(tx, snapshot)
    return password_file


def _failure_at(address: Address) -> Refusal | None:
    """Connect as every later refresh will, and return the refusal if that fails."""
    from mandatemarshal.rules.team.server import WRITE_SECONDS, Server

    try:
        with Server(address, WRITE_SECONDS):
            return None
    except Refusal as refusal:
        return refusal


def leave(ledger: Ledger) -> list[str]:
    """Forget the team and its mandates. Returns the ids of those that were in force."""
    with ledger.write() as tx:
        if not tx.execute("DELETE FROM team RETURNING 1"):
            replica.joined(ledger)
        ended = [
            rule_id for rule_id, ends in tx.execute("DELETE FROM team_mandates RETURNING id, ends") if ends > tx.at
        ]
        tx.append(STREAM, "team-left", {"by": identity.owner_name(), "ids": ended})
    replica.unstored.pop(ledger.path, None)
    return ended


def waive(ledger: Ledger, seconds: float, note: str | None) -> None:
    """Let public actions go by the copy for a while, however old it is. Its mandates still apply."""
    with ledger.write() as tx:
        age = replica.joined(ledger).reading.age
        tx.execute("UPDATE team SET waiver = ?", json.dumps([elapsed.now(), seconds]))
        facts = {"by": identity.owner_name(), "for": clock.span(seconds), "copyAge": clock.span(age), "note": note}
        tx.append(STREAM, "staleness-waived", facts)


def status(ledger: Ledger) -> Membership:
    """Read the server, and return how this machine stands with its team."""
    if not (team := replica.team(ledger)):
        return Membership(joined=False)
    failure, may_write = None, None
    lost: list[Rule] = []
    try:
        from mandatemarshal.rules.team import issuing, tables
        from mandatemarshal.rules.team.server import READ_SECONDS, Server

        with Server(team.address, READ_SECONDS) as server:
            snapshot, may_write = tables.read(server, ended_too=True), tables.may_write(server, team.address["user"])
        refresh.keep(ledger, team.address, snapshot)
        lost = issuing.lost(ledger, snapshot)
    except Refusal as refusal:
        failure = refusal
    team = replica.joined(ledger)
    return Membership(
        joined=True,
        server=replica.name(team.address),
        reachable=failure is None,
        may_write=may_write,
        active_mandates=len(replica.mandates(ledger)),
        copy_age_seconds=round(team.reading.age),
        stale_after_seconds=round(team.reading.stale_after),
        waived_for_seconds=round(team.waived_for) or None,
        clock_ahead_seconds=round(team.reading.moment.wall - team.reading.server_time) or None,
        lost=[rule.id for rule in lost] or None,
        problem=str(failure) if failure else None,
        hold=refresh.after(team, failure).hold if failure else None,
    )
