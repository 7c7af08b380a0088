"""Notices when edits that were there before an implementer started are gone, and brings them back (R9)."""

import itertools
import os
import re
import tempfile
from collections import Counter
from collections.abc import Sequence

from mandatemarshal.base import home
from mandatemarshal.worktree import files, git, settings, trees
from mandatemarshal.worktree.candidate import observe, unfold
from mandatemarshal.worktree.entries import FOLDER, GITLINK, LINK
from mandatemarshal.worktree.store import Store

_EARLIER = ".earlier"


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


def restore(store: Store, committed: str, before: str, paths: Sequence[str]) -> list[str]:
    """Merge those edits into the worktree, losing nothing that is there now. Returns the paths that conflicted."""
    committed, now = unfold(store, committed, before), unfold(store, observe(store).content, before)
    originals, edits, currents = (store.entries(tree, paths) for tree in (committed, before, now))
    top = store.project.top
    writes: dict[str, str] = {}
    conflicted = []
    # Deletions come first: they may clear the way for a file that had taken a folder's place, or the reverse.
    for path in sorted(paths, key=lambda path: _file(edits[path]) is not None):
        original, edited, current = _file(originals[path]), _file(edits[path]), _file(currents[path])
        if edited in (current, original):
            continue
        if not edited:
            if current == original:
                _delete(top, path)
            else:
                conflicted.append(path)
            continue
        if not current:  # Deleted, or else ignored now, or there is something else in the way.
            merged, is_clean = (None, False) if _obstacle(top, path) else (edited, True)
        else:
            merged, is_clean = (edited, True) if current == original else _merge(store, original, edited, current)
        writes[path if merged else _beside(top, path, writes)] = merged or edited
        if not is_clean:
            conflicted.append(path)
    _check_out(store, writes)
    return sorted(conflicted)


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


def _merge(store: Store, original: str | None, edited: str, current: str) -> tuple[str | None, bool]:
    """The merged entry, or None if these are not texts, and whether it is free of conflict markers."""
    texts = _contents(store, current, original, edited)
    if any(side.startswith(LINK) for side in (edited, current)) or any(b"\0" in text for text in texts):
        return None, False
    labels = ("now", "committed", "earlier")
    with tempfile.TemporaryDirectory(dir=store.folder) as folder:
        for label, text in zip(labels, texts, strict=True):
            files.write(f"{folder}/{label}", text)
        options = [*(f"-L{label}" for label in labels), *(f"{folder}/{label}" for label in labels)]
        merged = store.git("merge-file", "--stdout", *options, ok=tuple(range(128)))  # It counts the conflicts.
    mode = (current if original and original[:6] == edited[:6] else edited)[:6]
    return f"{mode} {store.add('blob', merged)}", merged.count(b"<<<<<<< now") == texts[0].count(b"<<<<<<< now")


def _obstacle(top: str, path: str) -> str | None:
    """What a new file at this path would replace. A link on the way counts: nothing is written through one."""
    for folder in sorted(trees.above([path]) - {""}):
        if os.path.islink(f"{top}/{folder}") or os.path.isfile(f"{top}/{folder}"):
            return folder
    return path if os.path.lexists(f"{top}/{path}") else None


def _beside(top: str, path: str, taken: dict[str, str]) -> str:
    """A free name for the earlier version: PATH.earlier, or the same name in FOLDER.earlier."""
    obstacle = _obstacle(top, path) or path
    names = (f"{obstacle}{_EARLIER}{n if n > 1 else ''}{path.removeprefix(obstacle)}" for n in itertools.count(1))
    return next(name for name in names if name not in taken and not _obstacle(top, name))


def _delete(top: str, path: str) -> None:
    if _obstacle(top, path) != path:
        return
    os.unlink(f"{top}/{path}")
    for folder in sorted(trees.above([path]) - {""}, reverse=True):
        if not os.listdir(f"{top}/{folder}"):
            os.rmdir(f"{top}/{folder}")


def _check_out(store: Store, entries: dict[str, str]) -> None:
    """Write files as git would, with the project's line endings and filters. The real index is left alone.

    Git removes a file before it writes it, so on a full disk it would lose both versions. It writes aside instead.
    """
    top = store.project.top
    with tempfile.TemporaryDirectory(dir=store.folder) as git_dir:
        store.make_git_dir(git_dir)
        if store.project.common_dir:
            os.symlink(f"{store.project.common_dir}/info", f"{git_dir}/info")
        env = store.environment({"GIT_DIR": git_dir, "GIT_WORK_TREE": top}, settings.recording(store))
        links = {path: entry for path, entry in entries.items() if entry.startswith(LINK)}
        plain = {path: entry for path, entry in entries.items() if path not in links}
        git.check_out(top, env, plain, prefix=f"{git_dir}/files/")
        for path in plain:
            aside = f"{git_dir}/files/{path}"
            os.makedirs(os.path.dirname(f"{top}/{path}"), exist_ok=True)
            home.replace_file(f"{top}/{path}", files.read(aside), os.stat(aside).st_mode & 0o777)
        git.check_out(top, env, links)
