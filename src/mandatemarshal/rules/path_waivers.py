"""Waivers of protected paths. Each covers the paths that were denied, and no others, for one run and its review.

A path is first `denied` by a hook, then `asked` about in the inbox, and then `granted`. The Owner grants what the
inbox showed, so a path that is denied after the request is not covered.
"""

import json
import time
from collections.abc import Sequence

from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.base import clock, text
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import notices

_DENIAL_SECONDS = 86400
"""How long a denied path is remembered for a request."""

_OF_RULE = "worktree = ? AND rule = ?"


def note_denial(ledger: Ledger, rule_id: str, worktree: str, paths: Sequence[str]) -> None:
    """Remember the paths that a rule just denied. With none, it denied something else, which a waiver is then for."""
    worktree, ends = text.storable(worktree), clock.stamp(time.time() + _DENIAL_SECONDS)
    known = [text.storable(path) for path in paths if UNKNOWN not in path]
    with ledger.write(optional=True) as tx:
        tx.execute("DELETE FROM path_waivers WHERE ends <= ?", tx.at)
        if known:
            _insert(tx, worktree, rule_id, "denied", known, ends)
        else:
            tx.execute(f"DELETE FROM path_waivers WHERE {_OF_RULE} AND state = 'denied'", worktree, rule_id)


def ask(tx: Transaction, rule_id: str, worktree: str) -> list[str]:
    """Make the denied paths those of the waiting request, and return them."""
    paths = _paths(tx, rule_id, worktree, "denied")
    tx.execute(f"DELETE FROM path_waivers WHERE {_OF_RULE} AND state = 'asked'", worktree, rule_id)
    _insert(tx, worktree, rule_id, "asked", paths, "never")
    return paths


def take(tx: Transaction, rule_id: str, worktree: str, *, requested: bool) -> list[str]:
    """Remove and return the paths that the Owner is answering about: the request's, or else those that were denied."""
    paths = _paths(tx, rule_id, worktree, "asked" if requested else "denied")
    sql = f"DELETE FROM path_waivers WHERE {_OF_RULE} AND state IN ('denied', 'asked')"
    tx.execute(f"{sql} AND path IN (SELECT value FROM json_each(?))", worktree, rule_id, json.dumps(paths))
    return paths


def grant(tx: Transaction, rule_id: str, worktree: str, paths: Sequence[str], ends: str) -> None:
    """Waive these paths until `ends`, or until the session's run in this worktree ends if that is sooner."""
    _insert(tx, worktree, rule_id, "granted", paths, ends)


def granted(ledger: Ledger, worktree: str) -> set[str]:
    """The `key` of each waiver that holds in this worktree."""
    return _keys(ledger, worktree, "granted")


def of_last_run(ledger: Ledger, worktree: str) -> set[str]:
    """The `key` of each waiver that ended with the worktree's last run."""
    return _keys(ledger, worktree, "ended")


def key(rule_id: str, path: str) -> str:
    """The name by which a run knows one protected path of one rule."""
    return f"{rule_id}:{text.storable(path)}"


def use(ledger: Ledger, rule_id: str, worktree: str) -> None:
    """Stop a rule's waivers from expiring, now that a run has used one. They end with that run."""
    expiring = f"{_OF_RULE} AND state = 'granted' AND ends > ? AND ends != 'never'"
    values = text.storable(worktree), rule_id, clock.stamp()
    if ledger.rows(f"SELECT 1 FROM path_waivers WHERE {expiring} LIMIT 1", *values):
        with ledger.write() as tx:
            tx.execute(f"UPDATE path_waivers SET ends = 'never' WHERE {expiring}", *values)


def end_with_run(tx: Transaction, worktree: str) -> None:
    """End a worktree's waivers, and withdraw the notices of them, because its session's run has ended."""
    tx.execute("DELETE FROM path_waivers WHERE worktree = ? AND state = 'ended'", worktree)
    sql = "UPDATE path_waivers SET state = 'ended', ends = 'never' WHERE worktree = ? AND state = 'granted'"
    for (rule_id,) in set(tx.execute(f"{sql} AND ends > ? RETURNING rule", worktree, tx.at)):
        notices.withdraw_about(tx, rule_id, worktree)


def end_with_rule(tx: Transaction, rule_id: str) -> None:
    tx.execute("DELETE FROM path_waivers WHERE rule = ?", rule_id)


def _keys(ledger: Ledger, worktree: str, state: str) -> set[str]:
    sql = "SELECT rule, path FROM path_waivers WHERE worktree = ? AND state = ? AND ends > ?"
    return {key(*row) for row in ledger.rows(sql, text.storable(worktree), state, clock.stamp())}


def _paths(tx: Transaction, rule_id: str, worktree: str, state: str) -> list[str]:
    sql = f"SELECT path FROM path_waivers WHERE {_OF_RULE} AND state = ? AND ends > ? ORDER BY path"
    return [path for (path,) in tx.execute(sql, worktree, rule_id, state, tx.at)]


def _insert(tx: Transaction, worktree: str, rule_id: str, state: str, paths: Sequence[str], ends: str) -> None:
    sql = "INSERT OR REPLACE INTO path_waivers SELECT ?, ?, ?, value, ? FROM json_each(?)"
    tx.execute(sql, worktree, rule_id, state, ends, json.dumps(list(paths)))
