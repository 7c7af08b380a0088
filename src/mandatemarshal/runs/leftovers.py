"""Removes the scratch files that a killed command had no chance to remove."""

import glob
import os
import time
from contextlib import suppress

from mandatemarshal.base import home
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import project_id

_DRAFTS = ("*.tmp", "*.tmp-journal", "*/*.tmp", "packets/tmp*")
_AGE = 86400


def remove() -> int:
    """Remove old drafts, and the folders of roles that are no longer running. Returns the bytes freed."""
    freed = 0
    for pattern in _DRAFTS:
        for name in glob.glob(pattern, root_dir=home.path()):
            with suppress(FileNotFoundError):
                if time.time() - os.lstat(home.path(name)).st_mtime > _AGE:
                    freed += files.remove(home.path(name))
    # A role may be reading these for any length of time, so its lock decides, not the clock.
    lent = {home.path("reviews", name): name for name in files.names(home.path("reviews"))}
    lent |= {(folder := home.path("seats", name)): project_id(folder) for name in files.names(home.path("seats"))}
    for place, lock in lent.items():
        with suppress(BlockingIOError), files.locked(os.path.join(home.folder("locks"), lock), wait=False):
            freed += files.remove(place)
    return freed
