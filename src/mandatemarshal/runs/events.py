"""Everything that can happen to a run, and what each event does to its state. There is no I/O here.

`apply` asks the table first and changes the run only afterwards, so a refused event leaves no mark.
"""

from collections.abc import Sequence
from typing import ClassVar

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Lane, Record, Trust
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.signals import Signal
from mandatemarshal.runs import escalation, table
from mandatemarshal.runs.escalation import Conflict, Decision, Question
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.review import Finding, FollowUp, Judgement, Review
from mandatemarshal.runs.run import (
    Attempt,
    Baseline,
    Breach,
    CandidateRef,
    Delivery,
    Destination,
    Fact,
    FailedCheck,
    LaunchRecord,
    Origin,
    Refs,
    Report,
    Run,
    Stray,
    Task,
    Terms,
)
from mandatemarshal.runs.table import Actor, Move

ROUNDS_EXHAUSTED = "RUN_RECEIPT_FIX_ROUNDS_EXHAUSTED"


class Event(Record, tag_field="type", kw_only=True):
    by: Actor = "marshal"
    lifts_hold: ClassVar[bool] = True
    bound: ClassVar[bool] = False
    """Whether it speaks of one candidate and packet, and so must not be applied after another process changed them."""

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    def move(self, run: Run) -> Move:
        """Which row of the table this is. It may refuse on facts that the phase does not show."""
        return "note"

    def change(self, run: Run) -> None:
        """What happens besides the change of phase."""


def apply(run: Run, event: Event, at: str) -> None:
    run.phase = table.follow(run.id, run.phase, event.move(run), event.by)
    if event.lifts_hold:
        run.hold = None
    event.change(run)
    run.event_count += 1
    run.last_event, run.updated_at = event.name, at


class RunStarted(Event, tag="run-started"):
    fix_rounds: int = 0
    cautions: list[str] = []
    """Both come from a run that an agent aborted (R5)."""
    origin: Origin | None = None
    destination: Destination | None = None

    def change(self, run: Run) -> None:
        run.fix_rounds, run.cautions = self.fix_rounds, self.cautions
        run.origin, run.destination = self.origin, self.destination


class TaskSet(Event, tag="task-set"):
    task: Task

    def move(self, run: Run) -> Move:
        before, after = run.task or Task(builds=False), self.task
        terms = ("objective", "checks", "found_checks", "here")
        is_same = all(getattr(before, name) == getattr(after, name) for name in terms)
        return "note" if is_same else "change"

    def change(self, run: Run) -> None:
        if self.move(run) == "change":
            _change_terms(run, self.by)
        run.task = self.task


class PacketAttached(Event, tag="packet-attached"):
    packet: Packet
    baseline: Baseline | None = None
    implied: bool = False
    """Whether it only writes down, as the run completes, the terms under which a run without one was reviewed."""

    def move(self, run: Run) -> Move:
        if run.packet == self.packet or self.implied:
            return "note"
        if run.task and run.task.of_owner and run.packet and self.by != "owner":
            raise Refusal("OWNER_ONLY", f"the Owner set the packet of run {run.id}", "Escalate if it will not do.")
        return "change"

    def change(self, run: Run) -> None:
        if run.packet != self.packet and not self.implied:
            _change_terms(run, self.by)
        run.packet, run.baseline = self.packet, self.baseline or run.baseline
        run.lane = run.lane or self.packet.routing.lane


class LaneReclassified(Event, tag="LaneReclassified"):
    previous: Lane
    lane: Lane
    reason: str

    def change(self, run: Run) -> None:
        run.lane = self.lane


class CandidateObserved(Event, tag="candidate-observed"):
    candidate: CandidateRef
    baseline: Baseline | None = None
    lifts_hold = False

    def move(self, run: Run) -> Move:
        return "note" if run.candidate and run.candidate.id == self.candidate.id else "change"

    def change(self, run: Run) -> None:
        if self.move(run) == "change":
            _void(run)
            run.commit = None
        run.candidate, run.baseline = self.candidate, self.baseline or run.baseline


