"""Mandates: the Owner's standing orders, which reach every session.

Many `mandate wait` processes may start at once, so whatever they do not need is imported where it is used.
"""

import functools
from typing import NamedTuple

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, replica, storage, team, watch
from mandatemarshal.rules.rule import AGENT_PREFIX, EVERYONE, Rule
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import ADVICE, Enforcement


class MandateRequest(NamedTuple):
    text: str
    scope: str = EVERYONE
    enforcement: Enforcement = ADVICE
    ttl: str | float | None = None
    """Seconds, or a duration such as `90m`."""
    until: str | None = None
    project: str | None = None
    """A path in the only project that it applies to. For a team's mandate, that project's remote is meant."""
    branch: str | None = None
    team: bool = False


class ActiveMandates(NamedTuple):
    mandates: list[Rule]
    warning: str | None = None
    """Set when the team's server could not be read."""


def draft(caller: Caller, request: MandateRequest) -> Rule:
    """Check a request, and return the mandate that it would set. Nothing is stored."""
    from mandatemarshal.rules import drafting, expiry

    if request.ttl is not None and request.until is not None:
        raise Refusal("TIME_INVALID", "--ttl and --until both say when it ends", "Give one of them.")
    expires_at = None if request.ttl is None else expiry.after(request.ttl)
    return drafting.draft(
        "mandate",
        request.text,
        scope=request.scope,
        project=None if request.project is None or request.team else caller.at(request.project).project(),
        branch=request.branch,
        expires_at=expires_at if request.until is None else expiry.until(request.until),
        **request.enforcement._asdict(),
    )


def issue(caller: Caller, request: MandateRequest) -> Rule:
    """Put a mandate into force, as the Owner."""
    from mandatemarshal.rules import expiry, issuing

    caller.require_owner("set a mandate")
    drafted = draft(caller, request)
    if not request.team:
        return issuing.issue(caller.ledger, drafted)
    from mandatemarshal.rules import remotes

    remote = None if request.project is None else remotes.chosen(request.project)
    seconds = None if request.ttl is None else expiry.length(request.ttl)
    return team.issue(caller.ledger, drafted._replace(remote=remote), seconds)


def revoke(caller: Caller, mandate_id: str) -> Rule:
    """End a mandate now, as the Owner."""
    from mandatemarshal.rules import issuing

    caller.require_owner("revoke a mandate")
    return issuing.revoke(caller.ledger, mandate_id)


def propose(caller: Caller, request: MandateRequest) -> None:
    """Leave a mandate in the inbox, for the Owner to accept."""
    from mandatemarshal.rules import requests

    requests.propose(caller.ledger, draft(caller, request), caller.agent_name(caller.project()))


def propose_revocation(caller: Caller, mandate_id: str) -> None:
    """Leave a request to end a mandate in the inbox."""
    from mandatemarshal.rules import requests

    requests.propose_revocation(caller.ledger, mandate_id, caller.agent_name(caller.project()))


def accept(caller: Caller, proposal_id: str) -> Rule:
    """Set a mandate that an agent proposed, as the Owner."""
    from mandatemarshal.rules import requests

    caller.require_owner("accept a proposal")
    return requests.accept(caller.ledger, proposal_id)


def find(caller: Caller, mandate_id: str) -> Rule:
    return storage.find(caller.ledger, mandate_id, "mandate")


def active(caller: Caller, scope: str | None = None, *, ended_too: bool = False) -> ActiveMandates:
    """Return the active mandates, with the team's read first. A caller on another machine sees only its own."""
    ledger, scope, warning = caller.ledger, _parsed(scope), None
    if ended_too or replica.team(ledger):  # A team's mandates expire by its server's clock, so they are not cached.
        warning = team.refresh_copy(ledger, ended_too=ended_too).caution
        found = storage.mandates(ledger, scope, ended_too=ended_too)
    else:
        # The first changes when another connection writes, and the second when this one does.
        version = ledger.value("SELECT data_version || ' ' || total_changes() FROM pragma_data_version")
        now = clock.stamp()
        found = [rule for rule in _decoded(ledger, version, scope) if not rule.expires_at or rule.expires_at > now]
    return ActiveMandates(
        [rule for rule in found if not caller.remote or storage.addresses(rule, caller.agent)], warning
    )


def known(caller: Caller, scope: str | None = None) -> list[Rule]:
    """Return the active mandates as this machine has them, without reading the team's server."""
    return storage.mandates(caller.ledger, _parsed(scope))


def wait(
    caller: Caller, timeout: float | None, scope: str | None = None, since: list[Rule] | None = None
) -> list[Rule] | None:
    """Return the active mandates once they differ from `since`, or from what they are now. None after the timeout."""
    return watch.wait(caller.ledger, timeout, _parsed(scope), known=since)


def own_scope(caller: Caller) -> str:
    """Return the scope of the mandates that reach this caller."""
    name = caller.agent_name(caller.project())
    return AGENT_PREFIX + name if name else EVERYONE


def _parsed(scope: str | None) -> str | None:
    return None if scope is None else agents.parse_scope(scope)


@functools.lru_cache(maxsize=8)
def _decoded(ledger: Ledger, _version: str | None, scope: str | None) -> list[Rule]:
    """Return the active mandates. Decoding them is most of a listing's cost, and they seldom change."""
    return storage.mandates(ledger, scope)
