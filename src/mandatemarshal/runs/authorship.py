"""Tells an implementer's changes from others', and notices lost edits, from the repository alone (R8, R9).

A workspace needs little of this, since all that changes there is the implementer's work (W1).
"""

import hashlib
import os
import re
from collections.abc import Iterator

import msgspec

from mandatemarshal.base import patterns, text
from mandatemarshal.runs.packet import ForbiddenArtifact, Packet
from mandatemarshal.runs.run import Baseline, CandidateRef, Edit, Refs, Run
from mandatemarshal.worktree import files, git, project, reflog
from mandatemarshal.worktree.candidate import unfold
from mandatemarshal.worktree.entries import GITLINK
from mandatemarshal.worktree.store import Candidate, Store


def take(
    store: Store, run: Run, found: Candidate | CandidateRef, packet: Packet | None, *, inherited: bool = False
) -> Baseline:
    """Return the baseline of a checkout before an implementer starts. It is `inherited` if the last run left it so."""
    committed = found.head and git.resolve(store.project, f"{found.head}^{{tree}}")
    to_be_rewritten = (
        inherited
        or not committed  # With no commit, every file is an earlier edit.
        or any(os.path.exists(f"{store.project.git_dir}/{step}_HEAD") for step in ("MERGE", "REBASE", "CHERRY_PICK"))
        or not run.builds  # A Parent goes on editing beside its implementer.
        or any(review.blocks and review.candidate_id == found.id for review in run.reviews)
    )
    edit = (
        _backed_up(store, run.id, Edit(committed, found.content))
        if committed
        else Edit(store.empty_tree, found.content)
    )
    edits = [msgspec.structs.replace(edit, rewritable=to_be_rewritten)] if committed != found.content else []
    baseline = Baseline(found.content, edits, artifacts_in(run.worktree, packet))
    keep(store, run.id, baseline)
    return baseline


def _backed_up(store: Store, run_id: str | None, edit: Edit) -> Edit:
    """Return an edit that the worktree has now, with a backup of its files."""
    from mandatemarshal.workspaces import backups

    paths = [path for path in changed_paths(store, edit.old, edit.new) if not path.endswith("/")]
    if not paths:
        return edit
    backup = backups.keep(store.project.top, paths, "an implementer started", run_id, settled=True)
    return msgspec.structs.replace(edit, backup=backup.id)


def keep(store: Store, run_id: str, baseline: Baseline) -> None:
    edited = (tree for edit in baseline.edits for tree in (edit.old, edit.new))
    keep_trees(store, run_id, baseline.tree, baseline.left or baseline.tree, *edited)


def keep_trees(store: Store, run_id: str, *trees: str) -> None:
    """Keep these trees readable for the run's later steps, whatever git prunes meanwhile."""
    for tree in dict.fromkeys(trees):
        store.keep(f"{run_id}/{tree}", tree)


def absorb(
    store: Store, baseline: Baseline | None, now: str, by_our_command: bool, run_id: str | None = None
) -> Baseline | None:
    """Return the baseline after a change that none of our implementers made, or None if nothing changed."""
    if not baseline or baseline.left is None or baseline.left == now:
        return None
    touched = {change.path for change in store.changes(baseline.left, now)}
    # A stray file stays the implementer's even if a formatter goes over it afterwards.
    blamed = {change.path for change in store.changes(baseline.tree, baseline.left)}
    tree = store.overlay(baseline.tree, now, sorted(touched - blamed))
    edits = [give_up(edit, [path for path in lost(store, edit, now) if path in touched]) for edit in baseline.edits]
    if not by_our_command:
        edits.append(_backed_up(store, run_id, Edit(baseline.left, now)))
    return Baseline(tree, edits, baseline.artifacts, now)


def changed_paths(store: Store, old: str, new: str) -> list[str]:
    """Return the paths that differ, for matching against patterns. A submodule's commit is spelled as a folder."""
    changes = store.changes(unfold(store, old, new), new)
    return [f"{each.path}/" if (each.after or each.before or "").startswith(GITLINK) else each.path for each in changes]


def lost(store: Store, edit: Edit, now: str, packet: Packet | None = None) -> list[str]:
    """Return the paths of an earlier edit that are gone from the tree `now`.

    In a file that the packet owns, rewriting an edit that mostly rewrote lines itself is work, not loss.
    """
    from mandatemarshal.workspaces.lost_edits import vanished
    from mandatemarshal.worktree.diff import diff

    given_up = set(edit.given_up)
    paths = [path for path in vanished(store, edit.old, edit.new, now) if text.storable(path) not in given_up]
    if not paths or not packet:
        return paths
    worked_on = {change.path for change in store.changes(edit.old, now) if change.after} - set(packet.unowned(paths))
    if not edit.rewritable:
        edited = diff(store, edit.old, edit.new)
        worked_on &= {file.path for file in edited if file.removed and file.added <= 2 * file.removed + 1}
    return [path for path in paths if path not in worked_on]


def give_up(edit: Edit, paths: list[str]) -> Edit:
    return msgspec.structs.replace(edit, given_up=[*edit.given_up, *map(text.storable, paths)])


def refs(store: Store, seen: CandidateRef) -> Refs:
    tags = sorted(git.tags(store.project).items()) if store.project.git_dir else []
    digest, branch = hashlib.sha256(ascii(tags).encode()).hexdigest(), project.branch(store.project)
    return Refs(
        git.resolve(store.project, "HEAD"), branch and text.storable(branch), digest, seen.tree, len(_reflog(store))
    )


def commits_aside(store: Store, before: Refs, after: Refs) -> list[str]:
    """Return where commits were made that HEAD does not show: on a branch that was left again, or in a submodule."""
    entries = _reflog(store)[before.reflog : after.reflog]
    places = ["this worktree"] if re.search(rb"\t(?:commit|cherry-pick|revert|merge|am)\b", entries) else []
    for path, was, now in store.changes(before.tree, after.tree):
        if was and now and was.startswith(GITLINK) and now.startswith(GITLINK):
            places.append(text.storable(path))
    return places


def _reflog(store: Store) -> bytes:
    """Return HEAD's reflog, oldest first, with a tab before each entry's reason."""
    here = store.project
    if here.common_dir and project.format_setting(here.common_dir, "refstorage") == "reftable":
        return git.joined((f"\t{entry.why}" for entry in reversed(reflog.entries(here, "HEAD"))), "\n")
    return files.read(f"{here.git_dir}/logs/HEAD") if here.git_dir else b""


def artifacts(top: str, packet: Packet | None) -> list[tuple[ForbiddenArtifact, list[str]]]:
    """Return the files that match each of the packet's forbidden artifacts. Ignored files count here."""
    rules = [rule for rule in packet.execution_contract.forbidden_artifacts if rule.enabled] if packet else []
    present = list(_files(top)) if rules else []
    return [
        (rule, patterns.select(patterns.compile_patterns(rule.patterns), present, ignore_case=True)) for rule in rules
    ]


def artifacts_in(top: str, packet: Packet | None) -> list[str]:
    """Return all the files that the packet forbids."""
    return [text.storable(path) for _, paths in artifacts(top, packet) for path in paths]


def _files(top: str) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        prefix = f"{folder[len(top) + 1 :]}/".lstrip("/")
        folders[:] = [name for name in folders if name != ".git"]
        yield from (prefix + name for name in names)
        yield from (prefix + name for name in folders if os.path.islink(os.path.join(folder, name)))
