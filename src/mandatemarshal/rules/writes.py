"""Turns what a tool call says it would write into the paths that are really meant. Hooks import this."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from mandatemarshal.actions.effects import Effects, worse
from mandatemarshal.base.fast_typing import TYPE_CHECKING
from mandatemarshal.base.paths import holds
from mandatemarshal.worktree.project import Project

if TYPE_CHECKING:
    from mandatemarshal.rules.globs import Area

_MOST_WALKED = 20_000
"""How many files are listed from the folders that git cannot list: ignored ones, and a project without git."""


def expanded(effects: Effects, near: Sequence[str] = ()) -> Effects:
    """The effects with the paths that their globs name in place of the globs. The `near` folders are searched first."""
    if not effects.globs:
        return effects
    from mandatemarshal.rules import globs

    trees = set(effects.trees)
    matches, unfinished = globs.search(effects.globs, near, trees)
    finished = set(effects.globs) - unfinished
    losses = {path: loss for path, loss in effects.losses.items() if path not in finished}
    for path, pattern in matches:
        if pattern in effects.losses:
            losses[path] = worse(effects.losses[pattern], losses.get(path))
    return effects._replace(
        writes=(*effects.writes, *(path for path, _ in matches)),
        globs=(),
        unsearched=tuple(sorted(unfinished)),
        trees=(*trees - finished, *(path for path, pattern in matches if pattern in trees)),
        losses=losses,
    )


def resolved(effects: Effects) -> dict[str, bool]:
    """Each real path, and whether all below it goes too. A symbolic link counts as itself and as its target."""
    found: dict[str, bool] = {}
    real_folder = cache(os.path.realpath)
    for path, is_tree in _named(expanded(effects)):
        folder, name = os.path.split(path)
        itself = os.path.join(real_folder(folder), name)
        for real in (itself, os.path.realpath(itself)) if os.path.islink(itself) else (itself,):
            found[real] = found.get(real, False) or is_tree
    return found


def _named(effects: Effects) -> Iterator[tuple[str, bool]]:
    written, trees = set(effects.writes), set(effects.trees)
    makes_folders = any(argv[0] == "mkdir" for argv in effects.commands)
    for path in effects.writes:
        folder = os.path.dirname(path)
        # `cp a b` names both `b` and `b/a`, and the second is only meant if `b` is a folder.
        if "\0" not in path and (folder not in written or makes_folders or os.path.isdir(folder)):
            yield path, path in trees


def unsearched_area(effects: Effects, roots: Sequence[str] = ()) -> "Area | None":
    """What the call's unsearched globs may name, together with these folders. None if there is neither."""
    if not (roots or effects.unsearched):
        return None
    from mandatemarshal.rules.globs import Area

    trees = set(effects.trees)
    return Area(roots, {pattern: pattern in trees for pattern in effects.unsearched})


class Written:
    """What one call would change in each project. Git is asked once for a project, however many rules want to know."""

    def __init__(self, effects: Effects) -> None:
        self._effects = expanded(effects)
        self._by_project: dict[Project, list[str]] = {}

    def within(self, project: Project, protected: Sequence[str] = ()) -> list[str]:
        """The project paths that would change. A folder that goes as a whole is listed too, and ends in `/`.

        Ignored caches in such a folder are left out, unless one of the `protected` patterns leads into them.
        """
        if project not in self._by_project:
            self._by_project[project] = _relative(project, [*self._named_in(project), *self._listed_in(project)])
        return list(dict.fromkeys(self._by_project[project] + _relative(project, self._noted_in(project, protected))))

    @cached_property
    def _paths(self) -> dict[str, bool]:
        """The files, and as True the folders that go as a whole."""
        found = {path: (os.path.isdir(path), is_tree) for path, is_tree in resolved(self._effects).items()}
        return {path: is_folder for path, (is_folder, is_tree) in found.items() if is_tree or not is_folder}

    @cached_property
    def _area(self) -> "Area | None":
        return unsearched_area(self._effects, [path for path, is_folder in self._paths.items() if is_folder])

    def _named_in(self, project: Project) -> list[str]:
        return [path + "/" * is_folder for path, is_folder in self._paths.items() if holds(project.top, path)]

    def _listed_in(self, project: Project) -> list[str]:
        area = self._area
        if not (area and (pathspecs := area.pathspecs(project.top))):
            return []
        from mandatemarshal.base import caches
        from mandatemarshal.worktree import uncommitted

        known, unlisted = [], [project.top]
        if project.git_dir:
            status = uncommitted.status(project, pathspecs)
            known = [*uncommitted.tracked(project, pathspecs).files, *status.untracked]
            unlisted = [f"{project.top}/{path.rstrip('/')}" for path in status.ignored if not caches.is_cache(path)]
        paths = [os.path.join(project.top, path) for path in known]
        return [path for path in paths if area.covers(path.rstrip("/"))] + _walked(area, unlisted)

    def _noted_in(self, project: Project, protected: Sequence[str]) -> list[str]:
        area = self._area
        if not (area and protected and area.starts_in(project.top)):
            return []
        from mandatemarshal.rules.globs import literal_start

        starts = {literal_start(pattern)[0].removeprefix("./").strip("/") for pattern in protected} - {"", "."}
        places = [path for start in starts for path in _in_any_case(project.top, start)]
        return [path + "/" * os.path.isdir(path) for path in places if area.covers(path)] + _walked(area, places)


def _walked(area: "Area", places: Sequence[str]) -> list[str]:
    """The files of the area that are, or lie in, these places."""
    from mandatemarshal.worktree.uncommitted import files_below

    # Most places are single files, which need no search through the area's starts.
    starts = (start for place in places for start in (area.starts_in(place) if os.path.isdir(place) else [place]))
    files = (path for start in starts for path in files_below(start))
    return [path for path in islice(files, len(places) + _MOST_WALKED) if area.covers(path)]


def _relative(project: Project, paths: Sequence[str]) -> list[str]:
    prefix = project.top.rstrip("/") + "/"
    return [path.removeprefix(prefix) for path in paths if path != prefix]


def _in_any_case(top: str, name: str) -> list[str]:
    """What has this path below `top`, whatever its letter case."""
    found = [top]
    for part in filter(None, name.lower().split("/")):
        folders = (path for path in found if os.path.isdir(path) and os.access(path, os.R_OK))
        found = [os.path.join(path, each) for path in folders for each in os.listdir(path) if each.lower() == part]
    return found
