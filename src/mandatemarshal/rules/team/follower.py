"""Keeps the copy fresh by LISTEN and NOTIFY, in a thread of any process that lives long.

Processes that share a home folder take turns through a lock, so a machine needs one connection however many wait.
"""

import contextlib
import fcntl
import os
import threading
import time
from collections.abc import Iterator

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import doorbell, elapsed, replica, storage
from mandatemarshal.rules.team import refresh

_HEARTBEAT = 30
"""Seconds between readings when nothing is announced. They keep the copy young, and find out a dead connection."""
_GLANCE = 0.25
"""Seconds within which a follower that was stopped gives up the lock, and within which the next one takes it."""
_RETRY = 2.0
"""Seconds between tries for the server, and between looks at whether this machine has joined a team."""


@contextlib.contextmanager
def following() -> Iterator[threading.Event]:
    """Follow whichever team this machine has joined, now or later. The event is set after each reading."""
    follower = _Follower()
    threading.Thread(target=follower.run, name="team", daemon=True).start()
    try:
        yield follower.has_read
    finally:
        follower.stop()


class _Follower:
    def __init__(self) -> None:
        self.has_read = threading.Event()
        self._ledger = Ledger()
        self._stopped = threading.Event()
        self._storing = threading.Lock()

    def run(self) -> None:
        with self._ledger:
            while not self._stopped.is_set():
                with contextlib.suppress(Refusal, OSError):  # Whoever needs the server next reports what is wrong.
                    if storage.follows_team(self._ledger):
                        self._take_turn()
                self._ledger.close()
                self._stopped.wait(_RETRY)

    def stop(self) -> None:
        """Stop between two writes. Ending inside one would leave a journal that no read-only reader can roll back."""
        with self._storing:
            self._stopped.set()

    def _take_turn(self) -> None:
        if not os.access(home.path(), os.W_OK):  # What this process reads it cannot share.
            self._listen(contextlib.nullcontext([]))
            return
        with open(home.path("team.lock"), "ab") as lock:
            while not self._stopped.is_set():
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    self._stopped.wait(_GLANCE)
                else:
                    self._listen(doorbell.listening())
                    return

    def _listen(self, bell: contextlib.AbstractContextManager[list[int]]) -> None:
        from mandatemarshal.rules.team import tables
        from mandatemarshal.rules.team.server import READ_SECONDS, Server

        address = replica.joined(self._ledger).address
        with Server(address, READ_SECONDS) as server, bell as pipes:
            server.ask("LISTEN mandatemarshal")  # Before the first reading, so that no change falls in between.
            due, stored = time.monotonic(), None
            while not self._stopped.is_set() and replica.joined(self._ledger).address == address:
                if time.monotonic() >= due or server.hears(_GLANCE, pipes):
                    doorbell.silence(pipes)
                    server.allow(READ_SECONDS)
                    began, edition = elapsed.now(), tables.edition(server)
                    if time.monotonic() >= due or edition != stored:  # Otherwise a hook that rang waits for no more.
                        snapshot = refresh.fetch(self._ledger, server)
                        with self._storing:
                            if self._stopped.is_set():
                                return
                            refresh.keep(self._ledger, address, snapshot)
                        due = time.monotonic() + _HEARTBEAT
                        stored = None if self._ledger.path in replica.unstored else edition
                    if stored and replica.joined(self._ledger).address == address:
                        doorbell.answer(began)
                    self.has_read.set()
