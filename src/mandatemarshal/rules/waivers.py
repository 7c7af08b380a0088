"""Grants waivers, and spends those that let one action past one rule from one worktree. None of them waives review.

An action may meet two doors: a host's hook, and then git's pre-push hook or the MCP proxy. The first spends the waiver
and notes what on; the second honours that note once.
"""

import json
import time
from collections.abc import Collection, Sequence

from mandatemarshal.base import clock, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import committed, notices, path_waivers, storage
from mandatemarshal.rules.rule import Rule, stream
from mandatemarshal.worktree.project import Project

_BETWEEN_DOORS = 600
"""Seconds. The host may ask the person for permission in between."""

ANYWHERE = "*"


class WaiverClaim(NamedTuple):
    """One action that needs a waiver."""

    rule: str
    worktree: str
    action: str
    targets: Collection[str]
    """The branches and tags that it changes, or `ANYWHERE` if that cannot be known."""


class Grant(NamedTuple):
    rule: Rule
    paths: list[str]
    """The protected paths that are waived. Empty if the waiver is for one action."""


def waivable(ledger: Ledger, rule_id: str, project: Project) -> Rule:
    """The rule with this id. Refuses one that blocks nothing in this project."""
    in_file = (rule for rule in committed.recall(ledger, project).contracts if rule.id == rule_id.strip().lower())
    rule = next(in_file, None) or storage.find(ledger, rule_id)
    if storage.state(rule) != "active" or not rule.enforce:
        state = storage.state(rule) if rule.enforce else "advisory"
        raise Refusal("WAIVER_NOT_NEEDED", f"{rule.id} is {state}, so it blocks nothing")
    if not storage.is_for(rule, project):
        cause = f"{rule.id} applies in {rule.project}, not in {project.top}"
        raise Refusal("WAIVER_NOT_NEEDED", cause, "Name the worktree with --project.")
    return rule


def grant(ledger: Ledger, rule_id: str, project: Project, expires_at: str) -> Grant:
    """Waive the protected paths that were denied, for the session's present run or its next; or else one action."""
    from mandatemarshal import inbox

    worktree = text.storable(project.top)
    with ledger.write() as tx:
        rule = waivable(ledger, rule_id, project)
        requested = inbox.settle(tx, "waiver-request", f"{rule.id}@{worktree}")
        facts: dict[str, object] = {"worktree": worktree, "expiresAt": expires_at}
        if paths := path_waivers.take(tx, rule.id, worktree, requested=requested):
            path_waivers.grant(tx, rule.id, worktree, paths, expires_at)
            facts["paths"] = paths
            words = f"The Owner waived {rule.id} for {text.listed(paths)} alone, for this change and its review."
        else:
            tx.execute("DELETE FROM rule_waivers WHERE ends <= ?", tx.at)
            tx.execute(
                "INSERT INTO rule_waivers (rule, worktree, ends) VALUES (?, ?, ?)", rule.id, worktree, expires_at
            )
            words = f"The Owner waived {rule.id} for one action."
        tx.append(stream(rule.id), "waiver-granted", facts)
        notices.post(tx, worktree, f"{words} Try again.", ends=expires_at, rule=rule.id)
    return Grant(rule, paths)


def drop(tx: Transaction, rule_id: str) -> None:
    """Drop the waivers of a rule that was revoked, and the requests about it."""
    from mandatemarshal import inbox

    tx.execute("DELETE FROM rule_waivers WHERE rule = ?", rule_id)
    path_waivers.end_with_rule(tx, rule_id)
    notices.withdraw_about(tx, rule_id)
    for item in inbox.waiting(tx.ledger):
        if item.kind in ("proposal", "waiver-request") and item.subject.partition("@")[0] == rule_id:
            inbox.settle(tx, item.kind, item.subject)


def any_open(ledger: Ledger) -> bool:
    return bool(ledger.rows("SELECT 1 FROM rule_waivers WHERE ends > ? LIMIT 1", clock.stamp()))


def unspent(ledger: Ledger) -> list[tuple[str, str]]:
    """The rule and the worktree of each waiver that can still be used."""
    sql = (
        "SELECT rule, worktree FROM rule_waivers WHERE spent_on IS NULL AND ends > ?1"
        " UNION SELECT rule, worktree FROM path_waivers WHERE state = 'granted' AND ends > ?1"
    )
    return ledger.rows(sql, clock.stamp())


def match(ledger: Ledger, claims: Sequence[WaiverClaim], *, second_door: bool) -> list[int | None]:
    """For each claim, the number of a waiver of its own, or None."""
    found: list[int | None] = []
    sql = "SELECT sequence, spent_on FROM rule_waivers WHERE rule = ? AND worktree = ? AND ends > ?"
    for claim in claims:
        rows = ledger.rows(f"{sql} ORDER BY spent_on IS NULL, ends", claim.rule, claim.worktree, clock.stamp())
        usable = (number for number, spent_on in rows if not spent_on or (second_door and _is_for(spent_on, claim)))
        found.append(next((number for number in usable if number not in found), None))
    return found


def spend(ledger: Ledger, claims: Sequence[WaiverClaim], *, second_door: bool) -> bool:
    """Spend a waiver on every claim, or on none if another session has taken one meanwhile."""
    with ledger.write() as tx:
        numbers = match(ledger, claims, second_door=second_door)
        if None in numbers:
            return False
        for number, claim in zip(numbers, claims, strict=True):
            if not ledger.value("SELECT spent_on FROM rule_waivers WHERE sequence = ?", number):
                tx.append(stream(claim.rule), "waiver-spent", {"worktree": claim.worktree, "action": claim.action})
                notices.withdraw_about(tx, claim.rule, claim.worktree)
            ends = "" if second_door else clock.stamp(time.time() + _BETWEEN_DOORS)
            note = json.dumps([claim.action, sorted(claim.targets)])
            tx.execute("UPDATE rule_waivers SET spent_on = ?, ends = ? WHERE sequence = ?", note, ends, number)
    return True


def _is_for(spent_on: str, claim: WaiverClaim) -> bool:
    action, targets = json.loads(spent_on)
    return action == claim.action and (ANYWHERE in targets or set(claim.targets) <= set(targets))
