"""`mandate`: standing orders that reach every session."""

import atexit
import gc
import math
import os
from argparse import ArgumentTypeError, Namespace

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output, rule_options
from mandatemarshal.cli.command import HELD, Reply, argument, command
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, storage, watch
from mandatemarshal.rules.rule import Rule, as_json, stream
from mandatemarshal.rules.team import refresh
from mandatemarshal.worktree.project import locate

_ID = argument("id", metavar="ID", help="as `mandate list` shows it")
_SCOPE = argument("--scope", metavar="AGENT:X", help="only the mandates that reach this agent")


@command(
    "mandate set",
    argument("text", metavar="TEXT", help="the order, as every session will read it"),
    argument("--scope", default="*", help="'*' for every agent (the default), or AGENT:NAME"),
    argument("--project", metavar="PATH", help="only in this project and its linked worktrees"),
    argument(
        "--branch",
        metavar="GLOB",
        action="append",
        help="only on these branches, and for pushes and pull requests to them",
    ),
    argument("--ttl", metavar="DURATION", help="how long it lasts: 90m, '2 hours', 1d"),
    argument("--until", metavar="TIME", help="when it ends: monday, '2027-03-01 17:00'; local unless it has a zone"),
    argument("--team", action="store_true", help="on every machine of the team; --project then means its remote"),
    *rule_options.CHECKS,
    example="mandate set 'Release freeze' --deny-action push --ttl 2d",
    owner=True,
    tool="set_operator_mandate",
)
def set_mandate(given: Namespace) -> Reply:
    """Give every session an order, until it expires or you revoke it.

    With no check it is advice: sessions are shown it, and nothing is blocked. Each check can be repeated.
    """
    from mandatemarshal.rules import drafting, expiry, issuing

    if given.ttl is not None and given.until is not None:
        raise Refusal("TIME_INVALID", "--ttl and --until both say when it ends", "Give one of them.")
    if len(given.branch or ()) > 1:
        raise Refusal("PATTERN_INVALID", "--branch is given more than once", "Set one mandate for each branch.")
    expires_at = None if given.ttl is None else expiry.after(given.ttl)
    draft = drafting.draft(
        "mandate",
        given.text,
        scope=given.scope,
        project=None if given.project is None or given.team else locate(given.project),
        branch=given.branch[0] if given.branch else None,
        expires_at=expires_at if given.until is None else expiry.until(given.until),
        **rule_options.checks(given),
    )
    with Ledger() as ledger:
        return _issued(_for_the_team(ledger, draft, given) if given.team else issuing.issue(ledger, draft))


def _for_the_team(ledger: Ledger, draft: Rule, given: Namespace) -> Rule:
    from mandatemarshal.rules import expiry
    from mandatemarshal.rules.team import issuing as team_issuing
    from mandatemarshal.rules.team import remotes

    remote = None if given.project is None else remotes.chosen(given.project)
    return team_issuing.issue(
        ledger, draft._replace(remote=remote), None if given.ttl is None else expiry.length(given.ttl)
    )


@command(
    "mandate list",
    _SCOPE,
    argument("--all", action="store_true", help="also those that expired or were revoked"),
    example="mandate list --scope AGENT:ada",
    tool="list_active_mandates",
)
def list_mandates(given: Namespace) -> Reply:
    """List the active mandates, in every project."""
    with Ledger() as ledger:
        caution = refresh.attempt(ledger, ended_too=given.all).caution
        return _listed(storage.mandates(ledger, _scope(given), ended_too=given.all), caution)


@command("mandate revoke", _ID, example="mandate revoke m1", owner=True, tool="revoke_operator_mandate")
def revoke(given: Namespace) -> Reply:
    """End a mandate now. Sessions are told at their next hook."""
    from mandatemarshal.rules import issuing

    with Ledger() as ledger:
        rule = issuing.revoke(ledger, given.id)
    return Reply(as_json(rule), lambda: rule_options.entry(rule))


@command(
    "mandate waive",
    _ID,
    argument("--ttl", default="30m", metavar="DURATION", help="how long the waiver waits to be used (default: 30m)"),
    argument("--project", default=".", metavar="PATH", help="the worktree that may use it (default: this one)"),
    example="mandate waive m1 --ttl 10m",
    owner=True,
)
def waive(given: Namespace) -> Reply:
    """Let one action past a mandate or contract, from one worktree.

    It never waives review.
    """
    from mandatemarshal.rules import expiry, waivers

    project, expires_at = locate(given.project), expiry.after(given.ttl)
    with Ledger() as ledger:
        rule = waivers.grant(ledger, given.id, project, expires_at)
    return Reply(
        {"id": rule.id, "worktree": project.top, "expiresAt": expires_at},
        lambda: f"One action from {project.top} may pass {rule.id}, {rule_options.ending(expires_at)}.",
    )