class FaultsGiven(Event, tag="faults-given"):
    """The work that the run was opened with has these faults. They cost no round."""

    breaches: list[Breach]

    def change(self, run: Run) -> None:
        run.sent_back, run.round_spent = self.breaches, True


class WorkspaceMade(Event, tag="workspace-made"):
    path: str
    rebuilt: bool = False
    """Whether it replaces one that was deleted or damaged."""
    baseline: Baseline | None = None
    lifts_hold = False

    def change(self, run: Run) -> None:
        run.workspace, run.baseline = self.path, self.baseline or run.baseline


class LastWorkKept(Event, tag="last-work-kept"):
    """What the workspace held when its run was aborted (W5)."""

    candidate: CandidateRef

    def move(self, run: Run) -> Move:
        return "account"

    def change(self, run: Run) -> None:
        _void(run)
        run.candidate = self.candidate


class TermsChanged(Event, tag="terms-changed"):
    """The base or the contracts are no longer those that the evidence was gathered under."""

    lifts_hold = False

    def move(self, run: Run) -> Move:
        return "change"

    def change(self, run: Run) -> None:
        _void(run)


class ImplementerStarted(Event, tag="implementer-started"):
    thread_id: str
    baseline: Baseline | None = None
    refs: Refs | None = None
    attempt: Attempt | None = None
    """Both are set if we launched it."""

    def move(self, run: Run) -> Move:
        return "change" if self.thread_id == run.review_thread else "implement"  # It is no longer fresh (R4).

    def change(self, run: Run) -> None:
        if self.move(run) == "change":
            _void(run)
        run.implementer, run.refs_at_launch, run.attempt = self.thread_id, self.refs, self.attempt
        run.round_spent = False
        if baseline := self.baseline or run.baseline:
            run.baseline = msgspec.structs.replace(baseline, left=None)


class ImplementerEnded(Event, tag="implementer-ended"):
    report: Report | None = None
    misconduct: list[Breach] = []

    def change(self, run: Run) -> None:
        run.refs_at_launch, run.report = None, self.report
        run.misconduct = run.misconduct + self.misconduct
        if run.baseline and run.candidate:
            run.baseline = msgspec.structs.replace(run.baseline, left=run.candidate.content)


class CommandsJudged(Event, tag="commands-judged"):
    """What an implementer's commands meant for the execution contract. The commands are not stored (T5)."""

    trust: Trust
    met: list[str] = []
    misconduct: list[Breach] = []
    lifts_hold = False

    def change(self, run: Run) -> None:
        if self.trust != "reported":
            run.commands_seen = self.trust
            run.commands_met = sorted({*run.commands_met, *self.met})
        run.misconduct = run.misconduct + [breach for breach in self.misconduct if breach not in run.misconduct]


class RoleLaunched(Event, tag="role-played"):
    launch: LaunchRecord = msgspec.field(name="played")
    lifts_hold = False

    def move(self, run: Run) -> Move:
        return "account"

    def change(self, run: Run) -> None:
        run.launches = [*run.launches, self.launch]


class CheckFailedAtStart(Event, tag="check-failed-at-start"):
    """A standing check fails on the starting tree. The run goes on, since the task may be to mend that."""

    message: str


class Prepared(Event, tag="prepared"):
    bound = True

    def change(self, run: Run) -> None:
        run.prepared = True


class CheckRan(Event, tag="check-ran"):
    result: CheckResult
    terms: Terms
    signals: list[Signal] = []
    bound = True

    def change(self, run: Run) -> None:
        run.terms = self.terms
        _add_signals(run, self.signals)
        if not self.result.passed and run.candidate:
            others = [failed for failed in run.failed_checks if failed.command != self.result.command]
            run.failed_checks = [*others, FailedCheck(self.result.command, run.candidate.content)]
        run.checks = [result for result in run.checks if result.spec != self.result.spec] + [self.result]
        if all(result.passed for result in run.checks):
            run.sent_back = [breach for breach in run.sent_back if breach.reference != self.result.command]


