"""Finds the commit that a task's change goes on top of, and asks the gate about it."""

from collections.abc import Sequence
from itertools import chain

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import decision, history
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.queue import branches
from mandatemarshal.queue.records import Queue, QueuedTask, StartPoint
from mandatemarshal.workspaces import commits
from mandatemarshal.worktree.store import Store

MENDED_BY_A_RUN = (
    "GATE_NOT_REVIEWED",
    "GATE_HISTORY_UNSEEN",
    "GATE_FIX_STANDS",
    "GATE_CHECK_FAILED",
    "GATE_CONTRACT_CONFLICT",
)
"""The gate's holds that a new run can lift. For any other, no model is paid (E1)."""
_USE_INTO = "`mandatemarshal queue run --into BRANCH` lands them one at a time, and resolves what overlaps."


class Bases:
    def __init__(self, ledger: Ledger, objects: Store, *, confined: bool) -> None:
        self._ledger, self._objects, self._project, self._confined = ledger, objects, objects.project, confined

    def judge(self, commit: str, checks: Sequence[CheckSpec] = ()) -> Hold | None:
        """Why the gate does not cover a commit, or one of these checks fails on it (Q2)."""
        checking: Checking = "confined" if self._confined else "as-caller"
        return decision.check(self._ledger, self._project, commit, checking=checking, also=list(checks)).hold

    def needs_review(self, commit: str) -> bool:
        """Whether a commit that tasks start from must be reviewed first. Refuses if a review would not help."""
        hold = self.judge(commit)
        if hold and hold.code not in MENDED_BY_A_RUN:
            raise Refusal(hold.code, f"no task can start from {commit[:10]}: {hold.message}")
        return hold is not None

    def require_covered(self, commit: str, what: str, next_step: str) -> None:
        if hold := self.judge(commit):
            raise Refusal("QUEUE_BASE_NOT_COVERED", f"{what} is not covered: {first_sentence(hold)}", next_step)

    def end_of(self, queue: Queue, into: str) -> tuple[str | None, str]:
        """The tip of an `--into` branch, and the commit that the next task lands on.

        That is the queue's origin if the branch is yet to be made, or if the origin has taken all of it in.
        """
        assert queue.origin
        tip = branches.require_ours(self._project, queue, into)
        if tip is None or branches.has_taken_in(self._objects, queue.origin.commit, tip):
            return tip, queue.origin.commit
        return tip, tip

    def require_on(self, onto: str, into: str, earlier: QueuedTask, above: Sequence[QueuedTask]) -> None:
        """Refuse unless the commit has an earlier task's work, if only as the tasks `above` that one left it."""
        assert earlier.placed
        commit = earlier.placed.commit
        later = (each.placed.commit for each in above if each.placed)
        holders = chain([commit], (each for each in later if history.contains(self._project, each, commit)))
        if not any(each == onto or branches.has_taken_in(self._objects, onto, each) for each in holders):
            cause = f"it follows {earlier.name}, whose commit {commit[:10]} is not on {into}"
            next_step = "Merge that work first, or give --into the branch that has it."
            raise Refusal("QUEUE_PREDECESSOR_ELSEWHERE", cause, next_step)

    def stacked(self, origin: StartPoint, earlier: Sequence[QueuedTask], present: str | None = None) -> str:
        """A covered commit with the work of all these tasks: the origin, one task's commit, or a merge of several.

        The merge `present` is kept if it still joins the same commits.
        """
        project = self._project
        tips = {
            (None if each.into else branches.tip(project, each.branch)) or each.placed.commit: each.name
            for each in earlier
            if each.placed
        }
        heads = [head for head in tips if not branches.has_taken_in(self._objects, origin.commit, head)]
        if not heads:
            return origin.commit
        # Work that the origin has taken in is found only there.
        heads = branches.independent(project, heads if len(heads) == len(tips) else [*heads, origin.commit])
        names = text.listed([tips.get(head, origin.branch or "HEAD") for head in heads])
        if len(heads) == 1:
            self.require_covered(heads[0], f"the branch of {names}", "Run `mandatemarshal review` on that branch.")
            return heads[0]
        if present and branches.parents(project, present) == heads:
            return present
        tree, conflicts = branches.combine(self._objects, heads)
        if conflicts:
            cause = f"the tasks that it follows ({names}) conflict in {text.listed(conflicts)}"
            raise Refusal("QUEUE_BASE_CONFLICT", cause, _USE_INTO)
        merge = commits.commit(self._objects, tree, heads, f"Merge {names}\n")
        self.require_covered(merge, f"the merge of the tasks that it follows ({names})", _USE_INTO)
        return merge


def first_sentence(hold: Hold) -> str:
    """The gate's reason without its advice, which is for someone with the commit checked out."""
    return hold.message.rpartition(". ")[0] or hold.message
