"""Lets a hook have the team's server read by the process that follows it, and so spares the hook the driver.

The follower listens on a named pipe while it is connected. Its answer is the reading that it stores in the ledger.
"""

import contextlib
import os
import stat
import time
from collections.abc import Iterator

from mandatemarshal.base import home
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import elapsed, replica

WAIT_SECONDS = 0.5
_GLANCE = 0.002
_PIPE = "team.pipe"


def ring(ledger: Ledger) -> bool:
    """Ask the follower to read the server now. True once the copy holds a reading that began after this call did."""
    asked = elapsed.now()
    if not _send():
        return False
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_GLANCE)
        read, now = replica.joined(ledger).reading.moment, elapsed.now()
        # A reading from before a restart may have any uptime, so both clocks must place it within this call.
        if asked.uptime <= read.uptime <= now.uptime and asked.wall <= read.wall <= now.wall:
            return True
    return False


def _send() -> bool:
    """Whether a follower is listening."""
    try:
        pipe = os.open(home.path(_PIPE), os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        return stat.S_ISFIFO(os.fstat(pipe).st_mode) and os.write(pipe, b".") == 1
    except OSError:
        return False
    finally:
        os.close(pipe)


@contextlib.contextmanager
def listening() -> Iterator[list[int]]:
    """The descriptors that become readable at a ring: one, or none where the file system has no named pipes."""
    path, pipes = home.path(_PIPE), []
    with contextlib.suppress(OSError):
        if os.path.lexists(path):
            os.unlink(path)
        os.mkfifo(path, 0o600)
        pipes.append(os.open(path, os.O_RDWR | os.O_NONBLOCK))
    try:
        yield pipes
    finally:
        for pipe in pipes:
            os.close(pipe)


def silence(pipes: list[int]) -> None:
    """Take the rings so far, which the reading that follows answers."""
    for pipe in pipes:
        with contextlib.suppress(BlockingIOError):
            os.read(pipe, 65536)
