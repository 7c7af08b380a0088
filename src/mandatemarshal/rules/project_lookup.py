"""Finds the project that a path belongs to without running git. Hooks import this."""

import os
from collections.abc import Collection, Iterator
from functools import cache, partial

from mandatemarshal.base import home
from mandatemarshal.rules import activation
from mandatemarshal.workspaces import location
from mandatemarshal.worktree.project import Project, at, enclosing, locate

_FEW = 20


def project_of(path: str, ruled: Collection[str | None] = (), *, or_activated: bool = True) -> Project | None:
    """The worktree around a path, or a nearer folder that is a project of its own.

    Nothing on disk marks a folder without git, or one that git ignores, as a project. It is one if it is activated or
    is among `ruled`, the projects that rules name.
    """
    worktree = enclosing(path)
    any_activated = or_activated and os.path.isdir(home.path("projects"))
    for folder in _upwards(os.path.realpath(path), worktree.top if worktree else None):
        is_named = folder in ruled or (any_activated and os.path.exists(activation.file_of(folder)))
        if is_named and os.path.isdir(folder):
            return locate(folder)
    if worktree and (checkout := checkout_of(worktree)) is not worktree:
        return worktree._replace(root=checkout.root)
    return worktree


def projects_of(
    paths: Collection[str], ruled: Collection[str | None] = (), *, or_activated: bool = True
) -> dict[str, Project | None]:
    """`project_of` for each path. Among many, the folders that they share are looked at once."""
    find = cache(partial(project_of, ruled=ruled, or_activated=or_activated))
    if len(paths) <= _FEW:
        return {path: find(path) for path in paths}
    named = {"/", *ruled, *(activation.folders() if or_activated else ())}
    beginnings: dict[str, str] = {}
    found = {}
    for path in paths:
        folder, passed = os.path.realpath(path), []
        while not (folder in beginnings or folder in named or os.path.lexists(f"{folder}/.git")):
            passed.append(folder)
            folder = os.path.dirname(folder)
        beginning = beginnings.setdefault(folder, folder)
        beginnings.update(dict.fromkeys(passed, beginning))
        found[path] = find(beginning)
    return found


def checkout_of(project: Project) -> Project:
    """Return the checkout that a workspace is a copy of, whose remotes, contracts and agent it has. Else `project`."""
    found = location.containing(project.top)
    return at(found.checkout) if found and found.top == project.top else project


def around(folder: str, ruled: Collection[str | None] = ()) -> Project:
    """Like `project_of`, but a folder in no project stands for itself."""
    real = os.path.realpath(folder)
    return project_of(real, ruled) or Project(real, real, None, None)


def _upwards(path: str, end: str | None) -> Iterator[str]:
    while path not in (end, "/"):
        yield path
        path = os.path.dirname(path)


def activated_around(project: Project | None) -> Project | None:
    """The project if it is activated, or else the nearest activated one that it lies in."""
    while project and not activation.is_enabled(project):
        project = project_of(os.path.dirname(project.top)) if project.top != "/" else None
    return project
