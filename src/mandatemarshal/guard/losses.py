"""Finds the content that a call would destroy and that git does not have, and whether all of it can be kept.

Only activated projects count, and only the paths that the call touches are looked at. Hooks import this.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from mandatemarshal.actions.effects import UNKNOWN, Effects, Loss, worse
from mandatemarshal.base import caches, home, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import TYPE_CHECKING, Literal, NamedTuple
from mandatemarshal.base.paths import holds
from mandatemarshal.rules import activation, project_lookup
from mandatemarshal.worktree.project import Project, at

if TYPE_CHECKING:
    from mandatemarshal.rules.globs import Area

MOST_FILES, MOST_BYTES = 5_000, 100_000_000
"""What one call may destroy."""
_MOST_UNSURE_FILES, _MOST_UNSURE_BYTES = 500, 10_000_000
"""What is kept, newest first, of the files that a call only may destroy."""
_FEW_FILES, _SMALL_BYTES = 10, 500_000
"""Up to this, copying named files is quicker than asking git about them. A restore skips what git has."""
_MOST_OUTPUT_FILES = 20_000
"""How many files of a folder such as `build` are searched for a person's own."""

_ASK = "Leave that out, move it aside with `mv`, or ask the Owner to do this."

_State = Literal["tracked", "untracked", "ignored", "among output"]
"""The last is an ignored file that seems to be a person's own, in a folder such as `build`."""


class AtRisk(NamedTuple):
    """What to keep in one project before a call goes ahead."""

    project: Project
    losses: dict[str, Loss]
    """By path from the project's top level. A file that the call creates is here too."""


class Assessment(NamedTuple):
    at_risk: list[AtRisk]
    hold: str | None = None
    """Why the call may not go ahead: something that it destroys cannot be kept."""


class _CannotKeep(Exception):
    """The text says what the call would destroy."""


def assess(effects: Effects, folder: str) -> Assessment:
    """What a call made in `folder` puts at risk. Its globs and discards have been resolved."""
    if not os.path.isdir(home.path("projects")):
        return Assessment([])
    targets = _Targets(effects, folder)
    found = []
    try:
        for repository, (owner, named) in targets.by_repository().items():
            is_few = not targets.patterns and _is_few_and_plain(repository, named)
            losses = named if is_few else _within_limits(_not_in_git(repository, targets.areas(named)))
            if losses:
                found.append(AtRisk(owner, {os.path.relpath(path, owner.top): loss for path, loss in losses.items()}))
    except _CannotKeep as what:
        return Assessment([], f"It would destroy {what}. {_ASK}")
    return Assessment(found)


def surely_lost(at_risk: AtRisk) -> list[str]:
    """Those of the paths at risk that are lost for certain unless a copy is kept. Git is always asked."""
    from mandatemarshal.rules.globs import Area

    top = at_risk.project.top
    area = Area([f"{top}/{path}" for path, loss in at_risk.losses.items() if loss != "unsure"], {})
    return [os.path.relpath(path, top) for path, _ in _files(at_risk.project, area, with_ignored=True)]


