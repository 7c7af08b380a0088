"""Turns what a tool call says it would write into the paths that are really meant. Hooks import this."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from mandatemarshal.actions.effects import Effects
from mandatemarshal.base.paths import holds
from mandatemarshal.worktree.project import Project

_MOST_MATCHES = 10_000


def expanded(effects: Effects, near: Sequence[str] = ()) -> Effects:
    """With the paths that its globs name in their place. A search looks in the `near` folders first."""
    if not effects.globs:
        return effects
    from mandatemarshal.rules import globs

    found = list(islice(globs.matches(effects.globs, near), _MOST_MATCHES))
    trees = set(effects.trees)
    return effects._replace(
        writes=(*effects.writes, *(path for path, _ in found)),
        globs=(),
        trees=(*trees.difference(effects.globs), *(path for path, pattern in found if pattern in trees)),
    )


def resolved(effects: Effects) -> dict[str, bool]:
    """Each real path, and whether all below it goes too. A symbolic link counts as itself and as its target."""
    found: dict[str, bool] = {}
    for path, is_tree in _named(expanded(effects)):
        folder, name = os.path.split(path)
        itself = os.path.join(os.path.realpath(folder), name)
        for real in (itself, os.path.realpath(itself)) if os.path.islink(itself) else (itself,):
            found[real] = found.get(real, False) or is_tree
    return found


def within(project: Project, effects: Effects, of_note: Sequence[str] = ()) -> list[str]:
    """The project paths that would change. A folder that goes as a whole ends in `/` and is followed by its files.

    What git ignores in such a folder is left out, unless `of_note` names it.
    """
    paths = []
    for path, is_tree in resolved(effects).items():
        if not os.path.isdir(path):
            paths += [os.path.relpath(path, project.top)] if holds(project.top, path) else []
        elif is_tree and holds(path, project.top):
            paths += _contents(project, project.top, of_note)
        elif is_tree and holds(project.top, path):
            paths += [os.path.relpath(path, project.top) + "/", *_contents(project, path, of_note)]
    return paths


def _named(effects: Effects) -> Iterator[tuple[str, bool]]:
    written, trees = set(effects.writes), set(effects.trees)
    makes_folders = any(argv[0] == "mkdir" for argv in effects.commands)
    for path in effects.writes:
        folder = os.path.dirname(path)
        # `cp a b` names both `b` and `b/a`, and the second is only meant if `b` is a folder.
        if "\0" not in path and (folder not in written or makes_folders or os.path.isdir(folder)):
            yield path, path in trees


def _contents(project: Project, folder: str, of_note: Sequence[str]) -> list[str]:
    if project.git_dir is None:
        files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
        return [os.path.relpath(path, project.top) for path in islice(files, _MOST_MATCHES)]
    from mandatemarshal.worktree.git import git

    below = f":(top,literal){os.path.relpath(folder, project.top)}" if folder != project.top else ":/"
    listing = git(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", below)
    named = (path for name in of_note for path in _in_any_case(project.top, name) if holds(folder, path))
    noted = [os.path.relpath(path, project.top) + "/" * os.path.isdir(path) for path in named]
    return os.fsdecode(listing).split("\0")[:-1] + noted


def _in_any_case(top: str, name: str) -> list[str]:
    """What has this path below `top`, whatever its letter case."""
    found = [top]
    for part in filter(None, name.lower().split("/")):
        folders = (path for path in found if os.path.isdir(path) and os.access(path, os.R_OK))
        found = [os.path.join(path, each) for path in folders for each in os.listdir(path) if each.lower() == part]
    return found