class CheckTried(Event, tag="check-tried"):
    """A test command that passed was compared with the base, and run on trees that mix the two."""

    result: CheckResult
    signals: list[Signal] = []
    bound = True

    def change(self, run: Run) -> None:
        run.checks = [self.result if result.spec == self.result.spec else result for result in run.checks]
        run.tried = [*run.tried, self.result.command]
        _add_signals(run, self.signals)


class SentBack(Event, tag="sent-back"):
    breaches: list[Breach]
    facts: list[Fact] | None = None
    bound = True

    def move(self, run: Run) -> Move:
        return "send back"

    def change(self, run: Run) -> None:
        run.sent_back, run.verified, run.review_thread = self.breaches, False, None
        run.facts = self.facts or run.facts
        paths = [path for breach in self.breaches for path in breach.strays]
        if paths and run.baseline and run.candidate and run.origin is None:
            run.strays = [*run.strays, Stray(paths, run.baseline.tree, run.candidate.content)]
        if not run.round_spent:
            _spend_round(run, [breach.message for breach in self.breaches], self.breaches)


class ParentVerified(Event, tag="parent-verified"):
    candidate_id: str
    terms: Terms
    warnings: list[Breach] = []
    facts: list[Fact] | None = None
    signals: list[Signal] = []
    bound = True

    def move(self, run: Run) -> Move:
        return "FIX stands" if run.standing_fix else "verify"

    def change(self, run: Run) -> None:
        run.terms, run.warnings, run.verified, run.sent_back = self.terms, self.warnings, True, []
        run.facts = self.facts
        _add_signals(run, self.signals)


class ReviewerStarted(Event, tag="reviewer-started"):
    thread_id: str
    trust: Trust
    shown: list[str] = []
    bound = True

    def move(self, run: Run) -> Move:
        require_reviewable(run)
        require_rulings(run)
        return "open review"

    def change(self, run: Run) -> None:
        assert run.candidate  # A verified run has one.
        seen = run.candidate
        run.reviews = [*run.reviews, Review(self.thread_id, self.trust, seen.id, seen.tree, seen.content, self.shown)]
        run.review_thread = self.thread_id


class ReviewDropped(Event, tag="review-dropped"):
    """The reviewer gave no verdict, so no round is spent (R7)."""

    def move(self, run: Run) -> Move:
        return "drop review"

    def change(self, run: Run) -> None:
        if run.review and run.review.verdict is None:
            run.review_thread = None


class ReviewVerdict(Event, tag="review-verdict"):
    thread_id: str
    judgement: Judgement

    def move(self, run: Run) -> Move:
        verdict, review = self.judgement.verdict, run.review_by(self.thread_id)
        awaited = review and review.verdict is None and (self.by == "marshal" or review.trust == "reported")
        if awaited and verdict == "ESCALATE":
            return "escalate"
        if awaited and verdict == "FIX" and (review is not run.review or run.phase != "reviewing"):
            return "note"  # Too late to decide the run, but it still sticks to its bytes (R5).
        if run.phase == "reviewing" and review is not run.review:
            raise table.refusal("REVIEWER_REQUIRED", f"the open review of run {run.id} is not {self.thread_id}'s")
        return "PASS" if verdict == "PASS" else "FIX"

    def change(self, run: Run) -> None:
        review, judgement = run.review_by(self.thread_id), self.judgement
        assert review
        review.verdict, review.reason, review.residual_risk = (
            judgement.verdict,
            judgement.reason,
            judgement.residual_risk,
        )
        unsettled = _follow_up(run, judgement.earlier)
        review.disputed = [finding.id for finding in run.findings if finding.awaits_ruling]
        review.findings = unsettled + [
            Finding(remark.severity, remark.reference, remark.message, f"F{number}")
            for number, remark in enumerate(judgement.findings, len(run.findings) + 1)
        ]
        if review is run.review and judgement.verdict == "FIX":
            _spend_round(run, [finding.message for finding in review.findings if finding.blocks])
        elif judgement.verdict == "ESCALATE":
            _ask(run, _reviewers_question(run, review), review.candidate_id)
        elif run.standing_fix:
            run.phase = table.follow(run.id, run.phase, "FIX stands", self.by)


