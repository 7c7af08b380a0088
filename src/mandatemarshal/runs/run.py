"""The state of a run. It is the fold of its events, and nothing else changes it."""

from typing import Literal

import msgspec

from mandatemarshal.base.records import Effort, Hold, HostName, Lane, Record, Role, Route, Trust, Usage
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.signals import Signal
from mandatemarshal.gate.review_base import Base
from mandatemarshal.runs import table
from mandatemarshal.runs.escalation import BLOCKED, Question
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.review import Finding, Review
from mandatemarshal.worktree.candidate import of_trees
from mandatemarshal.worktree.store import Candidate

MAX_FIXES = 5
Result = Literal["passed", "failed", "waived", "pending", "unchecked"]


class Task(Record):
    """What `work` or `review` was asked to do."""

    builds: bool
    """Whether we launch implementers, or only judge what is there."""
    objective: str | None = None
    checks: list[str] = []
    max_fixes: int = MAX_FIXES
    host: HostName | None = None
    effort: Effort | None = None
    of_owner: bool = False
    """Whether the Owner set it. If so, nobody else may loosen it or replace its packet (T3)."""
    branch: str | None = None
    """The branch on which `review` was last asked for."""
    here: bool = False
    """Whether `--here` was given, so that the checks run in the checkout itself."""
    to: str | None = None
    """The target branch that `review --to` named. Without one, the nearest."""
    note: str | None = None
    """Why the review is larger than might be expected, lacks a check, or will not open the gate."""
    commit: str | None = None
    """The commit that `review --commit` named."""
    found_checks: list[str] = []
    """The project's usual checks, for a review that was given none."""


class CandidateRef(Record):
    """A candidate as it was last observed."""

    id: str
    tree: str
    content: str
    head: str | None = None

    @classmethod
    def of(cls, found: "Candidate | CandidateRef") -> "CandidateRef":
        return cls(found.id, found.tree, found.content, found.head)

    @classmethod
    def of_tree(cls, tree: str, head: str | None) -> "CandidateRef":
        return cls.of(of_trees(tree, tree, head))

    def as_observed(self) -> Candidate:
        return Candidate(self.id, self.tree, self.content, self.head)


class Origin(Record):
    """What a run that works apart from the checkout started from."""

    candidate: CandidateRef
    words: str
    """The same for people, such as "main at 1a2b3c4d5e, with uncommitted edits to a.py"."""
    branch: str | None = None
    """The branch that was checked out then."""
    seeded: bool = False
    """Whether the run was given work that was already done, to verify and review."""


class Destination(Record):
    """Where a run's change goes once it has passed."""

    to: Literal["checkout", "branch", "ref"]
    name: str | None = None
    """A new branch's name, or a new ref's full name."""


class Delivery(Record):
    """Where the change went."""

    to: Literal["checkout", "branch", "ref"]
    branch: str | None = None
    commit: str | None = None
    diverted: str | None = None
    """Why it went to a branch of our naming instead of its destination."""


class Attempt(Record):
    """The latest implementer that we launched, for telling whether implementers get anywhere (E1)."""

    content: str
    """The candidate that it was given."""
    is_retry: bool = False
    """Whether the one before it got nowhere."""
    if_killed: "LaunchRecord | None" = None
    """What to record of it if we are killed before it ends."""
    launches_before: int = 0


class Terms(Record):
    """The base and the contracts. Evidence and reviews hold only for these, the candidate and the packet (R3)."""

    base: Base
    contracts: list[str]


class Edit(Record):
    """Uncommitted work that no implementer did, as the trees before and after it (R9)."""

    old: str
    new: str
    rewritable: bool = False
    """Whether an implementer may replace its lines in the files that it owns. It may never revert or delete them."""
    given_up: list[str] = []
    backup: str | None = None
    """The id of the backup that has the exact bytes and modes."""


class Stray(Record):
    """Changes outside the packet that an implementer was told to undo. A person may have made them meanwhile."""

    paths: list[str]
    old: str
    new: str


class Baseline(Record):
    """What the implementers' changes are measured from."""

    tree: str
    """The project as it would be if no implementer had touched it."""
    edits: list[Edit]
    artifacts: list[str] = []
    """Forbidden artifacts that were there already."""
    left: str | None = None
    """The tree last seen since a launched implementer ended. In a checkout, later changes are not its doing."""


