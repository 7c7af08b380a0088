"""The branches that a stacking tool pushes along with the one that it is run on."""

import glob
import os

import msgspec

from mandatemarshal.actions.effects import Stack
from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import history
from mandatemarshal.worktree import files
from mandatemarshal.worktree.git import git, resolve
from mandatemarshal.worktree.project import Project


class _Layer(msgspec.Struct):
    branch: str


class _GhStack(msgspec.Struct):
    branches: list[_Layer]


class _GhStacks(msgspec.Struct):
    stacks: list[_GhStack]


def branches(project: Project, remote: str, start: str, current: str | None, extent: Stack) -> list[str]:
    """The full names of the local branches in the stack of the revision `start` that the remote does not have yet.

    History shows the stack while it is in order. `gh stack` and `glab stack` also push a layer that has been left
    behind by an amended one, so their own records count too.
    """
    if not (commit := resolve(project, f"{start}^{{commit}}")):
        raise Refusal("GATE_REVISION_NOT_FOUND", f"there is no {start!r} to push", "Name a branch that exists.")
    tips = _tips(project, "refs/heads/")
    names = set(_tips(project, "refs/heads/", f"--merged={commit}"))
    if extent == "whole":
        names |= set(_tips(project, "refs/heads/", f"--contains={commit}"))
        names |= {name for stack in _recorded(project) if current in stack for name in stack}
    there = _tips(project, f"refs/remotes/{remote}/")
    return [
        f"refs/heads/{name}"
        for name in sorted(names & tips.keys())
        if not (name in there and history.contains(project, there[name], tips[name]))
    ]


def refuse_working_copy(project: Project, commits: list[str]) -> None:
    """Refuse if one of these may be jj's working copy or lie on top of it, since pushing adds the unsaved edits."""
    head = resolve(project, "HEAD")
    if head and any(commit != head and history.contains(project, commit, head) for commit in commits):
        cause = "jj would first add the worktree's edits to what it pushes"
        raise Refusal("GATE_UNKNOWN", cause, "Run `jj new` on top of the reviewed commit, then push.")


def _tips(project: Project, prefix: str, *filters: str) -> dict[str, str]:
    listing = os.fsdecode(git(project, "for-each-ref", "--format=%(refname) %(objectname)", *filters, prefix))
    return {ref.removeprefix(prefix): tip for ref, tip in (line.split(" ") for line in listing.split("\n")[:-1])}


def _recorded(project: Project) -> list[list[str]]:
    """The branches of each stack that `gh stack` or `glab stack` keeps in the repository."""
    stacks: list[list[_Layer]] = []
    try:
        for folder in {project.git_dir, project.common_dir}:
            if content := files.read(f"{folder}/gh-stack"):
                stacks += [stack.branches for stack in msgspec.json.decode(content, type=_GhStacks).stacks]
            for stack in glob.glob(f"{glob.escape(str(folder))}/stacked/*"):
                layers = glob.glob(f"{glob.escape(stack)}/*.json")
                stacks.append([msgspec.json.decode(files.read(layer), type=_Layer) for layer in layers])
    except msgspec.DecodeError as error:
        cause = f"the tool's record of its stacks cannot be read: {error}"
        raise Refusal("GATE_UNKNOWN", cause, "Push the branches with `git push`.") from error
    return [[layer.branch for layer in stack] for stack in stacks]
