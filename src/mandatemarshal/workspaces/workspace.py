"""One workspace: resets it to a tree and the environment, and runs commands in it.

A manifest holds a mark of each ignored file on both sides, so a reset copies only what has changed on either. A mark
includes the file's change time, which no writer can set.
"""

import errno
import marshal
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mandatemarshal.base import config
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import holds
from mandatemarshal.sandbox import access, confine
from mandatemarshal.workspaces import (
    copying,
    environment,
    installed_copies,
    location,
    relocation,
    repository,
    setup_commands,
    stand_ins,
    tracked,
)
from mandatemarshal.workspaces.copying import Copier
from mandatemarshal.workspaces.environment import USABLE_FOLDER, Entries, Environment, mark
from mandatemarshal.workspaces.relocation import Relocation
from mandatemarshal.workspaces.repository import Head
from mandatemarshal.workspaces.setup_commands import Setup, SetupFailed
from mandatemarshal.workspaces.tracked import Layout, TrackedFiles
from mandatemarshal.worktree import files, trees
from mandatemarshal.worktree.entries import FOLDER
from mandatemarshal.worktree.store import Store


class Manifest(NamedTuple):
    seen_at: str  # The path that the copies were relocated to.
    born_ns: int  # Every tracked file was written after this.
    copied: dict[str, tuple[int, int]]  # Each entry's mark in the checkout, and in the workspace.
    installed: dict[str, int]  # The marks of what setup then wrote or removed.
    setup_inputs: str  # What setup was run for.
    setup_environment: str  # The fingerprint of that part of the environment in which it wrote.
    submodules: list[str]
    roots: list[str]  # What is kept out of git's sight.
    checkouts: list[str]

    def expected(self, path: str) -> int:
        """The mark that an ignored entry had when the workspace was last made ready."""
        return self.installed.get(path, self.copied.get(path, (0, 0))[1])


