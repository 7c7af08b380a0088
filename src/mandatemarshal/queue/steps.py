"""Takes one step of the queue. A commit is stored before a branch moves to it, and only a covered one is (Q2)."""

from collections.abc import Sequence
from typing import Protocol

from mandatemarshal.base import errors, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.ledger.database import Transaction
from mandatemarshal.queue import branches
from mandatemarshal.queue.bases import MENDED_BY_A_RUN, Bases, first_sentence
from mandatemarshal.queue.placing import Placing
from mandatemarshal.queue.records import QueuedTask, TaskCommit
from mandatemarshal.queue.schedule import INTERRUPTED, QueueStep
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs import opening, packet, storage
from mandatemarshal.runs.run import Breach, Destination, Run, Task
from mandatemarshal.runs.updates import Reporter
from mandatemarshal.workspaces import commits
from mandatemarshal.workspaces.merging import Merged
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store


class _Waits(Exception):
    """A run stopped short of its end. The run says why, so the step just ends."""


class RunJobs(Protocol):
    """The use cases that launch roles. With `confined`, no check runs outside a sandbox."""

    def resume(self, run_id: str, confined: bool) -> None:
        """Take a run as far as it goes."""

    def review(self, commit: str, confined: bool) -> tuple[str | None, Hold | None]:
        """Do what `review --commit` does. Returns the id of its run, if it needed one, and why it did not pass."""


