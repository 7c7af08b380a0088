"""Works out the tree of one worktree's own files, doing again only what has changed since the last look (R1, R2).

Everything here is a cache. `Memory` is saved last and stamps the files that it depends on, so whatever a kill, a full
disk or damage leaves behind is noticed and rebuilt.
"""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import stamp
from mandatemarshal.worktree import files, settings, trees
from mandatemarshal.worktree.entries import GITLINK
from mandatemarshal.worktree.index import Index, IndexCopy, IndexDifference
from mandatemarshal.worktree.project import Project, at, project_id
from mandatemarshal.worktree.store import Store


class OwnFiles(NamedTuple):
    """A worktree's tree, without looking into the repositories inside it."""

    tree: str  # With each nested repository as the index has it, if it does.
    nested: dict[str, str | None]  # The folders of submodules and nested repositories, each with the index's entry.


class Memory(NamedTuple):
    """What the last look found, with the stamps that say whether it still holds."""

    source: list[str]  # The real index, and the settings and attributes that it was read under.
    objects: str
    private: str  # The stamp of our copy.
    copy: IndexCopy
    uncached: list[str]
    tree: str
    edits: dict[str, list[str | None]]  # A path: the index's entry, the worktree's, and the stamp that it is good for.


def look(store: Store) -> OwnFiles:
    with _index(store) as index:
        return _look_and_remember(index)


def ignored(store: Store) -> list[str]:
    """The entries that an ignore pattern names, in the worktree and in the repositories inside it."""
    with store.in_use(), _index(store) as index:
        nested = _look_and_remember(index).nested
        found = index.ignored()
    for path in nested:
        if (inner := at(f"{store.project.top}/{path}")).git_dir:
            found += [f"{path}/{entry}" for entry in ignored(Store(inner))]
    return found


@contextmanager
def _index(store: Store) -> Iterator[Index]:
    folder = f"{store.folder}/worktrees/{project_id(store.project.top)[:24]}"
    os.makedirs(folder, exist_ok=True)
    with files.locked(f"{folder}/lock") as lock:
        index = Index(store, f"{folder}/git", settings.recording(store), lock)
        files.remove(f"{index.path}.lock")  # Any git of ours that is still alive would hold the lock above.
        yield index


def _look_and_remember(index: Index) -> OwnFiles:
    folder = os.path.dirname(index.folder)
    before = recall(folder)
    try:
        found, memory = _look(index, before)
    except (Refusal, FileNotFoundError):  # The cache is damaged, or the project changed while we looked.
        files.remove(f"{folder}/memory")
        before = None
        found, memory = _look(index, None)
    if not before:
        files.write(f"{folder}/top", os.fsencode(index.store.project.top))
    if memory != before:
        files.write_checked(f"{folder}/memory", json.dumps(memory).encode())
    return found


def recall(folder: str) -> Memory | None:
    if not (saved := files.read_checked(f"{folder}/memory")):
        return None
    memory = Memory(*json.loads(saved))
    return memory._replace(copy=IndexCopy(*memory.copy))


def _look(index: Index, before: Memory | None) -> tuple[OwnFiles, Memory]:
    store, top = index.store, index.store.project.top
    rules = repr([index.settings, *map(stamp, settings.rule_files(store, index.settings))])
    source = [rules, str(store.project.git_dir), stamp(f"{store.project.git_dir}/index")]
    objects = _objects_stamp(store)
    known = before.edits if before and before.source[0] == rules else {}

    current = before if before and (before.source, before.private) == (source, stamp(index.path)) else None
    copy = current.copy if current else index.copy()
    # A prune may have taken objects that we borrowed, so nothing built on them is trusted once any have moved.
    intact = current if current and current.objects == objects else None
    tree, applied = (intact.tree, intact.edits) if intact else (index.tree(), {})
    differences = index.differences()
    uncached = _uncached(top, differences)
    if current and current.uncached != uncached:
        return _look(index, current._replace(private=""))
    if not intact:
        present = store.sizes(now.split()[1] for _, now, _ in known.values() if now)
        known = {path: edit for path, edit in known.items() if edit[1] and edit[1].split()[1] in present}

    own, nested = _split_off_nested(top, copy, differences)
    nested = {path: entry for path, entry in nested.items() if not _is_sibling(store.project, path)}
    edits = _edits(index, copy, own, known)
    moves = {path: was for path, (was, now, _) in applied.items() if path not in edits and was != now}
    for path, (was, now, _) in edits.items():
        if now != (applied[path][1] if path in applied else was):
            moves[path] = now
    tree = trees.edit(store, tree, moves)
    return OwnFiles(tree, nested), Memory(source, objects, stamp(index.path), copy, uncached, tree, edits)


