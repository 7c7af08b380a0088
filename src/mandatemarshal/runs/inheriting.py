"""What a run takes over from other runs on the same work, so that a second review gets round nothing (R5, R6, T3).

A commit, the worktree around it and a change in a workspace are different bytes, and so are reviewed in different runs.
Each takes over the other's open findings and spent rounds, and waits while a reviewer's question about it is open.
"""

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate.review_base import edited_lines
from mandatemarshal.rules import path_waivers
from mandatemarshal.runs import authorship, events, storage, table
from mandatemarshal.runs.escalation import Question
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.review import Finding
from mandatemarshal.runs.run import Run, Task
from mandatemarshal.runs.verify.checks import packet_checks
from mandatemarshal.worktree import git
from mandatemarshal.worktree.store import Store

_MOST_CAUTIONS = 50
_MOST_RECENT = 10


def sources(handle: RunHandle) -> list[Run]:
    """Return the runs that this one takes over from. Refuses if one of them has a question that it must wait for."""
    run = handle.run
    live = [other for other in storage.live_from(handle.ledger, run.worktree) if other.id != run.id]
    if run.builds:
        found = [other for other in live if _was_judged(other) and _is_built_on(handle, other)]
    else:
        found = [other for other in live if _is_same_work(handle, other)]
        found += _last_on_same_files(handle) + _in_other_worktrees(handle)
    found = list({other.id: other for other in found + _in_workspaces(handle)}.values())
    for other in found:
        if other.live:
            events.require_rulings(other)
        question = other.question
        if question and (question.escalation.source == "reviewer" or question.code == events.ROUNDS_EXHAUSTED):
            cause = f"run {other.id} waits for the Owner: {question.escalation.conflict.why_conflict}"
            raise table.refusal(
                "OWNER_DECISION_PENDING", cause, "Tell the Owner, who answers in `mandatemarshal inbox`."
            )
    return found


def inherit(handle: RunHandle) -> None:
    """Record what the observed run takes over, and end the reviews of earlier commits, which it replaces."""
    for other in sources(handle):
        run = handle.run
        happened: list[events.Event] = []
        task = run.task if run.task and run.builds else _task_after(run.task or Task(builds=False), other)
        if task != run.task:
            happened.append(events.TaskSet(task))
        taken = events.RunInherited(
            other.id,
            findings=_new_findings(run, other),
            cautions=[words for words in _cautions(task, other) if words not in run.cautions][-_MOST_CAUTIONS:],
            excused=sorted(_excused(handle, other) - run.waived),
            fix_rounds=max(0, _rounds(other) - _rounds(run)) if other.id not in run.inherited_from else 0,
        )
        if other.id not in run.inherited_from or taken != events.RunInherited(other.id):
            happened.append(taken)
        if not run.question and (refused := _refused_copy(handle, other)):
            happened.append(events.Escalated(refused))
        if happened:
            handle.record(*happened)
        if _replaces(run, other):
            RunHandle(handle.ledger, other).record(events.RunAborted())


def _replaces(run: Run, other: Run) -> bool:
    """Whether the other run is the live review of an earlier commit, which ends once this one has taken over."""
    is_earlier_review = other.reviews_commit and other.live and other.worktree == run.worktree
    return is_earlier_review and not (other.question or run.builds)


def _was_judged(run: Run) -> bool:
    return run.candidate is not None and bool(run.findings or run.questions)


def _is_built_on(handle: RunHandle, other: Run) -> bool:
    """Whether an implementer starts from unreviewed edits that the other run reviews. Our review will cover them."""
    if not (other.place == "here" or other.reviews_commit):
        return False
    return _overlaps(handle, other, authorship.changed_paths(handle.store, handle.base.tree, _given(handle)))


def _given(handle: RunHandle) -> str:
    """Return the tree that the run was given: to review, or to build on in a workspace."""
    run = handle.run
    return (run.origin.candidate if run.builds and run.origin else handle.candidate).content


def _in_workspaces(handle: RunHandle) -> list[Run]:
    """Return the runs that did not deliver their change, and whose files are here all the same, as by `run apply`."""
    run, ledger, here = handle.run, handle.ledger, handle.run.worktree
    newest = storage.recently_started(ledger, _MOST_RECENT)
    aborted = [other for other in newest if other.phase == "aborted" and other.ended_by != "marshal"]
    # What passed on a branch of its own has left the checkout's copy as it was.
    passed = [other for other in newest if other.phase == "completed" and other.place not in ("branch", "ref")]
    settled = {run_id for other in passed for run_id in other.inherited_from}
    return [
        other
        for other in storage.all_live(ledger) + aborted
        if other.project == run.project and other.id != run.id and other.destination and _was_judged(other)
        if other.id not in settled or (other.live and other.question)
        if _has_its_files(handle, _given(handle), other, edited_too=bool(other.applied) and other.worktree == here)
    ]


