"""Undoes every install: in the hosts, in each repository, and the plugin's folders. Rules and receipts are kept."""

import glob
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Record
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.settings import files
from mandatemarshal.setup import footprint, git_hook, installer, plugin
from mandatemarshal.setup.installer import FileChange, InstallReport
from mandatemarshal.worktree.project import Project, at


class Removal(Record):
    dry_run: bool
    changes: list[FileChange]
    git: list[str]
    """What changes for the repositories' pre-push hooks."""
    todo: list[str]
    failures: list[str]


def everything(here: Project, *, dry_run: bool) -> Removal:
    """Uninstall from every place. One that fails is reported, and does not stop the others."""
    removal = Removal(dry_run, [], [], [], [])

    def from_files(uninstall: Callable[..., InstallReport], place: str) -> None:
        report = uninstall(place, dry_run=dry_run)
        removal.changes += report.changes
        removal.todo += report.todo

    def from_repository(top: str) -> None:
        for worktree in git_hook.worktrees(at(top)):
            changes = git_hook.uninstall(worktree, dry_run=dry_run, shared_too=True)
            removal.git += [change for change in changes if change not in removal.git]

    steps = [partial(from_files, installer.uninstall, host) for host in SPECS]
    steps += [partial(from_files, plugin.remove, folder) for folder in _plugin_folders()]
    steps += [partial(from_repository, top) for top in _repositories(here)]
    for step in steps:
        try:
            step()
        except (Refusal, OSError) as error:
            removal.failures.append((error if isinstance(error, Refusal) else from_os_error(error)).cause)
    gone = sorted(top for top in footprint.load().repositories if not os.path.isdir(top))
    removal.todo += [f"{top} is gone. If it was moved, run `mandatemarshal uninstall git` there." for top in gone]
    return removal


def _plugin_folders() -> list[str]:
    indexes = [f"/{registry.install(host).MARKETPLACE}" for host in SPECS]
    return sorted({path.removesuffix(it) for path in footprint.load().made for it in indexes if path.endswith(it)})


def _repositories(here: Project) -> list[str]:
    """Those that the hook was installed in, and those that were activated, since an older install kept no list."""
    tops = {here.top, *footprint.load().repositories}
    for path in glob.glob(f"{glob.escape(home.path('projects'))}/*.json"):
        with suppress(Refusal):
            tops.add(str(files.load(path).get("projectPath")))
    return sorted(top for top in tops if os.path.isabs(top) and os.path.isdir(top))
