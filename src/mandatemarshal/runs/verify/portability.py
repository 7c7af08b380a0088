"""Verifies that a change made in a workspace is whole without that workspace, and takes none of the user's secrets."""

import os

from mandatemarshal.base import caches, text
from mandatemarshal.base.paths import holds
from mandatemarshal.runs.run import Breach, CandidateRef, Origin
from mandatemarshal.runs.verify.outcome import Outcome
from mandatemarshal.workspaces.implementer import ImplementerWorkspace
from mandatemarshal.worktree import git
from mandatemarshal.worktree.entries import GITLINK, LINK
from mandatemarshal.worktree.project import at
from mandatemarshal.worktree.store import Store


def verify(store: Store, workspace: str | None, origin: Origin | None, candidate: CandidateRef) -> Outcome:
    """Send back each new entry that cannot be delivered as it is."""
    outcome = Outcome()
    if not (workspace and origin):
        return outcome
    for path, before, after in store.changes(origin.candidate.tree, candidate.tree):
        mode, _, oid = (after or "").partition(" ")
        if mode == LINK and _leads_back(workspace, path, os.fsdecode(store.contents([oid])[0])):
            fault = "is a link that works only in this workspace. Make it a relative link to a file that git tracks."
        elif mode == GITLINK and _is_private_commit(store, workspace, path, oid):
            fault = "is at a commit that only this workspace has. Undo that commit, and keep its edits uncommitted."
        elif not before and _is_users_secret(store, path):
            fault = "is a file of the user's that git ignores, and may hold secrets. Untrack it, and keep it ignored."
        else:
            continue
        name = text.storable(path)
        outcome.breaches.append(Breach("RUN_RECEIPT_NOT_DELIVERABLE", name, f"{name} {fault}"))
    return outcome


def unignored(workspace: ImplementerWorkspace | None, origin: Origin | None, candidate: CandidateRef) -> Outcome:
    """Send back what was written where the change stops ignoring, but is not part of the change.

    A workspace keeps the user's ignored files from git whatever `.gitignore` says, so it would be dropped.
    """
    outcome = Outcome()
    if not (workspace and origin):
        return outcome
    changes = workspace.project_store.changes(origin.candidate.content, candidate.content)
    if not (any(os.path.basename(change.path) == ".gitignore" for change in changes) and workspace.is_sound):
        return outcome
    entries = workspace.project_store.entries(candidate.content, workspace.written_unignored())
    if dropped := [text.storable(path) for path, entry in entries.items() if not entry]:
        cause = f"The change no longer ignores {text.listed(dropped)}, which you wrote but it does not hold."
        advice = "Use `git add -f` on what belongs in it. Delete the rest, or keep it ignored."
        outcome.breaches.append(Breach("RUN_RECEIPT_NOT_DELIVERABLE", dropped[0], f"{cause} {advice}"))
    return outcome


def _leads_back(workspace: str, path: str, target: str) -> bool:
    """Whether a link leaves the tree and reaches the workspace from outside. A check would follow it there."""
    place = os.path.normpath(os.path.join(os.path.dirname(path), target))
    return place.startswith(("/", "../")) and holds(workspace, os.path.normpath(os.path.join(workspace, place)))


def _is_private_commit(store: Store, workspace: str, path: str, commit: str) -> bool:
    """Whether a submodule's commit is neither in the user's checkout nor on a remote."""
    theirs, ours = at(f"{store.project.top}/{path}"), at(f"{workspace}/{path}")
    if git.resolve(theirs, f"{commit}^{{commit}}") or not git.resolve(ours, f"{commit}^{{commit}}"):
        return False
    return not git.git(ours, "for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes", "refs/tags")


def _is_users_secret(store: Store, path: str) -> bool:
    project = store.project
    if not (caches.is_secret_file(path) and project.git_dir and os.path.isfile(f"{project.top}/{path}")):
        return False
    return bool(git.git(project, "check-ignore", "-z", "--stdin", stdin=os.fsencode(path), ok=(0, 1, 128)))
