"""Files a project's or a worktree's records under another path.

It finds them by name: a column, or a top-level field of a stored record, that is called `project` or `worktree`. So
a new table follows a moved repository with no change here. Events are history and keep their paths.
"""

from mandatemarshal.base.fast_typing import Literal
from mandatemarshal.ledger.database import Transaction

Key = Literal["project", "worktree"]

_RECORD_COLUMNS = ("state", "record", "item")
_NOT_RENAMED = ("events", "rules", "team_mandates")
"""A rule may have to stay at its path as well, so `rules/` moves those itself."""


def rename(tx: Transaction, key: Key, old: str, new: str) -> None:
    """Move every record from one path to another. One that is in its way there is replaced."""
    for table, columns in _tables(tx).items():
        if key in columns:
            tx.execute(f"UPDATE OR REPLACE {table} SET {key} = ?2 WHERE {key} = ?1", old, new)
        for column in set(columns).intersection(_RECORD_COLUMNS):
            is_there = f"CASE WHEN json_valid({column}) THEN json_extract({column}, '$.{key}') END = ?1"
            tx.execute(f"UPDATE {table} SET {column} = json_set({column}, '$.{key}', ?2) WHERE {is_there}", old, new)


def copy(tx: Transaction, tables: tuple[str, ...], old: str, new: str) -> None:
    """Give the project `new` a copy of the rows that `old` has in these tables. Its own rows stay."""
    columns = _tables(tx)
    for table in tables:
        values = ", ".join("?2" if column == "project" else column for column in columns[table])
        tx.execute(f"INSERT OR IGNORE INTO {table} SELECT {values} FROM {table} WHERE project = ?1", old, new)


def _tables(tx: Transaction) -> dict[str, list[str]]:
    sql = """SELECT tables.name, columns.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
             WHERE tables.type = 'table' ORDER BY tables.name, columns.cid"""
    found: dict[str, list[str]] = {}
    for table, column in tx.execute(sql):
        if table not in _NOT_RENAMED:
            found.setdefault(table, []).append(column)
    return found
