"""Notices when edits that were there before an implementer started are gone, and brings them back (R9)."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence

from mandatemarshal.workspaces import backups, delivery, merging
from mandatemarshal.workspaces.backups import Backup
from mandatemarshal.workspaces.staging import staging
from mandatemarshal.worktree import trees
from mandatemarshal.worktree.candidate import observe, unfold
from mandatemarshal.worktree.entries import FOLDER, GITLINK
from mandatemarshal.worktree.store import Store

_LABELS = ("now", "committed", "earlier")
_EARLIER = ".earlier"
Entries = dict[str, str | None]


def vanished(store: Store, committed: str, before: str, now: str) -> list[str]:
    """The paths whose edit, from `committed` to `before`, is undone, deleted, or left with few of its lines."""
    committed, now = unfold(store, committed, before), unfold(store, now, before)
    since = {change.path: change.after for change in store.changes(before, now)}
    beside = {entry for path, entry in since.items() if entry and _EARLIER in path}  # Put there by `restore`.
    gone = []
    for path, original, edited in store.changes(committed, before):
        if (
            path not in since
            or edited in beside
            or any(side and side.startswith(GITLINK) for side in (original, edited))
        ):
            continue  # A submodule's commit is no edit that could be lost.
        current = since[path]
        if current in (original, None) or (edited and not _survives(*_contents(store, original, edited, current))):
            gone.append(path)
    return gone


def restore(
    store: Store,
    committed: str,
    before: str,
    paths: Sequence[str],
    exact: Backup | None = None,
    run_id: str | None = None,
) -> list[str]:
    """Merge those edits into the worktree, losing nothing that is there now. Returns the paths that conflicted.

    A file that comes back whole is taken from the backup `exact` if that has it, since git keeps neither line endings
    nor permissions.
    """
    if not paths:
        return []
    top = store.project.top
    with staging(top, paths) as staged:
        committed, now = unfold(store, committed, before), unfold(store, observe(store).content, before)
        edits = store.entries(before, paths)
        writes, conflicted = _plan(store, store.entries(committed, paths), edits, store.entries(now, paths))
        delivery.check_out(store, {path: entry for path, entry in writes.items() if entry}, staged.folder())
        if exact:
            exact.copy_to(
                staged.folder(), [path for path, entry in writes.items() if entry and entry == edits.get(path)]
            )
        backups.keep(top, writes, "run restore", run_id, settled=True)
        staged.swap_in(writes)
    return sorted(conflicted)


def _plan(store: Store, originals: Entries, edits: Entries, currents: Entries) -> tuple[Entries, list[str]]:
    """Return what to write or remove, and the paths that conflict."""
    top = store.project.top
    writes: Entries = {}
    conflicted = []
    # Deletions come first: they may clear the way for a file that had taken a folder's place, or the reverse.
    for path in sorted(edits, key=lambda path: _file(edits[path]) is not None):
        original, edited, current = _file(originals[path]), _file(edits[path]), _file(currents[path])
        if edited in (current, original):
            continue
        if current == original and (current or not _obstacle(top, path, writes)):
            merged, is_clean = edited, True
        elif current:
            merged, is_clean = merging.merge_file(store, original, current, edited, _LABELS)
        else:  # Deleted, or else ignored now, or there is something else in the way.
            merged, is_clean = (None, False) if _obstacle(top, path, writes) else (edited, True)
        if merged or is_clean:
            writes[path] = merged
        elif edited:
            writes[_beside(top, path, writes)] = edited
        if not is_clean:
            conflicted.append(path)
    return writes, conflicted


def _file(entry: str | None) -> str | None:
    return None if not entry or entry.startswith((FOLDER, GITLINK)) else entry


def _contents(store: Store, *entries: str | None) -> list[bytes]:
    found = iter(store.contents([entry.split()[1] for entry in map(_file, entries) if entry]))
    return [next(found) if _file(entry) else b"" for entry in entries]


def _survives(original: bytes, edited: bytes, current: bytes) -> bool:
    if edited == current:
        return True
    if b"\0" in edited:
        return False  # A binary file has no lines to look for.
    was, became, now = (
        Counter(filter(None, map(bytes.strip, text.splitlines()))) for text in (original, edited, current)
    )
    if added := became - was:
        # A closing brace may be anyone's, and so may one `return None` in a long edit.
        worded = [line for line in added if re.search(rb"[\w\x80-\xff]", line)] or list(added)
        return 5 * sum(now[line] > was[line] for line in worded) >= len(worded)
    removed = was - became
    return not removed or any(now[line] < was[line] for line in removed)


def _obstacle(top: str, path: str, planned: Entries) -> str | None:
    """Return what a new file at this path would replace. A link on the way counts: nothing is written through one."""
    removed = {other for other, entry in planned.items() if entry is None}
    for folder in sorted(trees.above([path]) - {""} - removed):
        if os.path.islink(f"{top}/{folder}") or os.path.isfile(f"{top}/{folder}"):
            return folder
    if path in trees.above(removed):
        inside = (f"{folder}/{name}" for folder, _, names in os.walk(f"{top}/{path}") for name in names)
        return None if all(file.removeprefix(f"{top}/") in removed for file in inside) else path
    return path if os.path.lexists(f"{top}/{path}") else None


def _beside(top: str, path: str, planned: Entries) -> str:
    """Return a free name for the earlier version: PATH.earlier, or the same name in FOLDER.earlier."""
    obstacle = _obstacle(top, path, planned) or path
    names = (f"{obstacle}{_EARLIER}{n if n > 1 else ''}{path.removeprefix(obstacle)}" for n in itertools.count(1))
    return next(name for name in names if name not in planned and not _obstacle(top, name, planned))
