"""Asks the verifiers, runs the checks, and records what follows: the run goes on, goes back, holds or escalates."""

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.runs import authorship, escalation, events, storage, table
from mandatemarshal.runs.escalation import Conflict, Question
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach, Run
from mandatemarshal.runs.verify import checks, verifiers
from mandatemarshal.runs.verify.outcome import Outcome

all_checks, task_checks = checks.required, checks.task_checks


class _Stopped(Exception):
    """The run has been held or escalated."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def verify(handle: RunHandle, *, prepare: bool = False) -> bool:
    """Run whatever has not yet passed on the observed candidate. Returns whether all is well, or records what isn't."""
    try:
        _enforce(handle)
        failures = (checks.prepare(handle) if prepare else []) or checks.run_due(handle)
        outcome = _enforce(handle)  # The commands may have changed the candidate.
    except checks.Held as held:
        handle.hold(held.hold)
        return False
    except _Stopped:
        return False
    if faults := outcome.breaches + failures:
        if any(breach.strays for breach in faults):  # What is about to be undone may be a person's.
            authorship.keep_trees(handle.store, handle.run.id, handle.candidate.content)
        handle.record(events.SentBack(faults, outcome.facts))
    elif handle.run.hold:
        handle.record(events.RunResumed())
    return not faults


def screen(handle: RunHandle) -> bool:
    """Whether the run may go on: the last implementer left nothing that holds the run or needs the Owner."""
    try:
        _enforce(handle)
    except _Stopped:
        return False
    return True


def require_evidence(handle: RunHandle) -> Outcome:
    """What the verifiers found. Refuses unless the observed candidate is within bounds and its checks have passed."""
    try:
        outcome = _enforce(handle)
    except _Stopped as stopped:
        raise stopped.refusal from None
    if outcome.breaches:
        raise Refusal(outcome.breaches[0].code, " ".join(breach.message for breach in outcome.breaches))
    if due := checks.due(handle):
        cause = f"{text.listed([f'`{spec.command}`' for spec in due])} must pass on this candidate first"
        raise table.refusal("EVIDENCE_REQUIRED", cause, f"Run `mandatemarshal run verify {handle.run.id}`.")
    return outcome


def _enforce(handle: RunHandle) -> Outcome:
    """Ask the verifiers. Holds or escalates the run, and raises, for whatever an implementer cannot mend."""
    outcome = verifiers.ask(verifiers.BOUNDS, handle)
    if outcome.hold:
        raise _hold(handle, outcome.hold)
    if for_the_owner := [breach for breach in outcome.breaches if breach.for_owner]:
        question = _question(handle.run, for_the_owner)
        raise _escalate(handle, question, question.code, outcome)
    if handle.changed and (asked := storage.question_on(handle.ledger, handle.run, handle.candidate.id)):
        raise _escalate(handle, asked, "RUN_RECEIPT_OWNER_DECISION_PENDING", outcome)
    return outcome


def _question(run: Run, breaches: list[Breach]) -> Question:
    """The escalation for breaches that only the Owner can excuse."""
    conflict = Conflict(
        "The Owner's rules and the packet bound every change.",
        run.objective or "The change in the worktree.",
        " ".join(breach.message for breach in breaches[:3]),
    )
    return escalation.ask(
        breaches[0].code,
        conflict,
        checked=[breach.message for breach in breaches],
        if_continued="Excuse exactly this, for this run only. The work done so far stands.",
        waives=[key for breach in breaches for key in breach.keys],
    )


def _escalate(handle: RunHandle, question: Question, code: str, outcome: Outcome) -> _Stopped:
    if not handle.run.question:
        handle.record(events.Escalated(question, outcome.facts))
    next_step = f"The run is held until the Owner answers with `mandatemarshal run resolve {handle.run.id}`."
    return _Stopped(Refusal(code, question.escalation.conflict.why_conflict, next_step))


def _hold(handle: RunHandle, hold: Hold) -> _Stopped:
    handle.hold(hold)
    return _Stopped(Refusal(hold.code, hold.message))
