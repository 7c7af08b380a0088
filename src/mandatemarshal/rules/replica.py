"""This machine's copy of the team's mandates. Hooks import this, and it never touches the network.

The copy only gains facts: a mandate, or its revocation. So a server that has lost some takes none away, and the order
in which two processes store what they read does not matter.
"""

import json
from collections.abc import Iterable

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import elapsed
from mandatemarshal.rules.elapsed import Moment
from mandatemarshal.rules.rule import Rule, from_rows

STREAM = "team"

Address = dict[str, str]
"""libpq's connection parameters, and in upper case the variables that it needs besides."""

PASSWORD_FROM = "password_from"
"""In an address: the variable that has the password, on a machine where no file has."""

_SELECT = "SELECT id, 'mandate', enforce, CAST(record AS BLOB) FROM team_mandates"


class ServerReading(NamedTuple):
    """One time that the server was read."""

    moment: Moment
    server_time: float
    stale_after: float
    """Seconds for which the team lets a machine go by its copy."""

    @property
    def server_now(self) -> float:
        return self.server_time + elapsed.at_least_since(self.moment)

    @property
    def age(self) -> float:
        return elapsed.maybe_since(self.moment)


class Team(NamedTuple):
    address: Address
    reading: ServerReading
    waived_for: float
    """Seconds that are left of the Owner's waiver of a stale copy."""


class Unstored(NamedTuple):
    address: Address
    reading: ServerReading
    mandates: list[Rule]


unstored: dict[str, Unstored] = {}
"""By the ledger's path: what this process has read and could not store, as where the home folder is read-only."""


def team(ledger: Ledger) -> Team | None:
    rows = ledger.rows("SELECT address, reading, waiver FROM team")
    if not rows:
        return None
    try:
        address, (moment, server_time, stale_after), waiver = (json.loads(each or "null") for each in rows[0])
        reading = ServerReading(Moment(*moment), server_time, stale_after)
        waived_for = max(waiver[1] - elapsed.maybe_since(Moment(*waiver[0])), 0) if waiver else 0
    except (ValueError, TypeError) as error:
        next_step = "The Owner runs `mandatemarshal team leave`, and joins again."
        raise Refusal("LEDGER_DAMAGED", f"{ledger.path} does not say which team it follows", next_step) from error
    if (aside := unstored.get(ledger.path)) and aside.address == address:
        reading = max(reading, aside.reading, key=lambda each: each.server_time)
    return Team(address, reading, waived_for)


def joined(ledger: Ledger) -> Team:
    """The team that this machine follows. Refuses if there is none."""
    if found := team(ledger):
        return found
    raise Refusal("TEAM_NOT_JOINED", "this machine follows no team", "The Owner runs `mandatemarshal team join URL`.")


def mandates(ledger: Ledger, *, ended_too: bool = False, only: str | None = None) -> list[Rule]:
    """The team's mandates, oldest first, or `only` the one with that id. They expire by the server's clock."""
    if not (followed := team(ledger)):
        return []
    now = clock.stamp(followed.reading.server_now)
    ids = None if only is None else [only]
    if (aside := unstored.get(ledger.path)) and aside.address == followed.address:
        known = [rule for rule in merged(stored(ledger, ids), aside.mandates).values() if only in (None, rule.id)]
    else:
        known = stored(ledger, ids) if ended_too or ids else from_rows(ledger.rows(f"{_SELECT} WHERE ends > ?", now))
    judged = (rule._replace(lapsed=True) if rule.expires_at and rule.expires_at <= now else rule for rule in known)
    wanted = (rule for rule in judged if ended_too or not (rule.lapsed or rule.revoked_at))
    return sorted(wanted, key=lambda rule: (rule.issued_at or "", rule.id))


def stored(ledger: Ledger, ids: list[str] | None) -> list[Rule]:
    if ids is None:
        return from_rows(ledger.rows(_SELECT))
    return from_rows(ledger.rows(f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))", json.dumps(ids)))


def merged(known: Iterable[Rule], read: Iterable[Rule]) -> dict[str, Rule]:
    """Both sets of mandates, by id. One that was understood never changes, and a revocation is never undone."""
    rules = {rule.id: rule for rule in known}
    for rule in read:
        before = rules.get(rule.id, rule)
        rules[rule.id] = (rule if before.unreadable else before)._replace(
            revoked_at=before.revoked_at or rule.revoked_at
        )
    return rules


def name(address: Address) -> str:
    """The server, as it is shown and recorded."""
    return f"{address.get('user')}@{address.get('host')}:{address.get('port')}/{address.get('dbname')}"
