"""The record of what reviewers passed, and the trees that an unbroken chain of those PASSes reaches (G2).

A PASS is a link from one tree to another. Commit ids play no part, so committing, amending and squashing lose nothing.
"""

import contextlib
import json
import os
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record, Route
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate.account import Account
from mandatemarshal.gate.history import Base, ancestors, blobs
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

How = Literal["reviewed", "carried", "waived"]
"""From strongest to weakest."""

_ANCESTORS = 64


class Pass(Record):
    """One PASS by a reviewer that we launched."""

    run_id: str
    base: Base
    tree: str
    candidate_id: str
    at: str
    shown: list[str]
    """Ids of the intermediate blobs that the reviewer was shown (G3)."""
    checks: list[CheckSpec]
    """What passed, and must pass again to carry."""
    rules: list[str]
    host: str
    requested: Route
    observed: Route | None
    uncommitted: list[str] = []
    """Up to five paths that a submodule had edited and not committed. With any, no commit can have `tree`."""
    account: Account | None = None
    ancestors: list[str] = []
    """The latest commits below the base, which say where it stood once `git gc` has taken the base itself."""


class Carry(Record):
    """Earlier PASSes, applied to a newer base, and the checks that passed there (G4)."""

    passes: list[int]
    checks: list[CheckSpec]
    at: str


class Link(NamedTuple):
    """A step from one tree to another: one PASS, or the PASSes that were carried there."""

    base: str
    tree: str
    passes: list[int]
    carry: Carry | None = None


def key(project: Project) -> str:
    return text.storable(project.root)


def stream(project: Project) -> str:
    """The name of the stream that holds the events of this project's gate."""
    return f"gate:{key(project)}"


def record_pass(tx: Transaction, project: Project, passed: Pass) -> None:
    number = tx.append(
        stream(project), "passed", {"runId": passed.run_id, "base": passed.base.tree, "tree": passed.tree}
    )
    row = number, key(project), passed.base.tree, passed.tree, msgspec.json.encode(passed).decode()
    tx.execute("INSERT INTO gate_passes VALUES (?, ?, ?, ?, ?)", *row)
    tx.execute("DELETE FROM gate_fixes WHERE project = ? AND tree = ?", key(project), passed.tree)
    _add_blobs(tx, number, passed.shown)
    tx.afterwards(lambda: _keep_patch(tx.ledger, project, number, passed))


def record_fix(
    tx: Transaction, project: Project, tree: str, base: Base | None = None, only_run: str | None = None
) -> None:
    """Record a FIX, which stands against these bytes until a reviewer passes them (R5)."""
    tx.append(stream(project), "failed", {"tree": tree})
    tx.execute("INSERT OR IGNORE INTO gate_fixes VALUES (?, ?)", key(project), tree)
    undo_passes(tx, project, tree, base, only_run)


def undo_passes(tx: Transaction, project: Project, tree: str, base: Base | None, only_run: str | None = None) -> None:
    """Void the PASSes of these bytes, and of the same change on any base, since a later reviewer did not pass them.

    `only_run` spares other runs' PASSes. It is for a run that built the bytes for an objective of its own, whose
    verdict is about that objective.
    """
    here = key(project), tree
    direct = "SELECT id FROM gate_passes WHERE project = ?1 AND tree = ?2"
    carried = "SELECT value FROM gate_carries, json_each(record, '$.passes') WHERE project = ?1 AND tree = ?2"
    void(tx, project, [number for (number,) in tx.execute(f"{direct} UNION {carried}", *here)], only_run)
    if base:
        tx.afterwards(lambda: _void_same_change(tx.ledger, project, base.tree, tree, only_run))


def record_carry(tx: Transaction, project: Project, link: Link) -> bool:
    """Remember a carry. False if a FIX arrived while its checks ran."""
    if len(passes(tx.ledger, link.passes)) < len(link.passes) or has_fix(tx.ledger, project, link.tree):
        return False
    tx.append(stream(project), "carried", {"base": link.base, "tree": link.tree})
    row = key(project), link.base, link.tree, msgspec.json.encode(link.carry).decode()
    tx.execute("INSERT OR REPLACE INTO gate_carries VALUES (?, ?, ?, ?)", *row)
    return True


