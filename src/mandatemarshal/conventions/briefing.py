"""What each role is asked to do, and what it may see: only phases that have been sealed (S2)."""

from typing import Any

from mandatemarshal.base.records import Record
from mandatemarshal.conventions import validate
from mandatemarshal.conventions.artifacts import Submission
from mandatemarshal.conventions.convention import Charter, Convention, Dissent, Task
from mandatemarshal.conventions.table import Phase, Seat

_LABELS = (
    " Label each claim. SOURCE_PRESENT needs a packet file's path in evidenceRefs. PROPOSED is a design or a"
    " hypothesis, and UNKNOWN is neither shown nor refuted. A claim about how anything behaves when it runs is"
    " about `runtime` and BLOCKED_BY_HALT, and missingDynamicEvidence says what would have to be run."
)
_CORRECTION_LABELS = (
    " ACCEPT changes the claim as the ticket asks, CLARIFY keeps its meaning and words it better, and"
    " REJECT_WITH_EVIDENCE leaves it as it is. truthLabel is for the claim as it then stands: SOURCE_PRESENT if a"
    " packet file says so, PROPOSED for a design or a hypothesis, UNKNOWN if it is neither shown nor refuted, and"
    " BLOCKED_BY_HALT if only running something could show it."
)
_REVISION = (
    " The gate sent the candidate in `sentBack` back. Its requests are `gateTickets`, and its note is `gateNote`."
    " The papers that these cite are in `earlier`. Meet each request that bears on your part, or say why it is wrong."
)
_STANCES = (
    "the answer that keeps most of what the packet shows today",
    "the strongest answer that departs from what the packet shows today",
    "the answer that fails most safely",
    "the answer that is cheapest to undo",
    "the answer that is best in five years",
    "the answer that is easiest to operate",
    "the answer that serves its users best",
    "the answer with the fewest parts",
    "the answer that can be delivered soonest",
    "the answer that is hardest to misuse",
    "the answer that is easiest to test",
    "the answer that costs least to run",
)
"""One for each author. Given the same brief, one model would write the same position every time."""
_DISSENT = " If you still disagree with something, put it in `dissent`: it reaches the gate in your words."
_DUTIES = {
    "positions": "Write your own position: the proposal, the invariants that it keeps, the evidence for it (by path"
    " in the packet), and the observation that would prove it wrong. Others write theirs without seeing yours."
    " Make the strongest case for one answer, from the `stance` that is yours alone; do not survey them all.",
    "reviews": "You hold the position named in `arguesFrom`. From it, review the one named in `subject`. First put"
    " that one's case so that its author would agree: thesis and mechanism, evidence and falsifier, and the outcome"
    " that it protects. Then give the unresolved tension, your critique with what would prove the critique wrong, one"
    " narrow amendment, and what you concede from your own position. Put what you would still dispute after that"
    " amendment in retainedDissent, or leave it empty. Do not rewrite the position or give a verdict on it.",
    "extraction": "From the sealed positions and reviews, state what they agree on, and map each conflict with the"
    " stance of each position (by id). Write a ticket for each claim that needs correcting, aimed at a position's or"
    " review's id; write none if none does. Add no view of your own. A role proposal only asks the Owner.",
    "corrections": "Give the ticket in `request` its one disposition, with the exact change to the claim (or why it"
    " stands), the invariants preserved and your evidence. A rejection cites a packet file or an artifact's id, and"
    " SOURCE_PRESENT a packet file. The original stays as it is; add no role, authority or action."
    + _CORRECTION_LABELS
    + _DISSENT,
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
    stance: str | None = None
    argues_from: str | None = None
    attempt: int
    last_fault: str | None = None
    last_answer: str | None = None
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
    gate_note: str | None = None
    earlier: list[Exhibit] = []
    """The papers of the round that was sent back."""
    result_schema: dict[str, Any]


def compose(convention: Convention, task: Task, folder: str) -> Brief:
    charter, held = convention.charter, convention.sealed_round()
    revised, positions = convention.revised, convention.round.positions
    return Brief(
        convention=convention.id,
        participant=str(task.holder),
        seat=task.role,
        phase=task.phase,
        task=task.id,
        duty=(_DUTIES.get(task.role) or _DUTIES[task.phase]) + (_REVISION if revised else ""),
        subject=task.subject,
        request=task.request,
        stance=_stance(charter, positions.index(task.id)) if task.phase == "positions" else None,
        argues_from=_after(str(task.subject), positions) if task.phase == "reviews" else None,
        attempt=task.attempts,
        last_fault=task.fault,
        last_answer=task.refused,
        objective=charter.objective,
        criteria=charter.criteria,
        rules=charter.rules,
        packet_sha256=held.packet.digest,
        packet_folder=folder,
        sealed=[_exhibit(each) for each in held.tasks],
        dissent=convention.sealed_dissent(task.holder),
        sent_back=revised.only(Submission) if revised else None,
        gate_tickets=held.tickets,
        gate_note=revised.decision.note if revised and revised.decision else None,
        earlier=[_exhibit(each) for each in revised.tasks if each.phase != "submission"] if revised else [],
        result_schema=validate.schema(task),
    )


def _stance(charter: Charter, number: int) -> str:
    criterion = charter.criteria[number % len(charter.criteria)]
    return f"Argue for {_STANCES[number]}. Where the criteria pull apart, put this one first: {criterion}"


def _after(position: str, positions: list[str]) -> str:
    """The next position in a ring, so that each is reviewed from another and each reviews one."""
    return positions[(positions.index(position) + 1) % len(positions)]


def _exhibit(task: Task) -> Exhibit:
    return Exhibit(task.id, task.phase, task.holder, task.content, task.subject, task.request)