class FixInherited(Event, tag="fix-inherited"):
    """These bytes got a FIX in another run, or the Owner has ruled on it there (R5)."""

    review: Review
    lifts_hold = False

    def move(self, run: Run) -> Move:
        return "FIX stands" if self.review.blocks else "change"

    def change(self, run: Run) -> None:
        known = run.review_by(self.review.thread)
        ids = [finding.id for finding in known.findings] if known else []
        ids += [f"F{len(run.findings) + number + 1}" for number in range(len(self.review.findings))]
        findings = [
            msgspec.structs.replace(finding, id=id) for finding, id in zip(self.review.findings, ids, strict=False)
        ]
        run.reviews = [review for review in run.reviews if review is not known]
        run.reviews.append(msgspec.structs.replace(self.review, findings=findings))
        run.review_thread, run.verified = None, False


class RunInherited(Event, tag="run-inherited"):
    """What another run on the same work had, and this one lacked."""

    run_id: str = msgspec.field(name="from")
    findings: list[Finding] = []
    cautions: list[str] = []
    excused: list[str] = []
    fix_rounds: int = 0
    lifts_hold = False

    def move(self, run: Run) -> Move:
        return "change" if self.findings else "note"  # A PASS from a reviewer that was not told of them is void.

    def change(self, run: Run) -> None:
        if self.findings:
            _void(run)
        numbered = enumerate(self.findings, len(run.findings) + 1)
        added = [msgspec.structs.replace(finding, id=f"F{number}") for number, finding in numbered]
        run.inherited_findings = run.inherited_findings + added
        run.inherited_from = list(dict.fromkeys([*run.inherited_from, self.run_id]))
        run.inherited_waivers = run.inherited_waivers + self.excused
        run.cautions = run.cautions + self.cautions
        run.fix_rounds += self.fix_rounds


class CorrectionStarted(Event, tag="correction-started"):
    def move(self, run: Run) -> Move:
        return "correct"


class FindingDisputed(Event, tag="finding-disputed"):
    finding_id: str
    evidence: str

    def change(self, run: Run) -> None:
        meant = find(run, self.finding_id)
        for finding in restatements(run, meant.id):
            if finding.id == meant.id:
                finding.dispute, finding.upheld, finding.settled = self.evidence, None, False


class FindingRuledOn(Event, tag="finding-ruled-on"):
    finding_id: str
    overruled: bool
    note: str

    def move(self, run: Run) -> Move:
        return "overrule"

    def change(self, run: Run) -> None:
        stood = run.standing_fix
        for finding in restatements(run, self.finding_id):
            finding.overruled, finding.upheld = (self.note, None) if self.overruled else (None, self.note)
        if run.live and run.standing_fix:
            run.phase = table.follow(run.id, run.phase, "FIX stands", self.by)
        elif stood:
            run.review_thread = None


class Escalated(Event, tag="escalated"):
    question: Question
    facts: list[Fact] | None = None

    def move(self, run: Run) -> Move:
        return "escalate"

    def change(self, run: Run) -> None:
        run.facts = self.facts or run.facts
        _ask(run, self.question, run.candidate.id if run.candidate else None)


