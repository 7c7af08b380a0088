"""One connection to the ledger for each thread, kept open between calls."""

import os
import threading

from mandatemarshal.base import home
from mandatemarshal.ledger.database import FILE_NAME, Ledger


class _OfThread(threading.local):
    ledger: Ledger | None = None
    inode: int | None = None
    """None until the file exists."""


_thread = _OfThread()


def current() -> Ledger:
    """Return this thread's connection. A new one is made when the home folder has moved or the file was replaced."""
    path = home.path(FILE_NAME)
    inode = os.stat(path).st_ino if os.path.exists(path) else None
    if _thread.ledger is None or _thread.ledger.path != path or _thread.inode not in (None, inode):
        close()
        _thread.ledger = Ledger()
    _thread.inode = inode
    return _thread.ledger


def close() -> None:
    """Close this thread's connection, if it has one."""
    if _thread.ledger:
        _thread.ledger.close()
        _thread.ledger = None
