"""The steps by which a Parent, or the Owner, takes a run forward."""

import os
from collections.abc import Sequence
from typing import get_args

from mandatemarshal.base import identity, text
from mandatemarshal.base.records import Trust
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import authorship, events, storage, table
from mandatemarshal.runs.escalation import Decision, Escalation, Question
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.packet import Packet, implied
from mandatemarshal.runs.review import Judgement, Verdict
from mandatemarshal.runs.run import Run
from mandatemarshal.worktree.project import Project

TRANSITIONS = (
    "implementer-started",
    "parent-verified",
    "reviewer-started",
    "review-verdict",
    "correction-started",
    "run-completed",
    "run-aborted",
)
_OBSERVING = ("parent-verified", "reviewer-started", "review-verdict", "run-completed")
_NOTE_LIMIT = 4000


def start(ledger: Ledger, project: Project, agent: str | None, by: table.Actor) -> Run:
    run, created = storage.ensure(ledger, project, agent, by)
    if not created:
        raise already_active(run)
    return run


def already_active(run: Run) -> Exception:
    short = storage.short_name(run.id)
    go_on = f"run resume {short}" if run.task else f"run show {short}"
    branch = run.destination.name if run.destination else run.task and run.task.branch
    whose = f", for the branch {branch}" if branch else ""
    next_step = f"Go on with `mandatemarshal {go_on}`, or end it with `mandatemarshal run abort {short}`."
    return table.refusal("ACTIVE_EXISTS", f"{run.worktree} already has the run {run.id}{whose}", next_step)


def advance(
    handle: RunHandle,
    transition: str,
    thread: str | None = None,
    verdict: str | None = None,
    candidate: str | None = None,
) -> None:
    """Record one step as the caller reports it. No check is run."""
    if transition not in TRANSITIONS:
        raise table.refusal("TRANSITION_INVALID", f"the step {transition!r} is not one of {', '.join(TRANSITIONS)}")
    if verdict is not None and verdict not in get_args(Verdict):
        raise table.refusal("VERDICT_INVALID", f"{verdict} is not PASS, FIX or ESCALATE")
    thread = None if thread is None else _filled("threadId", thread, 200)
    if transition in _OBSERVING:
        handle.observe()
        if candidate is not None and candidate != handle.candidate.id:
            raise table.refusal("CANDIDATE_MISMATCH", f"the candidate is {handle.candidate.id}, not {candidate}")
    handle.require_live()
    by = handle.actor
    match transition:
        case "implementer-started":
            start_implementer(handle, _required(thread, transition), by)
        case "parent-verified":
            require_prepared(handle)
            accept(handle, by)
        case "reviewer-started":
            _report_reviewer(handle, thread, by)
        case "review-verdict":
            _report_verdict(handle, thread, verdict, by)
        case "correction-started":
            handle.record(events.CorrectionStarted(by=by))
        case "run-completed":
            complete(handle, by)
        case "run-aborted":
            handle.record(events.RunAborted(by=by))


def attach(handle: RunHandle, packet: Packet, by: table.Actor) -> None:
    """Attach a packet. In a Parent's run, changes count against it from now on, unless an implementer is reported."""
    handle.require_live()
    run = handle.run
    baseline = None if run.baseline or run.builds else authorship.take(handle.store, run, handle.look(), packet)
    happened: list[events.Event] = [events.PacketAttached(packet, baseline, by=by)]
    if run.lane and run.packet and packet.routing.lane not in (run.lane, run.packet.routing.lane):
        reason = packet.routing.reclassification_reason or packet.routing.reason
        happened.append(events.LaneReclassified(run.lane, packet.routing.lane, reason, by=by))
    handle.record(*happened)


def start_implementer(handle: RunHandle, thread: str, by: table.Actor) -> None:
    """Record an implementer that a Parent started. Only the first moves the baseline, so no stray write is forgiven."""
    run = handle.run
    is_first = not (run.implementer or run.origin)
    baseline = authorship.take(handle.store, run, handle.look(), run.packet) if is_first else None
    handle.record(events.ImplementerStarted(thread, baseline, by=by))


def accept(handle: RunHandle, by: table.Actor) -> None:
    """Record `parent-verified` for the observed candidate, or refuse if its evidence is missing."""
    from mandatemarshal.runs.verify import verification

    found = verification.require_evidence(handle)
    handle.record(
        events.ParentVerified(handle.candidate.id, handle.terms, found.warnings, found.facts, found.signals, by=by)
    )


