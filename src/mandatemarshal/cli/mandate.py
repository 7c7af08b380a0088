"""`mandate`: standing orders that reach every session."""

import atexit
import gc
import math
import os
from argparse import ArgumentTypeError, Namespace

from mandatemarshal.base import clock, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output, rule_options
from mandatemarshal.cli.command import HELD, Reply, argument, command
from mandatemarshal.service import mandates, rules
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import Rule, as_json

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
def set_mandate(caller: Caller, given: Namespace) -> Reply:
    """Give every session an order, until it expires or you revoke it.

    With no check it is advice: sessions are shown it, and nothing is blocked. Each check can be repeated.
    """
    if len(given.branch or ()) > 1:
        raise Refusal("PATTERN_INVALID", "--branch is given more than once", "Set one mandate for each branch.")
    request = mandates.MandateRequest(
        given.text,
        given.scope,
        rule_options.enforcement(given),
        ttl=given.ttl,
        until=given.until,
        project=given.project,
        branch=given.branch[0] if given.branch else None,
        team=given.team,
    )
    return _issued(mandates.issue(caller, request))


@command(
    "mandate list",
    _SCOPE,
    argument("--all", action="store_true", help="also those that expired or were revoked"),
    example="mandate list --scope AGENT:ada",
    tool="list_active_mandates",
)
def list_mandates(caller: Caller, given: Namespace) -> Reply:
    """List the active mandates, in every project."""
    return _listed(*mandates.active(caller, given.scope, ended_too=given.all))


@command("mandate revoke", _ID, example="mandate revoke m1", owner=True, tool="revoke_operator_mandate")
def revoke(caller: Caller, given: Namespace) -> Reply:
    """End a mandate now. Sessions are told at their next hook."""
    rule = mandates.revoke(caller, given.id)
    return Reply(as_json(rule), lambda: rule_options.entry(rule))


@command(
    "mandate waive",
    _ID,
    argument("--ttl", default="30m", metavar="DURATION", help="how long the waiver waits to be used (default: 30m)"),
    argument("--project", default=".", metavar="PATH", help="the worktree that may use it (default: this one)"),
    example="mandate waive m1 --ttl 10m",
    owner=True,
)
def waive(caller: Caller, given: Namespace) -> Reply:
    """Waive a mandate or contract in one worktree.

    If it denied protected paths, the waiver covers those paths for one run and its review. Otherwise it covers one
    action. It never waives review.
    """
    rule, worktree, expires_at, paths = rules.waive(caller.at(given.project), given.id, given.ttl)
    allowed = f"One action from {worktree} may pass"
    if paths:
        allowed = f"One run in {worktree} may change {text.one_line(text.listed(paths))} despite"
    return Reply(
        {"id": rule.id, "worktree": worktree, "expiresAt": expires_at} | ({"paths": paths} if paths else {}),
        lambda: f"{allowed} {rule.id}, {rule_options.ending(expires_at)}.",
    )


@command(
    "mandate request-waiver",
    _ID,
    argument("--reason", required=True, metavar="TEXT", help="why the task cannot be done within the rule"),
    argument("--agent", metavar="NAME", help="who is asking"),
    example="mandate request-waiver m1 --reason 'The hotfix has to ship today'",
    tool="request_waiver",
)
def request_waiver(caller: Caller, given: Namespace) -> Reply:
    """Ask the Owner to waive a mandate or contract, for the paths that it denied or else for one action."""
    waiting = rules.request_waiver(caller._replace(agent=given.agent), given.id, given.reason)
    return Reply(waiting, lambda: waiting["note"])


@command(
    "mandate accept",
    argument("id", metavar="PROPOSAL", help="its subject in `inbox`"),
    example="mandate accept p-1a2b3c4d",
    owner=True,
)
def accept(caller: Caller, given: Namespace) -> Reply:
    """Set a mandate that an agent proposed."""
    return _issued(mandates.accept(caller, given.id))


@command(
    "mandate dismiss",
    argument("subject", metavar="SUBJECT", help="its subject in `inbox`"),
    example="mandate dismiss p-1a2b3c4d",
    owner=True,
)
def dismiss(caller: Caller, given: Namespace) -> Reply:
    """Turn down an agent's proposal, or its request for a waiver."""
    rules.dismiss(caller, given.subject)
    return Reply({"dismissed": given.subject}, lambda: "Dismissed. The rules are as they were.")


@command("mandate history", _ID, example="mandate history m1")
def history(caller: Caller, given: Namespace) -> Reply:
    """Show all that happened to a mandate or contract: its issue, requests, waivers and end."""
    rule, entries = rules.history(caller, given.id)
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
def wait(caller: Caller, given: Namespace) -> Reply:
    """Block until a mandate is set, is revoked or expires, then list the active ones."""
    # Many waiters wake at once, and those that have answered should not hold up the rest while they exit.
    gc.freeze()
    atexit.register(os.nice, 19)
    if (changed := mandates.wait(caller, given.timeout, given.scope)) is not None:
        return _listed(changed)
    unchanged = [as_json(rule) for rule in mandates.known(caller, given.scope)]
    return Reply({"mandates": unchanged, "timedOut": True}, lambda: "No mandate changed in that time.", HELD)


def _listed(listed: list[Rule], caution: str | None = None) -> Reply:
    return Reply(
        {"mandates": [as_json(rule) for rule in listed]} | ({"warning": caution} if caution else {}),
        lambda: rule_options.listing(listed, "No mandates.") + (f"\n\n{caution}" if caution else ""),
    )


def _issued(rule: Rule) -> Reply:
    return Reply(rules.confirmation(rule), lambda: rule_options.confirmed(rule))
