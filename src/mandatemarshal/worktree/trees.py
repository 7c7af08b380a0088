"""Reads and edits a tree by path. It opens only the folders on those paths, where an index would load them all."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from mandatemarshal.worktree.entries import FOLDER

Listing = dict[str, str]  # A name, and its "mode oid".

_FOLDER = f"{FOLDER} "


class Objects(Protocol):
    """Where trees are read from and written to."""

    @property
    def empty_tree(self) -> str: ...

    def contents(self, oids: Sequence[str]) -> list[bytes]: ...

    def add(self, kind: str, content: bytes) -> str: ...


def look_up(store: Objects, tree: str, paths: Sequence[str]) -> dict[str, str | None]:
    folders = _open(store, tree, paths) if paths else {}
    return {path: folders[_parent(path)].get(_name(path)) for path in paths}


def top_level(store: Objects, tree: str) -> Listing:
    return _open(store, tree, [])[""]


def edit(store: Objects, tree: str, entries: Mapping[str, str | None]) -> str:
    """The tree with these entries set, or removed where None. What is put below a file's path replaces that file."""
    if not entries:
        return tree
    folders = _open(store, tree, entries)
    for path, entry in entries.items():
        if entry:
            folders[_parent(path)][_name(path)] = entry
        else:
            folders[_parent(path)].pop(_name(path), None)
    for path in sorted(folders, reverse=True)[:-1]:  # Each folder comes before the one that holds it.
        siblings, name = folders[_parent(path)], _name(path)
        if entries.get(path):
            continue
        if folders[path]:
            siblings[name] = _FOLDER + _write(store, folders[path])
        elif siblings.get(name, "").startswith(_FOLDER):
            del siblings[name]
    return _write(store, folders[""])


def above(paths: Iterable[str]) -> set[str]:
    """Every folder on the way to these paths, with "" for the top."""
    folders = {""}
    for path in paths:
        folder = path
        while (folder := _parent(folder)) not in folders:
            folders.add(folder)
    return folders


def _open(store: Objects, tree: str, paths: Iterable[str]) -> dict[str, Listing]:
    """List the folders on the way to these paths, with one process for each level."""
    folders: dict[str, Listing] = {folder: {} for folder in above(paths)}
    below = defaultdict(list)
    for folder in filter(None, folders):
        below[_parent(folder)].append(folder)
    layout = re.compile(rb"0*(\d+) ([^\0]+)\0(.{%d})" % (len(store.empty_tree) // 2), re.DOTALL)
    level = {"": f"{tree}^{{tree}}"}
    while level:
        for folder, content in zip(level, store.contents(list(level.values())), strict=True):
            folders[folder] = {
                os.fsdecode(n): f"{mode.decode()} {oid.hex()}" for mode, n, oid in layout.findall(content)
            }
        found = {child: folders[folder].get(_name(child), "") for folder in level for child in below[folder]}
        level = {child: entry.removeprefix(_FOLDER) for child, entry in found.items() if entry.startswith(_FOLDER)}
    return folders


def _write(store: Objects, listing: Listing) -> str:
    rows = []
    for name, entry in listing.items():
        mode, oid = entry.split()
        encoded = os.fsencode(name)
        order = encoded + b"/" if entry.startswith(_FOLDER) else encoded  # Git sorts a folder as if it ended in "/".
        rows.append((order, b"%b %b\0%b" % (mode.encode(), encoded, bytes.fromhex(oid))))
    return store.add("tree", b"".join(row for _, row in sorted(rows)))


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _name(path: str) -> str:
    return path.rpartition("/")[2]
