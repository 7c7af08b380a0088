"""Notices that a repository or a worktree has moved, or that another has taken its place. Hooks import this.

For one that is where it was, that costs a query and a few `stat` calls. `relocation` does the rare work.
"""

import contextlib
import os

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, plain_folders, repositories, storage
from mandatemarshal.rules.repositories import Known
from mandatemarshal.worktree.project import Project, at

_ENOUGH_MARKS = 3
"""With fewer unchanged than this, the marks are taken afresh before the last one goes."""


def follow(ledger: Ledger, project: Project) -> bool:
    """Bring the project's records to where it is now. True if any were moved or copied, so that rules may differ."""
    if not os.path.lexists(ledger.path):
        return False
    if project.common_dir is None:
        return _follow_plain_folder(ledger, project)
    moved = _follow_repository(ledger, project)
    return _follow_worktree(ledger, project) or moved


def _follow_repository(ledger: Ledger, project: Project) -> bool:
    now, here = repositories.marks(str(project.common_dir)), repositories.at(ledger, project.root)
    if here and here.is_like(now):
        if here.same_files(now) < min(_ENOUGH_MARKS, len(now)):
            with contextlib.suppress(Refusal), ledger.write() as tx:
                repositories.record(tx, project, here.first_commit)
        return False
    gone = [known for known in repositories.every(ledger) if _has_gone(known)]
    gone += [known for known in repositories.unrecorded(ledger) if _has_gone_unseen(known)]
    if gone:
        from mandatemarshal.rules import relocation

        if relocation.relocate(ledger, project, here, gone):
            _follow_plain_folder(ledger, project, only_above=True)  # It may have moved with a folder around it.
            return True
    moved = here is None and _follow_plain_folder(ledger, project)  # It may have been given git since it moved.
    # It is recorded so as not to be compared again, or because its records are from before repositories were.
    with contextlib.suppress(Refusal):
        if gone or activation.read(project) or any(rule.project == project.root for rule in storage.active(ledger)):
            repositories.remember(ledger, project)
    return moved


def _has_gone(known: Known) -> bool:
    if known.filed_under != text.storable(known.root) or os.path.realpath(known.root) != known.root:
        return True
    return not known.is_like(repositories.marks(at(known.root).common_dir or known.root))


def _has_gone_unseen(known: Known) -> bool:
    return os.path.realpath(known.root) != known.root or not os.path.lexists(known.root)


def _follow_plain_folder(ledger: Ledger, project: Project, *, only_above: bool = False) -> bool:
    """Follow the folder at or above a project. One above it that has been given git is followed when it is used."""
    move = plain_folders.find_move(os.path.dirname(project.root) if only_above else project.root)
    if not move or (move.new != project.root and os.path.lexists(f"{move.new}/.git")):
        return False
    from mandatemarshal.rules import relocation

    relocation.relocate_plain_folder(ledger, move)
    return True


def _follow_worktree(ledger: Ledger, project: Project) -> bool:
    if not (mark := repositories.worktree_mark(project)):
        return False
    top = text.storable(project.top)
    marked = dict(ledger.rows("SELECT top, mark FROM linked_worktrees WHERE top = ? OR mark = ?", top, mark))
    if marked.get(top) == mark:
        return False
    moved_from = next((other for other in marked if other != top and not os.path.lexists(other)), None)
    if top not in marked and moved_from is None:
        return False
    from mandatemarshal.rules import relocation

    relocation.relocate_worktree(ledger, project, mark, moved_from)
    return True
