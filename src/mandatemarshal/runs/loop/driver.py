"""The loop. The run, as the ledger has it, alone decides what comes next, so a kill loses only one step (R10)."""

from typing import Literal

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.gate.review_base import intermediate
from mandatemarshal.runs import delivering, events, inheriting, steps, storage
from mandatemarshal.runs.handle import Aborted, RunHandle
from mandatemarshal.runs.loop import implementing, planning, review_input, reviewing, screening, starting_checks
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.runs.run import Breach, Run
from mandatemarshal.runs.verify import found_checks, verification

Step = Literal["await ruling", "plan", "implement", "verify", "review", "complete"]


def next_step(run: Run, *, builds: bool) -> Step | None:
    if not run.live or run.question or run.hold:
        return None
    if run.disputes_to_answer:
        return "await ruling"
    if builds and not run.packet:
        return "plan"
    if builds and run.needs_implementer:
        return "implement"
    if run.standing_fix and not builds:
        return None
    if run.phase == "passed" and run.review and run.review.trust == "observed":
        return "complete"
    return "review" if run.phase in ("verified", "reviewing", "passed") else "verify"


def drive(launcher: Launcher, *, builds: bool, completes: bool = True) -> None:
    """Go on from the observed candidate until the run ends or stops. Each step observes whatever it let run."""
    handle = launcher.handle
    with handle.until_aborted():
        try:
            _pick_up(handle)
            while step := next_step(handle.run, builds=builds):
                if step == "complete" and not completes:
                    break
                if not _take(launcher, step) and not builds:
                    break
        except Aborted:
            raise
        except KeyboardInterrupt:
            _interrupted(handle)
    if not handle.run.live:
        handle.release_workspace()


def _pick_up(handle: RunHandle) -> None:
    """Settle what happened since the run was last driven."""
    inheriting.inherit(handle)
    if hold := handle.run.hold:
        handle.record(events.RunResumed(by=handle.actor))
        if hold.code == screening.NO_PROGRESS and not all(result.passed for result in handle.run.checks):
            _verify(handle)  # What kept the check failing may have been mended, and then no implementer is needed.
    if handle.run.implementer_is_at_work:
        implementing.end_interrupted(handle, at_once=False)
    if handle.run.place == "here" and handle.run.implementer is None:
        found_checks.adopt_for_kept_tests(handle)  # An implementer could remove the files that they are found by.
    if handle.run.phase == "passed" and _has_new_history(handle):
        handle.record(events.TermsChanged())


def _take(launcher: Launcher, step: Step) -> bool:
    """Take one step. Returns False if it found the candidate at fault."""
    match step:
        case "await ruling":
            _await_ruling(launcher.handle)
        case "plan" | "implement":
            launch = planning.plan if step == "plan" else implementing.implement
            with starting_checks.beside(launcher.handle) as may_launch:
                if may_launch:
                    launch(launcher)
        case "verify":
            return _verify(launcher.handle)
        case "review":
            if not launcher.handle.run.builds or _catch_up(launcher.handle):
                reviewing.review(launcher)
        case "complete":
            return _complete(launcher.handle)
    return True


def _catch_up(handle: RunHandle) -> bool:
    """Take over what other reviews found while this run built. Returns whether its review may still go ahead (R6)."""
    try:
        inheriting.inherit(handle)
    except Refusal as refusal:
        handle.hold(Hold(refusal.code, refusal.message))
        return False
    return next_step(handle.run, builds=True) == "review"  # A new finding voids the verification.


def _complete(handle: RunHandle) -> bool:
    """Verify once more, since a mandate may be newer than the PASS, and then deliver the change."""
    if not (verification.verify(handle) and handle.run.phase == "passed"):
        return False
    delivering.complete(handle)
    return True


def _has_new_history(handle: RunHandle) -> bool:
    """Whether commits made since the PASS hold content that its reviewer was not shown (G3)."""
    seen, review = handle.candidate, handle.run.review
    if not review or review.trust != "observed":
        return False
    versions = intermediate(handle.store, handle.base, seen.head, seen.tree)
    return not set(review_input.blob_ids(versions)) <= set(review.shown)


def _verify(handle: RunHandle) -> bool:
    if fix := handle.run.standing_fix:
        blocking = [finding for finding in fix.findings if finding.blocks]
        if all(finding.awaits_ruling for finding in blocking):
            _await_ruling(handle)
        elif verification.screen(handle):
            message = "The change is exactly what got the FIX. Put the findings right, or dispute them."
            handle.record(events.SentBack([Breach("RUN_RECEIPT_CORRECTION_REQUIRED", "the whole change", message)]))
        return False
    if not (handle.run.workspace or implementing.has_workplace(handle)):
        return False
    if faults := screening.faults(handle):
        if verification.screen(handle):
            screening.send_back(handle, faults)
        return False
    found_checks.adopt_for_kept_tests(handle)
    if passed := verification.verify(handle, prepare=True):
        steps.accept(handle, "marshal")
    return passed


def _await_ruling(handle: RunHandle) -> None:
    refusal = events.ruling_required(handle.run)
    handle.hold(Hold(refusal.code, refusal.message))


def _interrupted(handle: RunHandle) -> None:
    """The children are gone by now. Settle what they left, so that later edits are not taken for theirs."""
    handle.run = storage.load(handle.ledger, handle.run.id)
    if not handle.run.live:
        return
    if handle.run.implementer_is_at_work:
        handle.observe()
        implementing.end_interrupted(handle, at_once=True)
    if handle.run.phase == "reviewing":
        handle.record(events.ReviewDropped())
    handle.hold(Hold("RUN_RECEIPT_INTERRUPTED", "The run was interrupted. Every finished step is kept."))
