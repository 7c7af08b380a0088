"""The workspace of a run's implementers (W1). The run has it until it is released, through kills and holds (W5)."""

import os
from collections.abc import Sequence
from functools import cached_property

import msgspec

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.workspaces import delivery, environment, location, pool, setup_commands, tracked
from mandatemarshal.workspaces.environment import mark
from mandatemarshal.workspaces.repository import Head
from mandatemarshal.workspaces.setup_commands import Setup, SetupFailed
from mandatemarshal.workspaces.tracked import TrackedFiles
from mandatemarshal.workspaces.workspace import Workspace
from mandatemarshal.worktree import files, git, settings, trees, watch
from mandatemarshal.worktree.candidate import observe, of_trees
from mandatemarshal.worktree.project import Project, at
from mandatemarshal.worktree.store import Candidate, Store


class _Ready(Record):
    """Written once the workspace is whole. From then on its files may be someone's work."""

    head: str | None
    tree: str
    setup_inputs: str


class ImplementerWorkspace(Workspace):
    def __init__(self, project_store: Store, slot: str, run_id: str) -> None:
        super().__init__(project_store, slot)
        self.run_id = run_id
        self.rebuilt = False
        """Whether leasing it found it deleted or damaged."""

    @cached_property
    def store(self) -> Store:
        """The project's store, as seen from the workspace's private repository."""
        git_dir = f"{self.top}/.git"
        return self.project_store.for_copy(Project(self.top, self.checkout, git_dir, git_dir))

    @property
    def is_sound(self) -> bool:
        return self._has_files and self._has_repository()

    def observe(self) -> Candidate:
        """The workspace as it is now, kept in the project's store. Its head is the commit that the run started from."""
        ready = self._ready()
        if not (ready and self.is_sound):
            cause = f"the workspace of run {self.run_id}, {self.top}, was deleted or damaged"
            raise Refusal("WORKSPACE_DAMAGED", cause, f"`mandatemarshal run resume {self.run_id}` rebuilds it.")
        with self.store.in_use():
            found = observe(self.store)
            same = tracked.untouched(self.store, self.top, ready.tree, found.tree)
            tree, content = (trees.edit(self.store, each, same) for each in (found.tree, found.content))
            for each in {tree, content}:
                self.store.keep(f"{self.run_id}/{each}", each)
        return of_trees(tree, content, ready.head)

    def written_ignored(self) -> list[str]:
        """The ignored files that implementers made or changed, but for caches."""
        return self.written_among(watch.ignored(self.store))

    def written_unignored(self) -> list[str]:
        """Those of `written_ignored` that no ignore rule of the user's or of the present tree names."""
        if not (written := self.written_ignored()):
            return []
        store = self.project_store
        places = {"GIT_DIR": store.project.git_dir or f"{self.state}/git", "GIT_WORK_TREE": self.top}
        env = store.environment(places, settings.recording(store))
        asked = git.joined(f"./{path}" for path in written)  # A leading colon would be read as magic.
        ignored = git.run(self.top, env, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1))
        return sorted(set(written).difference(path.removeprefix("./") for path in git.split(ignored)))

    def release(self) -> None:
        """Give the workspace back to the pool, whose next user wipes it."""
        with pool.locked(self.slot):
            if location.run_of(self.slot) == self.run_id:
                files.remove(f"{self.state}/ready")
                files.remove(f"{self.state}/run")

    def make_ready(
        self, work: Candidate, head: Head, setup: Sequence[Setup], *, lock: int, sandbox_required: bool
    ) -> None:
        """Fill it if it has no files, mend its repository if that is damaged, and run setup if that is due."""
        ready = self._ready()
        inputs = setup_commands.inputs(self.project_store, work.content, setup)
        is_new = not (ready and self._has_files)
        try:
            if is_new:
                files.remove(f"{self.state}/ready")
                found = environment.read(self.project_store)
                self.reset(work.content, head, found, setup, lock=lock, sandbox_required=sandbox_required)
            else:
                self._mend_repository(work, head, lock)
                if ready and ready.setup_inputs != inputs:
                    self._set_up_again(setup, sandbox_required)
        except SetupFailed:  # If the work broke it, the next implementer is there to mend that.
            if inputs == setup_commands.inputs(self.project_store, head.tree, setup):
                raise
        if is_new:
            self._stage_presence(work, head)
        if self._ready() != (now := _Ready(head.commit, head.tree, inputs)):
            home.replace_file(f"{self.state}/ready", msgspec.json.encode(now))

    def _set_up_again(self, setup: Sequence[Setup], sandbox_required: bool) -> None:
        """Run setup beside the work, so that nothing which it writes is taken for an implementer's."""
        work, before = self.observe().content, environment.scan(self.top, watch.ignored(self.store))
        try:
            self.run_setup(setup, sandbox_required=sandbox_required)
        finally:
            after = environment.scan(self.top, watch.ignored(self.store))
            written = {path: mark(found) for path, found in after.items() if mark(found) != mark(before.get(path))}
            # Without `setup_inputs`, the slot's next run does not reuse what was built from this one's work.
            self._save(self.manifest._replace(installed=self.manifest.installed | written, setup_inputs=""))
            if (now := self.observe().content) != work:
                delivery.apply(self.store, now, work, "[[setup]]", self.run_id)

    def mend(self, start: Candidate, work: Candidate) -> None:
        """Give it a new repository if it has files and the old one is damaged, so that they can be observed."""
        with pool.locked(self.slot) as lock:
            if self._has_files:
                self._mend_repository(work, Head(start.head, start.tree), lock)

    def _mend_repository(self, work: Candidate, head: Head, lock: int) -> None:
        if not self._has_repository():
            self.rebuilt = True
            layout = tracked.lay_out(self.project_store, work.content)
            self.write_repositories(TrackedFiles(self.top, f"{self.state}/git", layout, lock), head)
            self._stage_presence(work, head)

    def _stage_presence(self, work: Candidate, head: Head) -> None:
        """Stage what the work added or removed, since the index decides whether an ignored file is part of it."""
        changes = self.project_store.changes(head.tree, work.tree)
        removed = [f"0 {before.split()[1]}\t{path}" for path, before, after in changes if before and not after]
        if lines := removed + [f"{after}\t{path}" for path, before, after in changes if not before]:
            git.git(self.store.project, "update-index", "-z", "--index-info", stdin=git.joined(lines))

    def _ready(self) -> _Ready | None:
        try:
            return msgspec.json.decode(files.read(f"{self.state}/ready"), type=_Ready)
        except msgspec.DecodeError:
            return None

    @property
    def _has_files(self) -> bool:
        return os.path.realpath(self.top) == self.top and bool(files.names(self.top))

    def _has_repository(self) -> bool:
        if at(self.top).common_dir != f"{self.top}/.git":
            return False
        try:
            git.git(self.store.project, "ls-files", "--", ".git")  # This reads the index and lists nothing.
            return bool(git.resolve(self.store.project, "HEAD^{tree}"))
        except Refusal:
            return False