class Refs(Record):
    """HEAD, the branch and the tags, which an implementer may not move unless the packet delegates that."""

    head: str | None
    branch: str | None
    tags: str
    """A digest of all tags."""
    tree: str
    """The candidate's, which holds the commit of each submodule."""
    reflog: int
    """The length of HEAD's reflog in bytes."""


class Breach(Record):
    """One way in which a candidate, or the making of it, broke its bounds."""

    code: str
    reference: str
    message: str
    keys: list[str] = []
    """What the Owner's `continue` would excuse."""
    for_owner: bool = False
    """Whether only the Owner can settle it. If not, it goes back to an implementer."""
    strays: list[str] = []
    """The paths outside the packet whose changes the implementer is told to undo."""


class Fact(Record):
    """Whether one demand on a run was met, who says so, and how they know (T2)."""

    field: str
    """The packet's field, or `contracts`."""
    subject: str
    result: Result
    trust: Trust | Literal["unavailable"]
    verified_by: Literal["mandatemarshal", "reviewer", "nobody"]


class FailedCheck(Record):
    """The latest failure of a check, so that a reviewer can be shown what made it pass."""

    command: str
    content: str
    """The tree on which it failed."""


class Report(Record):
    """An implementer's answer. Nothing in it is taken as evidence (T2)."""

    status: Literal["complete", "partial", "blocked"]
    summary: str = ""
    gaps: list[str] = []
    judgment_calls: list[str] = []
    authority_concerns: list[str] = []


class LaunchRecord(Record):
    """One role that ran, with what was asked for kept apart from what was seen (T2)."""

    role: Role
    host: str
    trust: Trust
    requested: Route | None = None
    observed: Route | None = None
    thread: str | None = None
    usage: Usage | None = None
    failure: str | None = None


