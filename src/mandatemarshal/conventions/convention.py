"""The state of a convention. Only `moves` and `turns` change it, and each change leaves an event in `unstored`."""

from typing import Any, Literal, TypeVar, cast

import msgspec

from mandatemarshal.base.records import HostName, Record, Route
from mandatemarshal.conventions import artifacts
from mandatemarshal.conventions.table import LIVE, Member, Phase, Seat, Verdict

T = TypeVar("T")

_BEATS: dict[Seat, type[artifacts.Artifact]] = {
    "engineering": artifacts.EngineeringBeat,
    "product": artifacts.ProductBeat,
    "design": artifacts.DesignBeat,
}
_KINDS: dict[Phase, type[artifacts.Artifact]] = {
    "positions": artifacts.Position,
    "reviews": artifacts.Review,
    "extraction": artifacts.Extraction,
    "corrections": artifacts.Correction,
    "submission": artifacts.Submission,
}


class Bounds(Record):
    rounds: int
    concurrent: int
    births: int
    attempts: int
    deadline: str
    ceilings: dict[str, float]
    """By `UNIT` or `RESOURCE:UNIT`. No unit is converted into another (S3)."""


class Charter(Record):
    """What is fixed before anyone writes (S1)."""

    objective: str
    criteria: list[str]
    positions: int
    bounds: Bounds
    rules: list[str] = []
    run_id: str | None = None


class Packet(Record):
    digest: str
    anchor: str
    paths: list[str]
    files: list[str]
    notes: dict[str, str] = {}
    """The files that come from the ledger rather than from the project, by name."""


class Admission(Record):
    name: str
    role: Member
    host: HostName | None = None
    """Set for a seat that we fill with launches."""


class Task(Record):
    """One artifact that is owed, and then the artifact."""

    id: str
    phase: Phase
    role: Seat
    basis: str
    """The seal of the packet and of all that the earlier phases laid over it."""
    subject: str | None = None
    request: str | None = None
    holder: str | None = None
    open: bool = False
    attempts: int = 0
    fault: str | None = None
    refused: str | None = None
    """The answer that had that fault, as JSON, for the next attempt to start from."""
    content: dict[str, Any] | None = None
    digest: str | None = None
    requested: Route | None = None
    observed: Route | None = None

    @property
    def kind(self) -> type[artifacts.Artifact]:
        return _BEATS.get(self.role) or _KINDS[self.phase]


class ConventionDecision(Record):
    verdict: Verdict
    by: str
    at: str
    reference: str
    note: str | None = None
    tickets: list[str] = []


class Round(Record):
    packet: Packet
    tasks: list[Task] = []
    peak: int = 0
    tickets: list[str] = []
    """What the gate asked for when it sent the round before this one back."""
    decision: ConventionDecision | None = None

    def done(self, kind: type[T]) -> list[tuple[Task, T]]:
        tasks = [task for task in self.tasks if task.content is not None and issubclass(task.kind, kind)]
        return [(task, cast(T, msgspec.convert(task.content, task.kind))) for task in tasks]

    def claims(self) -> dict[str, artifacts.Claim]:
        """The claims of the submission and the beats, by an id that starts with their artifact's."""
        made = [(task, submission.claims) for task, submission in self.done(artifacts.Submission)]
        made += [(task, beat.claims) for task, beat in self.done(artifacts.Beat)]
        return {f"{task.id}.{number}": claim for task, claims in made for number, claim in enumerate(claims, 1)}

    @property
    def positions(self) -> list[str]:
        return [task.id for task in self.tasks if task.phase == "positions"]

    def only(self, kind: type[T]) -> T | None:
        return next((artifact for _, artifact in self.done(kind)), None)


class Dissent(Record):
    id: str
    originator: str
    statement: str
    packet: str
    round: int
    phase: Phase
    source: str | None = None
    """The artifact in which it was retained."""
    withdrawn: bool = False


DissentStatus = Literal["OPEN", "INCORPORATED", "RETAINED", "REJECTED_WITH_EVIDENCE", "WITHDRAWN_BY_ORIGINATOR"]


class Convention(Record):
    id: str
    worktree: str
    project: str
    opened_at: str
    charter: Charter
    rounds: list[Round]
    proposed: bool = False
    """Whether someone other than the Owner opened it."""
    phase: Phase = "positions"
    members: list[Admission] = []
    dissent: list[Dissent] = []
    spent: dict[str, float] = {}
    superseded: list[str] = []
    blocked_by: str | None = None
    unstored: list[tuple[str, dict[str, Any]]] = msgspec.field(default_factory=list, name="news")
    """Events that have not reached the ledger yet."""

    @property
    def live(self) -> bool:
        return self.phase in LIVE

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def participants(self) -> list[Admission]:
        return [member for member in self.members if member.role != "gate"]

    @property
    def is_convened(self) -> bool:
        """Whether launches fill any of its seats."""
        return any(member.host for member in self.members)

    @property
    def owed(self) -> list[Task]:
        return [task for task in self.round.tasks if task.content is None]

    def member(self, name: str) -> Admission:
        return next(member for member in self.members if member.name == name)

    def task(self, task_id: str) -> Task:
        return next(task for held in self.rounds for task in held.tasks if task.id == task_id)

    @property
    def revised(self) -> Round | None:
        """The latest round that the gate sent back. All of it was sealed."""
        return next((held for held in reversed(self.rounds[:-1]) if held.decision), None)

    def sealed_round(self) -> Round:
        """This round without the phase under way, of which nobody may see anything yet (S2)."""
        tasks = [task for task in self.round.tasks if task.phase != self.phase]
        return msgspec.structs.replace(self.round, tasks=tasks)

    def sealed_dissent(self, reader: str | None = None) -> list[Dissent]:
        """The dissent that may be shown. One from a phase never sealed could give work away, so it waits for a seal."""
        ahead = LIVE[LIVE.index(self.phase) : LIVE.index("submission")] if self.live else ()
        unsealed = {
            (number, task.phase)
            for number, held in enumerate(self.rounds, 1)
            for task in held.tasks
            if task.content is None and task.phase in ahead
        }
        return [item for item in self.dissent if (item.round, item.phase) not in unsealed or item.originator == reader]

    def response(self, dissent: Dissent) -> artifacts.Response | None:
        submission = self.round.only(artifacts.Submission)
        return next((r for r in submission.responses if r.dissent_id == dissent.id), None) if submission else None

    def status_of(self, dissent: Dissent) -> DissentStatus:
        if dissent.withdrawn:
            return "WITHDRAWN_BY_ORIGINATOR"
        response = self.response(dissent)
        return response.status if response else "RETAINED" if dissent.source else "OPEN"

    def note(self, event: str, **facts: object) -> None:
        self.unstored.append((event, {name: fact for name, fact in facts.items() if fact is not None}))
