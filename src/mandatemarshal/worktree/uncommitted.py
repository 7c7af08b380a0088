"""Asks git which files of a worktree it does not have, looking only below the given paths. Nothing is written (R2).

Filters are turned off, since they are the project's programs. A filtered file that was touched then counts as edited.
"""

import os
from collections.abc import Callable, Iterator, Sequence

from mandatemarshal.base import caches
from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project


class GitStatus(NamedTuple):
    """Paths from the project's top level."""

    edited: list[str]
    """The file differs from the index."""
    staged: list[str]
    """The index differs from HEAD."""
    untracked: list[str]
    """A repository of its own ends in `/`."""
    ignored: list[str]
    """A folder that is ignored as a whole ends in `/`. It may lie above the paths that were asked about."""


class Tracked(NamedTuple):
    files: list[str]
    unwatched: list[str]
    """Those that git was told not to look at, so that `GitStatus` shows no edit of theirs."""
    submodules: list[str]


def status(project: Project, pathspecs: Sequence[str], folder: str | None = None) -> GitStatus:
    """Relative pathspecs start from `folder`, or else from the top level."""
    listed = git.git(project, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
    no_filters = {key: "false" if key.endswith(".required") else "" for key in git.split(listed)}
    options = "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=all", "--ignored=matching"
    output = git.git(project, "-C", folder or project.top, "status", *options, "--", *pathspecs, settings=no_filters)
    found = GitStatus([], [], [], [])
    for entry in git.split(output):
        in_index, in_worktree, path = entry[0], entry[1], entry[3:]
        if in_index in "?!":
            (found.untracked if in_index == "?" else found.ignored).append(path)
            continue
        if in_index != " ":
            found.staged.append(path)
        if in_worktree != " ":
            found.edited.append(path)
    return found


def tracked(project: Project, pathspecs: Sequence[str], folder: str | None = None) -> Tracked:
    options = "-z", "-v", "--stage", "--full-name"
    found = Tracked([], [], [])
    for entry in git.split(git.git(project, "-C", folder or project.top, "ls-files", *options, "--", *pathspecs)):
        facts, _, path = entry.partition("\t")
        found.files.append(path)
        if facts[2:].startswith("160000"):
            found.submodules.append(path)
        elif facts[0].islower() or facts[0] == "S":
            found.unwatched.append(path)
    return found


def added_by(project: Project, revision: str, pathspecs: Sequence[str], folder: str) -> list[str]:
    """The paths that a revision has and the index lacks. Checking it out replaces any untracked file there."""
    tree = git.resolve(project, f"{revision}^{{tree}}")
    if tree is None:
        return []
    options = "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=D"
    return git.split(git.git(project, "-C", folder, "diff-index", *options, tree, "--", *pathspecs))


def cleaned(project: Project, options: Sequence[str], pathspecs: Sequence[str], folder: str) -> list[str]:
    """The absolute paths of the files and folders that `git clean` would remove, by its own dry run."""
    import ast

    asked = "-C", folder, "clean", "--dry-run", *options, "--", *pathspecs
    lines = git.git(project, *asked, settings={"core.quotepath": "true"}).decode("ascii", "replace").split("\n")
    names = (line.removeprefix("Would remove ") for line in lines if line.startswith("Would remove "))
    # Git quotes an odd name as C does, which is also how Python spells bytes.
    unquoted = (os.fsdecode(ast.literal_eval(f"b{name}")) if name.startswith('"') else name for name in names)
    return [os.path.normpath(os.path.join(folder, name)) for name in unquoted]


def files_below(path: str, is_cache: Callable[[str], bool] = caches.is_cache) -> Iterator[str]:
    """The path itself if it is a file or a link; else those in that folder, without the caches inside it."""
    if os.path.islink(path) or os.path.isfile(path):
        yield path
        return
    for parent, folders, names in os.walk(path):
        if "/.git/" not in f"{parent}/":  # There a branch may be called `build`.
            folders[:] = [name for name in folders if not is_cache(name)]
            names[:] = [name for name in names if not is_cache(name)]
        links = [name for name in folders if os.path.islink(f"{parent}/{name}")]
        yield from (f"{parent}/{name}" for name in (*names, *links))
