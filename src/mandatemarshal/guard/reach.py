"""Finds the projects that a call touches, whose rules then bind it. Hooks import this."""

import os
from collections.abc import Collection, Iterator

from mandatemarshal.actions.effects import Action, Effects
from mandatemarshal.base.paths import holds
from mandatemarshal.guard import contracts
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, following, project_lookup, storage, writes
from mandatemarshal.rules.rule import POLICY_FILE, Rule
from mandatemarshal.worktree.project import Project

MOST_PROJECTS = 100


def projects(effects: Effects, folder: str, here: Project, ruled: set[str | None]) -> dict[Project, list[Action]]:
    """Every project that the call touches, the caller's first, each with the actions that happen in it."""
    reached: dict[Project, list[Action]] = {here: []}
    for action in effects.actions:
        if action.git_dir:
            from mandatemarshal.guard.publishing import repository

            project = repository(action.folder, action.git_dir)
        else:
            project = (
                project_lookup.project_of(action.folder, ruled) if action.folder and action.folder != folder else None
            )
        reached.setdefault(project or here, []).append(action)
    entered = (os.path.join(folder, argv[-1]) for argv in effects.commands if argv[0] in ("cd", "pushd"))
    folders = {path: None for path in (*entered, *_written_folders(effects, ruled)) if "\0" not in path}
    for project in filter(None, project_lookup.projects_of(folders, ruled, or_activated=False).values()):
        reached.setdefault(project, [])
    return reached


def _written_folders(effects: Effects, ruled: set[str | None]) -> Iterator[str]:
    """Folders that lie in the projects to which the call writes, also through a link or from above."""
    yield from map(os.path.dirname, (*effects.writes, *effects.unsearched))
    yield from (os.path.realpath(path) for path in effects.writes if os.path.islink(path))
    trees = [path for path in effects.trees if os.path.isdir(path)]
    yield from (path for path in trees if os.path.lexists(f"{path}/.git"))
    if area := writes.unsearched_area(effects, [os.path.realpath(path) for path in trees]):
        known = filter(None, (*ruled, *activation.folders()))
        yield from (top for top in known if os.path.isdir(top) and area.starts_in(top) == [top])


def is_too_wide(effects: Effects, reached: Collection[Project], active: list[Rule]) -> bool:
    """Whether git would have to be asked about the rules or the files of more projects than a hook has time for."""
    if len(reached) <= MOST_PROJECTS:
        return False
    if (effects.trees or effects.unsearched) and any(rule.protect and rule.project is None for rule in active):
        return True
    return sum(os.path.lexists(f"{project.top}/{POLICY_FILE}") for project in reached) > MOST_PROJECTS


def rules_from_above(
    ledger: Ledger, active: list[Rule], reached: Collection[Project], agent: str | None
) -> Iterator[tuple[Project, Rule]]:
    """The rules that protect paths in the projects around these ones, since a write here is a write there too.

    A rule for every project is read from above only for a submodule: `src/` must not protect all of `~/src/app`.
    """
    ruled, seen = {rule.project for rule in active}, {project.root for project in reached}
    for inner in reached:
        outer: Project | None = inner
        while outer and outer.top != "/":
            outer = project_lookup.project_of(os.path.dirname(outer.top), ruled, or_activated=False)
            if outer and outer.root not in seen:
                seen.add(outer.root)
                if following.follow(ledger, outer):
                    active = storage.active(ledger)
                is_submodule = outer.common_dir and holds(outer.common_dir, inner.common_dir or "")
                own = [rule for rule in active if rule.protect and (rule.project or rule.remote or is_submodule)]
                rules = [*storage.binding(own, outer, agent), *contracts.from_base(ledger, outer)]
                yield from ((outer, rule) for rule in rules if rule.protect)
