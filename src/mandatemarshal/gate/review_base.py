"""What a review must look at for its PASS to open the gate (G1, G3, G4)."""

from typing import NamedTuple

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import coverage, history, tracking
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.gate.history import Base
from mandatemarshal.gate.span import Span
from mandatemarshal.gate.target import Target, Targets
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree import files
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.project import Project, branch
from mandatemarshal.worktree.store import Store

__all__ = [
    "Base",
    "Overlap",
    "Start",
    "edited_lines",
    "find_base",
    "find_start",
    "intermediate",
    "note_on",
    "overlap",
    "target_of",
]

_RECENT_PASSES = 50
"""How far back to look for an earlier PASS of a change. Missing one costs only a review without a focus."""


class Start(NamedTuple):
    """Where a change starts, and the target that this was found from."""

    base: Base
    target: Target


class Overlap(NamedTuple):
    """How a change stands to the PASSes that it had on an older base."""

    runs: list[str]
    """The runs that passed it, oldest first."""
    paths: list[str]
    """The files that both it and the newer base changed."""
    edited: list[str]
    """Its other files that are not as they were passed."""


def find_start(
    ledger: Ledger,
    store: Store,
    head: str | None,
    fallback: str | None = None,
    to: str | None = None,
    *,
    is_checked_out: bool = True,
) -> Start:
    """The merge base with the target `to`, else the nearest, moved forward over what is already covered (G1).

    A folder without git starts from its newest passed tree, else from the tree `fallback`. A merge that is in
    progress counts only for the change that `is_checked_out`.
    """
    project = store.project
    if project.git_dir is None:
        if to is not None:
            raise Refusal("GATE_NOT_A_TARGET", f"{project.top} is not a git repository", "Leave out --to.")
        newest = coverage.passes(ledger, coverage.recent(ledger, project, 1))
        return Start(Base(newest[0].tree if newest else fallback or store.empty_tree, None), Target(None, "the start"))
    in_progress = files.read(f"{project.git_dir}/MERGE_HEAD") if is_checked_out else b""
    merged = in_progress.decode(errors="replace").split()[:1]
    target = target_of(ledger, project, [*filter(None, [head]), *merged], to)
    if head is None:
        return Start(Base(store.empty_tree, None), target)
    brought = history.fork(project, merged[0], target.commit) if merged else None
    if brought and not history.contains(project, head, str(brought.commit)):
        return Start(brought, target)  # It is the merge base as soon as this merge is committed.
    span = Span(ledger, store, head, target.commit)
    return Start(next((Base(commit.tree, commit.id) for commit in span.newest_covered()), span.root), target)


def find_base(ledger: Ledger, store: Store, head: str | None, fallback: str | None = None) -> Base:
    return find_start(ledger, store, head, fallback).base


def target_of(ledger: Ledger, project: Project, heads: list[str], to: str | None) -> Target:
    """The target `to`, as BRANCH or REMOTE/BRANCH, which this clone must have. Else the nearest to these commits."""
    targets = Targets.usual(ledger, project, branch(project))
    if to is None:
        return targets.nearest(*heads)
    name = to.removeprefix("refs/heads/").removeprefix("refs/remotes/")
    if remote := next((each for each in Settings(project).remotes if name.startswith(f"{each}/")), None):
        targets, name = Targets(ledger, project, remote), name.removeprefix(f"{remote}/")
    if targets.remote is None:
        raise Refusal("GATE_NOT_A_TARGET", "this project has no remote, and so no target branches", "Leave out --to.")
    if not targets.includes(name):
        known = f"Name one of {text.listed(targets.names)}, or have" if targets.names else "Have"
        next_step = f"{known} the Owner add it to `targets` in the default branch's mandatemarshal.toml."
        raise Refusal("GATE_NOT_A_TARGET", f"{name[:200]!r} is not a target branch of {targets.remote}", next_step)
    target = targets.named(name)
    if target.hold:
        raise Refusal(target.hold.code, target.hold.message)
    return target


def note_on(ledger: Ledger, project: Project, start: Start, head: str | None) -> str | None:
    """Why a review from `start` may be larger than expected, or may not open the gate. None if neither is so."""
    if start.target.hold:
        return f"This review will not open the gate: {start.target.hold.message}"
    current = branch(project)
    oldest = history.oldest_outside(project, [head], start.base.commit) if head and start.target.branch else []
    targets = Targets.usual(ledger, project, current) if oldest else None
    if not (head and targets and targets.remote):
        return None
    sharing = tracking.branches(project, targets.remote, oldest).tips
    others = [name for name in sharing if name != current and not targets.includes(name)]
    if not others:
        return None
    name = min(others[:20], key=lambda other: history.distance(project, [head], sharing[other]))
    return (
        f"This branch grew from {targets.remote}/{name}, which is no target, so the review takes in that branch's "
        f"commits since {start.target.name}. If it is a long-lived branch, the Owner adds it to `targets` in "
        "mandatemarshal.toml."
    )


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


def overlap(ledger: Ledger, store: Store, base: Base, tree: str) -> Overlap | None:
    """Where to focus if this change was passed on an older base that had other versions of its files (G4)."""
    changes = {change.path: change for change in store.changes(base.tree, tree)}
    recent = reversed(coverage.recent(ledger, store.project, _RECENT_PASSES))
    patches = {number: coverage.patch(ledger, number) for number in recent}
    patches = {number: patch for number, patch in patches.items() if any(each.path in changes for each in patch)}
    passes = dict(zip(patches, coverage.passes(ledger, list(patches)), strict=False))
    if all(passed.base.tree == base.tree for passed in passes.values()):
        return None
    lines = edited_lines(store, base.tree, tree)
    alike = [number for number, passed in passes.items() if _makes_same_edits(store, passed, lines)]
    earlier = [change for number in alike for change in patches[number] if change.path in changes]
    same_start = {change.path for change in earlier if change.before == changes[change.path].before}
    same_end = {change.path for change in earlier if change.after == changes[change.path].after}
    overlapping = {change.path for change in earlier} - same_start
    if not overlapping:
        return None
    runs = list(dict.fromkeys(passes[number].run_id for number in alike))
    return Overlap(runs, sorted(overlapping), sorted(changes.keys() - overlapping - same_end))


def _makes_same_edits(store: Store, passed: coverage.Pass, lines: set[tuple[str, str]]) -> bool:
    """Whether at least half of the lines that the passed change added or removed are among these."""
    try:
        then = edited_lines(store, passed.base.tree, passed.tree)
    except Refusal:  # Its trees have been collected.
        return False
    return bool(then) and 2 * len(then & lines) >= len(then)


def edited_lines(store: Store, old: str, new: str) -> set[tuple[str, str]]:
    """Each line that is added or removed, with its sign, beside its file's path."""
    from mandatemarshal.worktree.diff import diff

    found = set()
    for file in diff(store, old, new):
        hunks = file.patch.partition("\n@@")[2].split("\n")
        found |= {(file.path, line) for line in hunks if line.startswith(("+", "-")) and line[1:].strip()}
    return found