class Steps:
    def __init__(self, store: QueueStore, project: Project, jobs: RunJobs, reporter: Reporter) -> None:
        self._store, self._project, self._jobs, self._reporter = store, project, jobs, reporter
        self._objects, self._placing = Store(project), Placing(store, project)
        self._now = store.snapshot()
        self._queue = self._now.queue
        # One task's checks run on the commits of others, so any task from a sandbox confines them all (T4).
        self._confined = self._queue.confined or any(task.confined for task in self._now.tasks.values())
        self._bases = Bases(store.ledger, self._objects, confined=self._confined)

    def take(self, step: QueueStep) -> None:
        """Take the step. Whatever refuses it holds its task, and no other."""
        try:
            match step.kind:
                case "review-start":
                    self._review_start()
                case "build":
                    self._build(self._now.tasks[step.task])
                case "land":
                    self._land(self._now.tasks[step.task])
                case "sync":
                    self._sync(self._now.tasks[step.task])
        except _Waits:
            return
        except (Refusal, OSError) as error:
            refusal = error if isinstance(error, Refusal) else errors.from_os_error(error)
            self._store.hold(step.task, Hold(refusal.code, text.sentence(text.storable(refusal.message))))

    def _review_start(self) -> None:
        """Review a commit that tasks would start from, once for them all."""
        commit = self._queue.unreviewed[0]
        self._reporter.on_step("verifying", f"The tasks start from {commit[:10]}, which needs a review first")
        run_id, hold = self._jobs.review(commit, self._confined)
        if hold and hold.code == INTERRUPTED:
            return
        hold = hold or self._bases.judge(commit)
        with self._store.changing_queue("start-reviewed") as queue:
            queue.open_run = run_id if hold else None
            if hold:
                message = f"No task can start, because the review of {commit[:10]} did not pass. {hold.message}"
                queue.hold = Hold("QUEUE_START_NOT_COVERED", message)
            else:
                queue.unreviewed = queue.unreviewed[1:]

    def _build(self, task: QueuedTask) -> None:
        if task.open_run is None:
            self._reporter.on_step("starting", f"Starting: {text.opening(task.title, 200)}")
            origin, earlier = self._queue.origin, self._now.predecessors(task)
            assert origin
            if into := self._queue.into:
                _, base = self._end_for(task, into)
            elif (base := self._bases.stacked(origin, earlier)) != origin.commit:
                origin = earlier[0].origin or origin
            task.origin = origin
            self._open(task, base, task.checks)
        self._finish_run(task.name)

    def _land(self, task: QueuedTask) -> None:
        """Put the task's commit on its own branch and, with `--into`, on the end of that one.

        If the branch turns out to have moved, the step is simply due again.
        """
        self._reporter.on_step("landing")
        into = self._queue.into
        if into and self._placing.catch_up(into):
            return
        if task.open_run:
            task = self._finish_run(task.name)
        assert task.change
        if into:
            tip, onto = self._end_for(task, into)
            self._bring_onto(task, onto, self._now.landed_on(into) if onto == tip else [])
            self._require_wanted(task)
            self._placing.land(task.name, into, tip)
            return
        self._bring_onto(task, task.change.base, [])
        self._require_wanted(task)
        if not self._placing.on_own_branch(task.name):
            cause = f"its work passed, but someone else has made the branch {task.branch}"
            raise Refusal("BRANCH_EXISTS", cause, "Rename or delete that branch.")

    def _sync(self, task: QueuedTask) -> None:
        """Rebase a task's branch, or all the tasks of its `--into` branch, and move the branch at the end."""
        self._reporter.on_step("rebasing")
        branch, group = task.into or task.branch, self._now.synced_with(task)
        if self._placing.catch_up(branch):
            return
        assert task.sync_to and task.change and group[-1].placed
        names, old = [each.name for each in group], group[-1].placed.commit
        if any(run.phase == "aborted" for name in names if (run := self._now.open_runs.get(name))):
            self._store.end_sync(names, "Left as it was: its rebase was aborted")
            return
        if reason := branches.why_not_movable(self._project, branch, old):
            self._store.end_sync(names, reason)
            return
        earlier = [] if task.into else self._now.predecessors(task)
        onto = self._bases.stacked(task.sync_to, earlier, task.change.base)
        if lost := self._left_behind(group[0], old, onto):
            self._store.end_sync(names, f"Left as it is: {branch} has {lost[:10]}, which is no task's commit")
            return
        for number, each in enumerate(group):
            onto = self._bring_onto(each, onto, group[:number]).commit
        if self._store.task(task.name).sync_to:  # Otherwise the rebase was given up meanwhile.
            self._placing.rebase(names, old)

    def _left_behind(self, first: QueuedTask, old: str, onto: str) -> str | None:
        """A commit that replaying only the tasks would drop: the user's own, or a cleared task's (W5)."""
        assert first.origin
        below, of_tasks = [first.origin.commit], set()
        for task in self._now.tasks.values():
            if task.placed:
                of_tasks |= {task.placed.commit, *task.placed_before}
                below += [task.placed.commit] if task.merged else []
        return branches.left_behind(self._objects, old, onto, below, of_tasks)

    def _bring_onto(self, task: QueuedTask, onto: str, below: Sequence[QueuedTask]) -> TaskCommit:
        """Make the task's change one covered commit on `onto`, on which the checks of the tasks `below` pass too.

        The gate carries the review if it can. If not, one new run mends the change and has it reviewed.
        """
        task = self._finish_run(task.name) if task.open_run else task
        sources = {command: each.name for each in (*below, task) for command in each.passed_checks}
        due = [CheckSpec(command, f"task {name}") for command, name in sources.items()]
        for is_mended in (False, True):
            assert task.change
            merged = branches.replay(self._objects, task.change, onto)
            if merged.conflicts:
                why = f"It conflicts in {text.listed(merged.conflicts)}"
            else:
                change = self._committed(task, onto, merged.tree)
                if (hold := self._bases.judge(change.commit, due)) is None:
                    return self._stored(task, change)
                why = _why_not_carried(hold)
                if is_mended or hold.code not in MENDED_BY_A_RUN:
                    cause = f"its work passed, but cannot land as commit {change.commit[:12]}"
                    raise Refusal(hold.code, f"{cause}: {hold.message}")
            self._reporter.on_step("mending", f"{why}, so it gets a new run")
            self._open(task, onto, list(sources), merged)
            task = self._finish_run(task.name)
        raise AssertionError("a mended change is on `onto`, so it cannot conflict")

    def _committed(self, task: QueuedTask, onto: str, tree: str) -> TaskCommit:
        assert task.change
        if task.change.base == onto:
            return task.change
        if tree == branches.tree_of(self._project, onto):
            return TaskCommit(onto, onto)
        return TaskCommit(onto, commits.commit(self._objects, tree, [onto], commits.message_for(task.objective)))

    def _stored(self, task: QueuedTask, change: TaskCommit) -> TaskCommit:
        if change != task.change:
            branches.keep_latest(self._project, task.name, change.commit)
            with self._store.changing_task(task.name, "task-carried") as stored:
                stored.change = change
        return change

    def _open(self, task: QueuedTask, base: str, commands: list[str], merged: Merged | None = None) -> None:
        """Open a run on `base`: the task's first, or one that starts from its change as `merged` there."""
        ledger = self._store.ledger
        last = storage.load(ledger, task.runs[-1]) if task.runs else None
        given = packet.compose(task.objective, task.own) if task.own else None
        asked = Task(True, task.objective, commands, host=self._queue.host, effort=self._queue.effort)
        asked.of_owner = task.of_owner

        def remember(tx: Transaction, run: Run) -> None:
            stored = self._store.task(task.name)
            if stored.dropped or (stored.objective, stored.after) != (task.objective, task.after):
                raise _Waits
            stored.origin, stored.open_run, stored.runs = task.origin, run.id, [*stored.runs, run.id]
            self._store.save_task(tx, stored, "run-opened")

        opening.open_apart(
            ledger,
            self._objects,
            asked,
            opening.at_commit(self._objects, base),
            Destination("ref", name=branches.new_kept_ref(task.name)),
            packet=last.packet if merged and last else given,
            seed=merged.tree if merged else None,
            mend=[_conflict(path) for path in merged.conflicts] if merged else [],
            follows=last if last and last.phase == "aborted" else None,
            agent=task.agent,
            also=remember,
        )

    def _finish_run(self, name: str) -> QueuedTask:
        """Drive the task's open run to its end, and take its commit as the task's change."""
        run_id = self._store.task(name).open_run
        assert run_id
        run = self._driven(run_id)
        if run.phase != "completed":
            if run.live and not (run.hold or run.question):
                raise Refusal("QUEUE_RUN_STOPPED", f"run {storage.short_name(run.id)} stopped without a result")
            raise _Waits
        assert run.delivery and run.delivery.commit
        change = TaskCommit(branches.parents(self._project, run.delivery.commit)[0], run.delivery.commit)
        size = branches.size(self._project, change)
        with self._store.changing_task(name, "run-passed") as task:
            if task.change is None:
                task.passed_checks = _own_commands(run)
            task.change, task.size, task.open_run = change, size, None
        return task

    def _driven(self, run_id: str) -> Run:
        if storage.load(self._store.ledger, run_id).live:
            try:
                self._jobs.resume(run_id, self._confined)
            except Refusal:
                if storage.load(self._store.ledger, run_id).live:  # Otherwise it was aborted meanwhile.
                    raise
        return storage.load(self._store.ledger, run_id)

    def _end_for(self, task: QueuedTask, into: str) -> tuple[str | None, str]:
        """Return `Bases.end_of` the branch, if that is covered and has the work of the tasks that this one follows."""
        tip, onto = self._bases.end_of(self._queue, into)
        for each in self._now.predecessors(task):
            self._bases.require_on(onto, into, each, self._now.landed_after(each))
        if onto == tip and tip not in self._queue.branches.get(into, []):
            self._bases.require_covered(onto, f"the branch {into}", "`mandatemarshal queue run` reviews what is new.")
        return tip, onto

    def _require_wanted(self, task: QueuedTask) -> None:
        """End the step if the task, or its landing, was given up while it was being checked."""
        stored = self._store.task(task.name)
        if stored.dropped or stored.finished or stored.change is None:
            raise _Waits


def _own_commands(run: Run) -> list[str]:
    """The checks that passed in a run and that its task or packet asked for. The gate knows the standing ones."""
    asked = {
        *(run.task.checks if run.task else ()),
        *(item.target for item in (run.packet.verification if run.packet else ())),
    }
    return [check.command for check in run.checks if check.command in asked and check.exit_code == 0]


def _why_not_carried(hold: Hold) -> str:
    if hold.code == "GATE_NOT_REVIEWED":
        return "It changes files that have changed since its review"
    return text.sentence(first_sentence(hold)).rstrip(".")


def _conflict(path: str) -> Breach:
    message = (
        "Your change passed, but the branch below it has changed this file too. Make the file do what both meant,"
        " and remove any conflict markers. Without markers, one side deleted the file or it is not text."
    )
    return Breach("RUN_RECEIPT_CONFLICT_MARKERS", text.storable(path), message)