def _has_its_files(handle: RunHandle, ours: str, other: Run, *, edited_too: bool = False) -> bool:
    """Whether our tree has files that the other run's implementers wrote, as they left them, white space aside.

    With `edited_too`, half of their edited lines will do, or any edit while the Owner has yet to answer about them.
    """
    assert other.origin and other.candidate
    store, base = handle.store, handle.base.tree
    before, theirs = other.origin.candidate.content, other.candidate.content
    try:
        shared = set(authorship.changed_paths(store, base, ours))
        if shared:
            shared &= _written(store, before, theirs)
        if not shared:
            return False
        if (edited_too and other.question and other.live) or shared.isdisjoint(_differing(store, theirs, ours)):
            return True
        lines = {each for each in edited_lines(store, before, theirs) if each[0] in shared} if edited_too else set()
        return bool(lines) and 2 * len(lines & edited_lines(store, base, ours)) >= len(lines)
    except Refusal:  # Its trees are no longer kept.
        return False


def _written(store: Store, old: str, new: str) -> set[str]:
    """Return the changed paths. A new empty file, such as `__init__.py`, is nobody's work unless there is no other."""
    paths = set(authorship.changed_paths(store, old, new))
    added = {change.path for change in store.changes(old, new) if change.before is None}
    return paths - (added - _differing(store, old, new)) or paths


def _refused_copy(handle: RunHandle, other: Run) -> Question | None:
    """Return the question to which the Owner said no, if this is the other run's change on another base."""
    run = handle.run
    if run.builds and run.phase != "verified":
        return None  # Its implementer may be there to put that right.
    if not run.builds and other.id in run.inherited_from:
        return None
    if not (other.destination and other.candidate and other.candidate.id != handle.candidate.id):
        return None  # For the very same bytes, verification asks it.
    asked = storage.question_on(handle.ledger, run, other.candidate.id)
    if not asked or other.question or (run.builds and any(asked.escalation == own.escalation for own in run.questions)):
        return None
    return asked if _has_its_files(handle, handle.candidate.content, other) else None


def _is_same_work(handle: RunHandle, other: Run) -> bool:
    """Whether what was found in another live run bears on this one."""
    if other.place == "here" and handle.run.reviews_commit:
        return True
    return (other.place == "here" or other.reviews_commit) and _overlaps(handle, other)


def _last_on_same_files(handle: RunHandle) -> list[Run]:
    """Return the ended runs that changed some of the same files, back to the last PASS or the Owner's last abort."""
    run = handle.run
    found: list[Run] = []
    recent = storage.recently_ended(handle.ledger, run.worktree, ("here", "checkout", "nowhere"), _MOST_RECENT)
    if run.place == "here" and not any(map(_binds_the_worktree, recent)):
        return []
    # What we aborted ourselves was replaced by a run that has all that it had.
    for other in (each for each in recent if each.ended_by != "marshal" and _overlaps(handle, each)):
        if other.phase == "completed":
            # If the base has not moved, it passed with other files beside the commit, and so does not cover it.
            has_same_base = other.terms is not None and other.terms.base.tree == handle.base.tree
            return [*found, other] if run.place == "nowhere" and has_same_base else found
        if run.place == "nowhere" or _binds_the_worktree(other):
            found.append(other)
        if other.ended_by == "owner":
            break
    return found


def _binds_the_worktree(ended: Run) -> bool:
    """Whether an aborted run leaves more to the worktree's next run than `storage.started_after` passes on."""
    is_the_owners = ended.place == "here" and ended.ended_by != "owner" and bool(ended.task and ended.task.of_owner)
    return ended.phase == "aborted" and (ended.reviews_commit or is_the_owners)


def _in_other_worktrees(handle: RunHandle) -> list[Run]:
    """Return the runs on this very work in the project's other worktrees that are live, or that an agent aborted."""
    run, ledger = handle.run, handle.ledger
    newest = storage.recently_started(ledger, _MOST_RECENT)
    aborted = [other for other in newest if other.phase == "aborted" and other.ended_by not in ("owner", "marshal")]
    return [
        other
        for other in storage.all_live(ledger) + aborted
        if other.project == run.project and other.worktree != run.worktree and other.place in ("here", "nowhere")
        if other.candidate and _is_copy(handle, RunHandle(ledger, other))
    ]