class Run(Record, kw_only=True):
    id: str
    worktree: str
    project: str
    """The main worktree, under which activation, contracts and coverage are kept."""
    version: str
    started_at: str
    updated_at: str = ""
    agent: str | None = None
    phase: table.Phase = "working"
    event_count: int = 0
    last_event: str = ""
    hold: Hold | None = None

    origin: Origin | None = None
    """Unset if the candidate is whatever the worktree holds."""
    destination: Destination | None = None
    workspace: str | None = None
    applied: str | None = None
    """The candidate's content when `run apply` last brought it into the checkout."""
    commit: str | None = None
    """The commit that was made of the present candidate. It is stored before any ref moves to it."""
    delivery: Delivery | None = None

    task: Task | None = None
    packet: Packet | None = None
    lane: Lane | None = None
    implementer: str | None = None
    baseline: Baseline | None = None
    refs_at_launch: Refs | None = msgspec.field(default=None, name="atWork")
    """Kept from the launch of an implementer until it is seen to end."""
    attempt: Attempt | None = None
    report: Report | None = None
    """The answer of the latest implementer that ended, if it gave one."""
    commands_seen: Trust | None = None
    commands_met: list[str] = []
    misconduct: list[Breach] = []
    strays: list[Stray] = []

    candidate: CandidateRef | None = None
    terms: Terms | None = None
    earlier_base: str | None = None
    """The base's tree when the terms were last voided. A candidate with that content has undone the change."""
    prepared: bool = False
    """Whether the `prepare` commands have run on this candidate."""
    checks: list[CheckResult] = []
    facts: list[Fact] | None = None
    """What the verifiers found. Unset until they have judged this candidate."""
    signals: list[Signal] = []
    tried: list[str] = []
    """The commands whose trials on this candidate are done."""
    warnings: list[Breach] = []
    verified: bool = False
    """Whether this candidate kept its bounds and passed its checks. That stays true under a FIX or an escalation."""
    sent_back: list[Breach] = []
    round_spent: bool = False
    """Whether this candidate's faults have cost a fix round, and no implementer has been given them yet."""
    review_thread: str | None = None
    """The review that is bound to the present candidate and terms."""

    failed_checks: list[FailedCheck] = []
    reviews: list[Review] = []
    questions: list[Question] = []
    launches: list[LaunchRecord] = msgspec.field(default_factory=list, name="played")
    cautions: list[str] = []
    """Faults that were set aside without being mended, by an abort or by new terms. The reviewer is told."""
    inherited_from: list[str] = []
    """The other runs on the same work, from which this one has taken over the next two fields."""
    inherited_findings: list[Finding] = []
    inherited_waivers: list[str] = []
    fix_rounds: int = 0
    rounds_forgiven: int = 0
    ended_by: table.Actor | None = None

    @property
    def live(self) -> bool:
        return self.phase in table.LIVE

    @property
    def builds(self) -> bool:
        return bool(self.task and self.task.builds)

    @property
    def is_led_by_parent(self) -> bool:
        """Whether neither `work` nor `review` drives it. Finding a delegated change's checks gives it a bare task."""
        if not (task := self.task):
            return True
        return bool(self.packet) and task == Task(builds=False, note=task.note, found_checks=task.found_checks)

    @property
    def reviews_commit(self) -> bool:
        return bool(self.task and self.task.commit)

    @property
    def place(self) -> str:
        """Where the result goes, as the ledger's column has it."""
        if self.origin is None:
            return "here"
        return self.destination.to if self.destination else "nowhere"

    @property
    def lock_key(self) -> str:
        """The path that names this run's lock. Runs that work in the worktree itself share the worktree's."""
        return f"{self.worktree}/{self.id}" if self.origin else self.worktree

    @property
    def implementer_is_at_work(self) -> bool:
        return self.refs_at_launch is not None

    @property
    def needs_implementer(self) -> bool:
        """Whether the work is unfinished, or has faults that no implementer has been given."""
        if self.round_spent and (self.sent_back or self.standing_fix):
            return True
        if self.origin and self.origin.seeded and self.implementer is None:
            return False
        return self.report is None or self.report.status != "complete"

    @property
    def objective(self) -> str | None:
        return (self.task and self.task.objective) or (self.packet.objective.outcome if self.packet else None)

    @property
    def review(self) -> Review | None:
        return self.review_by(self.review_thread)

    def review_by(self, thread: str | None) -> Review | None:
        return next((review for review in self.reviews if review.thread == thread), None)

    @property
    def standing_fix(self) -> Review | None:
        """The FIX that the present bytes have not answered (R5)."""
        present = self.candidate.id if self.candidate else None
        return next((review for review in self.reviews if review.candidate_id == present and review.blocks), None)

    @property
    def findings(self) -> list[Finding]:
        """Each finding once, as the latest review that has it words it."""
        return list({finding.id: finding for finding in self.stated_findings}.values())

    @property
    def stated_findings(self) -> list[Finding]:
        """Every statement of a finding: the inherited ones, and then each review's."""
        return self.inherited_findings + [finding for review in self.reviews for finding in review.findings]

    @property
    def latest_verdict(self) -> Review | None:
        """The last review that was answered."""
        return next((review for review in reversed(self.reviews) if review.verdict), None)

    @property
    def disputes_to_answer(self) -> list[Finding]:
        """The disputes that were open when the latest FIX came. Another round would only argue them again."""
        fix = self.latest_verdict
        disputed = fix.disputed if fix and fix.blocks else []
        return [finding for finding in self.findings if finding.id in disputed and finding.awaits_ruling]

    @property
    def question(self) -> Question | None:
        return self.questions[-1] if self.phase == "escalated" else None

    @property
    def can_be_sent_back(self) -> bool:
        """Whether the open question is about files that a launched implementer could put right."""
        asked = self.question
        if not (self.builds and asked and asked.candidate_id) or asked.code == BLOCKED:
            return False
        return not any(key in asked.waives for breach in self.misconduct for key in breach.keys)

    @property
    def owners_objection(self) -> Breach | None:
        """What the Owner sent the present bytes back for, if that was the last answer about them."""
        about = [asked for asked in self.questions if self.candidate and asked.candidate_id == self.candidate.id]
        if not about or about[-1].decision != "fix":
            return None
        message = f"The Owner sent this change back: {about[-1].note}"
        return Breach("RUN_RECEIPT_CORRECTION_REQUIRED", "the whole change", message)

    @property
    def waived(self) -> set[str]:
        allowed = [question for question in self.questions if question.decision == "continue"]
        return {key for question in allowed for key in question.waives}.union(self.inherited_waivers)

    @property
    def max_fixes(self) -> int:
        return self.task.max_fixes if self.task else MAX_FIXES

    def launches_of(self, part: str) -> list[LaunchRecord]:
        """Return the launches of the roles whose names end in `part`."""
        return [launch for launch in self.launches if launch.trust == "observed" and launch.role.endswith(part)]

    @property
    def usage(self) -> Usage:
        return sum((launch.usage for launch in self.launches if launch.usage), Usage())
