"""Keeps a copy of the contracts in each worktree's `mandatemarshal.toml`, since hooks have no time to run git."""

import json

from mandatemarshal.base import text
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules.rule import Rule, decode, encode
from mandatemarshal.worktree.project import Project


class RulesCopy(NamedTuple):
    fingerprint: str | None
    """Of the worktree when the copy was made. None if there is no copy."""
    contracts: list[Rule]


def recall(ledger: Ledger, project: Project) -> RulesCopy:
    sql = "SELECT fingerprint, records FROM committed_contracts WHERE worktree = ?"
    for fingerprint, records in ledger.rows(sql, text.storable(project.top)):
        return RulesCopy(fingerprint, [decode(fields) for fields in json.loads(records)])
    return RulesCopy(None, [])


def keep(ledger: Ledger, project: Project, copy: RulesCopy) -> None:
    worktree, records = text.storable(project.top), f"[{','.join(map(encode, copy.contracts))}]"
    with ledger.write(optional=True) as tx:
        if recall(ledger, project).contracts != copy.contracts:
            tx.append(f"worktree:{worktree}", "contracts-read", {"ids": [rule.id for rule in copy.contracts]})
        tx.execute("INSERT OR REPLACE INTO committed_contracts VALUES (?, ?, ?)", worktree, copy.fingerprint, records)
