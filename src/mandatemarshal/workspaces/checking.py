"""The workspace in which checks run. It holds a tree and the environment, and nothing else (W2)."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from mandatemarshal.base.paths import holds
from mandatemarshal.sandbox import confine
from mandatemarshal.workspaces import location, pool, repository
from mandatemarshal.workspaces.environment import Environment
from mandatemarshal.workspaces.repository import Head
from mandatemarshal.workspaces.setup_commands import Setup
from mandatemarshal.workspaces.tracked import TrackedFiles, untouched
from mandatemarshal.workspaces.workspace import Workspace
from mandatemarshal.worktree import files, trees
from mandatemarshal.worktree.project import branch
from mandatemarshal.worktree.store import Store


class CheckWorkspace(Workspace):
    _tree: str
    _tracked: TrackedFiles

    def __init__(self, project_store: Store, slot: str, lock: int) -> None:
        checkout = project_store.project.top
        can_mount = confine.available(outside=checkout) == "bubblewrap" and not holds(checkout, location.root())
        super().__init__(project_store, slot, mounted=can_mount)
        self._lock = lock

    def switch(
        self, tree: str, head: str | None, found: Environment, setup: Sequence[Setup], *, sandbox_required: bool
    ) -> None:
        """Hold this tree, as a commit on top of `head`. Whatever earlier checks did is undone."""
        committed = Head(head, tree, branch(self.project_store.project))
        self._tracked = self.reset(tree, committed, found, setup, lock=self._lock, sandbox_required=sandbox_required)
        self._tree = tree

    def leave_out(self, paths: Sequence[str]) -> None:
        """Remove these ignored files, until the next switch."""
        for path in filter(self._lies_within, paths):
            files.remove(f"{self.top}/{path}")

    def add(self, source: str, paths: Sequence[str]) -> None:
        """Copy in these ignored files of another workspace, until the next switch."""
        copier = self.copier({source: self.seen_at})
        in_tree = self._tracked.layout.store.entries(self._tracked.layout.tree, paths)
        for path in filter(self._lies_within, paths):
            if not in_tree[path]:
                with suppress(FileNotFoundError, FileExistsError, NotADirectoryError):
                    os.makedirs(os.path.dirname(f"{self.top}/{path}"), exist_ok=True)
                    files.remove(f"{self.top}/{path}")
                    copier.copy(f"{source}/{path}", path, os.lstat(f"{source}/{path}"), is_dependency=False)

    def written_ignored(self) -> list[str]:
        """The untracked files that commands have made or changed since the switch, but for caches."""
        return self.written_among(self._tracked.others())

    def tree_now(self, *, new_files: bool) -> str:
        """The tree that it was switched to, with what commands have since done to its files."""
        if not (new_files or self._tracked.are_edited()):
            return self._tree
        layout = self._tracked.layout
        with layout.store.in_use():
            excludes = repository.excludes(self.project_store, self.manifest.roots)
            recorded = self._tracked.record(new_files=new_files, excludes=excludes)
            same = untouched(layout.store, self.top, layout.tree, recorded)
            edits = {path: now for path, _, now in layout.store.changes(layout.tree, recorded) if path not in same}
            if not any(holds(submodule, path) for submodule in layout.submodules for path in edits):
                return trees.edit(layout.store, self._tree, edits)
            spelled_out = trees.edit(layout.store, layout.tree, edits)
            self.project_store.take(layout.store, spelled_out)
            return spelled_out

    def _lies_within(self, path: str) -> bool:
        """Whether the way to a path leads through no link."""
        folder = os.path.dirname(f"{self.top}/{path}")
        return os.path.realpath(folder) == folder


@contextmanager
def leased(store: Store) -> Iterator[CheckWorkspace]:
    """A workspace that nobody else is using. It holds nothing in particular until it is switched."""
    with pool.free_slot(store.project.top, "check") as (slot, lock):
        yield CheckWorkspace(store, slot, lock)
