"""Tells whether a git command moves HEAD or a branch in some other way than by adding a commit."""

from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.actions.programs import git

_REWRITES = ("rebase", "filter-branch", "filter-repo", "update-ref")


class BranchMove(NamedTuple):
    command: str
    only_if_commit: str | None = None
    """A word that may be a path or HEAD itself. If so, nothing moves."""
    loses_nothing: bool = False
    """Whether every branch keeps its commits, as when switching or pulling."""


def move_by(argv: Sequence[str]) -> BranchMove | None:
    if argv[0] != "git":
        return None
    name, options = git.subcommand(argv[1:])
    command, operands = f"git {name}", options.operands
    has_paths = len(operands) > (1 if options.dashes is None else options.dashes)
    if options.has("help", "h", "abort", "patch", "p"):
        return None
    match name:
        case "reset" if operands and not has_paths:
            return BranchMove(command, operands[0])
        case "checkout" if options.has("b", "B", "orphan", "detach") or operands == ["-"]:
            return BranchMove(command, loses_nothing=not options.has("B"))
        case "checkout" if operands and not has_paths:
            return BranchMove(command, operands[0], loses_nothing=True)
        case "switch" | "pull" | "merge" | "bisect":
            return BranchMove(command, loses_nothing=True)
        case "branch" if options.has("f", "force", "move", "delete", "C"):
            return BranchMove(command)
        case "symbolic-ref" if len(operands) > 1:
            return BranchMove(command)
    return BranchMove(command) if name in _REWRITES else None
