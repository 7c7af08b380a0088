"""Sharing mandates between machines through PostgreSQL."""

from mandatemarshal.base import text
from mandatemarshal.rules import expiry, replica, team
from mandatemarshal.rules.rule import Rule
from mandatemarshal.rules.team import Membership as Membership
from mandatemarshal.rules.team import TeamServer as TeamServer
from mandatemarshal.rules.team import following as following
from mandatemarshal.service.caller import Caller


def create(caller: Caller, url: str, stale_after: str | None = None) -> TeamServer:
    """Prepare an existing database for a team's mandates, as the Owner."""
    caller.require_owner("create a team")
    wanted = None if stale_after is None else expiry.length(stale_after)
    return team.create(url, wanted)


def join(caller: Caller, url: str) -> Membership:
    """Make this machine follow a team's mandates, as the Owner."""
    caller.require_owner("join a team")
    password_file = team.join(caller.ledger, url)
    now = team.status(caller.ledger)
    if password_file:
        now.note = f"The password is now in {password_file}."
    elif replica.PASSWORD_FROM in replica.joined(caller.ledger).address:
        now.note = (
            "Each session's PGPASSWORD will be sent to this server, and hooks and MCP servers may not inherit yours. "
            "To avoid both, put the password in ~/.pgpass and join again."
        )
    return now


def status(caller: Caller) -> Membership:
    """Read the team's server, and return how this machine's copy stands."""
    return team.status(caller.ledger)


def waive(caller: Caller, ttl: str, note: str | None = None) -> float:
    """Let public actions go out although the server cannot be read, as the Owner. Returns for how many seconds."""
    caller.require_owner("waive a stale copy of the team's mandates")
    seconds = expiry.length(ttl)
    team.waive(caller.ledger, seconds, note and text.excerpt(note, 1000))
    return seconds


def restore(caller: Caller) -> list[Rule]:
    """Give the server back what it has lost and this machine remembers, as the Owner. Returns those mandates."""
    caller.require_owner("restore the team's mandates")
    return team.restore(caller.ledger)


def leave(caller: Caller) -> list[str]:
    """Stop following the team, as the Owner. Returns the ids of the mandates that this ends here."""
    caller.require_owner("leave the team")
    return team.leave(caller.ledger)
