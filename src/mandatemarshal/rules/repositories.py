"""What each repository looked like, so that it is known again at another path. Hooks import this.

Nothing is written in a repository to name it, and an inode is soon used again by another. But a few files in `.git`
hardly ever change, and no new file can have both an old one's inode and its time of last change.
"""

import contextlib
import json
import os

from mandatemarshal.base import home, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import plain_folders
from mandatemarshal.worktree.project import Project, id_of_real_path, project_id, spelling_file

_MARKED = ("description", "hooks", "info/exclude", "objects/info", "objects/pack", "refs/tags", "config", "HEAD")

Marks = dict[str, list[int]]
"""For each of those files, its time of modification, its inode, and its time of change."""


class Known(NamedTuple):
    """A repository, as it was when last seen."""

    filed_under: str
    root: str
    id: str
    marks: Marks
    first_commit: str | None

    def same_files(self, now: Marks) -> int:
        """How many of the marked files are the very same files."""
        return sum(mark == now.get(name) for name, mark in self.marks.items())

    def is_like(self, now: Marks) -> bool:
        """Whether any marked file is as old as it was. That outlasts `chown -R` and a restore from a backup."""
        return any(name in now and mark[0] == now[name][0] for name, mark in self.marks.items())


def marks(common_dir: str) -> Marks:
    """Return the times and inodes of a few of git's own files, by which a repository is known after a move."""
    found = {}
    for name in _MARKED:
        with contextlib.suppress(OSError):
            status = os.stat(f"{common_dir}/{name}")
            found[name] = [status.st_mtime_ns, status.st_ino, status.st_ctime_ns]
    return found


def worktree_mark(project: Project) -> str | None:
    """What tells a linked worktree from a later one at its path. None for a main worktree."""
    if project.git_dir == project.common_dir:
        return None
    try:
        return str(os.stat(f"{project.git_dir}/commondir").st_mtime_ns)  # Git writes it once.
    except OSError:
        return None


def at(ledger: Ledger, root: str) -> Known | None:
    return next(iter(_select(ledger, "WHERE filed_under = ?", text.storable(root))), None)


def every(ledger: Ledger) -> list[Known]:
    return _select(ledger, "ORDER BY rowid")


def unrecorded(ledger: Ledger) -> list[Known]:
    """The repositories that an earlier version saw and this one has not. Only a commit of each is known."""
    sql = (
        "SELECT project, head FROM anchors WHERE head NOTNULL AND project NOT IN (SELECT filed_under FROM repositories)"
    )
    return [Known(root, root, id_of_real_path(root), {}, head) for root, head in ledger.rows(sql)]


def remember(ledger: Ledger, project: Project) -> None:
    """Record a repository, and this worktree of it, unless that was done before. Call it when records are made."""
    if project.common_dir is None:
        plain_folders.remember(project.root)
        return
    known = at(ledger, project.root)
    if known is None or (known.first_commit is None and known.is_like(marks(project.common_dir))):
        first = first_commit(project)
        if known is None or first:
            with ledger.write() as tx:
                record(tx, project, first)
    top, mark = text.storable(project.top), worktree_mark(project)
    if mark and not ledger.rows("SELECT 1 FROM linked_worktrees WHERE top = ?", top):
        with ledger.write() as tx:
            tx.execute("INSERT OR IGNORE INTO linked_worktrees VALUES (?, ?)", top, mark)


def record(tx: Transaction, project: Project, first: str | None) -> None:
    """Store what a repository looks like now, and how its path is spelled."""
    root, now = text.storable(project.root), json.dumps(marks(str(project.common_dir)))
    row = root, json.dumps(project.root), project_id(project.root), now, first
    tx.execute("INSERT OR REPLACE INTO repositories VALUES (?, ?, ?, ?, ?)", *row)
    home.folder("spellings")
    home.replace_file(spelling_file(project.root), os.fsencode(project.root))


def first_commit(project: Project) -> str | None:
    """The commit with which HEAD's history begins. Every clone has it too."""
    from mandatemarshal.worktree.git import git

    try:
        found = git(project, "rev-list", "--max-parents=0", "--first-parent", "--ignore-missing", "HEAD", "--")
    except Refusal:  # Whatever needs git next says what is wrong with the repository.
        return None
    return found.decode().strip() or None


def _select(ledger: Ledger, clause: str, *values: object) -> list[Known]:
    rows = ledger.rows(f"SELECT filed_under, root, id, marks, first_commit FROM repositories {clause}", *values)
    return [Known(key, json.loads(root), name, json.loads(then), first) for key, root, name, then, first in rows]
