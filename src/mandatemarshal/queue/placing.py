"""Moves our branches and records that they moved. A kill between the two is made good by `catch_up`."""

from collections.abc import Sequence

from mandatemarshal.gate import history
from mandatemarshal.queue import branches
from mandatemarshal.queue.records import QueuedTask, TaskCommit
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.workspaces import commits
from mandatemarshal.worktree.project import Project


class Placing:
    """Each method takes tasks whose `change` is stored and covered. False means that the branch was not as expected."""

    def __init__(self, store: QueueStore, project: Project) -> None:
        self._store, self._project = store, project

    def on_own_branch(self, name: str) -> bool:
        task = self._store.task(name)
        if moved := commits.move_branch(self._project, task.branch, _change(task).commit, None):
            with self._store.changing_task(name, "task-done") as done:
                done.take_as_placed()
                done.to_land, done.dropped = False, False
        return moved

    def land(self, name: str, into: str, tip: str | None) -> bool:
        task = self._store.task(name)
        if moved := self._move_into(into, tip, _change(task).commit):
            self._record_landing(task, into)
        return moved

    def rebase(self, names: Sequence[str], old: str) -> bool:
        group = [self._store.task(name) for name in names]
        last, new = group[-1], _change(group[-1]).commit
        if last.into:
            moved = self._move_into(last.into, old, new)
        else:
            is_free = not branches.checked_out(self._project, last.branch)
            moved = is_free and commits.move_branch(self._project, last.branch, new, old)
        if moved:
            self._record_rebase(group)
        return moved

    def catch_up(self, branch: str) -> bool:
        """Record a move of the branch that was made but not recorded, and say whether there was one.

        Nothing else may land on a branch before this, or the commit would belong to no task.
        """
        now = self._store.snapshot()
        intended = now.queue.branches.get(branch, [])[-1:]
        for task in now.tasks.values():
            if task.change is None:
                continue
            if task.into is None and task.change.commit in intended and self._has(branch, task.change):
                if task.to_land or task.placed is None:
                    self._record_landing(task, branch)
                    return True
            elif task.sync_to and branch == (task.into or task.branch):
                last = now.synced_with(task)[-1]
                if last.change != last.placed and branches.tip(self._project, branch) == _change(last).commit:
                    self._record_rebase(now.synced_with(task))
                    return True
                return False
        return False

    def _has(self, branch: str, change: TaskCommit) -> bool:
        tip = branches.tip(self._project, branch)
        return tip is not None and history.contains(self._project, tip, change.commit)

    def _move_into(self, into: str, old: str | None, new: str) -> bool:
        """Move an `--into` branch. Either commit marks it as ours until the move is known to have happened."""
        branches.require_ours(self._project, self._store.queue(), into)  # A review may have taken long.
        with self._store.changing_queue("branch-moving") as queue:
            queue.branches[into] = [old, new] if old else [new]
        return commits.move_branch(self._project, into, new, old)

    def _record_landing(self, task: QueuedTask, into: str) -> None:
        change = _change(task)
        self._follow(task)
        with self._store.ledger.write() as tx:
            done, queue = self._store.task(task.name), self._store.queue()
            done.change, done.into, done.to_land, done.dropped, done.hold = change, into, False, False, None
            done.take_as_placed()
            done.position = 1 + max(each.position for each in self._store.tasks())
            done.note = f"Done: {into} had its change already" if change.commit == change.base else None
            queue.branches[into] = [change.commit]
            self._store.save_queue(tx, queue, "branch-moved")
            self._store.save_task(tx, done, "task-done")

    def _record_rebase(self, group: Sequence[QueuedTask]) -> None:
        target = next(task.sync_to for task in group if task.sync_to)
        for task in group:
            if task.into:
                self._follow(task)
        with self._store.ledger.write() as tx:
            for task in [self._store.task(each.name) for each in group]:
                change = _change(task)
                task.take_as_placed()
                task.origin, task.sync_to, task.hold = target, None, None
                if change.commit == change.base:
                    task.take_as_merged()
                self._store.save_task(tx, task, "task-synced")
            if into := group[-1].into:
                queue = self._store.queue()
                queue.branches[into] = [_change(group[-1]).commit]
                self._store.save_queue(tx, queue, "branch-moved")

    def _follow(self, task: QueuedTask) -> None:
        """Put a landed task's own branch at its commit, unless someone has taken that branch over."""
        old = task.placed.commit if task.placed else None
        if old is None or not branches.why_not_movable(self._project, task.branch, old):
            commits.move_branch(self._project, task.branch, _change(task).commit, old)


def _change(task: QueuedTask) -> TaskCommit:
    assert task.change, "a branch is moved only to a stored commit"
    return task.change
