"""One SQLite file: append-only events, and the tables that readers need, changed in the same transaction.

It uses the rollback journal. A sandboxed agent can only read the home folder, and a WAL database that cannot write
its side files fails to open or answers from the past. No caller runs git or an agent inside `write`.
"""

import json
import os
import sqlite3
from collections.abc import Callable

from mandatemarshal.base import clock, errors, home, paths
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import Any, NamedTuple, Self

FILE_NAME = "ledger.sqlite3"
VERSION = 2
"""The format. `migrations/N/` holds the scripts that lead from N-1 to N; a released one is never edited."""

_BUSY_SECONDS = 30
_OPTIONAL_BUSY_SECONDS = 0.2


class StoredEvent(NamedTuple):
    """One event, as it was appended."""

    sequence: int
    at: str
    type: str
    facts: dict[str, Any]


class Ledger:
    """One thread's connection. It is opened at first use, and a ledger that does not exist yet reads as empty."""

    def __init__(self, busy_seconds: float = _BUSY_SECONDS) -> None:
        self.path = home.path(FILE_NAME)
        self._busy_seconds = busy_seconds
        self._connection: sqlite3.Connection | None = None
        self._copied_at: str | None = None
        """The file's stamp, while the connection is to a copy of it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = self._copied_at = None

    def rows(self, sql: str, *values: object) -> list[Any]:
        if self._connection is None and not os.path.lexists(self.path):
            return []
        return self._execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def history(self, stream: str) -> list[StoredEvent]:
        """Return the events of one stream, in order."""
        rows = self.rows("SELECT sequence, at, type, facts FROM events WHERE stream = ? ORDER BY sequence", stream)
        return [StoredEvent(sequence, at, kind, json.loads(facts)) for sequence, at, kind, facts in rows]

    def write(self, *, optional: bool = False) -> "Transaction":
        """Return a transaction, for `with`. Reads through the ledger inside it see what it has written.

        An `optional` write is one that its caller can do without, so it waits only a moment for another writer.
        """
        home.folder()
        return Transaction(self, optional=optional)

    def _wait_for_locks(self, seconds: float) -> None:
        self._execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def _execute(self, sql: str, values: tuple[object, ...] = ()) -> list[Any]:
        if self._copied_at and self._copied_at != paths.stamp(self.path):
            self.close()
        try:
            self._connection = self._connection or self._connect()
            return self._connection.execute(sql, values).fetchall()
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error
        except UnicodeEncodeError as error:
            raise Refusal("TEXT_INVALID", f"{error.object[:200]!a} is not valid UTF-8") from error

    def _connect(self) -> sqlite3.Connection:
        if sqlite3.sqlite_version_info < (3, 35):  # `RETURNING` would be a syntax error, and pass for damage.
            cause = f"this Python has SQLite {sqlite3.sqlite_version}, and MandateMarshal needs 3.35 or later"
            remedy = "Update SQLite, or install MandateMarshal on a Python that brings its own, as uv's do."
            raise Refusal("SQLITE_TOO_OLD", cause, remedy)
        if not os.path.lexists(self.path):
            self._create()
        connection = sqlite3.connect(self.path, timeout=self._busy_seconds, isolation_level=None)
        try:
            connection.execute("PRAGMA synchronous = EXTRA")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                cause = f"{self.path} has format {version}, and this version reads up to {VERSION}"
                raise Refusal("LEDGER_TOO_NEW", cause, "Upgrade mandatemarshal; the ledger was not touched.")
            if version < 1:  # `_create` never leaves such a file, so it was emptied, and rules may have gone with it.
                raise self._damaged("it is empty or not a ledger")
            return self._upgraded(connection) if version < VERSION else connection
        except BaseException:
            connection.close()
            raise

    def _upgraded(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        """Migrate the file. If it cannot be written, as inside a host's sandbox, return a read-only migrated copy."""
        try:
            _migrate(connection)
            return connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_READONLY:
                raise
        connection.rollback()
        copy, self._copied_at = sqlite3.connect(":memory:", isolation_level=None), paths.stamp(self.path)
        connection.backup(copy)
        connection.close()
        _migrate(copy)
        copy.execute("PRAGMA query_only = ON")
        return copy

    def _create(self) -> None:
        """Build the file aside and link it in, so that racing first writers all find a whole ledger."""
        draft = f"{self.path}.{os.urandom(6).hex()}.tmp"
        os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        connection = sqlite3.connect(draft, isolation_level=None)
        try:
            _migrate(connection)
            os.link(draft, self.path)
        except FileExistsError:
            pass
        finally:
            connection.close()
            os.unlink(draft)

    def _explain(self, error: sqlite3.DatabaseError) -> Refusal:
        """Turn one of SQLite's failures into a refusal."""
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                return errors.disk_full(self.path)
            case sqlite3.SQLITE_READONLY:
                return home.read_only()
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return Refusal("RUN_RECEIPT_LOCKED", f"another process keeps {self.path} locked", "Try again.")
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                next_step = "Check its permissions and the space on its disk, then try again."
                return Refusal("LEDGER_UNAVAILABLE", f"{self.path} cannot be used: {error}", next_step)
        return self._damaged(str(error))

    def _damaged(self, detail: str) -> Refusal:
        next_step = "The Owner restores it from a backup, or moves it aside and sets the rules again."
        return Refusal("LEDGER_DAMAGED", f"{self.path} cannot be read: {detail}", next_step)


