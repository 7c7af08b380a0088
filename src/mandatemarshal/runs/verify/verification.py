"""Asks the verifiers, runs the checks, and records what follows: the run goes on, goes back, holds or escalates."""

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.mixed_trees import Split
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.trials import Trials, runs_tests
from mandatemarshal.runs import authorship, escalation, events, storage, table
from mandatemarshal.runs.escalation import Conflict, Question
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach, Run
from mandatemarshal.runs.verify import checks, found_checks, verifiers
from mandatemarshal.runs.verify.outcome import Outcome
from mandatemarshal.workspaces.setup_commands import SetupFailed


class _Stopped(Exception):
    """The run has been held or escalated."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def verify(handle: RunHandle, *, prepare: bool = False) -> bool:
    """Run whatever has not yet passed on the observed candidate. Returns whether all is well, or records what isn't."""
    try:
        _enforce(handle)
        with checks.runner_for(handle) as runner:
            try:
                failures = (checks.prepare(handle, runner) if prepare else []) or checks.run_due(handle, runner)
            except SetupFailed as failed:
                failures = [checks.setup_failure(handle, runner, failed)]
            outcome = _enforce(handle)  # The commands may have changed the candidate.
            if not (failures or outcome.breaches) and _try_tests(handle, runner):
                outcome = _enforce(handle)  # A contract may leave a signal to the Owner.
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
    if objection := handle.run.owners_objection:
        raise Refusal(objection.code, objection.message, f"Run `mandatemarshal run resume {handle.run.id}`.")
    untried = [] if handle.run.verified else [result.spec for result in _untried(handle.run) if runs_tests(result)]
    due = [f"`{spec.command}`" for spec in checks.due(handle) or untried]
    if due or found_checks.are_still_to_find(handle):
        cause = f"{text.listed(due) if due else 'the existing tests'} must pass on this candidate first"
        raise table.refusal("EVIDENCE_REQUIRED", cause, f"Run `mandatemarshal run verify {handle.run.id}`.")
    return outcome


def _try_tests(handle: RunHandle, runner: Runner) -> bool:
    """Run the trials of each test command that has not had them. Returns whether there were any."""
    tried_any = False
    for result in _untried(handle.run):
        if handle.run.verified and not runs_tests(result):  # Looking it up again would cost a walk of the environment.
            continue
        trees = handle.base.tree, handle.candidate.content
        split = Split(handle.store, *trees, result.command, handle.in_force.policy.tests)
        trials = Trials(runner, handle.run.id, result, checks.builders(handle, result.spec), split)
        if not trials.are_worth_running(tests_are_kept=any(rule.keep_tests for rule in handle.in_force.rules)):
            continue
        if handle.on_activity:
            handle.on_activity(f"Comparing {result.command} with the base")
        found = [signal for verifier in verifiers.TRIALS for signal in verifier(handle, trials).signals]
        handle.record(events.CheckTried(trials.compared(), found))
        tried_any = True
    return tried_any


def _untried(run: Run) -> list[CheckResult]:
    return [result for result in run.checks if result.passed and result.command not in run.tried]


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
