"""Blocks until the active mandates change.

A waiter only looks at the ledger file's times, so it needs no daemon and works where the home folder is read-only.
Meanwhile it follows the machine's team, if there is one.
"""

import time
from collections.abc import Callable

from mandatemarshal.base.paths import stamp
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import storage, team
from mandatemarshal.rules.rule import Rule

_GLANCE = 0.05
_READ_ANYWAY = 2.0
"""Two writes within one tick of the file system's clock leave the same times."""


def wait(
    ledger: Ledger,
    timeout: float | None = None,
    scope: str | None = None,
    *,
    known: list[Rule] | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[Rule] | None:
    """The active mandates, once one is set, is revoked or expires. None on timeout, or once `cancelled` says so.

    A caller that waits again and again passes its last answer as `known`, and so misses nothing in between.
    """
    deadline = float("inf") if timeout is None else time.monotonic() + timeout
    with team.following() as has_read:
        while True:
            has_read.clear()
            marks = stamp(ledger.path)
            current = storage.mandates(ledger, scope)
            known = current if known is None else known
            if current != known:
                return current
            if time.monotonic() >= deadline:
                return None
            expiries = [left for rule in current if (left := storage.seconds_left(ledger, rule)) is not None]
            read_again = min(deadline, time.monotonic() + min([_READ_ANYWAY, *expiries]))
            while (left := read_again - time.monotonic()) > 0 and marks == stamp(ledger.path):
                if cancelled():
                    return None
                if has_read.wait(min(left, _GLANCE)):
                    break
