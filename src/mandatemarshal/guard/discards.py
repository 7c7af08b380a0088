"""Finds the files that `git reset --hard`, `git clean` and their kin would take, which the command does not name."""

import os

from mandatemarshal.actions.effects import UNKNOWN, Discard, Effects, worse
from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree import uncommitted
from mandatemarshal.worktree.project import Project, enclosing


def as_writes(effects: Effects, folder: str) -> Effects:
    """The effects with the files that their discards take in place of the discards.

    One whose folder cannot be known is taken to happen in `folder`, the caller's.
    """
    writes, trees, losses = dict.fromkeys(effects.writes), dict.fromkeys(effects.trees), dict(effects.losses)
    for discard in effects.discards:
        start = os.path.realpath(discard.folder or folder)
        project = enclosing(start) if os.path.isdir(start) else None
        loss = discard.loss if discard.folder else "unsure"
        for path in _taken(project, discard, start) if project else ():
            writes[path] = trees[path] = None
            losses[path] = worse(loss, losses.get(path))
    return effects._replace(writes=tuple(writes), trees=tuple(trees), losses=losses, discards=())


def _taken(project: Project, discard: Discard, folder: str) -> list[str]:
    pathspecs = [pathspec.replace(UNKNOWN, "*") for pathspec in discard.pathspecs]
    try:
        return _matching(project, discard, pathspecs, folder)
    except Refusal:
        if not pathspecs:
            raise
        return _matching(project, discard, [":/"], folder)  # We may have misread a pathspec that git will take.


def _matching(project: Project, discard: Discard, pathspecs: list[str], folder: str) -> list[str]:
    if discard.clean_options is not None:
        return uncommitted.cleaned(project, discard.clean_options, pathspecs, folder)
    status = uncommitted.status(project, pathspecs, folder)
    paths = [path for kind in discard.takes for path in getattr(status, kind)]
    if discard.revision:
        paths += uncommitted.added_by(project, discard.revision, pathspecs, folder)
    absolute = (os.path.normpath(os.path.join(project.top, path)) for path in paths)
    return [path for path in absolute if os.path.lexists(path) and not os.path.lexists(f"{path}/.git")]
