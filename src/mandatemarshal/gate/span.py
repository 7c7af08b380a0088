"""The commits between a target and a head, set against what reviewers have passed (G1-G3)."""

from collections.abc import Iterable
from functools import cached_property

from mandatemarshal.gate import coverage, history
from mandatemarshal.gate.history import Base, Commit
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.store import Store


class Span:
    """The commits that `head` adds to `trusted`, and the trees that PASSes reach from their merge base."""

    def __init__(self, ledger: Ledger, store: Store, head: str, trusted: str | None) -> None:
        self.ledger, self.store, self.project, self.head = ledger, store, store.project, head
        self.trusted = trusted
        self.root = history.fork(self.project, head, trusted) or Base(store.empty_tree, None)
        """The merge base, where every chain starts."""
        self.commits = [] if self.root.commit == head else history.commits(self.project, head, trusted)
        self.tree = self.commits[0].tree if self.commits else self.root.tree
        self.reached = coverage.reach(ledger, self.project, self.root.tree)

    @cached_property
    def introduced(self) -> dict[str, list[tuple[str, Change]]]:
        return history.introduced(self.project, [commit.id for commit in self.commits]) if self.commits else {}

    def unseen(self, *trees: str) -> set[str]:
        """The file contents in these commits that no passing reviewer saw, and that the root and `trees` lack (G3)."""
        blobs = set(self.introduced) - coverage.seen(self.ledger, self.project, self.introduced)
        return self.absent_from(blobs, self.root.tree, *trees)

    def absent_from(self, blobs: set[str], *trees: str) -> set[str]:
        """Select the file contents that none of these trees has."""
        for tree in trees:
            if blobs:
                blobs = blobs - history.blobs(history.files(self.project, tree).values())
        return blobs

    def paths(self, blobs: Iterable[str]) -> list[str]:
        return sorted({change.path for blob in blobs for _, change in self.introduced[blob]})

    def newest_covered(self) -> list[Commit]:
        """The covered commits that are not in the history of another covered one, newest first."""
        if not any(commit.tree in self.reached for commit in self.commits):
            return []
        tainted = {commit_id for blob in self.unseen() for commit_id, _ in self.introduced[blob]}
        for commit in reversed(self.commits):
            if tainted.intersection(commit.parents):
                tainted.add(commit.id)
        newest = []
        below: set[str] = set()
        for commit in self.commits:
            is_covered = commit.tree in self.reached and commit.id not in tainted
            if is_covered and commit.id not in below:
                newest.append(commit)
            if is_covered or commit.id in below:
                below.update(commit.parents)
        return newest
