"""Lets a hook have the team's server read by the process that follows it, and so spares the hook the driver.

The follower listens on a named pipe while it is connected. It answers in a file, once the copy agrees with the server.
"""

import contextlib
import json
import os
import stat
import time
from collections.abc import Iterator

from mandatemarshal.base import home
from mandatemarshal.rules import elapsed
from mandatemarshal.rules.elapsed import Moment

WAIT_SECONDS = 0.5
_GLANCE = 0.0005
_PIPE = "team.pipe"
_ANSWER = "team.answer"


def ring() -> Moment | None:
    """Ask the follower to read the server now, and return when that was. None if no follower listens."""
    asked = elapsed.now()
    return asked if _send() else None


def is_answered(asked: Moment) -> bool:
    """Wait until the copy agrees with a reading that began after this moment. False if that takes too long."""
    while True:
        read, now = _last_answer(), elapsed.now()
        # A reading from before a restart may have any uptime, so both clocks must place it since the ring.
        if read and asked.uptime <= read.uptime <= now.uptime and asked.wall <= read.wall <= now.wall:
            return True
        if now.uptime >= asked.uptime + WAIT_SECONDS:
            return False
        time.sleep(_GLANCE)


def answer(read: Moment) -> None:
    """Tell those who have rung that the copy lacks nothing that the server had at this moment."""
    with contextlib.suppress(OSError), open(home.path(_ANSWER), "w", encoding="utf-8") as file:
        json.dump(read, file)


def _last_answer() -> Moment | None:
    try:
        with open(home.path(_ANSWER), "rb") as file:
            return Moment(*json.load(file))
    except (OSError, ValueError, TypeError):  # There is none, or it is half written.
        return None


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