@command(
    "mandate request-waiver",
    _ID,
    argument("--reason", required=True, metavar="TEXT", help="why the task cannot be done within the rule"),
    argument("--agent", metavar="NAME", help="who is asking"),
    example="mandate request-waiver m1 --reason 'The hotfix has to ship today'",
    tool="request_waiver",
)
def request_waiver(given: Namespace) -> Reply:
    """Ask the Owner to let one action past a mandate or contract."""
    from mandatemarshal.rules import requests

    project = locate(".")
    with Ledger() as ledger:
        agent = agents.agent_name(ledger, project, given.agent)
        item = requests.request_waiver(ledger, given.id, project, given.reason, agent)
    return Reply({"status": "waiting", "subject": item.subject, "note": requests.WAITING}, lambda: requests.WAITING)


@command(
    "mandate accept",
    argument("id", metavar="PROPOSAL", help="its subject in `inbox`"),
    example="mandate accept p-1a2b3c4d",
    owner=True,
)
def accept(given: Namespace) -> Reply:
    """Set a mandate that an agent proposed."""
    from mandatemarshal.rules import requests

    with Ledger() as ledger:
        return _issued(requests.accept(ledger, given.id))


@command(
    "mandate dismiss",
    argument("subject", metavar="SUBJECT", help="its subject in `inbox`"),
    example="mandate dismiss p-1a2b3c4d",
    owner=True,
)
def dismiss(given: Namespace) -> Reply:
    """Turn down an agent's proposal, or its request for a waiver."""
    from mandatemarshal.rules import requests

    with Ledger() as ledger:
        requests.dismiss(ledger, given.subject)
    return Reply({"dismissed": given.subject}, lambda: "Dismissed. The rules are as they were.")


@command("mandate history", _ID, example="mandate history m1")
def history(given: Namespace) -> Reply:
    """Show all that happened to a mandate or contract: its issue, requests, waivers and end."""
    with Ledger() as ledger:
        rule = storage.find(ledger, given.id)
        entries = ledger.history(stream(rule.id))
    events = [{"at": entry.at, "type": entry.type, **entry.facts} for entry in entries]
    told = ("summary", "action", "worktree", "author", "by")
    rows = [
        (clock.local(entry.at), entry.type, ", ".join(entry.facts[key] for key in told if key in entry.facts))
        for entry in entries
    ]
    return Reply(
        {"rule": as_json(rule), "events": events}, lambda: f"{rule_options.entry(rule)}\n\n{output.table(rows)}"
    )


def duration(typed: str) -> float:
    if not 0 <= (seconds := float(typed)) < math.inf:
        raise ArgumentTypeError("must be a number of seconds, zero or more")
    return seconds


@command(
    "mandate wait",
    argument("--timeout", type=duration, metavar="SECONDS", help="give up after this long, with exit 3"),
    _SCOPE,
    example="mandate wait --timeout 1",
)
def wait(given: Namespace) -> Reply:
    """Block until a mandate is set, is revoked or expires, then list the active ones."""
    # Many waiters wake at once, and those that have answered should not hold up the rest while they exit.
    gc.freeze()
    atexit.register(os.nice, 19)
    scope = _scope(given)
    with Ledger() as ledger:
        if (changed := watch.wait(ledger, given.timeout, scope)) is not None:
            return _listed(changed)
        unchanged = [as_json(rule) for rule in storage.mandates(ledger, scope)]
    return Reply({"mandates": unchanged, "timedOut": True}, lambda: "No mandate changed in that time.", HELD)


def _scope(given: Namespace) -> str | None:
    return None if given.scope is None else agents.parse_scope(given.scope)


def _listed(rules: list[Rule], caution: str | None = None) -> Reply:
    return Reply(
        {"mandates": [as_json(rule) for rule in rules]} | ({"warning": caution} if caution else {}),
        lambda: rule_options.listing(rules, "No mandates.") + (f"\n\n{caution}" if caution else ""),
    )


def _issued(rule: Rule) -> Reply:
    from mandatemarshal.rules import issuing

    return Reply(issuing.confirmation(rule), lambda: rule_options.confirmed(rule))
