"""Merges trees three ways, path by path. It runs no merge driver of the project's."""

import tempfile
from typing import NamedTuple

from mandatemarshal.worktree import files, git, trees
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


def merge_with_renames(store: Store, base: str, ours: str, theirs: str) -> Merged:
    """Like `merge`, but an edit to a file that the other side has renamed goes to its new path."""
    merged = merge(store, base, ours, theirs)
    if not merged.conflicts:
        return merged
    by_us, by_them = _renames(store, base, ours), _renames(store, base, theirs)
    moves = {old: new for old, new in (by_us | by_them).items() if by_us.get(old, new) == new}
    moves = {old: new for old, new in moves.items() if old in merged.conflicts or new in merged.conflicts}
    followed = merge(store, _moved(store, base, moves), _moved(store, ours, moves), _moved(store, theirs, moves))
    return merged if followed.conflicts else followed


def _renames(store: Store, old: str, new: str) -> dict[str, str]:
    fields = git.split(store.git("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new, "--"))
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _moved(store: Store, tree: str, moves: dict[str, str]) -> str:
    """The tree with these files renamed, but for those whose new path is taken."""
    present = store.entries(tree, [*moves, *sorted(trees.above(moves.values()) - {""}), *moves.values()])
    edits: dict[str, str | None] = {}
    for old, new in moves.items():
        is_taken = present[new] or any(file_entry(present[folder]) for folder in trees.above([new]) - {""})
        if file_entry(present[old]) and not is_taken:
            edits |= {old: None, new: present[old]}
    return trees.edit(store, tree, edits)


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
