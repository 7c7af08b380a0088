"""Keeps an implementer in its own checkout and on its branch, whether we launched it or a session did (W1, R8)."""

import os

from mandatemarshal.actions.effects import UNKNOWN, Effects
from mandatemarshal.actions.programs import git_branch
from mandatemarshal.base import identity
from mandatemarshal.base.paths import holds
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import project_lookup, writes
from mandatemarshal.runs import storage, writers
from mandatemarshal.runs.run import Run
from mandatemarshal.workspaces import location
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project, branch


def assignment(ledger: Ledger, payload: Payload) -> tuple[Run | None, Project]:
    """Return the caller's live run, and where it is to work. Its present folder counts last: it can leave that."""
    launched_for = os.environ.get("MANDATEMARSHAL_RUN") if identity.launched_role() else None
    found = location.containing(payload.folder)
    for run_id in (launched_for, writers.implemented_by(ledger, payload.subagent), found and found.run_id):
        if run_id and (run := storage.by_id(ledger, run_id)) and run.live:
            return run, project_lookup.around(run.workspace or run.worktree)
    here = project_lookup.around(payload.folder)
    return storage.live(ledger, here.top), here


def other_checkout(own: Project, effects: Effects) -> str | None:
    """Return how a call would change another checkout or workspace of the project."""
    written = writes.resolved(effects)
    worked_in = [action.folder for action in effects.actions] + [discard.folder for discard in effects.discards]
    checkouts = {own.root, project_lookup.checkout_of(own).top} - {own.top}
    for path in dict.fromkeys([*written, *(os.path.realpath(folder) for folder in worked_in if folder)]):
        removed = [top for top in checkouts if written.get(path) and holds(path, top)]
        if other := next(iter(removed), None) or _sibling_around(own, path):
            return f"This changes {other}, another checkout of the project. Work only in {own.top}"
    return None


def moved_branch(run: Run | None, own: Project, effects: Effects) -> str | None:
    """Return how a call would move the branch. One who may commit may also switch and pull, but rewinds nothing."""
    may_commit = run and run.packet and "commit" in run.packet.execution_contract.delegated_git_operations
    for move in filter(None, map(git_branch.move_by, effects.commands)):
        if may_commit and move.loses_nothing:
            continue
        if move.only_if_commit is None or _is_elsewhere(own, move.only_if_commit, switches=move.loses_nothing):
            return f"`{move.command}` moves the branch, which is not an implementer's to move"
    return None


def _sibling_around(own: Project, path: str) -> str | None:
    """Return the other checkout of the project that holds a path, even inside a submodule of it."""
    project = project_lookup.project_of(path, {own.root})
    while project and project.top not in (own.top, "/"):
        if project.root == own.root:
            return project.top
        project = project_lookup.project_of(os.path.dirname(project.top), {own.root})
    return None


def _is_elsewhere(project: Project, word: str, *, switches: bool) -> bool:
    """Whether a word names a commit or, for a command that `switches`, a branch that is not checked out now."""
    if UNKNOWN in word or word in ("HEAD", "@", branch(project)):
        return False
    commit = git.resolve(project, f"{word}^{{commit}}")
    return commit is not None and (switches or commit != git.resolve(project, "HEAD"))