def require_prepared(handle: RunHandle) -> None:
    """Refuse to call a candidate verified before the project's `prepare` commands have run on it."""
    run = handle.run
    if run.phase != "escalated" and not (run.verified or run.prepared) and handle.in_force.prepare:
        cause = "the project's `prepare` commands must run on this candidate first"
        raise table.refusal("EVIDENCE_REQUIRED", cause, f"Run `mandatemarshal run verify {run.id}`.")


def open_review(handle: RunHandle, thread: str, trust: Trust, by: table.Actor, shown: Sequence[str] = ()) -> None:
    started = events.ReviewerStarted(thread, trust, list(shown), by=by)
    table.follow(handle.run.id, handle.run.phase, started.move(handle.run), by)
    authorship.keep_trees(handle.store, handle.run.id, handle.base.tree, handle.candidate.content)
    handle.record(started)


def complete(handle: RunHandle, by: table.Actor) -> None:
    """Complete on the observed candidate. A mandate may be newer than the review, so the bounds are judged again."""
    from mandatemarshal.runs.verify import verification

    table.follow(handle.run.id, handle.run.phase, "complete", by)
    verification.require_evidence(handle)
    handle.record(*implied_packet(handle), events.RunCompleted(by=by))


def implied_packet(handle: RunHandle) -> list[events.Event]:
    """Return the event that gives a passed run the packet that its review implies, if it has none (R8).

    A review that the Parent only reported implies nothing, since we do not know what its reviewer was asked.
    """
    run = handle.run
    if run.packet or not run.review or run.review.trust == "reported":
        return []
    made = implied(run.objective, handle.changed, [result.command for result in run.checks])
    return [events.PacketAttached(made, implied=True)]


def escalate(handle: RunHandle, escalation: Escalation) -> None:
    handle.record(events.Escalated(Question("RUN_RECEIPT_ESCALATED", escalation), by=handle.actor))


def resolve(handle: RunHandle, decision: Decision, note: str) -> None:
    handle.record(events.EscalationResolved(decision, _filled("note", note), by=handle.actor))


def dispute(handle: RunHandle, finding_id: str, evidence: str) -> None:
    handle.record(events.FindingDisputed(finding_id, _filled("evidence", evidence), by=handle.actor))


def rule_on(handle: RunHandle, finding_id: str, note: str, *, overruled: bool) -> None:
    handle.record(events.FindingRuledOn(finding_id, overruled, _filled("note", note), by=handle.actor))


def _report_reviewer(handle: RunHandle, thread: str | None, by: table.Actor) -> None:
    run = handle.run
    if run.review and run.review.trust == "witnessed" and run.review.thread == thread:
        return  # A subagent may have answered before its Parent gets to report that it started.
    events.require_reviewable(run)
    table.follow(run.id, run.phase, "open review", by)
    thread = _required(thread, "reviewer-started")
    if run.review and run.review.trust == "witnessed":
        return  # The hooks have recorded this reviewer under another handle.
    if run.review and run.review.trust == "observed" and run.review.verdict is None:
        next_step = f"Wait for it, or launch another with `mandatemarshal run review {run.id}`."
        raise table.refusal("REVIEW_IN_PROGRESS", "a launched reviewer has this candidate", next_step)
    if thread in (os.environ.get(name) for name in identity.MARKERS if name.endswith("_ID")):
        raise storage.not_fresh(thread, "is the Parent's own")
    open_review(handle, thread, "reported", by)


def _report_verdict(handle: RunHandle, thread: str | None, verdict: str | None, by: table.Actor) -> None:
    if verdict is None:
        raise table.refusal("VERDICT_REQUIRED", "review-verdict needs --verdict PASS, FIX or ESCALATE")
    review = handle.run.review_by(thread) or handle.run.review
    if review and review.trust != "reported":
        if review.verdict != verdict:
            seen = f"answered {review.verdict}" if review.verdict else "has not answered"
            raise table.refusal("VERDICT_MISMATCH", f"the reviewer was {review.trust}, and it {seen}")
        return
    judgement = Judgement(verdict, "", []).settled()  # type: ignore[arg-type]  # `advance` checked the word.
    handle.record(events.ReviewVerdict(thread or handle.run.review_thread or "", judgement, by=by))


def _required(thread: str | None, transition: str) -> str:
    if thread is None:
        raise table.refusal("THREAD_REQUIRED", f"{transition} needs --thread, the host's id for that agent")
    return thread


def _filled(field: str, value: str, limit: int = _NOTE_LIMIT) -> str:
    if not value.strip():
        raise table.refusal("FIELD_EMPTY", f"{field} is empty")
    if len(value) > limit:
        raise table.refusal("FIELD_TOO_LONG", f"{field} has more than {limit} characters")
    return text.redact(text.storable(value.strip()))