class _Targets:
    """The real paths, and the patterns, at which a call loses something."""

    def __init__(self, effects: Effects, folder: str) -> None:
        self.paths: dict[str, Loss] = {}
        self.patterns: dict[str, tuple[Loss, bool]] = {}
        """Each with its loss, and whether that reaches all below a match."""
        self._real_folder = cache(os.path.realpath)
        trees, unsearched = set(effects.trees), set(effects.unsearched)
        for path, loss in effects.losses.items():
            if path == UNKNOWN:
                self._add(project_lookup.around(folder).top, loss, is_tree=True)
            elif UNKNOWN in path:
                self.patterns[_as_pattern(path)] = "unsure", True
            elif path in unsearched:
                self.patterns[path] = loss, path in trees
            elif "\0" not in path:
                self._add(path, loss, is_tree=path in trees)

    def _add(self, path: str, loss: Loss, *, is_tree: bool) -> None:
        parent, name = os.path.split(path)
        real = os.path.join(self._real_folder(parent), name)
        is_removed = loss in ("removed", "cleaned")
        reached = [real]
        if os.path.islink(real) and (not is_removed or os.path.isdir(real)):  # `rm -r link/` empties the folder.
            reached.append(os.path.realpath(real))
        for each in reached:
            if os.path.isdir(each) and not os.path.islink(each):
                if is_tree:  # What is copied onto a folder replaces only some of its files.
                    self.paths[each] = worse(loss if is_removed and each == real else "unsure", self.paths.get(each))
            elif os.path.lexists(each) or not (is_removed or os.path.isfile(os.path.dirname(each))):
                self.paths[each] = worse(loss, self.paths.get(each))

    def by_repository(self) -> dict[Project, tuple[Project, dict[str, Loss]]]:
        """Each repository that is touched, with the activated project that it is or lies in, and its own paths."""
        around = project_lookup.projects_of(set(map(os.path.dirname, self.paths)))
        owner_of = cache(project_lookup.activated_around)
        found: dict[Project, tuple[Project, dict[str, Loss]]] = {}
        outside = []
        for path, loss in self.paths.items():
            if (repository := around[os.path.dirname(path)]) and (owner := owner_of(repository)):
                found.setdefault(repository, (owner, {}))[1][path] = loss
            elif os.path.isdir(path) and not os.path.islink(path):
                outside.append(path)
        starts = self._area(outside, self.patterns).starts if outside or self.patterns else set()
        if not starts:
            return found
        inside = filter(None, project_lookup.projects_of(starts).values())
        below = (at(top) for top in activation.folders() if any(holds(start, top) for start in starts))
        for repository in {*inside, *below}:
            if os.path.isdir(repository.top) and (owner := owner_of(repository)):
                above = {path: self.paths[path] for path in outside if holds(path, repository.top)}
                found.setdefault(repository, (owner, {}))[1].update(above)
        return found

    def areas(self, named: dict[str, Loss]) -> "dict[Loss, Area]":
        losses = {*named.values(), *(loss for loss, _ in self.patterns.values())}
        return {
            loss: self._area(
                [path for path in named if named[path] == loss],
                {pattern: reach for pattern, reach in self.patterns.items() if reach[0] == loss},
            )
            for loss in losses
        }

    @staticmethod
    def _area(roots: Iterable[str], patterns: dict[str, tuple[Loss, bool]]) -> "Area":
        from mandatemarshal.rules.globs import Area

        return Area(roots, {pattern: is_tree for pattern, (_, is_tree) in patterns.items()})


def _as_pattern(path: str) -> str:
    """A pattern for a path of which some is unknown. An unknown whole name stands for anything at any depth."""
    import glob

    return "/".join("**" if name == UNKNOWN else glob.escape(name).replace(UNKNOWN, "*") for name in path.split("/"))


def _is_few_and_plain(repository: Project, paths: dict[str, Loss]) -> bool:
    names = [os.path.relpath(path, repository.top) for path in islice(paths, _FEW_FILES + 1)]
    if len(names) > _FEW_FILES or any(map(os.path.isdir, paths)):
        return False
    if any(caches.is_surely_cache(name) or caches.is_secret_file(name) or ".git" in name.split("/") for name in names):
        return False
    return sum(os.lstat(path).st_size for path in paths if os.path.lexists(path)) <= _SMALL_BYTES


def _not_in_git(repository: Project, areas: "dict[Loss, Area]") -> dict[str, Loss]:
    """The files of these areas that git does not have and that can be kept, each with its worst loss."""
    found: dict[str, Loss] = {}
    secrets, cleaned = [], []
    for loss, area in areas.items():
        is_whole = loss in ("replaced", "removed", "cleaned")
        history = repository.common_dir and f"{repository.common_dir}/HEAD"
        if loss == "removed" and history and area.covers(history):
            raise _CannotKeep(f"the repository of {repository.top}, of which no copy can be kept")
        try:
            files = list(islice(_files(repository, area, with_ignored=loss != "unsure"), MOST_FILES + 1))
        except Refusal as refusal:
            if is_whole:
                raise _CannotKeep(f"files about which git cannot be asked ({refusal.cause})") from refusal
            continue
        for path, state in files:
            is_secret = state != "tracked" and caches.is_secret_file(path) and not os.path.islink(path)
            if loss == "cleaned" and state == "ignored":
                cleaned.append(os.path.relpath(path, repository.top))
            elif not is_secret:
                found[path] = worse(loss, found.get(path))
            elif is_whole and os.path.getsize(path):
                secrets.append(os.path.relpath(path, repository.top))
    if cleaned:
        raise _CannotKeep(
            f"{text.listed(cleaned, 5)}, which git ignores and which is no cache (`-e PATTERN` spares it)"
        )
    if secrets:
        raise _CannotKeep(f"{text.listed(secrets, 5)}, which may hold secrets, so that no copy is kept")
    return found


