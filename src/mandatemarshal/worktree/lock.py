"""One engine to a run. Launched roles inherit the lock, so it lasts as long as any of them does (R10)."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mandatemarshal.base import home, processes
from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree.project import project_id

_PATIENCE = processes.GRACE + 1
"""Seconds to wait for the children of a killed holder to go."""


@contextmanager
def held(key: str) -> Iterator[int]:
    """Hold the lock that a path names: a worktree, or a run's `lock_key`."""
    descriptor = os.open(os.path.join(home.folder("locks"), project_id(key)), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + _PATIENCE
        while not _try(descriptor, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                cause = f"another mandatemarshal, or an agent that it launched, is at work on {key}"
                raise Refusal("RUN_RECEIPT_LOCKED", cause, "Wait for it, or stop it with `mandatemarshal run abort`.")
            time.sleep(0.02)
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(key: str) -> bool:
    try:
        with open(home.path("locks", project_id(key)), "rb") as file:
            return not _try(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def _try(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