def _is_copy(handle: RunHandle, other: RunHandle) -> bool:
    """Whether one change has all of the other, white space aside, or is the commit that the other has checked out.

    A path in common is not enough here: sessions in two worktrees often change one file for different ends.
    """
    try:
        ours, theirs = set(handle.changed), set(other.changed)
        if ours.isdisjoint(theirs):
            return False
        if handle.run.reviews_commit and git.resolve(other.store.project, "HEAD") == handle.candidate.head:
            return True
        differing = _differing(handle.store, other.candidate.content, handle.candidate.content)
    except Refusal:  # Its worktree or its commit is gone.
        return False
    return ours.isdisjoint(differing) or theirs.isdisjoint(differing)


def _differing(store: Store, one: str, other: str) -> set[str]:
    """Return the paths in which two trees differ by more than white space."""
    listing = store.git("diff-tree", "-r", "-z", "--numstat", "-w", "--ignore-blank-lines", one, other)
    counts = (line.split("\t", 2) for line in git.split(listing))
    return {path for added, removed, path in counts if (added, removed) != ("0", "0")}


def _overlaps(handle: RunHandle, other: Run, paths: list[str] | None = None) -> bool:
    """Whether the other run changes any of these paths. By default they are those that this run changes."""
    ours = set(handle.changed if paths is None else paths)
    if other.candidate is None or not ours:
        return False
    try:
        return not ours.isdisjoint(RunHandle(handle.ledger, other).changed)
    except Refusal:  # Git has pruned its commit.
        return other.live


def _task_after(task: Task, other: Run) -> Task:
    """Return the task with the Owner's checks and choices added, and with what it leaves unsaid filled in."""
    theirs = other.task or Task(builds=False)
    of_packet = packet_checks(other) if other.phase != "completed" else []  # A completed run's may be only implied.
    their_checks = theirs.checks + [spec.command for spec in of_packet if spec.expected_exit == 0]
    is_binding = theirs.of_owner and other.ended_by != "owner"
    checks = list(dict.fromkeys(task.checks + their_checks)) if is_binding else task.checks or their_checks
    return msgspec.structs.replace(
        task,
        objective=task.objective or other.objective,
        checks=checks,
        found_checks=[] if checks else list(dict.fromkeys(task.found_checks + theirs.found_checks)),
        max_fixes=min(task.max_fixes, theirs.max_fixes) if is_binding else task.max_fixes,
        host=task.host or theirs.host,
        effort=task.effort or theirs.effort,
        of_owner=task.of_owner or is_binding,
    )


def _new_findings(run: Run, other: Run) -> list[Finding]:
    """Return the other run's findings that this one lacks: the open ones, and those that the Owner overruled."""
    if other.ended_by == "owner":
        return []
    had = [finding for finding in run.findings if not finding.settled or other.id in run.inherited_from]
    known = {(finding.reference, finding.message) for finding in had}
    is_passed = other.phase == "completed"
    keeps_its_disputes = other.live and not _replaces(run, other)  # Then the inbox has them already.
    return [
        msgspec.structs.replace(finding, dispute=None) if keeps_its_disputes else finding
        for finding in other.findings
        if finding.overruled or (finding.is_open and not is_passed)
        if (finding.reference, finding.message) not in known
    ]


def _cautions(task: Task, other: Run) -> list[str]:
    """Return, for the reviewer, what else was wrong in the other run."""
    if other.phase == "completed":
        return []
    faults = [breach.message for breach in other.sent_back + other.misconduct]
    for question in other.questions:
        if question.decision != "continue":
            is_refused = question.decision == "fix" or other.ended_by == "owner"
            fate = "The Owner did not allow this" if is_refused else "This waits for the Owner"
            note = f" The Owner's note: {question.note}" if question.note else ""
            faults.append(f"{fate}: {question.escalation.conflict.why_conflict}{note}")
    if other.task and other.task.of_owner and other.objective not in (None, task.objective):
        faults.append(f"The Owner's objective was: {text.opening(other.objective or '', 2000)}")
    return other.cautions + [f"In another run on this work: {fault}" for fault in faults]


def _excused(handle: RunHandle, other: Run) -> set[str]:
    """Return the Owner's waivers for those protected paths that are exactly as the other run had them."""
    keys = other.waived
    if other.phase == "completed" and other.place == "here":
        keys |= path_waivers.of_last_run(handle.ledger, other.worktree)
    if not keys or other.phase == "aborted" or other.candidate is None:
        return set()
    edited = set(authorship.changed_paths(handle.store, other.candidate.content, handle.candidate.content))
    same = [path for path in handle.changed if path not in edited]
    return keys & {path_waivers.key(rule.id, path) for rule in handle.in_force.rules for path in same}


def _rounds(run: Run) -> int:
    """Return the fix rounds that count against the bound. A PASS or the Owner's abort ends the count."""
    return 0 if run.phase == "completed" or run.ended_by == "owner" else run.fix_rounds - run.rounds_forgiven
