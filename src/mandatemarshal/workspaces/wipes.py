"""Chooses which version of a file to bring back, among the backups that hooks made before a session's calls.

A hook backs a file up before every call that overwrites it, so most of these are the session's own drafts, or copies
of what git has. Restoring those unasked would undo good work.
"""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Collection, Sequence

from mandatemarshal.base import clock
from mandatemarshal.workspaces.backups import Backup
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project, format_setting

_RECENT_COMMITS = 200
_CALL_SECONDS = 60


class Wipes:
    """The versions in a worktree's backups of sessions, given oldest first."""

    def __init__(self, project: Project, kept: Sequence[Backup]) -> None:
        self._project = project
        self._versions: dict[str, list[tuple[Backup, str]]] = defaultdict(list)
        for backup in (each for each in kept if each.losses):
            for path, copy in backup.copies().items():
                self._versions[path].append((backup, copy))
        self._settled = {(each.id, path) for each in kept for path in each.settled}
        self._committed = _committed(project, self._versions)
        self._hash = (project.common_dir and format_setting(project.common_dir, "objectformat")) or "sha1"

    def restorable(self, backup: Backup) -> list[str]:
        """A backup's paths, without those at which a hook found nothing, or only what git has."""
        if not backup.losses:
            return backup.paths
        return [path for path, copy in backup.copies().items() if self._is_uncommitted(path, copy)]

    def chosen(self) -> dict[str, Backup]:
        """The version of each path that comes back if none is named."""
        return {path: backup for path in self._versions if (backup := self._choose(path))}

    def _choose(self, path: str) -> Backup | None:
        """The first version that was wiped whole; else the last, if the file is gone; else the one from before."""
        found_there, uncommitted, is_draft = [], [], False
        for backup, copy in self._versions[path]:
            if (backup.id, path) in self._settled:
                continue
            if not self._is_uncommitted(path, copy):
                is_draft = True  # The session began from nothing, or from what git has.
                continue
            loss = backup.losses[path]
            if loss in ("removed", "cleaned") or (loss == "replaced" and not is_draft):
                return backup
            uncommitted.append(backup)
            if not is_draft and (loss != "unsure" or self._changed_soon_after(backup, path)):
                found_there.append(backup)
        if uncommitted and not self._is_uncommitted(path, f"{self._project.top}/{path}"):
            return uncommitted[-1]
        return found_there[0] if found_there else None

    def _changed_soon_after(self, backup: Backup, path: str) -> bool:
        """Whether the file seems to have been last written by the backup's call, and not by some later edit."""
        file = f"{self._project.top}/{path}"
        return os.path.lexists(file) and os.lstat(file).st_mtime < clock.seconds(backup.at) + _CALL_SECONDS

    def _is_uncommitted(self, path: str, file: str) -> bool:
        """Whether `file` exists, and no recent commit has it at `path`."""
        if os.path.islink(file):
            mode, content = "120000", os.fsencode(os.readlink(file))
        elif os.path.isfile(file):
            mode = "100755" if os.stat(file).st_mode & stat.S_IXUSR else "100644"
            with open(file, "rb") as opened:
                content = opened.read() if path in self._committed else b""
        else:
            return False
        blob = hashlib.new(self._hash, b"blob %d\0%b" % (len(content), content)).hexdigest()
        return (mode, blob) not in self._committed.get(path, ())


def _committed(project: Project, paths: Collection[str]) -> dict[str, set[tuple[str, str]]]:
    """The modes and blobs that these paths have in HEAD, or had in the commits just before it."""
    found: dict[str, set[tuple[str, str]]] = {}
    if not (paths and git.resolve(project, "HEAD")):
        return found
    for entry in git.split(git.git(project, "ls-tree", "-r", "-z", "HEAD")):
        facts, _, path = entry.partition("\t")
        if path in paths:
            mode, _, blob = facts.split()
            found[path] = {(mode, blob)}
    commits = git.git(project, "rev-list", f"--max-count={_RECENT_COMMITS}", "HEAD", "--")
    fields = git.split(git.git(project, "diff-tree", "--stdin", "--no-commit-id", "-r", "-z", stdin=commits))
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        if path in paths:
            mode, _, blob, *_ = facts.removeprefix(":").split()
            found.setdefault(path, set()).add((mode, blob))
    return found
