"""A connection to the team's server: it gives up in time, and no failure of it shows a password.

This is the only module that imports the driver, which takes longer than a whole hook may. Without the driver,
importing it is refused.
"""

import contextlib
import math
import os
import re
import selectors
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules.replica import PASSWORD_FROM, Address
from mandatemarshal.rules.team import variables

if sys.flags.no_site:  # The installed hook knows only our own folder, and the driver may be the system's.
    import site

    site.main()
try:
    import psycopg
    from psycopg import conninfo, errors, sql
except ImportError as error:
    _cause = "teams need the PostgreSQL driver, and it is not installed"
    raise Refusal("TEAM_DRIVER_MISSING", _cause, "The Owner installs `mandatemarshal[team]`.") from error

T = TypeVar("T")

READ_SECONDS = 3.0
"""For all of a refresh, from looking up the host to the last row."""
WRITE_SECONDS = 15.0

_SECRETS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")
_SERVICE_FILES = ("PGSERVICEFILE", "PGSYSCONFDIR")
_FILES = ("passfile", "sslcert", "sslkey", "sslrootcert", "sslcrl", "sslcrldir", *_SERVICE_FILES)
_FIXED = ("connect_timeout", "client_encoding")
_DEFAULTS = {"fallback_application_name": "mandatemarshal", "target_session_attrs": "primary"}
"""A standby could lag behind a revocation or a freeze, and it passes on no notifications."""


def parse(url: str) -> Address:
    """Read a URL, or libpq's `key=value` pairs. A refusal quotes nothing, since any part might be a password."""
    with contextlib.suppress(psycopg.Error, UnicodeError):
        given = {key: str(value) for key, value in conninfo.conninfo_to_dict(url.strip()).items()}
        # With an unescaped `@` or `/` in it, the rest of a password is taken for the host, the port or the database.
        misread = "@" in given.get("host", "") + given.get("dbname", "") or re.search(r"[^\d,]", given.get("port", ""))
        if given and not misread:
            return given
    next_step = "Write it like postgresql://user@host:5432/database, with any @ or / in a password as %40 or %2F."
    raise Refusal("TEAM_URL_INVALID", "that is not a PostgreSQL URL", next_step)


class Server:
    """A connection that must answer all that it is asked within `seconds`, unless `allow` grants more.

    The environment adds to an address only if the Owner has just `typed` it.
    """

    def __init__(self, address: Address, seconds: float, *, typed: bool = False) -> None:
        self._address, self._typed = address, typed
        self._connection: psycopg.Connection[Any] | None = None
        self.allow(seconds)

    def __enter__(self) -> Self:
        self._connection = self._in_time(self._connect)
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()

    def allow(self, seconds: float) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def ask(self, query: str, *values: object, names: Mapping[str, str] | None = None) -> list[Any]:
        """Run a query, and return its rows. `names` fills each `{name}` with an identifier."""
        connection = self._open
        quoted = {key: sql.Identifier(name) for key, name in (names or {}).items()}

        def execute() -> list[Any]:
            cursor = connection.execute(sql.SQL(query).format(**quoted) if quoted else query, values or None)
            return cursor.fetchall() if cursor.description else []

        return self._in_time(execute)

    def hears(self, seconds: float, also: Sequence[int] = ()) -> bool:
        """Whether a notification has come since the last call or comes in that time, or one of `also` is readable."""
        try:
            if self._is_notified():
                return True
            with selectors.DefaultSelector() as selector:
                for descriptor in (self._open.fileno(), *also):
                    selector.register(descriptor, selectors.EVENT_READ)
                ready = {key.fd for key, _ in selector.select(seconds)}
            return self._is_notified() or not ready.isdisjoint(also)
        except psycopg.Error as error:
            raise self._explained(error) from None

    def _is_notified(self) -> bool:
        return bool(list(self._open.notifies(timeout=0)))

    def pinned(self) -> Address:
        """The address, with what the environment added to it: a hook has other variables and another folder."""
        info = self._open.info
        found = {"passfile": os.path.expanduser("~/.pgpass")} | info.get_parameters()
        found |= {"host": info.host, "port": str(info.port), "dbname": info.dbname, "user": info.user}
        if "PGHOSTADDR" not in os.environ:  # The driver has looked the host up, and the answer may change.
            found.pop("hostaddr", None)
        if "service" in found:
            found |= {name: os.environ[name] for name in _SERVICE_FILES if name in os.environ}
        return {
            key: os.path.abspath(value) if key in _FILES and value not in ("", "system") else value
            for key, value in (found | self._address).items()
            if key not in (*_SECRETS, *_FIXED)
        }

    def _connect(self) -> "psycopg.Connection[Any]":
        given = _DEFAULTS | self._address
        given |= {"connect_timeout": str(math.ceil(self._seconds)), "client_encoding": "UTF8"}
        wanted = {name: given.pop(name) for name in _SERVICE_FILES if name in given}
        if PASSWORD_FROM in given:
            given["password"] = os.environ.get(given.pop(PASSWORD_FROM), "")
        if "PGHOSTADDR" in os.environ and not self._typed:  # The driver reads this one for itself.
            given.setdefault("hostaddr", "")
        with contextlib.nullcontext() if self._typed else variables.only(wanted):
            # Prepared statements would not survive a pooler.
            return psycopg.connect(conninfo.make_conninfo("", **given), autocommit=True, prepare_threshold=None)

    @property
    def _open(self) -> "psycopg.Connection[Any]":
        assert self._connection
        return self._connection

    def _in_time(self, work: Callable[[], T]) -> T:
        """Do the work in a thread, and give up at the deadline: libpq itself may wait for ever."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(max(self._deadline - time.monotonic(), 0))
        except TimeoutError:
            raise _unreachable(f"it did not answer within {self._seconds:g} s") from None
        except (psycopg.Error, UnicodeError) as error:
            raise self._explained(error) from None
        finally:
            if not outcome.done():
                self._abandon()

    def _abandon(self) -> None:
        """End the thread's wait. Closing the connection under it would free memory that it still uses."""
        connection, self._connection = self._connection, None
        if connection:
            with contextlib.suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
                line.shutdown(socket.SHUT_RDWR)

    def _explained(self, error: Exception) -> Refusal:
        said = str(error).partition("\n")[0]
        for secret in filter(None, (os.environ.get("PGPASSWORD"), *map(self._address.get, _SECRETS))):
            said = said.replace(secret, "[redacted]")
        said = text.one_line(text.excerpt(said, 400))
        if isinstance(error, errors.UndefinedTable | errors.InvalidSchemaName):
            return Refusal("TEAM_NOT_FOUND", "the database holds no team", "See `mandatemarshal team create --help`.")
        if isinstance(error, errors.InsufficientPrivilege):
            next_step = (
                "Only the operator's role sets and revokes team mandates, and only an administrator creates one."
            )
            return Refusal("TEAM_FORBIDDEN", f"the team's server refuses this role: {said}", next_step)
        if isinstance(error, psycopg.OperationalError) and "password" in said:
            next_step = "The Owner joins with the password in the URL, or puts it in ~/.pgpass (mode 0600)."
            return Refusal("TEAM_UNREACHABLE", f"the team's server refuses this login: {said}", next_step)
        if isinstance(error, psycopg.OperationalError | UnicodeError):
            return _unreachable(said)
        return Refusal("TEAM_FAILED", f"the team's server answered: {said}")


def _unreachable(why: str) -> Refusal:
    return Refusal("TEAM_UNREACHABLE", f"the team's server cannot be reached: {why}")
