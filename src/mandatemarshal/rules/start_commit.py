"""Remembers the commit from which review counts in a project that has no target branch (G1)."""

from mandatemarshal.base import text
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import repositories
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project


def remember(ledger: Ledger, project: Project) -> None:
    """Remember the repository, and HEAD or that there is none, unless that was done before."""
    repositories.remember(ledger, project)
    if is_remembered(ledger, project):
        return
    head = git.resolve(project, "HEAD") if project.git_dir else None
    root = text.storable(project.root)
    with ledger.write() as tx:
        if tx.execute("INSERT INTO anchors VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1", root, head):
            tx.append(f"project:{root}", "anchor-dropped", {"head": head})


def is_remembered(ledger: Ledger, project: Project) -> bool:
    return bool(ledger.rows("SELECT 1 FROM anchors WHERE project = ?", text.storable(project.root)))


def commit(ledger: Ledger, project: Project) -> str | None:
    head: str | None = ledger.value("SELECT head FROM anchors WHERE project = ?", text.storable(project.root))
    return head


def forget(tx: Transaction, project: Project) -> None:
    """Forget the start commit, so that what is committed while the Owner has lifted the gate needs no review."""
    tx.execute("DELETE FROM anchors WHERE project = ?", text.storable(project.root))