class Workspace:
    """Its slot must be locked for anything that writes."""

    def __init__(self, project_store: Store, slot: str, *, mounted: bool = False) -> None:
        self.project_store, self.slot, self.mounted = project_store, slot, mounted
        self.checkout = project_store.project.top
        self.state = f"{slot}.state"
        self.top = f"{slot}/{location.folder_name(self.checkout)}"
        self.seen_at = self.checkout if mounted else self.top
        self._manifest: Manifest | None = None

    @property
    def manifest(self) -> Manifest:
        """What the last reset left. Empty if that is not known."""
        if self._manifest is None:
            try:
                self._manifest = Manifest(*marshal.loads(files.read_checked(f"{self.state}/manifest")))
            except (EOFError, TypeError, ValueError):
                self._manifest = Manifest("", 0, {}, {}, "", "", [], [], [self.checkout])
        return self._manifest

    def _save(self, manifest: Manifest) -> None:
        files.write_checked(f"{self.state}/manifest", marshal.dumps(tuple(manifest)))
        self._manifest = manifest

    def variables(self, sources: Sequence[str] = ()) -> dict[str, str]:
        """The environment variables to set for a program that runs here."""
        checkouts, has_venv = self.manifest.checkouts, bool(self._venvs())
        return relocation.variables(self.checkout, self.seen_at, checkouts, has_venv=has_venv, sources=sources)

    def _venvs(self) -> list[str]:
        folders = (f"{self.top}/{root}" for root in self.manifest.roots)
        return [folder for folder in folders if os.path.exists(f"{folder}/pyvenv.cfg")]

    def run(
        self, command: str, *, timeout: float, network: bool, sandbox_required: bool, installs: bool = False
    ) -> confine.Confined:
        """Run a command line here, confined. Where it names the checkout, it means this copy.

        A command that `installs` gets an outside environment itself, since a stand-in would not keep what it adds.
        """
        outside = {
            spelling: place
            for spelling, place in stand_ins.environments_of(command).items()
            if not (holds(self.checkout, place) or holds(self.checkout, spelling))
        }
        # Only confined commands get the sources on Python's path: a host would pass it on to its unconfined hooks (T4).
        sources = self._copied_sources([*self._venvs(), *outside.values()])
        made = {} if installs else self._make_stand_ins(outside)
        replaced = Relocation(made | {self.checkout: self.checkout})  # The checkout may lie inside an environment.
        variables = self.variables(list(sources))
        for name in {"PATH", "VIRTUAL_ENV"}.intersection(variables):
            variables[name] = replaced.text(variables[name])
        ours = {*self._venvs(), *made.values()}
        hidden = installed_copies.deleted(self.top, sources)
        with installed_copies.put_first([f"{self.seen_at}/{folder}" for folder in sources], hidden, ours):
            return confine.run(
                relocation.command(replaced.text(command), self.checkout, self.seen_at, variables),
                folder=self.top,
                timeout=timeout,
                network=network,
                required=sandbox_required,
                variables=variables,
                copy_of=access.Original(self.checkout, self._aside if self.mounted else None),
            )

    def _copied_sources(self, environments: list[str]) -> dict[str, list[str]]:
        checkouts = [*self.manifest.checkouts, self.seen_at]
        return installed_copies.source_folders(set(environments), self.project_store.project, checkouts)

    def _make_stand_ins(self, outside: dict[str, str]) -> dict[str, str]:
        """Make a stand-in for each environment that would import other code than ours. Returns them by spelling."""
        files.remove(folder := f"{self.state}/stand-ins")
        to_here, found = dict.fromkeys(self.manifest.checkouts, self.seen_at), dict[str, str]()
        for number, place in enumerate(sorted(set(outside.values()))):
            editable = "\n".join(relocation.editable_paths(place))
            if Relocation(to_here).text(editable) != editable or self._copied_sources([place]):
                spellings = [place, *(spelling for spelling in outside if outside[spelling] == place)]
                found |= dict.fromkeys(spellings, f"{folder}/{number}")
                stand_ins.make(place, found[place], Relocation(to_here | found))
        return found

    def written_among(self, roots: list[str]) -> list[str]:
        """The files at or below these entries that were written since the workspace was made ready, but for caches."""
        present = environment.scan(self.top, roots)
        kinds = environment.Kinds(present)
        return sorted(
            path
            for path, found in present.items()
            if mark(found) != self.manifest.expected(path)
            if not (stat.S_ISDIR(found.st_mode) or kinds.is_cache(path))
        )

    @property
    def _aside(self) -> str:
        """Where the checkout can be read while the workspace is mounted over it."""
        return f"{self.state}/checkout"

    def _visible_at(self, path: str) -> str:
        is_hidden = self.mounted and holds(self.checkout, path)
        return self._aside + path.removeprefix(self.checkout) if is_hidden else path

    def reset(
        self, content: str, head: Head, found: Environment, setup: Sequence[Setup], *, lock: int, sandbox_required: bool
    ) -> TrackedFiles:
        """Make it hold exactly the files of `content`, the environment and what setup adds, in a new repository."""
        with self.project_store.in_use():
            layout = tracked.lay_out(self.project_store, content)
            wanted = _beside(layout, found)
            inputs = setup_commands.inputs(layout.store, layout.tree, setup)
            try:
                written = self._fill(layout, head, wanted, inputs, lock)
            except (Refusal, OSError):  # It is damaged, or was left unreadable. Nothing in it is needed.
                self._clear()
                try:
                    written = self._fill(layout, head, wanted, inputs, lock)
                except (Refusal, OSError) as error:
                    self._clear()
                    raise _refusal_for(error, self.top) from error
            if inputs != self.manifest.setup_inputs:
                self._set_up(written, setup, inputs, wanted, sandbox_required)
                self.write_repositories(written, head)
        return written

    def _clear(self) -> None:
        for path in (self.slot, f"{self.state}/git", f"{self.state}/manifest"):
            files.remove(path)
        self._manifest = None

    def _fill(self, layout: Layout, head: Head, wanted: Environment, inputs: str, lock: int) -> TrackedFiles:
        if self.manifest.seen_at != self.seen_at or os.path.realpath(self.top) != self.top:
            self._clear()
            self._manifest = self.manifest._replace(seen_at=self.seen_at, born_ns=time.time_ns() - 2_000_000_000)
        for folder in (self.top, self._aside):
            os.makedirs(folder, exist_ok=True)
        for name in set(files.names(self.slot)) - {os.path.basename(self.top)}:
            files.remove(f"{self.slot}/{name}")
        for path in self.manifest.submodules:  # Git would not look into them.
            if os.path.realpath(folder := f"{self.top}/{path}") == folder:
                files.remove(f"{folder}/.git" if os.path.lexists(f"{folder}/.git") else folder)

        written = TrackedFiles(self.top, f"{self.state}/git", layout, lock)
        written.forget_if_attributes_differ()
        present = environment.scan(self.top, written.others())
        manifest = self.manifest._replace(submodules=list(layout.submodules), checkouts=wanted.checkouts)
        if not _is_set_up(manifest, inputs, wanted, present):
            manifest = manifest._replace(installed={}, setup_inputs="", setup_environment="", roots=[])
        kept = self._remove_unwanted(manifest, wanted, present)
        written.write()
        written.remove_repositories()
        copied = {path: marks for path, marks in manifest.copied.items() if path in kept}
        copied |= self._copy(wanted, [path for path in wanted.entries if path not in kept])
        roots = sorted({*wanted.roots, *(root for root in manifest.roots if root in manifest.installed)})
        self._save(manifest._replace(copied=copied, roots=roots))
        self.write_repositories(written, head)
        return written

    def _remove_unwanted(self, manifest: Manifest, wanted: Environment, present: Entries) -> set[str]:
        """Remove every untracked entry that is not as it should be. Returns the paths that need no copying."""
        kept = set(manifest.installed)
        on_the_way = trees.above([*wanted.roots, *(path for path, now in manifest.installed.items() if now)])
        removed: set[str] = set()
        for path, found in present.items():
            if removed and path.rpartition("/")[0] in removed:
                removed.add(path)
            elif manifest.copied.get(path) == (mark(wanted.entries.get(path)), mark(found)):
                kept.add(path)
            elif path not in kept and not (path in on_the_way and mark(found) == USABLE_FOLDER):
                files.remove(f"{self.top}/{path}")
                removed.add(path)
        return kept

    def _copy(self, wanted: Environment, paths: list[str]) -> dict[str, tuple[int, int]]:
        moves = dict.fromkeys(wanted.checkouts, self.seen_at)
        copier = self.copier(moves | {place: f"{self.seen_at}/{root}" for root, place in wanted.borrowed.items()})
        sizes = {
            wanted.source(path): wanted.entries[path].st_size
            for path in paths
            if stat.S_ISREG(wanted.entries[path].st_mode)
        }
        copying.require_space(self.state, sizes)
        for folder in trees.above(wanted.roots):
            os.makedirs(f"{self.top}/{folder}", exist_ok=True)
        copied, now = {}, time.time_ns()
        for path in paths:
            found = wanted.entries[path]
            with suppress(FileNotFoundError, PermissionError):  # The user has just removed it, or cannot read it.
                with suppress(FileExistsError):  # A folder that holds tracked files too.
                    copier.copy(wanted.source(path), path, found, is_dependency=wanted.kinds.is_dependency(path))
                is_settled = stat.S_ISDIR(found.st_mode) or files.has_settled(found.st_ctime_ns, now)
                copied[path] = (mark(found) if is_settled else -1, mark(os.lstat(f"{self.top}/{path}")))
        return copied

    def copier(self, moves: dict[str, str]) -> Copier:
        return Copier(self.top, self.seen_at, Relocation(moves), self._visible_at, self.manifest.born_ns)

    def write_repositories(self, written: TrackedFiles, head: Head) -> None:
        """Give the workspace, and each submodule in it, a new repository. No other file is touched."""
        store, roots = self.project_store, self.manifest.roots
        repository.create(f"{self.top}/.git", store, head, self._visible_at)
        files.write(f"{self.top}/.git/info/exclude", repository.excludes(store, roots))
        written.write_index(f"{self.top}/.git/index", head.tree)
        is_flat = head.tree == written.layout.tree and not written.layout.submodules
        for path, (inner, commit) in ({} if is_flat else tracked.lay_out(store, head.tree).submodules).items():
            folder = f"{self.top}/{path}"
            if inner and os.path.isdir(folder) and os.path.realpath(folder) == folder:
                own = [root.removeprefix(f"{path}/") for root in roots if root.startswith(f"{path}/")]
                repository.create_for_submodule(f"{folder}/.git", inner, commit, self._visible_at)
                files.write(f"{folder}/.git/info/exclude", repository.excludes(inner, own))
                self._save(self.manifest._replace(submodules=sorted({*self.manifest.submodules, path})))

    def run_setup(self, setup: Sequence[Setup], *, sandbox_required: bool) -> None:
        for step in setup:
            timeout = config.load().check_timeout
            ended = self.run(
                step.command, timeout=timeout, network=True, sandbox_required=sandbox_required, installs=True
            )
            if ended.exit_code != 0:
                raise SetupFailed(step.command, ended)

    def _set_up(
        self, written: TrackedFiles, setup: Sequence[Setup], inputs: str, wanted: Environment, sandbox_required: bool
    ) -> None:
        """Run setup, and take all that it leaves untracked for part of the environment."""
        self.run_setup(setup, sandbox_required=sandbox_required)
        written.write()
        roots = written.others()
        present = environment.scan(self.top, roots)
        on_the_way = trees.above(roots)
        installed = {
            path: mark(present.get(path))
            for path in {*present, *self.manifest.copied} - on_the_way
            if mark(present.get(path)) != self.manifest.expected(path)
        }
        self._save(
            self.manifest._replace(
                installed=installed,
                setup_inputs=inputs,
                setup_environment=wanted.fingerprint(_top_names(installed)),
                roots=sorted({*self.manifest.roots, *(root for root in roots if root in installed)}),
            )
        )


