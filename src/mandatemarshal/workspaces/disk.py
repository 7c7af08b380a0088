"""Measures and reclaims the disk space that workspaces take."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from mandatemarshal.base import text
from mandatemarshal.base.paths import stamp
from mandatemarshal.base.records import Record
from mandatemarshal.workspaces import environment, location, pool
from mandatemarshal.worktree import files


class PoolUsage(Record):
    project_path: str
    count: int
    leased: int
    """How many of them runs have. `gc` leaves those alone."""
    bytes: int
    """Blocks that a clone shares with its original are counted too."""


def usage() -> list[PoolUsage]:
    """The workspaces of each checkout that has any."""
    found = []
    for folder, checkout in pool.pools().items():
        if slots := pool.slots(folder):
            leased = sum(1 for slot in slots if location.run_of(slot))
            found.append(PoolUsage(text.storable(checkout), len(slots), leased, sum(map(_size, slots))))
    return found


def _size(slot: str) -> int:
    """A slot's size when it was last used. It is measured once after each use, since that takes a walk."""
    note, used = f"{slot}.state/size", stamp(f"{slot}.lock")
    size, _, measured_after = files.read_checked(note).decode().partition(" ")
    if size and measured_after == used:
        return int(size)
    entries = environment.scan(os.path.dirname(slot), [os.path.basename(slot), f"{os.path.basename(slot)}.state"])
    total = sum(entry.st_blocks * 512 for entry in entries.values())
    with suppress(OSError):  # Inside a host's sandbox, it cannot be noted.
        files.write_checked(note, f"{total} {used}".encode())
    return total


def reclaim(idle_seconds: float, is_needed: Callable[[str], bool]) -> int:
    """Remove the workspaces that have been idle this long, or whose checkout is gone. Returns the bytes freed.

    One that is in use stays, and so does one whose run `is_needed` (W5).
    """
    freed = 0
    for folder, checkout in pool.pools().items():
        has_checkout = os.path.isdir(checkout)
        for slot in pool.slots(folder):
            with suppress(BlockingIOError), files.locked(f"{slot}.lock", wait=False):
                run_id = location.run_of(slot)
                is_idle = not has_checkout or _age(f"{slot}.lock") >= idle_seconds
                if is_idle and not (run_id and is_needed(run_id)):
                    freed += files.remove(slot) + files.remove(f"{slot}.state")
        for name in files.names(pool.results(folder)):
            with suppress(FileNotFoundError):
                if _age(path := f"{pool.results(folder)}/{name}") > pool.RESULT_LIFETIME:
                    freed += files.remove(path)
        if not (has_checkout or pool.slots(folder)):
            freed += files.remove(folder)
    return freed


def _age(path: str) -> float:
    return abs(time.time() - os.stat(path).st_mtime)
