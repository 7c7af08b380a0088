"""What each role is asked to do, and what it may see: only phases that have been sealed (S2)."""

from typing import Any

from mandatemarshal.base.records import Record
from mandatemarshal.conventions import validate
from mandatemarshal.conventions.artifacts import Submission
from mandatemarshal.conventions.convention import Convention, Dissent, Task
from mandatemarshal.conventions.table import Phase, Seat

_LABELS = (
    " Label each claim. SOURCE_PRESENT needs a packet file's path in evidenceRefs. PROPOSED is a design or a"
    " hypothesis, and UNKNOWN is neither shown nor refuted. A claim about how anything behaves when it runs is"
    " about `runtime` and BLOCKED_BY_HALT, and missingDynamicEvidence says what would have to be run."
)
_DISSENT = " If you still disagree with something, put it in `dissent`: it reaches the gate in your words."
_DUTIES = {
    "positions": "Write your own position: the proposal, the invariants that it keeps, the evidence for it (by path"
    " in the packet), and the observation that would prove it wrong. Others write theirs without seeing yours."
    " Make the strongest case for one answer; do not survey them all.",
    "reviews": "Review the position named in `subject`, in the light of the others. First put its case so that its"
    " author would agree: thesis and mechanism, evidence and falsifier, and the outcome that it protects. Then give"
    " the unresolved tension, your critique with what would prove the critique wrong, one narrow amendment and your"
    " own concession. Put what you would still dispute after that amendment in retainedDissent, or leave it empty."
    " Do not rewrite the position or give a verdict on it.",
    "extraction": "From the sealed positions and reviews, state what they agree on, and map each conflict with the"
    " stance of each position (by id). Write a ticket for each claim that needs correcting, aimed at a position's or"
    " review's id; write none if none does. Add no view of your own. A role proposal only asks the Owner.",
    "corrections": "Give the ticket in `request` its one disposition, with the exact change to the claim (or why it"
    " stands), the invariants preserved and your evidence. A rejection cites a packet file or an artifact's id, and"
    " SOURCE_PRESENT a packet file. The original stays as it is; add no role, authority or action." + _DISSENT,
    "engineering": "Challenge the corrected packet as a fresh engineering lead: whether it can be built, on what it"
    " depends, who owns it, how it is tested, and what is impossible. Reading code proves nothing about how it runs."
    + _LABELS
    + _DISSENT,
    "product": "Challenge the corrected packet as a fresh product lead: the first safe job, what is excluded, the"
    " hypotheses, and the harm to users. Draw no conclusion about demand, law, custody or labour that the packet"
    " does not hold." + _LABELS + _DISSENT,
    "design": "Challenge the corrected packet as a fresh design lead: the journeys, whether people can tell who has"
    " authority, accessibility and comprehension. A mock-up shows neither that it works nor that it is enforced."
    + _LABELS
    + _DISSENT,
    "submission": "Write the candidate from the positions (their ids in drawsOn), the corrections and the three"
    " beats, against the frozen criteria. In `rule`, state it in a sentence or two that later work could be held to."
    " You may respond to each dissent; rejecting one cites a packet file or an artifact's id. All dissent goes to"
    " the gate whatever you say, and you cannot approve the candidate." + _LABELS,
}


class Exhibit(Record):
    id: str
    phase: Phase
    author: str | None
    content: dict[str, Any] | None
    subject: str | None = None
    request: str | None = None


class Brief(Record, kw_only=True):
    convention: str
    participant: str
    seat: Seat
    phase: Phase
    task: str
    duty: str
    subject: str | None = None
    request: str | None = None
    attempt: int
    last_fault: str | None = None
    objective: str
    criteria: list[str]
    rules: list[str]
    packet_sha256: str
    packet_folder: str
    sealed: list[Exhibit]
    dissent: list[Dissent]
    sent_back: Submission | None = None
    """The last candidate that the gate asked to have revised."""
    gate_tickets: list[str] = []
    result_schema: dict[str, Any]


def compose(convention: Convention, task: Task, folder: str) -> Brief:
    charter, held = convention.charter, convention.sealed_round()
    revised = [earlier for earlier in convention.rounds[:-1] if earlier.decision]
    return Brief(
        convention=convention.id,
        participant=str(task.holder),
        seat=task.role,
        phase=task.phase,
        task=task.id,
        duty=_DUTIES.get(task.role) or _DUTIES[task.phase],
        subject=task.subject,
        request=task.request,
        attempt=task.attempts,
        last_fault=task.fault,
        objective=charter.objective,
        criteria=charter.criteria,
        rules=charter.rules,
        packet_sha256=held.packet.digest,
        packet_folder=folder,
        sealed=[Exhibit(t.id, t.phase, t.holder, t.content, t.subject, t.request) for t in held.tasks],
        dissent=convention.sealed_dissent(task.holder),
        sent_back=revised[-1].only(Submission) if revised else None,
        gate_tickets=held.tickets,
        result_schema=validate.schema(task),
    )
