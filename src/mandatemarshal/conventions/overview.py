"""Says where a convention stands, to anyone who asks. It shows nothing that has not been sealed (S2)."""

from mandatemarshal.base.records import Record
from mandatemarshal.conventions import moves, packets
from mandatemarshal.conventions.artifacts import Extraction, RoleProposal, Submission
from mandatemarshal.conventions.convention import Admission, Bounds, Convention, ConventionDecision, DissentStatus
from mandatemarshal.conventions.table import Phase, Seat


class Awaited(Record):
    task: str
    role: Seat
    attempts: int
    holder: str | None = None


class Objection(Record):
    id: str
    originator: str
    statement: str
    status: DissentStatus


class Status(Record, kw_only=True):
    convention: str
    objective: str
    phase: Phase
    round: int
    packet_sha256: str
    packet_folder: str
    file_count: int
    bounds: Bounds
    spent: dict[str, float]
    members: list[Admission]
    awaited: list[Awaited]
    vacancies: list[Seat] = []
    role_proposals: list[RoleProposal] = []
    candidate: str | None = None
    dissent: list[Objection]
    decision: ConventionDecision | None = None
    blocked_by: str | None = None
    run_id: str | None = None
    next: str


def describe(convention: Convention) -> Status:
    held = convention.sealed_round()
    extraction, submission = held.only(Extraction), held.only(Submission)
    return Status(
        convention=convention.id,
        objective=convention.charter.objective,
        phase=convention.phase,
        round=len(convention.rounds),
        packet_sha256=held.packet.digest,
        packet_folder=packets.folder(held.packet.digest),
        file_count=len(held.packet.files),
        bounds=convention.charter.bounds,
        spent=convention.spent,
        members=convention.members,
        awaited=[Awaited(task.id, task.role, task.attempts, task.holder) for task in convention.owed],
        vacancies=moves.vacancies(convention) if convention.live else [],
        role_proposals=extraction.role_proposals if extraction else [],
        candidate=submission.rule if submission else None,
        dissent=[
            Objection(item.id, item.originator, item.statement, convention.status_of(item))
            for item in convention.sealed_dissent()
        ],
        decision=held.decision,
        blocked_by=convention.blocked_by,
        run_id=convention.charter.run_id,
        next=f"mandatemarshal {next_command(convention)}",
    )


def next_command(convention: Convention) -> str:
    if convention.phase == "accepted":
        return f"contract adopt {convention.id}"
    if not convention.live:
        return f"synthesis report {convention.id}"
    if convention.phase == "decision":
        return f"synthesis decide {convention.id} accept|revise|reject"
    if convention.is_convened:
        return f"synthesis convene --resume {convention.id}"
    if lacking := moves.vacancies(convention):
        return f"synthesis admit {convention.id} NAME {lacking[0]}"
    return "synthesis brief --credential CREDENTIAL"