class Transaction:
    """Holds the write lock. All of it is stored, or none."""

    def __init__(self, ledger: Ledger, *, optional: bool = False) -> None:
        self.ledger = ledger
        self._optional = optional
        self.at = ""
        """The time at which the lock was taken, which every event in this transaction carries."""
        self._afterwards: list[Callable[[], object]] = []

    def __enter__(self) -> Self:
        if self._optional:
            self.ledger._wait_for_locks(_OPTIONAL_BUSY_SECONDS)
        try:
            self.execute("BEGIN IMMEDIATE")
        finally:
            if self._optional:
                self.ledger._wait_for_locks(self.ledger._busy_seconds)
        self.at = clock.stamp()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                self.execute("COMMIT")
        finally:
            if (connection := self.ledger._connection) and connection.in_transaction:
                connection.rollback()
        if error is None:
            for action in self._afterwards:
                action()

    def execute(self, sql: str, *values: object) -> list[Any]:
        return self.ledger._execute(sql, values)

    def append(self, stream: str, kind: str, facts: object = None) -> int:
        """Add an event to the history of `stream` (a run, a rule, a convention) and return its sequence number."""
        sql = "INSERT INTO events (at, stream, type, facts) VALUES (?, ?, ?, ?) RETURNING sequence"
        return int(self.execute(sql, self.at, stream, kind, json.dumps(facts or {}, separators=(",", ":")))[0][0])

    def afterwards(self, action: Callable[[], object]) -> None:
        """Do something once the transaction is stored and the lock is free."""
        self._afterwards.append(action)


def _migrate(connection: sqlite3.Connection) -> None:
    """Bring a ledger up to `VERSION` in one transaction. (`executescript` would commit before it started.)"""
    connection.execute("BEGIN IMMEDIATE")
    (reached,) = connection.execute("PRAGMA user_version").fetchone()
    for version in range(reached + 1, VERSION + 1):
        scripts = os.path.join(os.path.dirname(__file__), "migrations", str(version))
        statement = ""
        for name in sorted(os.listdir(scripts)):
            with open(os.path.join(scripts, name), encoding="utf-8") as script:
                for line in script:
                    statement += line
                    if sqlite3.complete_statement(statement):
                        connection.execute(statement)
                        statement = ""
        connection.execute(f"PRAGMA user_version = {version}")
    connection.execute("COMMIT")