def has_fix(ledger: Ledger, project: Project, tree: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM gate_fixes WHERE project = ? AND tree = ?", key(project), tree))


def recent(ledger: Ledger, project: Project, count: int) -> list[int]:
    """The latest PASSes, newest first."""
    sql = "SELECT id FROM gate_passes WHERE project = ? ORDER BY id DESC LIMIT ?"
    return [number for (number,) in ledger.rows(sql, key(project), count)]


def passes(ledger: Ledger, numbers: Sequence[int]) -> list[Pass]:
    sql = "SELECT record FROM json_each(?) AS wanted JOIN gate_passes AS kept ON kept.id = value ORDER BY wanted.key"
    return [msgspec.json.decode(record, type=Pass) for (record,) in ledger.rows(sql, json.dumps(numbers))]


def patch(ledger: Ledger, number: int) -> list[Change]:
    """The files that one PASS changed."""
    rows = ledger.rows("SELECT path, before, after FROM gate_files WHERE pass = ?", number)
    return [Change(os.fsdecode(path), before, after) for path, before, after in rows]


def producing(ledger: Ledger, project: Project, path: str, entry: str | None) -> list[int]:
    """The PASSes that left this path as `entry`, oldest first."""
    sql = "SELECT id FROM gate_files CROSS JOIN gate_passes ON id = pass WHERE path = ? AND after IS ? AND project = ?"
    return sorted(number for (number,) in ledger.rows(sql, os.fsencode(path), entry, key(project)))


def seen(ledger: Ledger, project: Project, blob_ids: Iterable[str]) -> set[str]:
    """Select the file contents that a reviewer saw in a change that it passed."""
    sql = """SELECT blob FROM json_each(?) CROSS JOIN gate_blobs ON blob = value
             CROSS JOIN gate_passes AS kept ON kept.id = pass WHERE project = ?"""
    return {blob for (blob,) in ledger.rows(sql, json.dumps(list(blob_ids)), key(project))}


def reach(ledger: Ledger, project: Project, start: str) -> dict[str, Link | None]:
    """Every tree that a chain from `start` reaches, with its last link. A chain with the fewest carries is chosen."""
    reached: dict[str, Link | None] = {}
    waiting: deque[tuple[str, Link | None]] = deque([(start, None)])
    while waiting:
        base, link = waiting.popleft()
        if base in reached:
            continue
        reached[base] = link
        for onward in _links(ledger, project, "base", base):
            (waiting.append if onward.carry else waiting.appendleft)((onward.tree, onward))
    return reached


def last_link(ledger: Ledger, project: Project, tree: str) -> list[Link]:
    """One link that ends at this tree, if there is any: a PASS before a carry."""
    return _links(ledger, project, "tree", tree)[:1]


def starting_at(ledger: Ledger, project: Project, base: str) -> list[int]:
    """The PASSes of changes to this tree, newest first."""
    sql = "SELECT id FROM gate_passes WHERE project = ? AND base = ? ORDER BY id DESC"
    return [number for (number,) in ledger.rows(sql, key(project), base)]


def unchecked(ledger: Ledger, project: Project, tree: str, wanted: list[CheckSpec]) -> list[CheckSpec]:
    """Select the checks that have not passed on this very tree, for a review or for a carry."""
    links = _links(ledger, project, "tree", tree) if wanted else []
    made = [link.carry or passes(ledger, link.passes)[0] for link in links]
    passed = {check.command for each in made for check in each.checks}
    return [check for check in wanted if check.command not in passed]


def chain(reached: dict[str, Link | None], tree: str) -> list[Link]:
    """The links that lead to a reached tree, first to last."""
    links = []
    while link := reached[tree]:
        links.append(link)
        tree = link.base
    return links[::-1]


def _links(ledger: Ledger, project: Project, end: Literal["base", "tree"], at: str) -> list[Link]:
    where = f"WHERE project = ? AND {end} = ?"
    passed = ledger.rows(f"SELECT base, tree, id FROM gate_passes {where}", key(project), at)
    links = [Link(base, tree, [number]) for base, tree, number in passed]
    for base, tree, record in ledger.rows(f"SELECT base, tree, record FROM gate_carries {where}", key(project), at):
        carry = msgspec.json.decode(record, type=Carry)
        links.append(Link(base, tree, carry.passes, carry))
    return links


def _keep_patch(ledger: Ledger, project: Project, number: int, passed: Pass) -> None:
    """Store what a PASS changed, and what lay below its base. Without those it covers less, never more.

    Git may not run under the write lock, so this follows the transaction that recorded the PASS.
    """
    with contextlib.suppress(Refusal):
        changes = Store(project).changes(passed.base.tree, passed.tree)
        below = ancestors(project, passed.base.commit, _ANCESTORS) if passed.base.commit else []
        record = msgspec.json.encode(msgspec.structs.replace(passed, ancestors=below)).decode()
        with ledger.write() as tx:
            tx.execute("UPDATE gate_passes SET record = ? WHERE id = ?", record, number)
            for path, before, after in changes:
                tx.execute("INSERT INTO gate_files VALUES (?, ?, ?, ?)", number, os.fsencode(path), before, after)
            _add_blobs(tx, number, blobs(change.after for change in changes))


def _add_blobs(tx: Transaction, number: int, blob_ids: Iterable[str]) -> None:
    tx.execute("INSERT OR IGNORE INTO gate_blobs SELECT ?, value FROM json_each(?)", number, json.dumps(list(blob_ids)))


def _void_same_change(ledger: Ledger, project: Project, base: str, tree: str, only_run: str | None) -> None:
    changes = Store(project).changes(base, tree)
    alike = producing(ledger, project, changes[0].path, changes[0].after) if changes else []
    if same := [number for number in alike if set(patch(ledger, number)) == set(changes)]:
        with ledger.write() as tx:
            void(tx, project, same, only_run)


def void(tx: Transaction, project: Project, numbers: list[int], only_run: str | None = None) -> None:
    """Delete these PASSes, and the carries that rest on them. With `only_run`, only those of that run."""
    for number in numbers:
        run_id = tx.ledger.value("SELECT json_extract(record, '$.runId') FROM gate_passes WHERE id = ?", number)
        if run_id is None or only_run not in (None, run_id):
            continue
        tx.append(stream(project), "pass-voided", {"runId": run_id})
        tx.execute("DELETE FROM gate_passes WHERE id = ?", number)
        tx.execute("DELETE FROM gate_files WHERE pass = ?", number)
        tx.execute("DELETE FROM gate_blobs WHERE pass = ?", number)
        uses_it = "? IN (SELECT value FROM json_each(record, '$.passes'))"
        tx.execute(f"DELETE FROM gate_carries WHERE project = ? AND {uses_it}", key(project), number)