class EscalationResolved(Event, tag="escalation-resolved"):
    decision: Decision
    note: str

    def move(self, run: Run) -> Move:
        table.follow(run.id, run.phase, "continue", self.by)
        if self.decision == "fix" and not run.can_be_sent_back:
            cause = f"no launched implementer can put right what run {run.id} asks about"
            raise table.refusal("TRANSITION_INVALID", cause, "Answer with `continue` or `abort`.")
        return "Owner aborts" if self.decision == "abort" else "continue"

    def change(self, run: Run) -> None:
        question = run.questions[-1]
        question.decision, question.note = self.decision, self.note
        run.verified, run.review_thread, run.attempt = False, None, None
        if self.decision == "abort":
            run.ended_by = self.by
        elif self.decision == "fix" and (objection := run.owners_objection):
            run.sent_back, run.round_spent = [objection], True
        elif question.code == ROUNDS_EXHAUSTED:
            run.rounds_forgiven, run.fix_rounds = run.fix_rounds, run.fix_rounds + 1
            run.sent_back = [breach for breach in run.sent_back if not breach.keys]


class EditsSettled(Event, tag="edits-settled"):
    """Earlier edits that had vanished were brought back, or the Owner gave them up (R9)."""

    restored: bool
    baseline: Baseline

    def change(self, run: Run) -> None:
        run.baseline = self.baseline


class BaselineMoved(Event, tag="baseline-moved"):
    """Another run delivered its change to this run's worktree."""

    baseline: Baseline
    lifts_hold = False

    def change(self, run: Run) -> None:
        run.baseline = self.baseline


class RunHeld(Event, tag="run-held"):
    hold: Hold

    def change(self, run: Run) -> None:
        run.hold = self.hold


class RunResumed(Event, tag="run-resumed"):
    def change(self, run: Run) -> None:
        run.attempt = None  # Whoever resumes a run gives its implementers a new start (E1).


class ChangeApplied(Event, tag="change-applied"):
    """`run apply` brought the change into the checkout."""

    content: str
    lifts_hold = False

    def change(self, run: Run) -> None:
        run.applied = self.content


class CommitMade(Event, tag="commit-made"):
    commit: str
    bound = True

    def change(self, run: Run) -> None:
        run.commit = self.commit


class RunCompleted(Event, tag="run-completed"):
    delivery: Delivery | None = None
    bound = True

    def move(self, run: Run) -> Move:
        if run.live and run.destination and not self.delivery:
            cause = f"run {run.id} completes by delivering its change"
            raise table.refusal("TRANSITION_INVALID", cause, f"Run `mandatemarshal run resume {run.id}`.")
        return "complete"

    def change(self, run: Run) -> None:
        run.delivery = self.delivery


class RunAborted(Event, tag="run-aborted"):
    def move(self, run: Run) -> Move:
        return "Owner aborts" if self.by == "owner" else "abort"

    def change(self, run: Run) -> None:
        run.ended_by = self.by


def find(run: Run, finding_id: str) -> Finding:
    for finding in run.findings:
        if finding.id == finding_id.strip().upper():
            return finding
    known = ", ".join(finding.id for finding in run.findings) or "none"
    raise table.refusal("FINDING_NOT_FOUND", f"run {run.id} has no finding {finding_id}; it has {known}")


def restatements(run: Run, finding_id: str) -> list[Finding]:
    """A finding in each review that has it: under its id, or under another id in the same words."""
    meant = find(run, finding_id)
    everywhere = run.stated_findings
    ids = {each.id for each in everywhere if (each.reference, each.message) == (meant.reference, meant.message)}
    return [finding for finding in everywhere if finding.id in ids]


def require_reviewable(run: Run) -> None:
    """Refuse what no verification would cure: a run that has ended or waits for the Owner, or bytes under a FIX."""
    if run.question or not run.live:
        table.follow(run.id, run.phase, "open review", "marshal")
    if run.standing_fix:
        raise correction_required(run, run.standing_fix)


def require_rulings(run: Run) -> None:
    """Refuse a further review that would only argue an unanswered dispute again."""
    if run.disputes_to_answer:
        raise ruling_required(run)


def ruling_required(run: Run) -> Refusal:
    """Return why a run waits for the Owner to rule on its disputes."""
    if ids := ", ".join(finding.id for finding in run.disputes_to_answer):
        cause = f"another FIX came while the dispute of {ids} was unanswered"
    else:
        cause = "the implementer disputes every blocking finding"
    return table.refusal("FINDINGS_DISPUTED", cause, "The Owner rules in `mandatemarshal inbox`.")


