"""The Owner's answers to requests and escalations, which each session in the worktree hears once. Hooks import this."""

import time
from collections.abc import Iterable

from mandatemarshal.base import clock, text
from mandatemarshal.ledger.database import Ledger, Transaction

_KEPT_SECONDS = 86400
_LONGEST = 1200


def post(
    tx: Transaction,
    worktree: str,
    words: str,
    *,
    ends: str | None = None,
    rule: str | None = None,
    run: str | None = None,
) -> None:
    """Leave words for the worktree's sessions, until `ends` or else for a day.

    They replace earlier words about the same `rule`, and are withdrawn when their `run` ends.
    """
    tx.execute("DELETE FROM notices WHERE ends <= ? OR (worktree = ? AND rule = ?)", tx.at, worktree, rule)
    tx.execute("DELETE FROM notices_heard WHERE notice NOT IN (SELECT sequence FROM notices)")
    row = worktree, rule, run, ends or clock.stamp(time.time() + _KEPT_SECONDS), words[:_LONGEST]
    tx.execute("INSERT INTO notices (worktree, rule, run, ends, words) VALUES (?, ?, ?, ?, ?)", *row)


def withdraw_about(tx: Transaction, rule_id: str, worktree: str | None = None) -> None:
    """Drop the notices about a rule, in one worktree or in all."""
    tx.execute("DELETE FROM notices WHERE rule = ? AND worktree = coalesce(?, worktree)", rule_id, worktree)


def withdraw_of_run(tx: Transaction, run_id: str) -> None:
    tx.execute("DELETE FROM notices WHERE run = ?", run_id)


def unheard(ledger: Ledger, session: str, worktree: str) -> dict[int, str]:
    """The words that this session has yet to hear, by number, oldest first."""
    sql = (
        "SELECT sequence, words FROM notices WHERE worktree = ? AND ends > ?"
        " AND NOT EXISTS (SELECT 1 FROM notices_heard WHERE notice = sequence AND session = ?) ORDER BY sequence"
    )
    return dict(ledger.rows(sql, text.storable(worktree), clock.stamp(), session))


def mark_heard(ledger: Ledger, session: str, numbers: Iterable[int]) -> None:
    with ledger.write(optional=True) as tx:
        for number in numbers:
            tx.execute("INSERT OR IGNORE INTO notices_heard VALUES (?, ?)", number, session)
