"""Decides whether a reviewer's answer counts, and records it. Launched reviewers and subagents both end here."""

from mandatemarshal.base import caches, clock, text
from mandatemarshal.base.records import Hold, Route
from mandatemarshal.gate import carrying, coverage
from mandatemarshal.gate.account import Account, Note, Ruling
from mandatemarshal.ledger.database import Transaction
from mandatemarshal.runs import authorship, events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.review import Judgement, Review
from mandatemarshal.runs.run import LaunchRecord, Run
from mandatemarshal.worktree.candidate import unfold
from mandatemarshal.worktree.entries import GITLINK


def accept(
    handle: RunHandle, thread: str, judgement: Judgement | None, launch: LaunchRecord, fault: Hold | None
) -> None:
    """Close a review, once the worktree has been observed again. `fault` says what was wrong with the launch.

    A PASS counts only from a faultless launch, on a review that is still open (R4, R11). An objection counts even if
    it comes late (R5). Whatever does not count spends no round (R7).
    """
    run = handle.run
    is_latest = run.review_thread == thread
    hold = fault
    if hold is None and not (is_latest and run.phase == "reviewing"):
        hold = _changed(handle, thread)
    objections = ("FIX",) if run.question else ("FIX", "ESCALATE")  # A run has one open question at a time.
    if judgement and (hold is None or judgement.settled(run.findings).verdict in objections):
        _record(handle, thread, judgement, launch)
    elif is_latest:
        handle.record(events.ReviewDropped())
    if hold and (is_latest or handle.run.review is None):  # Otherwise a later reviewer decides the run.
        handle.hold(hold)


def _changed(handle: RunHandle, thread: str) -> Hold:
    review = handle.run.review_by(thread)
    if review and review.candidate_id == handle.candidate.id:
        what = "run's packet, base or contracts"
    else:
        what = "workspace" if handle.run.origin else "worktree"
    return Hold("RUN_RECEIPT_CHANGED_DURING_REVIEW", f"The {what} changed during the review, which voids it.")


def _record(handle: RunHandle, thread: str, judgement: Judgement, launch: LaunchRecord) -> None:
    """Record a verdict that we observed or witnessed. Only an observed PASS opens the gate; any other shuts it (G2)."""
    review, settled = handle.run.review_by(thread), judgement.settled(handle.run.findings)
    base = handle.base if review is handle.run.review else None
    uncommitted = _left_uncommitted(handle, review) if review else []
    tree = "" if review is None else review.content if uncommitted else review.tree
    passed = None
    if review and review.trust == "observed" and settled.verdict == "PASS":
        passed = coverage.Pass(
            run_id=handle.run.id,
            base=handle.base,
            tree=tree,
            candidate_id=review.candidate_id,
            at=clock.stamp(),
            shown=review.shown,
            checks=[result.spec for result in handle.run.checks],
            rules=[rule.id for rule in handle.in_force.rules],
            host=launch.host,
            requested=launch.requested or Route(),
            observed=launch.observed,
            uncommitted=uncommitted[:5],
            account=_account(handle.run, settled),
        )

    # Two of the queue's tasks may come to the same bytes, and an implementer may change nothing.
    is_about_objective = handle.run.builds and (handle.run.place == "ref" or tree == handle.base.tree)
    only_run = handle.run.id if is_about_objective else None

    def tell_the_gate(tx: Transaction) -> None:
        if passed:
            coverage.record_pass(tx, handle.store.project, passed)
        elif review and settled.verdict == "FIX":
            coverage.record_fix(tx, handle.store.project, tree, base, only_run)
        elif review and settled.verdict == "ESCALATE":
            coverage.undo_passes(tx, handle.store.project, tree, base, only_run)

    handle.record(events.ReviewVerdict(thread, settled), also=tell_the_gate)
    if review and base and settled.verdict != "PASS" and not is_about_objective:
        carrying.void_parts(handle.ledger, handle.store, base, tree)


def _account(run: Run, said: Judgement) -> Account:
    """What a PASS keeps for a pull request's text. The run itself may go on to other bytes."""
    put_right = {each.finding_id for each in said.earlier if each.settled}
    remarks = [*(each for each in run.findings if each.is_open and each.id not in put_right), *said.findings]
    warnings = {(each.reference, each.message): None for each in remarks if each.severity == "warning"}
    overruled = {(each.reference, each.message): each.overruled for each in run.findings if each.overruled}
    return Account(
        objective=run.objective and text.redact(text.opening(run.objective, 4000)),
        reason=said.reason,
        residual_risk=said.residual_risk,
        checks=run.checks,
        signals=run.signals,
        warnings=[Note(*key) for key in warnings] + [Note(each.reference, each.message) for each in run.warnings],
        overruled=[Note(*key, note) for key, note in overruled.items()],
        decisions=[
            Ruling(each.escalation.conflict.why_conflict, each.note)
            for each in run.questions
            if each.note and each.decision != "fix"
        ],
    )


def _left_uncommitted(handle: RunHandle, review: Review) -> list[str]:
    """Return the edited and new files in submodules that the reviewer saw. A commit here would hold only the rest.

    A tool's new cache or log there counts only if this run made it.
    """
    store, baseline = handle.store, handle.run.baseline
    changes = store.changes(unfold(store, review.tree, review.content), review.content) if store.project.git_dir else []
    written = set(authorship.changed_paths(store, baseline.tree, review.content) if changes and baseline else ())
    return [
        text.storable(path)
        for path, before, _ in changes
        if path in written or (not before.startswith(GITLINK) if before else not caches.is_by_product(path))
    ]
