"""Frees the space in the private stores that nothing needs any more."""

import glob
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress

from mandatemarshal.base import home
from mandatemarshal.worktree import files, git, watch
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

# A tree that was just built may be in use without having been kept yet.
_GRACE = 3600
_IDLE = 24 * 3600


def sweep(keep: Callable[[str], bool]) -> int:
    """Drop the kept trees whose name `keep` rejects, and all else that is unused. Returns the bytes freed.

    A store that is in use at this moment is left for the next sweep.
    """
    freed = 0
    for name in files.names(home.path("stores")):
        folder = home.path("stores", name)
        if os.path.exists(f"{folder}/HEAD"):
            with suppress(BlockingIOError), files.locked(f"{folder}.lock", wait=False):
                freed += _sweep_store(folder, keep)
    return freed


def _sweep_store(folder: str, keep: Callable[[str], bool]) -> int:
    root = os.fsdecode(files.read(f"{folder}/project"))
    store = Store(Project(root, root, None, None))  # Without the project's objects, it sees only what is ours.
    store.folder, store.algorithm = folder, folder.rpartition("-")[2]
    freed = _sweep_copies(folder) + _sweep_drafts(folder)
    kept, observed = set(), set()
    for name in files.names(f"{folder}/kept"):
        label, _, tree = os.fsdecode(files.read(f"{folder}/kept/{name}")).rpartition("\n")
        if label and not name.endswith(".tmp") and keep(label):
            kept.add(tree)
        else:
            freed += files.remove(f"{folder}/kept/{name}")
    for name in files.names(f"{folder}/worktrees"):
        place = f"{folder}/worktrees/{name}"
        memory = watch.recall(place)
        if memory and os.path.isdir(files.read(f"{place}/top")):
            observed.add(memory.tree)
        else:
            freed += files.remove(place)
    freed += _sweep_objects(store, kept, observed, _GRACE if os.path.isdir(root) else 0)
    if not (kept or os.path.isdir(root) or _copies(folder)):
        freed += files.remove(folder)
    return max(freed, 0)


def _sweep_drafts(folder: str) -> int:
    """Remove the half-written files that a kill left behind."""
    patterns = ("tmp*", "*.tmp", "worktrees/*/tmp_*", "worktrees/*/git/tmp_*")
    drafts = (f"{folder}/{name}" for pattern in patterns for name in glob.glob(pattern, root_dir=folder))
    return sum(files.remove(path) for path in drafts if _age(path) > _GRACE)


def _copies(folder: str) -> list[str]:
    return [f"{folder}/copies/{name}" for name in files.names(f"{folder}/copies") if name.isdigit()]


def _sweep_copies(folder: str) -> int:
    freed = 0
    has_project = os.path.isdir(files.read(f"{folder}/project"))
    for slot in _copies(folder):
        with suppress(BlockingIOError), files.locked(f"{slot}.lock", wait=False):
            if not has_project or _age(f"{slot}.lock") > _IDLE:
                freed += files.remove(slot)
    return freed


def _sweep_objects(store: Store, kept: set[str], observed: set[str], grace: int) -> int:
    """Put what is wanted in one new pack, and only then remove the rest. `git gc` would stop at a borrowed object."""
    folder, objects = store.folder, f"{store.folder}/objects"
    before = {f"{objects}/{part}/{name}" for part in files.names(objects) for name in files.names(f"{objects}/{part}")}
    # Whatever remembers which objects are here must look again, even if this is cut short.
    files.write(f"{folder}/swept", b"")
    for marker in (f"{folder}/{name}" for name in files.names(folder) if name.startswith("whole")):
        tree = files.read(marker).decode()
        if marker != f"{folder}/whole" and _age(marker) < grace:  # A nested repository's files.
            observed = observed | {tree}
        elif tree not in kept:
            files.remove(marker)
    wanted, grown = set(), 0
    if roots := git.joined(store.sizes(kept | observed), "\n"):
        listing = store.git("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin", stdin=roots)
        wanted = set(listing.decode().split())
        packed = store.git("pack-objects", "-q", "--window=0", f"{objects}/pack/pack", stdin=listing).decode().strip()
        new = {f"{objects}/pack/{name}" for name in files.names(f"{objects}/pack") if packed in name}
        grown = sum(map(os.path.getsize, new - before))
        before -= new
    freed = _sweep_lfs(store, wanted, grace)
    for path in sorted(before):  # A pack's index goes before the pack, so that git never finds half of one.
        oid = path.removeprefix(objects).replace("/", "")
        if oid.startswith("pack") or oid in wanted or _age(path) >= grace:
            freed += files.remove(path)
    return freed - grown


def _sweep_lfs(store: Store, wanted: set[str], grace: int) -> int:
    """Drop the large files that no wanted pointer names."""
    stored = [f"{folder}/{name}" for folder, _, names in os.walk(f"{store.folder}/lfs") for name in names]
    if not stored:
        return 0
    small = b"".join(store.contents([oid for oid, size in store.sizes(wanted).items() if size < 1024]))
    named = set(map(bytes.decode, re.findall(rb"oid sha256:([0-9a-f]{64})", small)))
    return sum(files.remove(path) for path in stored if os.path.basename(path) not in named and _age(path) >= grace)


def _age(path: str) -> float:
    return time.time() - os.stat(path).st_mtime
