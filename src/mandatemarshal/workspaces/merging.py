"""Merges trees three ways, path by path. It follows no renames and runs no merge driver of the project's."""

import tempfile
from typing import NamedTuple

from mandatemarshal.worktree import files, trees
from mandatemarshal.worktree.entries import FOLDER, GITLINK, LINK
from mandatemarshal.worktree.store import Store

LABELS = ("ours", "base", "theirs")


class Merged(NamedTuple):
    tree: str
    """A text in conflict has markers. Of any other conflict it has our side, or theirs if we deleted the file."""
    conflicts: list[str]


def merge(store: Store, base: str, ours: str, theirs: str, labels: tuple[str, str, str] = LABELS) -> Merged:
    """`ours` with the change from `base` to `theirs`."""
    changes = store.changes(base, theirs)
    paths = [change.path for change in changes]
    present = store.entries(ours, paths)
    edits: dict[str, str | None] = {}
    conflicts = []
    for path, original, wanted in changes:
        current = file_entry(present[path])
        if current == original:
            edits[path] = wanted
        elif current != wanted:
            merged, is_clean = merge_file(store, original, current, wanted, labels)
            edits[path] = merged or current or wanted
            conflicts += [] if is_clean else [path]
    # A new file cannot take the place of a folder of ours, nor a new folder that of a file.
    blocked = [
        change.path for change in store.changes(ours, trees.edit(store, ours, edits)) if change.path not in edits
    ]
    in_the_way = trees.above(blocked) | set(blocked)
    for path in [path for path in edits if edits[path] and blocked]:
        if path in in_the_way or not trees.above([path]).isdisjoint(blocked):
            del edits[path]
            conflicts.append(path)
    return Merged(trees.edit(store, ours, edits), sorted(set(conflicts)))


def merge_file(
    store: Store, base: str | None, ours: str | None, theirs: str | None, labels: tuple[str, str, str] = LABELS
) -> tuple[str | None, bool]:
    """The merged entry, or None unless both sides are texts; and whether it is free of conflicts."""
    if not (ours and theirs) or any(side.startswith((LINK, GITLINK)) for side in (ours, theirs, base or "")):
        return None, False
    mode = (theirs if base and base[:6] == ours[:6] else ours)[:6]
    texts = [store.contents([side.split()[1]])[0] if side else b"" for side in (ours, base, theirs)]
    if any(b"\0" in text for text in texts):
        return None, False
    with tempfile.TemporaryDirectory(dir=store.folder) as folder:
        places = [f"{folder}/{number}" for number in range(3)]
        for place, text in zip(places, texts, strict=True):
            files.write(place, text)
        options = [f"-L{label}" for label in labels]
        merged = store.git("merge-file", "--stdout", *options, *places, ok=tuple(range(128)))  # It counts conflicts.
    marker = f"<<<<<<< {labels[0]}".encode()
    return f"{mode} {store.add('blob', merged)}", merged.count(marker) <= texts[0].count(marker)


def file_entry(entry: str | None) -> str | None:
    """The entry, unless it is a folder's."""
    return None if entry and entry.startswith(f"{FOLDER} ") else entry