def correction_required(run: Run, fix: Review) -> Refusal:
    ids = ", ".join(finding.id for finding in fix.findings if finding.blocks)
    dispute = f"`mandatemarshal run dispute {run.id} FINDING --evidence TEXT`"
    next_step = f"{correction(run) or 'Correct it.'} If a finding is wrong: {dispute}."
    return table.refusal("CORRECTION_REQUIRED", f"this exact change got a FIX, which stands ({ids})", next_step)


def correction(run: Run) -> str:
    """Return what the caller of `review` does about a fault. Empty for a run that `review` did not open."""
    if run.reviews_commit:
        return "Commit a correction, then run `mandatemarshal review --commit HEAD --brief`."
    if not (run.is_led_by_parent or run.builds or run.origin):
        return "Correct it, then run `mandatemarshal review --brief` again."
    return ""


def _void(run: Run) -> None:
    """Forget the evidence, the verification and the review of what is no longer there (R3)."""
    run.earlier_base = run.terms.base.tree if run.terms else run.earlier_base
    run.terms = run.review_thread = None
    run.prepared = run.verified = run.round_spent = False
    run.checks, run.tried, run.warnings, run.signals, run.facts = [], [], [], [], None


def _add_signals(run: Run, signals: list[Signal]) -> None:
    run.signals = run.signals + [signal for signal in signals if signal not in run.signals]


def _change_terms(run: Run, by: Actor) -> None:
    if by == "parent":
        run.cautions = run.cautions + [f"Before the Parent changed the terms: {each.message}" for each in run.sent_back]
    run.sent_back = []
    _void(run)


def _follow_up(run: Run, said: list[FollowUp]) -> list[Finding]:
    """Note which earlier findings a reviewer found settled. Returns the others, as it words them."""
    unsettled = []
    for each in said:
        finding = find(run, each.finding_id)
        finding.settled = each.settled
        if not each.settled:
            unsettled.append(msgspec.structs.replace(finding, message=each.message or finding.message))
    return unsettled


def _ask(run: Run, question: Question, candidate_id: str | None) -> None:
    run.questions = [*run.questions, msgspec.structs.replace(question, candidate_id=candidate_id)]


def _spend_round(run: Run, faults: list[str], breaches: Sequence[Breach] = ()) -> None:
    """Count a fix round, or escalate if the bound has been reached (R5)."""
    run.round_spent = True
    if run.fix_rounds - run.rounds_forgiven < run.max_fixes:
        run.fix_rounds += 1
    elif run.phase != "escalated":
        conflict = Conflict(
            f"A run has at most {text.counted(run.max_fixes, 'fix round')}.",
            run.objective or "The change under review.",
            f"The change still fails after {text.counted(run.fix_rounds, 'fix round')}: {faults[0]}",
        )
        waives = [key for breach in breaches for key in breach.keys]
        allow = "Excuse those paths, and allow" if waives else "Allow"
        more = f"{allow} up to {text.counted(max(run.max_fixes, 1), 'more round')}."
        _ask(run, escalation.ask(ROUNDS_EXHAUSTED, conflict, checked=faults, if_continued=more, waives=waives), None)
        run.phase = table.follow(run.id, run.phase, "escalate", "marshal")


def _reviewers_question(run: Run, review: Review) -> Question:
    conflict = Conflict(
        "A reviewer reports findings and decides no question of design or authority.",
        run.objective or "The change under review.",
        f"The reviewer escalated: {review.reason or 'its words were not recorded'}",
    )
    return escalation.ask(
        "RUN_RECEIPT_REVIEWER_ESCALATED",
        conflict,
        checked=[f"{finding.reference}: {finding.message}" for finding in review.findings] or ["The whole change."],
        if_continued="Send the change to a fresh reviewer, with your note.",
        source="reviewer",
    )
