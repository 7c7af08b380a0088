"""Removes idle workspaces, and the snapshots and excerpts of runs that ended long ago. The ledger keeps everything."""

import glob
import os
import time
from contextlib import suppress

from mandatemarshal.base import clock, home, processes
from mandatemarshal.base.records import Record
from mandatemarshal.ledger import trace
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import project_id

_INTERVAL = 86400
_DRAFTS = ("*.tmp", "*.tmp-journal", "*/*.tmp", "packets/tmp*", "backups/*/*/*.tmp")
WARM_DAYS = 7
"""How long the automatic collection leaves an idle workspace."""


class Collected(Record):
    freed_bytes: int
    traces: int


def collect(ledger: Ledger, days: float = trace.RETENTION_DAYS, *, keep_warm: bool = False) -> Collected:
    from mandatemarshal.workspaces import backups, disk
    from mandatemarshal.worktree.sweep import sweep

    cutoff = clock.stamp(max(time.time() - days * 86400, 1))

    def is_wanted(name: str) -> bool:
        query = "SELECT worktree, ended, updated_at, place, json_extract(state, '$.phase') FROM runs WHERE id = ?"
        rows = ledger.rows(query, name.partition("/")[0])
        if not rows:
            return not name.startswith("mm-")  # Not a run's: whoever kept it still decides.
        worktree, ended, updated_at, place, phase = rows[0]
        is_undelivered = phase == "aborted" and place not in ("here", "nowhere")  # W5
        if ended is None or updated_at > cutoff or is_undelivered:
            return True
        # Without git, the newest reviewed snapshot is the base of the next review, and there is no other copy.
        later = "SELECT 1 FROM runs WHERE worktree = ? AND ended > ? AND json_extract(state, '$.phase') = 'completed'"
        is_plain_folder = os.path.isdir(worktree) and not os.path.lexists(os.path.join(worktree, ".git"))
        return is_plain_folder and not ledger.value(f"{later} LIMIT 1", worktree, ended)

    def needs_workspace(run_id: str) -> bool:
        return not ledger.rows(
            "SELECT 1 FROM runs WHERE id = ? AND json_extract(state, '$.phase') = 'completed'", run_id
        )

    workspaces = disk.reclaim(WARM_DAYS * 86400 if keep_warm else 0, needs_workspace)
    old_backups = backups.remove_older_than(time.time() - days * 86400)
    return Collected(workspaces + old_backups + sweep(is_wanted) + _remove_leftovers(), trace.prune())


def collect_when_due() -> None:
    """Start `gc` in the background if it has not run for a day, as git does."""
    marker = home.path("last-gc")
    is_first = not os.path.exists(marker)
    if is_first or abs(time.time() - os.stat(marker).st_mtime) > _INTERVAL:
        home.replace_file(marker, b"")
        if not is_first:
            processes.detach_ourselves("gc", "--keep-warm")


def _remove_leftovers() -> int:
    """Remove the drafts and roles' folders that a killed command left behind. Returns the bytes freed."""
    freed = 0
    for pattern in _DRAFTS:
        for name in glob.glob(pattern, root_dir=home.path()):
            with suppress(FileNotFoundError):
                if time.time() - os.lstat(home.path(name)).st_mtime > _INTERVAL:
                    freed += files.remove(home.path(name))
    # A role may be reading these for any length of time, so its lock decides, not the clock.
    lent = {home.path("reviews", name): name for name in files.names(home.path("reviews"))}
    lent |= {(folder := home.path("seats", name)): project_id(folder) for name in files.names(home.path("seats"))}
    for place, lock in lent.items():
        with suppress(BlockingIOError), files.locked(os.path.join(home.folder("locks"), lock), wait=False):
            freed += files.remove(place)
    return freed
