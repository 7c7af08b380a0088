"""Runs checks on a given tree, in a workspace that holds that tree and the environment and nothing else (W2)."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple, Self

from mandatemarshal.base import config
from mandatemarshal.checks import memory, running, summaries
from mandatemarshal.checks.running import CheckRun, CheckSpec
from mandatemarshal.sandbox import confine
from mandatemarshal.workspaces import checking, environment
from mandatemarshal.workspaces.setup_commands import Setup
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.store import Store


class IgnoredFiles(NamedTuple):
    """Some ignored files of an implementer's workspace."""

    top: str
    paths: Sequence[str]


class Runner:
    """Leases a workspace when it first needs one, until the `with` block ends.

    Checks that are run one after another on the same tree share it, so a later one finds an earlier one's output.
    `head` is the commit that the trees grew from. With `here`, checks run in the checkout while that holds their tree.
    """

    def __init__(
        self,
        store: Store,
        head: str | None,
        *,
        trace_stream: str,
        setup: Sequence[Setup] = (),
        here: bool = False,
        sandbox_required: bool = False,
    ) -> None:
        self._store, self._head, self._trace_stream = store, head, trace_stream
        self._setup, self._here, self._sandbox_required = setup, here, sandbox_required
        self._leases = ExitStack()
        self._holding: tuple[str, list[str], IgnoredFiles | None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leases.close()

    @cached_property
    def environment(self) -> environment.Environment:
        return environment.read(self._store)

    @cached_property
    def _workspace(self) -> checking.CheckWorkspace:
        return self._leases.enter_context(checking.leased(self._store))

    def run(
        self,
        spec: CheckSpec,
        tree: str,
        *,
        without: Sequence[str] = (),
        added: IgnoredFiles | None = None,
        timeout: float | None = None,
        fresh: bool = False,
        new_files: bool = False,
        trace_stream: str | None = None,
    ) -> CheckRun:
        """Run a check on a tree. A setup command that fails on it raises `SetupFailed`.

        `without` and `added` are ignored files to leave out and to put in. `fresh` undoes what earlier checks did.
        With `new_files`, the files that it creates count as a change of the tree, unless they are ignored.
        """
        settings = config.load()
        network = spec.network or spec.command in settings.network_checks
        seconds, required = timeout or settings.check_timeout, self._sandbox_required
        is_plain = not (without or added)
        if self._here and is_plain and observe(self._store).content == tree:
            top = self._store.project.top
            ended = confine.run(spec.command, folder=top, timeout=seconds, network=network, required=required)
            after = observe(self._store).content
        else:
            if fresh or self._holding != (tree, list(without), added):
                self._switch(tree, without, added)
            ended = self._workspace.run(spec.command, timeout=seconds, network=network, sandbox_required=required)
            after = self._workspace.tree_now(new_files=new_files)
            if after != tree:
                self._holding = None
        summary = summaries.read(ended.output)
        done = CheckRun(running.result_of(spec, ended, summary), ended.output, after, summary)
        running.keep_output(trace_stream or self._trace_stream, spec.command, ended.output)
        if is_plain and after == tree and ended.exit_code is not None:
            memory.keep(self._store, self._key(spec, tree), done)
        return done

    def recall(self, spec: CheckSpec, tree: str) -> CheckRun | None:
        """How this check last ended on this tree and in this environment, if that was lately."""
        return memory.recall(self._store, self._key(spec, tree), spec)

    def make_ready(self, tree: str) -> None:
        """Do now the copying and setting up that the next check on this tree would wait for."""
        if not self._here:
            self._switch(tree, (), None)

    def folder_with(self, tree: str) -> str:
        """A folder that holds this tree and the environment, until the next check."""
        self._switch(tree, (), None)
        return self._workspace.top

    def forget_output(self) -> None:
        """Have the next check start from its tree and the environment alone."""
        self._holding = None

    def written_ignored(self) -> list[str]:
        """The untracked files that the checks of the present tree have written in the workspace, but for caches."""
        return self._workspace.written_ignored() if self._holding else []

    def _switch(self, tree: str, without: Sequence[str], added: IgnoredFiles | None) -> None:
        self._holding = None
        workspace = self._workspace
        workspace.switch(tree, self._head, self.environment, self._setup, sandbox_required=self._sandbox_required)
        workspace.leave_out(without)
        if added:
            workspace.add(*added)
        self._holding = (tree, list(without), added)

    @cached_property
    def _fingerprint(self) -> str:
        return self.environment.fingerprint()

    def _key(self, spec: CheckSpec, tree: str) -> str:
        return memory.key(spec, tree, self._fingerprint, [step.command for step in self._setup])
