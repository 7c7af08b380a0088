"""Tracks which rules each session and subagent has been shown, and words the rest (M2). Hooks import this."""

import json
import time
from collections.abc import Callable, Sequence

from mandatemarshal.base import clock, text
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import storage
from mandatemarshal.rules.rule import POLICY_FILE, Rule, describe

Shown = dict[str, str]
"""Rule ids. One from a `mandatemarshal.toml` maps to its worktree, and any other to the empty string."""

_KEPT_DAYS = 30
_HEADING = "MandateMarshal: the Owner's standing orders. Follow them; only the Owner can change or waive one."
_MORE = "More will follow; `mandatemarshal preflight push` lists them all."


class Listener(NamedTuple):
    """One context window. Two sessions of the same agent are two listeners."""

    session: str
    subagent: str
    host: str


class SessionDelivery(NamedTuple):
    session: str
    subagent: str
    host: str
    agent: str | None
    worktree: str | None
    shown: Shown
    at: str
    """When it was last told something."""


class News(NamedTuple):
    words: str
    shown: Shown
    """What the listener will have been shown once it has these words."""


def shown_to(ledger: Ledger, listener: Listener) -> Shown:
    stored = ledger.value("SELECT shown FROM deliveries WHERE session = ? AND subagent = ?", *listener[:2])
    shown: Shown = json.loads(stored or "{}")
    return shown


def news(ledger: Ledger, shown: Shown, rules: Sequence[Rule], worktree: str, fits: Callable[[str], bool]) -> News:
    """Words for the rules that have not been shown, and for shown ones that have ended. Only what fits counts."""
    binding = {rule.id for rule in rules}
    ended = {each: _ending(ledger, each, shown[each], worktree) for each in shown if each not in binding}
    entries: list[tuple[str, str | None, str]] = [(each, None, words) for each, words in ended.items() if words]
    for rule in sorted((rule for rule in rules if rule.id not in shown), key=lambda rule: not rule.enforce):
        entries.append((rule.id, worktree if rule.source == POLICY_FILE else "", describe(rule)))
    told, words, left_out = dict(shown), _HEADING, False
    for rule_id, place, entry in entries:
        if not fits(f"{words}\n- {entry}\n{_MORE}"):
            left_out = True
            break
        words += f"\n- {entry}"
        if place is None:
            del told[rule_id]
        else:
            told[rule_id] = place
    return News("" if told == shown else f"{words}\n{_MORE}" if left_out else words, told)


def record(ledger: Ledger, listener: Listener, shown: Shown, agent: str | None, worktree: str | None) -> None:
    with ledger.write(optional=True) as tx:
        before = shown_to(ledger, listener)
        row = *listener, agent, worktree and text.storable(worktree), json.dumps(shown), tx.at
        tx.execute("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        tx.execute("DELETE FROM deliveries WHERE at < ?", clock.stamp(time.time() - _KEPT_DAYS * 86400))
        facts = {"subagent": listener.subagent, "ids": [each for each in shown if each not in before]}
        tx.append(f"session:{listener.session}", "rules-shown", facts)


def recent(ledger: Ledger) -> list[SessionDelivery]:
    """The sessions and subagents that were told something in the last day, latest first."""
    rows = ledger.rows("SELECT * FROM deliveries WHERE at > ? ORDER BY at DESC", clock.stamp(time.time() - 86400))
    return [SessionDelivery(*row)._replace(shown=json.loads(row[5])) for row in rows]


def _ending(ledger: Ledger, rule_id: str, place: str, worktree: str) -> str | None:
    """What to say of a rule that was shown and does not bind here. It may merely belong to another project."""
    if place:
        return f"[{rule_id}] is no longer in {POLICY_FILE}." if place == worktree else None
    rule = storage.lookup(ledger, rule_id)
    if rule is None:
        return f"[{rule_id}] no longer applies."
    if storage.state(rule) == "active":
        return None
    ending = "was revoked" if rule.revoked_at else "has expired"
    return f"[{rule_id}] {ending} and no longer applies: {text.one_line(rule.text)[:120]}"