def _files(repository: Project, area: "Area", *, with_ignored: bool) -> Iterator[tuple[str, _State]]:
    """The existing files of an area that are not in HEAD as they are, without ignored caches.

    Unless `with_ignored`, other ignored files count only if the area starts among them.
    """
    from mandatemarshal.worktree import uncommitted

    def walked(path: str, state: _State) -> Iterator[tuple[str, _State]]:
        starts = area.starts_in(path) if os.path.isdir(path) else [path]
        files = (file for start in starts for file in uncommitted.files_below(start))
        return ((file, state) for file in islice(files, 20 * MOST_FILES) if area.covers(file))

    top = repository.top
    if not (pathspecs := area.pathspecs(top)):
        return
    if repository.git_dir is None:
        files = islice(_without_sure_caches(top, top, area), 20 * MOST_FILES)
        yield from ((file, "untracked") for file in files if area.covers(file))
        return
    status, tracked = uncommitted.status(repository, pathspecs), uncommitted.tracked(repository, pathspecs)
    for name in dict.fromkeys((*status.edited, *status.staged, *tracked.unwatched)):
        if not os.path.isdir(path := f"{top}/{name}") or os.path.islink(path):
            yield from walked(path, "tracked")
    for name in (*status.untracked, *tracked.submodules):
        inner = at(f"{top}/{name.rstrip('/')}") if not os.path.islink(f"{top}/{name}") else None
        if inner and inner.common_dir and not area.covers(f"{inner.common_dir}/HEAD"):
            yield from _files(inner, area, with_ignored=with_ignored)
        else:
            yield from walked(f"{top}/{name.rstrip('/')}", "untracked")
    for name in status.ignored:
        path = f"{top}/{name.rstrip('/')}"
        is_wanted = with_ignored or any(holds(path, start) for start in area.starts)
        if is_wanted and caches.is_secret_file(name):
            yield from walked(path, "ignored")
        elif is_wanted and not caches.is_cache(name):
            yield from (each for each in walked(path, "ignored") if not caches.is_cache(os.path.relpath(each[0], top)))
        if is_wanted and not caches.is_surely_cache(name):
            yield from ((file, "among output") for file in _own_among_output(top, path, area))


def _own_among_output(top: str, ignored: str, area: "Area") -> Iterator[str]:
    """The ignored documents that lie in a folder such as `build`, and any file there that is named alone."""
    for file in islice(_without_sure_caches(top, ignored, area), _MOST_OUTPUT_FILES):
        is_own = caches.is_document(file) or area.starts == {file}
        if is_own and caches.is_cache(os.path.relpath(file, top)) and area.covers(file):
            yield file


def _without_sure_caches(top: str, path: str, area: "Area") -> Iterator[str]:
    """The files at or below a path that the area may reach, less those that are caches beyond doubt."""
    from mandatemarshal.worktree.uncommitted import files_below

    for start in area.starts_in(path) if os.path.isdir(path) else [path]:
        if not caches.is_surely_cache(os.path.relpath(start, top)):
            yield from files_below(start, caches.is_surely_cache)


def _within_limits(losses: dict[str, Loss]) -> dict[str, Loss]:
    """All that is surely lost, and the newest of what may be. Pipes and devices have no content to lose."""
    facts = {path: os.lstat(path) for path in losses if os.path.lexists(path)}
    facts = {path: each for path, each in facts.items() if stat.S_ISREG(each.st_mode) or stat.S_ISLNK(each.st_mode)}
    sure = [path for path in facts if losses[path] != "unsure"]
    if len(sure) > MOST_FILES or sum(facts[path].st_size for path in sure) > MOST_BYTES:
        largest = max(sure, key=lambda path: facts[path].st_size)
        limit = f"{MOST_FILES:,} files or {MOST_BYTES // 1_000_000} MB"
        raise _CannotKeep(f"more than can be kept ({limit}) of what git does not have, such as {largest}")
    kept, room = {path: losses[path] for path in sure}, _MOST_UNSURE_BYTES
    unsure = sorted(facts.keys() - kept.keys(), key=lambda path: facts[path].st_mtime, reverse=True)
    for path in unsure[:_MOST_UNSURE_FILES]:
        if facts[path].st_size <= room:
            kept[path] = "unsure"
            room -= facts[path].st_size
    return kept
