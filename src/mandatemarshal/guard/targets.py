"""The branches and tags that an action concerns: what a rule's `--branch` and a spent waiver are held against.

Each is a short name, in which a `*` stands for whatever cannot be known.
"""

import os

from mandatemarshal.actions.effects import UNKNOWN, Action, Push
from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree.project import Project, branch, enclosing


def of(action: Action, project: Project) -> list[str]:
    """The branches and tags that an action would change."""
    return _changed(action, project, checked_out(action, project))


def concerned(action: Action, project: Project) -> list[str]:
    """The branches that an action is taken on, and the branches and tags that it would change."""
    current = checked_out(action, project)
    return current + _changed(action, project, current)


def _changed(action: Action, project: Project, current: list[str]) -> list[str]:
    names = [name for name in (action.head, action.base) if name]
    if action.kind.startswith("pr.") and not action.base:
        names += _usual_bases(project, action, current)
    if push := action.push:
        names += ["*"] if push.flags & {"all", "branches", "mirror"} else []
        names += [refspec.lstrip("+").rpartition(":")[2] or "*" for refspec in push.refspecs]
        for local_branch in current or [""] * (not action.checkouts):
            names += _chosen_by_git(push, project, local_branch)
    named = (each for name in names for each in (current if name in ("HEAD", "@") else [name.replace(UNKNOWN, "*")]))
    return [name.removeprefix("refs/heads/").removeprefix("refs/tags/") for name in named]


def checked_out(action: Action, project: Project) -> list[str]:
    """The branches that an action's worktree may be on, once the command line has got that far."""
    at_first = now = {branch(project) or ""}
    previous: set[str] = set()
    for folder, name, certain in action.checkouts:
        if _worktree(folder) != _worktree(action.folder) or name in ("HEAD", "@") or _is_path(project, folder, name):
            continue
        if name in ("-", "@{-1}"):
            after = previous or {_git(project, "rev-parse", "--abbrev-ref", "@{-1}")}
        else:  # An unknown alone is no reason to deny (M5), and is mostly the way back.
            after = at_first if name == UNKNOWN else {name.replace(UNKNOWN, "*")}
        previous, now = now, after if certain else now | after
    return sorted(now - {""})


def _worktree(folder: str | None) -> str | None:
    """The top of the worktree around a folder. A folder that does not exist yet stands for itself."""
    return found.top if folder and os.path.isdir(folder) and (found := enclosing(folder)) else folder


def _is_path(project: Project, folder: str | None, name: str) -> bool:
    """Whether `git checkout NAME` would restore files, because NAME is a tracked path and no revision."""
    is_tracked = name and _git(project, "ls-files", "--", os.path.join(folder or project.top, name))
    return bool(is_tracked) and not _git(project, "rev-parse", "--quiet", "--verify", "--end-of-options", name)


def _git(project: Project, *arguments: str) -> str:
    from mandatemarshal.worktree.git import git

    return os.fsdecode(git(project, *arguments, ok=(0, 1, 128))).strip() if project.git_dir else ""


def _usual_bases(project: Project, action: Action, current: list[str]) -> list[str]:
    """The bases that a request may have when it names none: the default branch, and those seen for its branch."""
    from mandatemarshal.gate import exemptions, requests
    from mandatemarshal.gate.git_settings import Settings
    from mandatemarshal.ledger.database import Ledger

    remote = Settings(project).usual_remote(project, branch(project)) if project.git_dir else None
    prefix = f"refs/remotes/{remote or 'origin'}/"
    default = _git(project, "symbolic-ref", "--quiet", f"{prefix}HEAD").removeprefix(prefix)
    with Ledger() as ledger:
        proposals = [] if action.kind == "pr.create" else requests.proposals(ledger, project)
    seen = [
        each.base.replace(UNKNOWN, "*") for each in proposals if each.base and each.branch in (action.head, *current)
    ]
    return [*([default] if default else exemptions.USUAL_TARGETS), *seen]


def _chosen_by_git(push: Push, project: Project, local_branch: str) -> list[str]:
    """The refs that git's settings add to a push: they can send a branch to another name, and tags along with it."""
    spelled_out = push.refspecs and all(":" in refspec for refspec in push.refspecs) and not push.flags
    if spelled_out or not project.git_dir or UNKNOWN in "".join(push.refspecs):
        return []
    from mandatemarshal.gate import refspecs
    from mandatemarshal.gate.git_settings import Settings
    from mandatemarshal.worktree.git import resolve

    settings, ref = Settings(project, push.settings), refspecs.HEADS + local_branch
    tip = local_branch and (resolve(project, ref) or resolve(project, "HEAD"))
    remote = settings.destination(push.remote, local_branch)
    names = refspecs.Names({ref: tip} if tip else {}, local_branch)
    found: list[refspecs.RefUpdate] = []
    for one in [push._replace(refspecs=(refspec,)) for refspec in push.refspecs] or [push]:
        try:
            found += refspecs.updates(project, settings, remote, one, names)
        except Refusal as refusal:  # A ref that the line has yet to make goes by the name that it is given.
            if refusal.code != "GATE_REVISION_NOT_FOUND":
                raise
    return [update.ref for update in found]
