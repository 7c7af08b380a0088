"""Delivers a run's change to its destination, or on request to the checkout (W4, W5).

Each step can be repeated, so a run that was killed while delivering finishes when it is resumed.
"""

import msgspec

from mandatemarshal.base import errors, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.runs import authorship, events, steps, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import CandidateRef, Delivery, Destination, Origin
from mandatemarshal.workspaces import commits, delivery
from mandatemarshal.worktree import git, trees
from mandatemarshal.worktree.project import branch


def complete(handle: RunHandle) -> None:
    """Deliver a passed run's change and complete the run. If it cannot be delivered, hold the run."""
    run, delivered = handle.run, None
    if run.origin and run.destination:
        try:
            delivered = _deliver(handle, run.origin, run.destination)
        except (Refusal, OSError) as error:
            refusal = error if isinstance(error, Refusal) else errors.from_os_error(error)
            handle.hold(Hold(refusal.code, f"The change passed, but is not delivered: {refusal.message}"))
            return
    handle.record(*steps.implied_packet(handle), events.RunCompleted(delivered))


def apply(handle: RunHandle) -> list[str]:
    """Bring the run's observed change into the checkout, passed or not. Returns the paths that this changed."""
    run = handle.run
    if not (run.origin and run.destination):
        raise table.refusal("NOTHING_TO_APPLY", f"run {run.id} has no workspace, and so no change to bring in")
    if handle.candidate.content == run.origin.candidate.content:
        raise table.refusal("NOTHING_TO_APPLY", f"run {run.id} has changed nothing")
    paths, conflicts = _into_checkout(handle, run.origin, "run apply")
    if conflicts:
        next_step = f"Commit or set aside your edits there, or merge by hand from `mandatemarshal run diff {run.id}`."
        raise table.refusal("DELIVERY_CONFLICT", f"{_clash(conflicts)}, so no file was changed", next_step)
    if run.live:
        handle.record(events.ChangeApplied(handle.candidate.content, by=handle.actor))
    return [text.storable(path) for path in paths]


def _deliver(handle: RunHandle, origin: Origin, destination: Destination) -> Delivery:
    project, name = handle.store.project, destination.name or ""
    if destination.to == "checkout":
        if (now := text.storable(branch(project) or "") or None) != origin.branch:
            return _divert(handle, origin, f"{now or 'a detached HEAD'} is checked out now, not {origin.branch}")
        if conflicts := _into_checkout(handle, origin, "the delivery").conflicts:
            return _divert(handle, origin, _clash(conflicts))
        return Delivery("checkout")
    commit = _commit(handle, origin, handle.candidate.tree)
    if destination.to == "branch" and commits.move_branch(project, name, commit, None):
        return Delivery("branch", name, commit)
    if destination.to == "ref" and commits.move_ref(project, name, commit, None):
        return Delivery("ref", None, commit)
    return _divert(handle, origin, f"the name {name} has been taken meanwhile")


def _into_checkout(handle: RunHandle, origin: Origin, reason: str) -> delivery.Applied:
    run, start = handle.run, origin.candidate.content
    applied = delivery.apply(handle.store, start, handle.candidate.content, reason, run.id, earlier=run.applied)
    if applied.paths:
        _spare_the_worktrees_run(handle, start, applied.paths)
    return applied


def _spare_the_worktrees_run(handle: RunHandle, start: str, paths: list[str]) -> None:
    """Keep a run that works in the checkout itself from blaming its implementer for what was delivered there."""
    other, store = storage.live(handle.ledger, handle.run.worktree), handle.store
    if not (other and other.baseline):
        return
    theirs, before = store.entries(other.baseline.tree, paths), store.entries(start, paths)
    untouched = [path for path in paths if theirs[path] == before[path]]
    tree = store.overlay(other.baseline.tree, handle.candidate.content, untouched)
    authorship.keep_trees(store, other.id, tree)
    RunHandle(handle.ledger, other).record(events.BaselineMoved(msgspec.structs.replace(other.baseline, tree=tree)))


def _divert(handle: RunHandle, origin: Origin, why: str) -> Delivery:
    """Put the change on a branch of our own naming, without the user's untracked files."""
    project, run = handle.store.project, handle.run
    if not project.git_dir:
        raise table.refusal("DELIVERY_CONFLICT", why, f"Set your edits there aside; the change is in {run.workspace}.")
    name, left_out = f"mandatemarshal-{storage.short_name(run.id)}", _untracked(handle, origin.candidate)
    commit = _commit(handle, origin, trees.edit(handle.store, handle.candidate.tree, dict.fromkeys(left_out)))
    if not commits.move_branch(project, name, commit, None):
        raise Refusal("BRANCH_EXISTS", f"{why}, and the branch {name} exists already", "Rename that branch.")
    words = f"The change is on the new branch {name}, because {why}. The checkout was not touched."
    if left_out:
        names = text.listed(list(map(text.storable, left_out)))
        words += f" The branch lacks your untracked {names}, which the reviewer saw, so it needs a review of its own."
    return Delivery("branch", name, commit, words)


def _untracked(handle: RunHandle, start: CandidateRef) -> list[str]:
    """Return the files that the run started with, that git does not track, and that the run did not change."""
    store = handle.store
    committed = (start.head and git.resolve(store.project, f"{start.head}^{{tree}}")) or store.empty_tree
    added = {change.path for change in store.changes(committed, start.tree) if not change.before}
    added -= {change.path for change in store.changes(start.tree, handle.candidate.tree)}
    return sorted(added.difference(git.split(git.git(store.project, "ls-files", "-z")))) if added else []


def _commit(handle: RunHandle, origin: Origin, tree: str) -> str:
    """Return the run's one commit, making and recording it if there is none yet."""
    store, run, start = handle.store, handle.run, origin.candidate
    written = authorship.changed_paths(store, start.content, handle.candidate.content)
    left_out = authorship.changed_paths(store, handle.candidate.tree, handle.candidate.content)
    if inside := sorted(map(text.storable, set(written).intersection(left_out))):
        cause = f"a commit here cannot hold edits in a submodule or another nested repository: {text.listed(inside)}"
        raise table.refusal("DELIVERY_CONFLICT", cause, f"Bring it in with `mandatemarshal run apply {run.id}`.")
    if run.commit and git.resolve(store.project, f"{run.commit}^{{tree}}") == tree:
        return run.commit
    commit = commits.commit(store, tree, [start.head] if start.head else [], commits.message_for(run.objective or ""))
    handle.record(events.CommitMade(commit))
    return commit


def _clash(paths: list[str]) -> str:
    return f"it clashes with what the checkout has in {text.listed(list(map(text.storable, paths)))}"