def find(store: Store, run_id: str) -> ImplementerWorkspace | None:
    """The workspace that a run has, whatever state it is in."""
    for slot in pool.slots(pool.folder(store.project.top)):
        if location.run_of(slot) == run_id:
            return ImplementerWorkspace(store, slot, run_id)
    return None


def lease(
    store: Store,
    run_id: str,
    start: Candidate,
    *,
    work: Candidate | None = None,
    branch: str | None = None,
    setup: Sequence[Setup] = (),
    sandbox_required: bool = False,
) -> ImplementerWorkspace:
    """The run's workspace, ready for an implementer. One that the run already has is left as it is, if it is sound.

    A new or rebuilt one has `start` committed, on `branch` if one is named, and the files of `work` over that.
    """
    for tree in {start.tree, start.content}:
        store.keep(f"{run_id}/{tree}", tree)
    workspace = find(store, run_id)
    if workspace is None:
        with pool.free_slot(store.project.top, "run") as (slot, _):
            workspace = ImplementerWorkspace(store, slot, run_id)
            os.makedirs(workspace.state, exist_ok=True)
            files.remove(f"{workspace.state}/ready")
            home.replace_file(f"{workspace.state}/run", run_id.encode())
    elif os.path.exists(f"{workspace.state}/ready"):
        workspace.rebuilt = not workspace.is_sound
    with pool.locked(workspace.slot) as lock:
        head = Head(start.head, start.tree, branch)
        workspace.make_ready(work or start, head, setup, lock=lock, sandbox_required=sandbox_required)
    return workspace
