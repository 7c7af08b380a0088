"""Moves a repository's records to its new path, or copies its restrictions to one that may be the same repository.

Only a repository with the very same files gets everything. One that merely has the history or the path of a
repository that has gone gets what restricts it, and no PASS, allowance, waiver or run.
"""

import contextlib
import os

from mandatemarshal import inbox
from mandatemarshal.base import home, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger import renaming
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import activating, issuing, plain_folders, repositories, storage
from mandatemarshal.rules.repositories import Known
from mandatemarshal.rules.rule import Rule, encode
from mandatemarshal.worktree import files, git
from mandatemarshal.worktree.project import Project, id_of_real_path, project_id

_RESTRICTIONS = ("anchors", "fixes", "questions", "threads", "gate_fixes", "gate_proposals")
"""The tables whose rows only ever hold work back. Without its start commit, a project would take HEAD for one."""


def relocate(ledger: Ledger, project: Project, displaced: Known | None, gone: list[Known]) -> bool:
    """Settle what a repository that is new at its path has to do with those that have gone. False if nothing.

    `displaced` is the one that was at this path.
    """
    now, first = repositories.marks(str(project.common_dir)), repositories.first_commit(project)
    same = next((known for known in gone if known.same_files(now) and _may_share_history(project, known)), None)
    related = [known for known in gone if first and _shares_history(project, first, known)]
    if not (same or related or displaced):
        return False
    root = text.storable(project.root)
    with ledger.write() as tx:
        if repositories.at(ledger, project.root) != displaced:
            return True  # Another process has just done this.
        if displaced:
            _set_aside(tx, displaced)
        elif same:
            _set_worktree_aside(tx, root)
        if same:
            _move(tx, same, project)
        for known in [] if same else related:
            if known != displaced:
                _inherit(tx, known, project)
        repositories.record(tx, project, first)
        origins = [known.root for known in ([same] if same else related)]
        tx.append(f"project:{root}", "repository-moved" if same else "repository-new", {"from": origins})
    return True


def relocate_worktree(ledger: Ledger, project: Project, mark: str, moved_from: str | None) -> None:
    """Set aside the runs of the linked worktree that was at this path, and bring along those of one that moved here."""
    top = text.storable(project.top)
    with ledger.write() as tx:
        if ledger.value("SELECT mark FROM linked_worktrees WHERE top = ?", top) == mark:
            return  # Another process has just done this.
        _set_worktree_aside(tx, top)
        if moved_from:
            renaming.rename(tx, "worktree", moved_from, top)
            tx.execute("DELETE FROM linked_worktrees WHERE top = ?", moved_from)
            tx.afterwards(lambda: _rename_in_home("backups", project_id(moved_from), project.top))
        tx.execute("INSERT OR REPLACE INTO linked_worktrees VALUES (?, ?)", top, mark)


def relocate_plain_folder(ledger: Ledger, move: plain_folders.FolderMove) -> None:
    """Bring the records of a folder without git to where it is now.

    If another project has taken its old path, the records there may be that one's, so only restrictions are copied.
    """
    old, project = move.old, Project(move.new, move.new, None, None)
    known = Known(text.storable(old), old, id_of_real_path(old), {}, None)
    with ledger.write() as tx:
        if plain_folders.find_move(move.new) != move:
            return  # Another process has just done this.
        if repositories.at(ledger, old) or (os.path.realpath(old) == old and os.path.lexists(old)):
            _inherit(tx, known, project)
        else:
            _set_worktree_aside(tx, text.storable(move.new))
            _move(tx, known, project)
        tx.afterwards(lambda: plain_folders.remember(move.new))


def _set_aside(tx: Transaction, known: Known) -> None:
    """Free a path for another repository. The rules and the activation stay there, with a copy of the restrictions."""
    aside = _aside(tx, known.filed_under)
    renaming.rename(tx, "project", known.filed_under, aside)
    renaming.copy(tx, _RESTRICTIONS, aside, known.filed_under)
    _set_worktree_aside(tx, known.filed_under)
    tx.execute("UPDATE repositories SET filed_under = ? WHERE filed_under = ?", aside, known.filed_under)


def _set_worktree_aside(tx: Transaction, top: str) -> None:
    """Part a path from its runs and waivers. Its agent keeps its name, since mandates may address that."""
    aside = _aside(tx, top)
    renaming.rename(tx, "worktree", top, aside)
    tx.execute("UPDATE agent_names SET worktree = ? WHERE worktree = ?", top, aside)


def _aside(tx: Transaction, path: str) -> str:
    return f"{path} (until {tx.at})"


def _move(tx: Transaction, known: Known, project: Project) -> None:
    root = text.storable(project.root)
    renaming.rename(tx, "project", known.filed_under, root)
    renaming.rename(tx, "worktree", known.filed_under, root)
    is_path_taken = os.path.realpath(known.root) == known.root and os.path.lexists(f"{known.root}/.git")
    if is_path_taken:
        _inherit(tx, known, project)  # The rules and the activation also bind what is at the old path now.
    else:
        for rule in _rules_of(storage.ever(tx.ledger), known):
            tx.execute("UPDATE rules SET record = ? WHERE id = ?", encode(rule._replace(project=project.root)), rule.id)
        inbox.settle(tx, "gate", known.filed_under)
        activating.inherit(tx, project, known.id)
    if not is_path_taken and known.root != project.root:
        tx.afterwards(lambda: files.remove(home.path("projects", f"{known.id}.json")))
    tx.execute("DELETE FROM repositories WHERE filed_under = ?", known.filed_under)
    tx.append(f"gate:{root}", "moved", {"from": text.storable(known.root)})
    tx.afterwards(lambda: _rename_in_home("stores", known.id, project.root))
    tx.afterwards(lambda: _rename_in_home("backups", known.id, project.root))


def _inherit(tx: Transaction, known: Known, project: Project) -> None:
    """Copy all that restricts a repository to another."""
    renaming.copy(tx, _RESTRICTIONS, known.filed_under, text.storable(project.root))
    active = storage.active(tx.ledger)
    present = {_terms(rule) for rule in active if rule.project == project.root}
    for rule in _rules_of(active, known):
        if _terms(rule) not in present:
            issuing.enter(tx, rule._replace(project=project.root))
    activating.inherit(tx, project, known.id)


def _rules_of(rules: list[Rule], known: Known) -> list[Rule]:
    return [rule for rule in rules if rule.project == known.root]


def _terms(rule: Rule) -> Rule:
    return rule._replace(id="", project=None, issued_at=None)


def _shares_history(project: Project, first: str, known: Known) -> bool:
    """Of a repository that was never recorded, the commit that is known may be any in its history."""
    return known.first_commit == first or (not known.marks and _has(project, str(known.first_commit)))


def _may_share_history(project: Project, known: Known) -> bool:
    return known.first_commit is None or _has(project, known.first_commit)


def _has(project: Project, commit: str) -> bool:
    try:
        return git.resolve(project, f"{commit}^{{commit}}") is not None
    except Refusal:
        return False


def _rename_in_home(folder: str, old_id: str, path: str) -> None:
    """Rename the snapshots or backups that are kept under a path's id, unless the new path has its own."""
    old, new = old_id[:24], project_id(path)[:24]
    for name in files.names(home.path(folder)):
        source, destination = home.path(folder, name), home.path(folder, name.replace(old, new))
        if name.startswith(old) and os.path.isdir(source):
            with contextlib.suppress(OSError):
                os.rename(source, destination)
                if folder == "stores":
                    files.write(f"{destination}/project", os.fsencode(path))
