"""Keeps the exact bytes and modes of files that are about to be replaced or destroyed, and brings them back (W4).

A backup is a folder in the home folder, with a numbered copy of each file and a manifest, which is written last.
Hooks import this.
"""

import json
import os
import time
from collections.abc import Iterable, Mapping

from mandatemarshal.base import clock, home
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import project_id


class Backup(NamedTuple):
    id: str
    top: str
    at: str
    reason: str
    """What was about to happen, such as "the delivery". It is stored, so it must hold no secret."""
    run_id: str | None
    paths: list[str]
    """Relative to `top`. A path with no copy did not exist, and restoring removes it."""
    settled: list[str]
    """The paths that are brought back only when asked for by name, or by this backup's id."""
    losses: Mapping[str, str] = {}
    """Only if a hook made it: what the session's call does to each path. `wipes` then chooses what comes back."""

    @property
    def folder(self) -> str:
        return os.path.join(_folder_of(self.top), self.id)

    def copies(self) -> dict[str, str]:
        """Where the copy of each path is, or would be if there had been a file."""
        folder = self.folder
        return {path: f"{folder}/{number}" for number, path in enumerate(self.paths)}

    def copy_to(self, folder: str, paths: Iterable[str]) -> None:
        """Write those of these paths that it has a copy of into a folder."""
        copies = self.copies()
        for path in paths:
            if os.path.lexists(copies.get(path, "")):
                os.makedirs(os.path.dirname(f"{folder}/{path}"), exist_ok=True)
                files.remove(f"{folder}/{path}")
                _copy(copies[path], f"{folder}/{path}")

    def differing(self) -> list[str]:
        """The paths that are no longer as they were kept."""
        return [path for path, copy in self.copies().items() if not _is_same(copy, f"{self.top}/{path}")]


def keep(
    top: str,
    paths: Iterable[str],
    reason: str,
    run_id: str | None = None,
    *,
    settled: bool = False,
    losses: Mapping[str, str] | None = None,
) -> Backup:
    """Copy these files and links of a worktree. If that fails, nothing is kept and the `OSError` is raised."""
    unique = list(dict.fromkeys(paths))
    name = f"{time.time_ns() // 1000:x}{os.urandom(1).hex()}"  # Names sort as the times do.
    backup = Backup(name, top, clock.stamp(), reason, run_id, unique, unique if settled else [], losses or {})
    home.folder("backups", os.path.basename(_folder_of(top)), name)
    try:
        for path, copy in backup.copies().items():
            if _is_file(f"{top}/{path}"):
                _copy(f"{top}/{path}", copy)
        _save(backup)
    except BaseException:
        files.remove(backup.folder)
        raise
    return backup


def of_worktree(top: str) -> list[Backup]:
    """A worktree's backups, oldest first. They may have been made before it was moved."""
    manifests = (files.read(f"{_folder_of(top)}/{name}/manifest") for name in files.names(_folder_of(top)))
    return [Backup(**json.loads(manifest))._replace(top=top) for manifest in manifests if manifest]


def restore(top: str, versions: Mapping[str, Backup], run_id: str | None = None) -> Backup:
    """Put each path back as its backup has it, all or none. Returns the backup of what that replaced."""
    from mandatemarshal.workspaces.staging import staging

    with staging(top, versions) as staged:
        replaced = keep(top, versions, "run restore", run_id, settled=True)
        for source in {backup.id: backup for backup in versions.values()}.values():
            source.copy_to(staged.folder(), [path for path, backup in versions.items() if backup.id == source.id])
        staged.swap_in(versions)
    return replaced


def settle(backup: Backup, paths: Iterable[str]) -> None:
    """Leave these paths out of later restores that do not name them."""
    if newly := set(paths).intersection(backup.paths).difference(backup.settled):
        _save(backup._replace(settled=[*backup.settled, *sorted(newly)]))


def remove_older_than(seconds: float) -> int:
    """Remove every backup made before that time. Returns the bytes freed."""
    worktrees = (home.path("backups", name) for name in files.names(home.path("backups")))
    folders = (f"{worktree}/{name}" for worktree in worktrees for name in files.names(worktree))
    return sum(files.remove(folder) for folder in folders if os.stat(folder).st_mtime < seconds)


def _folder_of(top: str) -> str:
    return home.path("backups", project_id(top)[:24])


def _save(backup: Backup) -> None:
    home.replace_file(f"{backup.folder}/manifest", json.dumps(backup._asdict()).encode())


def _copy(source: str, target: str) -> None:
    """Copy a link, or a file with its mode. Importing `shutil` for this would slow every hook that writes."""
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    with open(source, "rb") as original, open(target, "xb") as copy:
        while block := original.read(1 << 20):
            copy.write(block)
        os.chmod(target, os.stat(source).st_mode)


def _is_file(path: str) -> bool:
    return os.path.islink(path) or os.path.isfile(path)


def _is_same(copy: str, path: str) -> bool:
    if not (_is_file(copy) and _is_file(path)):
        return _is_file(copy) == _is_file(path)
    if os.lstat(copy).st_mode != os.lstat(path).st_mode:
        return False
    if os.path.islink(copy):
        return os.readlink(copy) == os.readlink(path)
    import filecmp

    return filecmp.cmp(copy, path, shallow=False)
