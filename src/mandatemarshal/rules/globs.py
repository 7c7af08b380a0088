"""Finds what wildcards name, within a bound: `find /` and `rm /*/*/*/*` must not keep a hook searching the disk.

A pattern that the search does not finish is not dropped. `Area` matches it against the paths that matter instead.
"""

import heapq
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.base.paths import holds

MOST_ENTRIES = 20_000
"""How many names one call may look at."""
MOST_MATCHES = 2_000
_MOST_PATTERNS = 20
"""With more than this, an area takes in all that lies where they start."""
_MOST_STARTS = 50
"""With more folders than this in one project, git is asked about the folder that holds them all."""
_LITTER = ("__pycache__", ".DS_Store")
"""Sweeping these out of a protected folder changes nothing that its rule is about."""


class Search(NamedTuple):
    matches: list[tuple[str, str]]
    """Each path that was found, with the pattern that names it."""
    unfinished: set[str]
    """The patterns that may name more."""


def search(patterns: Sequence[str], near: Sequence[str] = (), trees: Collection[str] = ()) -> Search:
    """Look for the paths that these absolute patterns name: in the `near` folders first, then the shallowest.

    `**` searches as `find` does: through hidden folders, and not through links. A pattern among `trees` takes all
    that lies below a match, so the search does not go in there.
    """
    starts = tuple(f"{folder}/" for folder in near)
    waiting = sorted((False, 0, "/", pattern.split("/")[1:], pattern) for pattern in patterns)
    found, left = Search([], set()), MOST_ENTRIES
    while waiting and len(found.matches) < MOST_MATCHES:
        _, _, path, rest, pattern = heapq.heappop(waiting)
        steps: list[tuple[str, list[str]]] = []
        if not rest:
            if os.path.lexists(path):
                found.matches.append((path, pattern))
        elif not _is_wild(rest[0]):
            steps = [(os.path.join(path, rest[0]), rest[1:])]
        elif (entries := _entries(path, left)) is None:
            found.unfinished.add(pattern)
            left = 0
        else:
            left -= len(entries) + 10
            steps = _steps(entries, rest, hidden_too="**" in pattern, is_tree=pattern in trees)
        for path, rest in steps:
            is_near = path.startswith(starts) or any(start.startswith(f"{path}/") for start in starts)
            heapq.heappush(waiting, (not is_near, path.count("/"), path, rest, pattern))
    found.unfinished.update(pattern for *_, pattern in waiting)
    return found


def _steps(
    entries: list[os.DirEntry[str]], rest: list[str], *, hidden_too: bool, is_tree: bool
) -> list[tuple[str, list[str]]]:
    """Where to go on from a folder's entries, each with what is then left of the pattern."""
    name, *deeper = (rest[1:] or ["*"]) if rest[0] == "**" else rest
    visible = entries if hidden_too or name.startswith(".") else [each for each in entries if each.name[0] != "."]
    named = {entry.path for entry in visible if fnmatchcase(entry.name, name)}
    steps = [(path, deeper) for path in named]
    if rest[0] == "**":
        folders = (entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
        steps += [(folder, rest) for folder in folders if not (is_tree and not deeper and folder in named)]
    return steps


def _entries(folder: str, most: int) -> list[os.DirEntry[str]] | None:
    """None if the folder has more than `most`."""
    if most <= 0:
        return None
    entries: list[os.DirEntry[str]] = []
    try:
        with os.scandir(folder) as listing:
            for entry in listing:
                if len(entries) == most:
                    return None
                if entry.name not in _LITTER:
                    entries.append(entry)
    except OSError:
        return []
    return entries


def _is_wild(name: str) -> bool:
    return any(wildcard in name for wildcard in "*?[")


def literal_start(pattern: str) -> tuple[str, list[str]]:
    """The part of a pattern before its first wildcard, and the names from there on."""
    names = pattern.split("/")
    first = next((number for number, name in enumerate(names) if _is_wild(name)), len(names))
    return "/".join(names[:first]), names[first:]


class _Pattern(NamedTuple):
    start: str
    """The real folder in which its wildcards begin."""
    names: list[str]
    is_tree: bool

    def names_path(self, path: str) -> bool:
        if path == self.start or not holds(self.start, path):
            return False
        end, reached = len(self.names), {0}
        for name in path[len(self.start) :].strip("/").split("/"):
            reached |= {at + 1 for at in reached if at < end - 1 and self.names[at] == "**"}
            staying = {at for at in reached if at < end and self.names[at] == "**"}
            reached = staying | {at + 1 for at in reached if at < end and self._fits(name, self.names[at])}
            if self.is_tree and end in reached:
                return True
        return end in reached

    def _fits(self, name: str, wanted: str) -> bool:
        is_passed_over = name.startswith(".") and not wanted.startswith(".") and "**" not in self.names
        return not is_passed_over and name not in _LITTER and fnmatchcase(name, wanted)


class Area:
    """A set of paths that is too large to list: some real paths with all below them, and whatever some patterns name.

    `patterns` maps each absolute pattern to whether it takes all that lies below a match.
    """

    def __init__(self, roots: Iterable[str], patterns: Mapping[str, bool]) -> None:
        self._roots = set(roots)
        self._patterns: list[_Pattern] = []
        for pattern, is_tree in patterns.items():
            start, names = literal_start(pattern)
            if names and len(patterns) <= _MOST_PATTERNS:
                self._patterns.append(_Pattern(os.path.realpath(start or "/"), names, is_tree))
            else:
                self._roots.add(os.path.realpath(start or "/"))
        self.starts = self._roots | {pattern.start for pattern in self._patterns}
        """Every path of the area lies in one of these."""

    def covers(self, path: str) -> bool:
        folder = path
        while folder not in self._roots:
            if folder == "/":
                return any(pattern.names_path(path) for pattern in self._patterns)
            folder = folder.rpartition("/")[0] or "/"
        return True

    def starts_in(self, folder: str) -> list[str]:
        """Where to look for the part of the area that lies in this folder. Empty if none does."""
        if any(holds(start, folder) for start in self.starts):
            return [folder]
        return sorted(start for start in self.starts if holds(folder, start))

    def pathspecs(self, top: str) -> list[str]:
        """The same for a project, as git takes it."""
        starts = self.starts_in(top)
        if len(starts) > _MOST_STARTS:
            starts = [os.path.commonpath(starts)]
        return [f":(top,literal){os.path.relpath(start, top)}" if start != top else ":/" for start in starts]
