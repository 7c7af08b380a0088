"""What a review must look at for its PASS to open the gate (G1, G3, G4)."""

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import coverage, history, target
from mandatemarshal.gate.history import Base
from mandatemarshal.gate.span import Span
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree import files
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.store import Store

__all__ = ["Base", "find_base", "intermediate", "overlap"]

_RECENT_PASSES = 50
"""How far back to look for an earlier PASS of a change. Missing one costs only a review without a focus."""


def find_base(ledger: Ledger, store: Store, head: str | None, fallback: str | None = None) -> Base:
    """The merge base with the target, moved forward over what is already covered (G1).

    A folder without git starts from its newest passed tree, else from the tree `fallback`.
    """
    project = store.project
    if project.git_dir is None:
        newest = coverage.passes(ledger, coverage.recent(ledger, project, 1))
        return Base(newest[0].tree if newest else fallback or store.empty_tree, None)
    if head is None:
        return Base(store.empty_tree, None)
    trusted = target.usual(ledger, project).commit
    if merged := files.read(f"{project.git_dir}/MERGE_HEAD").decode(errors="replace").split():
        brought = history.fork(project, merged[0], trusted)
        if brought and not history.contains(project, head, str(brought.commit)):
            return brought  # It is the merge base as soon as this merge is committed.
    span = Span(ledger, store, head, trusted)
    return next((Base(commit.tree, commit.id) for commit in span.newest_covered()), span.root)


def intermediate(store: Store, base: Base, head: str | None, tree: str) -> list[Change]:
    """File content that the commits since the base would publish, though neither the base nor `tree` has it (G3)."""
    if head is None or head == base.commit:
        return []
    project = store.project
    found = history.introduced(project, [commit.id for commit in history.commits(project, head, base.commit)])
    blobs = set(found) - history.blobs(change.after for change in store.changes(base.tree, tree))
    if blobs:
        blobs -= history.blobs(history.files(project, base.tree).values())
    return [changes[-1][1] for blob, changes in reversed(found.items()) if blob in blobs]


def overlap(ledger: Ledger, store: Store, base: Base, tree: str) -> list[str]:
    """Where to focus if this change was passed on an older base: the paths that are not as they were then (G4)."""
    changes = store.changes(base.tree, tree)
    changed = {change.path for change in changes}
    for number in coverage.recent(ledger, store.project, _RECENT_PASSES):
        earlier = coverage.patch(ledger, number)
        if not earlier or not changed.issuperset(change.path for change in earlier):
            continue
        before = {change.path: change.before for change in earlier}
        base_moved = any(before.get(change.path, change.before) != change.before for change in changes)
        if base_moved and _makes_same_edits(store, coverage.passes(ledger, [number])[0], base.tree, tree):
            return sorted(change.path for change in set(changes) - set(earlier))
    return []


def _makes_same_edits(store: Store, passed: coverage.Pass, base: str, tree: str) -> bool:
    """Whether at least half of the lines that the passed change added or removed are added or removed again."""
    try:
        then = _edited_lines(store, passed.base.tree, passed.tree)
    except Refusal:  # Its trees have been collected.
        return False
    return bool(then) and 2 * len(then & _edited_lines(store, base, tree)) >= len(then)


def _edited_lines(store: Store, old: str, new: str) -> set[tuple[str, str]]:
    from mandatemarshal.worktree.diff import diff

    lines = (
        (file.path, line) for file in diff(store, old, new) for line in file.patch.partition("\n@@")[2].split("\n")
    )
    return {(path, line) for path, line in lines if line.startswith(("+", "-")) and line[1:].strip()}
