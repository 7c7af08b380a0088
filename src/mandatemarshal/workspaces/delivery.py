"""Brings a change into a checkout: merged with what is there now, whole or not at all, after a backup (W4)."""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from mandatemarshal.workspaces import backups, environment, merging
from mandatemarshal.workspaces.staging import staging
from mandatemarshal.worktree import git, settings, trees
from mandatemarshal.worktree.candidate import observe, unfold
from mandatemarshal.worktree.entries import GITLINK, Change
from mandatemarshal.worktree.store import Store


class Applied(NamedTuple):
    paths: list[str]
    """What was written or removed. Nothing, if there are conflicts."""
    conflicts: list[str]


def apply(
    store: Store, old: str, new: str, reason: str, run_id: str | None = None, *, earlier: str | None = None
) -> Applied:
    """Make the change from tree `old` to tree `new` in the store's worktree. Repeating it changes nothing.

    `earlier` is a version of `new` that was applied before. Files that are still as it left them are replaced.
    The index is left alone.
    """
    top = store.project.top
    old = unfold(store, old, new)
    new = unfold(store, new, old)
    outdated = store.changes(old, unfold(store, earlier, new)) if earlier else []
    watched = {change.path for change in store.changes(old, new) + outdated}
    while True:
        with staging(top, watched) as staged, store.in_use():
            now = unfold(store, observe(store).content, new)
            present = store.entries(now, [change.path for change in outdated])
            ours = trees.edit(store, now, {path: was for path, was, became in outdated if present[path] == became})
            merged = merging.merge_with_renames(store, old, ours, new)
            changes = store.changes(now, merged.tree)
            if conflicts := sorted({*merged.conflicts, *_unwritable(top, changes)}):
                return Applied([], conflicts)
            paths = [change.path for change in changes]
            if not watched.issuperset(paths):  # The user renamed a file. It must be watched before it is read.
                watched.update(paths)
                continue
            if paths:
                check_out(store, {path: entry for path, _, entry in changes if entry}, staged.folder())
                backups.keep(top, paths, reason, run_id)
                staged.swap_in(paths)
            return Applied(paths, [])


def check_out(store: Store, entries: Mapping[str, str], folder: str) -> None:
    """Write files into `folder` as git would write them in the worktree, with the permissions that they have there."""
    top = store.project.top
    with tempfile.TemporaryDirectory(dir=store.folder) as git_dir:
        store.make_git_dir(git_dir)
        if store.project.common_dir:
            os.symlink(f"{store.project.common_dir}/info", f"{git_dir}/info")
        env = store.environment({"GIT_DIR": git_dir, "GIT_WORK_TREE": top}, settings.recording(store))
        git.check_out(top, env, entries, prefix=f"{git_dir}/files/")
        for path in entries:
            os.makedirs(os.path.dirname(f"{folder}/{path}"), exist_ok=True)
            shutil.move(f"{git_dir}/files/{path}", f"{folder}/{path}")
            _inherit_permissions(f"{top}/{path}", f"{folder}/{path}")


def _inherit_permissions(replaced: str, written: str) -> None:
    """Keep a private file private. Git knows only whether a file is executable."""
    if not all(os.path.isfile(path) and not os.path.islink(path) for path in (replaced, written)):
        return
    mode, is_executable = stat.S_IMODE(os.stat(replaced).st_mode), os.stat(written).st_mode & stat.S_IXUSR
    if mode & stat.S_IXUSR != is_executable:
        mode = mode | (mode & 0o444) >> 2 if is_executable else mode & ~0o111
    os.chmod(written, mode)


def _unwritable(top: str, changes: list[Change]) -> list[str]:
    """The paths that are a submodule's commit, or where an ignored file of the user's is in the way."""
    removed = {change.path for change in changes if not change.after}
    cleared = removed | trees.above(removed)

    def is_in_the_way(path: str) -> bool:
        return path not in removed and (os.path.islink(f"{top}/{path}") or os.path.isfile(f"{top}/{path}"))

    def is_blocked(path: str) -> bool:
        is_taken = not cleared.issuperset(environment.scan(top, [path]))
        return is_taken or any(map(is_in_the_way, trees.above([path]) - {""}))

    return [
        path
        for path, before, after in changes
        if (before or "").startswith(GITLINK) or (after or "").startswith(GITLINK) or (not before and is_blocked(path))
    ]
