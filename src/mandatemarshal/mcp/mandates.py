"""The tools for rules: setting, revoking and listing mandates, the preflight, and asking for a waiver."""

import functools

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.guard import preflight as guard
from mandatemarshal.guard import wording
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.mcp.tool import OwnerStep, tool
from mandatemarshal.rules import agents, drafting, expiry, issuing, requests, storage
from mandatemarshal.rules.rule import AGENT_PREFIX, EVERYONE, Rule, as_json, describe
from mandatemarshal.rules.team import refresh, replica
from mandatemarshal.service.caller import Caller


class Order(Document):
    text: str
    scope: str = EVERYONE
    ttl: float | str | None = None
    enforce: bool = False
    deny_actions: list[str] = []


class Named(Document):
    id: str


class Scoped(Document):
    scope: str | None = None


class Intent(Document):
    action: str
    body: str | None = None
    path: str | None = None


class Plea(Document):
    id: str
    reason: str


@tool("reads", mandates="array")
def list_active_mandates(caller: Caller, given: Scoped) -> object:
    """The Owner's standing orders. scope: AGENT:name."""
    scope = None if given.scope is None else agents.parse_scope(given.scope)
    return listing(caller, scope)


@tool("adds", id="string")
def set_operator_mandate(caller: Caller, given: Order) -> object:
    """Give every session an order; the Owner must confirm. scope: * or AGENT:name. ttl: seconds, or like 90m.
    enforce alone blocks every public action."""
    # Some clients send every argument as text.
    ttl = (
        float(given.ttl)
        if isinstance(given.ttl, str) and given.ttl.strip().replace(".", "", 1).isdecimal()
        else given.ttl
    )
    draft = drafting.draft(
        "mandate",
        given.text,
        scope=given.scope,
        expires_at=None if ttl is None else expiry.after(ttl),
        enforce=given.enforce,
        deny_actions=given.deny_actions,
    )
    reach = "every agent" if draft.scope == EVERYONE else draft.scope
    ending = f"until {clock.local(draft.expires_at)}" if draft.expires_at else "until you revoke it"
    return OwnerStep(
        "set a mandate",
        f"Set this mandate for {reach}, in every project, {ending}?\n\n{describe(draft._replace(id='new'))}",
        lambda: issuing.confirmation(issuing.issue(caller.ledger, draft)),
        lambda: requests.propose(caller.ledger, draft, caller.agent_name(caller.project())),
    )


@tool("ends", id="string")
def revoke_operator_mandate(caller: Caller, given: Named) -> object:
    """End a mandate; the Owner must confirm."""
    rule = storage.find(caller.ledger, given.id, "mandate")
    return OwnerStep(
        "revoke a mandate",
        f"Revoke this mandate?\n\n{describe(rule)}",
        lambda: as_json(issuing.revoke(caller.ledger, rule.id)),
        lambda: requests.propose_revocation(caller.ledger, rule.id, caller.agent_name(caller.project())),
    )


@tool("reads", allowed="boolean")
def preflight(caller: Caller, given: Intent) -> object:
    """Call before a public action, and obey. action: push, pr.create|edit|merge|review, issue.create|edit, comment,
    release, publish."""
    if caller.remote and given.path is not None:
        raise Refusal("ARGUMENT_INVALID", "a path means nothing on another machine", "Leave it out.")
    folder = caller.at(given.path).project().top
    # The gate judges this machine's commits, which are not those of a caller on another.
    decision = guard.check(
        caller.ledger, given.action, folder, given.body, caller.agent, host=caller.host, gate=not caller.remote
    )
    return wording.as_report(decision)


@tool("adds", status="string")
def request_waiver(caller: Caller, given: Plea) -> object:
    """Ask the Owner to let one action past a rule."""
    project = caller.project()
    item = requests.request_waiver(caller.ledger, given.id, project, given.reason, caller.agent_name(project))
    return {"status": "waiting", "subject": item.subject, "note": requests.WAITING}


def listing(caller: Caller, scope: str | None = None) -> dict[str, object]:
    """The active mandates. A bearer token shows only those that reach its own agent."""
    ledger, caution = caller.ledger, None
    if replica.team(ledger):  # Its mandates are read first, and expire by its server's clock.
        caution = refresh.attempt(ledger).caution
        active = [(rule, as_json(rule)) for rule in storage.mandates(ledger, scope)]
    else:
        # The first changes when another connection writes, and the second when this one does.
        version = ledger.value("SELECT data_version || ' ' || total_changes() FROM pragma_data_version")
        now = clock.stamp()
        active = [
            each for each in _decoded(ledger, version, scope) if not each[0].expires_at or each[0].expires_at > now
        ]
    found = [shown for rule, shown in active if not caller.remote or storage.addresses(rule, caller.agent)]
    return {"mandates": found, "warning": caution} if caution else {"mandates": found}


@functools.lru_cache(maxsize=8)
def _decoded(ledger: Ledger, _version: str | None, scope: str | None) -> list[tuple[Rule, dict[str, object]]]:
    """Decoding the mandates is most of a listing's cost, and they seldom change."""
    return [(rule, as_json(rule)) for rule in storage.mandates(ledger, scope)]


def own_scope(caller: Caller) -> str:
    name = caller.agent_name(caller.project())
    return AGENT_PREFIX + name if name else EVERYONE


REMOTE = (list_active_mandates, set_operator_mandate, revoke_operator_mandate, preflight)
TOOLS = (*REMOTE, request_waiver)
