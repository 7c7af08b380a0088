"""Finds a checkout's environment: the files that git ignores there, which a tree needs beside it to run (W2)."""

import os
import stat
import zlib
from collections.abc import Container, Iterable
from typing import NamedTuple

from mandatemarshal.base import caches, home
from mandatemarshal.base.paths import holds
from mandatemarshal.workspaces import location, relocation
from mandatemarshal.worktree import watch
from mandatemarshal.worktree.project import at
from mandatemarshal.worktree.store import Store

Entries = dict[str, os.stat_result]
"""Files, links and folders by their relative path. A folder comes before what it holds."""

USABLE_FOLDER = 1
"""The mark of every folder that can be read and written."""

_NEVER_COPIED = ("__pycache__", ".pytest_cache")
"""Bytecode can stand in for the source beside it, and pytest's cache can choose which tests run."""


class Kinds:
    """Tells caches and dependencies from other ignored files, by name or by the file that marks their folder."""

    def __init__(self, entries: Entries) -> None:
        def folders_with(*names: str) -> set[str]:
            return {path.rpartition("/")[0] + "/" for path in entries if path.endswith(names)}

        self._venvs = tuple(folders_with("/pyvenv.cfg", "/conda-meta"))
        self._tagged = tuple(folders_with("/CACHEDIR.TAG").difference(self._venvs))

    def is_cache(self, path: str) -> bool:
        """Whether this is something that tools leave behind, and that no result should depend on."""
        return path.startswith(self._tagged) or caches.is_by_product(path)

    def is_dependency(self, path: str) -> bool:
        """Whether a package manager put this there."""
        return f"{path}/".startswith(self._venvs) or caches.is_dependency(path)


class Environment(NamedTuple):
    top: str
    roots: list[str]  # The entries that an ignore pattern names.
    entries: Entries  # Those, and all that they hold.
    borrowed: dict[str, str]  # The roots that are really somewhere else, and where.
    checkouts: list[str]  # Where else the project's code is.
    kinds: Kinds

    def own_files(self) -> dict[str, float]:
        """The files that are neither caches nor dependencies, each with the time of its last edit."""
        return {
            path: entry.st_mtime
            for path, entry in self.entries.items()
            if not (stat.S_ISDIR(entry.st_mode) or self.kinds.is_dependency(path) or self.kinds.is_cache(path))
        }

    def source(self, path: str) -> str:
        """Where an entry really is."""
        for root, place in self.borrowed.items():
            if holds(root, path):
                return place + path.removeprefix(root)
        return f"{self.top}/{path}"

    def fingerprint(self, below: Iterable[str] | None = None) -> str:
        """Text that changes whenever any file but a cache does, or any below these top-level names."""
        names = None if below is None else set(below)
        marks = (
            hash((zlib.crc32(os.fsencode(path)), mark(found)))
            for path, found in self.entries.items()
            if not (stat.S_ISDIR(found.st_mode) or self.kinds.is_cache(path))
            if names is None or path.partition("/")[0] in names
        )
        return str(sum(marks))


def read(store: Store) -> Environment:
    """The environment of the store's checkout."""
    top = store.project.top
    roots = [root for root in watch.ignored(store) if os.path.basename(root) not in _NEVER_COPIED]
    venvs = filter(relocation.is_venv, (f"{top}/{root}" for root in roots))
    checkouts = relocation.checkouts(store.project, [*venvs, *relocation.activated()])
    ours = [os.path.realpath(home.path()), location.root()]
    left_out = {os.path.relpath(path, top) for path in (*checkouts, *ours) if holds(top, path)}
    borrowed = {root: os.path.realpath(f"{top}/{root}") for root in roots if _is_borrowed(top, root, checkouts)}
    borrowed |= _found_above(top, checkouts)
    entries = scan(top, [root for root in roots if root not in borrowed], left_out)
    for root, place in borrowed.items():
        parent, name = os.path.split(place)
        entries |= {root + path.removeprefix(name): found for path, found in scan(parent, [name]).items()}
    roots = sorted(root for root in {*roots, *borrowed} if root in entries)
    return Environment(top, roots, entries, borrowed, checkouts, Kinds(entries))


def scan(top: str, roots: Iterable[str], left_out: Container[str] = ()) -> Entries:
    """These entries and all that they hold. No link is followed."""
    entries: Entries = {}
    pending = list(roots)
    while pending:
        path = pending.pop()
        if path in left_out:
            continue
        try:
            found = os.lstat(f"{top}/{path}")
            entries[path] = found
            if stat.S_ISDIR(found.st_mode):
                pending += [f"{path}/{name}" for name in os.listdir(f"{top}/{path}")]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue  # The user is at work there, or it belongs to a container's user.
    return entries


def mark(found: os.stat_result | None) -> int:
    """A number that changes whenever a file does. It is the same for all usable folders, and 0 for nothing at all."""
    if found is None:
        return 0
    if stat.S_ISDIR(found.st_mode):
        return USABLE_FOLDER if found.st_mode & stat.S_IRWXU == stat.S_IRWXU else 2
    return hash((found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


def _is_borrowed(top: str, root: str, checkouts: list[str]) -> bool:
    """Whether this is a link to dependencies that are kept elsewhere, or to the same entry of another checkout."""
    place = f"{top}/{root}"
    if not (os.path.islink(place) and os.path.exists(place)):
        return False
    target = os.path.realpath(place)
    if any(target == f"{checkout}/{root}" for checkout in checkouts):
        return True
    is_elsewhere = not holds(top, target) and not at(target).git_dir
    return is_elsewhere and (relocation.is_venv(target) or os.path.basename(target) == "node_modules")


def _found_above(top: str, checkouts: list[str]) -> dict[str, str]:
    """The `node_modules` that a worktree inside another checkout uses, whose links lead to that checkout's code."""
    outer = [f"{checkout}/node_modules" for checkout in checkouts if checkout != top and holds(checkout, top)]
    nearest = max(filter(os.path.isdir, outer), key=len, default=None)
    is_used = nearest and not os.path.lexists(f"{top}/node_modules")
    return {"node_modules": os.path.realpath(nearest)} if nearest and is_used else {}