def _objects_stamp(store: Store) -> str:
    """Text that changes whenever the project gains or loses an object, or the store is swept."""
    objects = f"{store.project.common_dir}/objects"
    folders = [f"{store.folder}/swept", *(f"{objects}/{name}" for name in files.names(objects))]
    return str(zlib.crc32(" ".join(map(stamp, folders)).encode()))


def _uncached(top: str, differences: dict[str, IndexDifference]) -> list[str]:
    """Stamp what git's caches do not notice: attribute files, and which folders are repositories."""
    untracked = [f"{path}/" if mode else path for path, (indexed, mode) in differences.items() if not indexed]
    marked = (path for path in trees.above(untracked) if path and os.path.lexists(f"{top}/{path}/.git"))
    repositories = [f"{path} {at(f'{top}/{path}').git_dir}" for path in marked]
    attributes = [f"{path} {stamp(f'{top}/{path}')}" for path in differences if path.endswith(".gitattributes")]
    return sorted(repositories + attributes)


def _split_off_nested(
    top: str, copy: IndexCopy, differences: dict[str, IndexDifference]
) -> tuple[dict[str, IndexDifference], dict[str, str | None]]:
    """Separate the worktree's own changed files from the repositories inside it."""
    own: dict[str, IndexDifference] = {}
    nested: dict[str, str | None] = {path: found for path, found in copy.gitlinks.items() if path not in differences}
    sparse = set(copy.sparse)
    # Observing must not change what it observes.
    ours = tuple(os.path.relpath(os.path.realpath(folder), top) + "/" for folder in (home.path(), home.workspaces()))
    for path, (indexed, mode) in differences.items():
        if (mode is None and path in sparse) or path.startswith(ours):
            continue
        place = f"{top}/{path}"
        # Git reports only a deletion where a repository with no commit has taken a file's place.
        if mode == GITLINK or (mode is None and at(place).git_dir and os.path.realpath(place) == place):
            nested[path] = indexed if path in copy.gitlinks else None
            if path not in copy.gitlinks:
                own[path] = IndexDifference(indexed, None)
        else:
            own[path] = IndexDifference(indexed, mode)
    return own, nested


def _is_sibling(project: Project, path: str) -> bool:
    """Whether another worktree of this same repository lies at a path. Its files belong to its own changes."""
    inner = at(f"{project.top}/{path}")
    return inner.common_dir is not None and inner.common_dir == project.common_dir


def _edits(
    index: Index, copy: IndexCopy, own: dict[str, IndexDifference], known: dict[str, list[str | None]]
) -> dict[str, list[str | None]]:
    """Hash the files that differ from the index, but for those that have not changed since they were last hashed."""
    top, now = index.store.project.top, time.time_ns()
    attributes: dict[str, str] = {}  # For each folder, a stamp of all the attribute files that reach it.
    for folder in sorted(trees.above(path for path, (_, mode) in own.items() if mode is not None)):
        inherited = attributes.get(folder.rpartition("/")[0], "")
        attributes[folder] = inherited + stamp(f"{top}/{folder}/.gitattributes")
    edits: dict[str, list[str | None]] = {}
    stale = []
    for path, (indexed, mode) in own.items():
        if mode is None:
            edits[path] = [indexed, None, None]
            continue
        mark = f"{attributes[path.rpartition('/')[0]]} {stamp(f'{top}/{path}', follow=False)}"
        if (edit := known.get(path)) and (edit[0], edit[2]) == (indexed, mark):
            edits[path] = edit
        else:
            changed = int(mark.rpartition(" ")[2] or now)
            edits[path] = [indexed, None, mark if files.has_settled(changed, now) else None]
            stale.append(path)
    recorded = index.record(stale, copy.attributes | {path: was for path in stale if (was := own[path].indexed)})
    for path in stale:
        edits[path][1] = recorded.get(path)
    return edits