def _is_set_up(manifest: Manifest, inputs: str, wanted: Environment, present: Entries) -> bool:
    """Whether what setup last wrote is intact, and is what it would write now."""
    return (
        bool(inputs)
        and manifest.setup_inputs == inputs
        and manifest.setup_environment == wanted.fingerprint(_top_names(manifest.installed))
        and all(mark(present.get(path)) == expected for path, expected in manifest.installed.items())
    )


def _top_names(installed: dict[str, int]) -> set[str]:
    return {path.partition("/")[0] for path in installed}


def _beside(layout: Layout, found: Environment) -> Environment:
    """The environment without whatever is in the way of the tree, which may track what the checkout ignores."""
    in_tree = layout.store.entries(layout.tree, sorted((trees.above(found.roots) | set(found.roots)) - {""}))
    if shared := tuple(f"{root}/" for root in found.roots if in_tree[root]):
        in_tree |= layout.store.entries(layout.tree, [path for path in found.entries if path.startswith(shared)])
    clashes = [
        path
        for path, entry in in_tree.items()
        if entry
        and not (entry.startswith(FOLDER) and (path not in found.entries or stat.S_ISDIR(found.entries[path].st_mode)))
    ]
    if not clashes:
        return found
    below = tuple(f"{path}/" for path in clashes)
    entries = {path: entry for path, entry in found.entries.items() if not f"{path}/".startswith(below)}
    return found._replace(roots=[root for root in found.roots if root in entries], entries=entries)


def _refusal_for(error: Refusal | OSError, top: str) -> Refusal:
    """The refusal for a workspace that could not be filled. Git gives no reason when a write finds the disk full."""
    if isinstance(error, Refusal) and error.code != "DISK_FULL" and "unable to write file" not in error.cause:
        return error
    if isinstance(error, Refusal) or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        free = shutil.disk_usage(location.root()).free
        cause = f"there is no space for a workspace in {location.root()} ({free / 1e6:,.0f} MB are free)"
        return Refusal("DISK_FULL", cause, "Free some, as `mandatemarshal gc` does, or use --here.")
    cause = f"the workspace {top} cannot be made: {error.strerror} ({error.filename})"
    return Refusal("WORKSPACE_UNAVAILABLE", cause, "Put that right, or use --here.")
