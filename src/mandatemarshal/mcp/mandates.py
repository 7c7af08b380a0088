"""The tools for rules: setting, revoking and listing mandates, the preflight, and asking for a waiver."""

import functools

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.mcp.tool import OwnerStep, tool
from mandatemarshal.service import mandates, rules
from mandatemarshal.service import preflight as guard
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import EVERYONE, as_json, describe

_as_json = functools.lru_cache(maxsize=4096)(as_json)  # Sessions list the same mandates over and over.


class MandateInput(Document):
    text: str
    scope: str = EVERYONE
    ttl: float | str | None = None
    enforce: bool = False
    deny_actions: list[str] = []


class RevokeInput(Document):
    id: str


class ListInput(Document):
    scope: str | None = None


class PreflightInput(Document):
    action: str
    body: str | None = None
    path: str | None = None


class WaiverInput(Document):
    id: str
    reason: str


@tool("reads", mandates="array")
def list_active_mandates(caller: Caller, given: ListInput) -> object:
    """The Owner's standing orders. scope: AGENT:name."""
    return listing(caller, given.scope)


@tool("adds", id="string")
def set_operator_mandate(caller: Caller, given: MandateInput) -> object:
    """Give every session an order; the Owner must confirm. scope: * or AGENT:name. ttl: seconds, or like 90m.
    enforce alone blocks every public action."""
    # Some clients send every argument as text.
    ttl = (
        float(given.ttl)
        if isinstance(given.ttl, str) and given.ttl.strip().replace(".", "", 1).isdecimal()
        else given.ttl
    )
    request = mandates.MandateRequest(
        given.text, given.scope, rules.Enforcement(given.enforce, given.deny_actions), ttl
    )
    draft = mandates.draft(caller, request)
    reach = "every agent" if draft.scope == EVERYONE else draft.scope
    ending = f"until {clock.local(draft.expires_at)}" if draft.expires_at else "until you revoke it"
    return OwnerStep(
        "set a mandate",
        f"Set this mandate for {reach}, in every project, {ending}?\n\n{describe(draft._replace(id='new'))}",
        lambda: rules.confirmation(mandates.issue(_confirmed(caller), request)),
        lambda: mandates.propose(caller, request),
    )


@tool("ends", id="string")
def revoke_operator_mandate(caller: Caller, given: RevokeInput) -> object:
    """End a mandate; the Owner must confirm."""
    rule = mandates.find(caller, given.id)
    return OwnerStep(
        "revoke a mandate",
        f"Revoke this mandate?\n\n{describe(rule)}",
        lambda: as_json(mandates.revoke(_confirmed(caller), rule.id)),
        lambda: mandates.propose_revocation(caller, rule.id),
    )


@tool("reads", allowed="boolean")
def preflight(caller: Caller, given: PreflightInput) -> object:
    """Call before a public action, and obey. action: push, pr.create|edit|merge|review, issue.create|edit, comment,
    release, publish."""
    if caller.remote and given.path is not None:
        raise Refusal("ARGUMENT_INVALID", "a path means nothing on another machine", "Leave it out.")
    return guard.as_report(guard.check(caller.at(given.path), given.action, given.body))


@tool("adds", status="string")
def request_waiver(caller: Caller, given: WaiverInput) -> object:
    """Ask the Owner to waive a rule, for the paths that it denied or else for one action."""
    return rules.request_waiver(caller, given.id, given.reason)


def listing(caller: Caller, scope: str | None = None) -> dict[str, object]:
    """Return the active mandates as JSON."""
    active, warning = mandates.active(caller, scope)
    found = [_as_json(rule) for rule in active]
    return {"mandates": found, "warning": warning} if warning else {"mandates": found}


def _confirmed(caller: Caller) -> Caller:
    """Return the caller for an `OwnerStep`, which the server performs only once the Owner has confirmed it."""
    return caller._replace(owner=True)


REMOTE = (list_active_mandates, set_operator_mandate, revoke_operator_mandate, preflight)
TOOLS = (*REMOTE, request_waiver)
