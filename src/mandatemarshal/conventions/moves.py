"""What the Owner, the gate and the program do to a convention. No I/O: the caller brings the time and stores the rest.

A move is checked before it changes anything, so a refusal leaves the convention as it was.
"""

import re
from collections.abc import Mapping, Sequence

import msgspec

from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import sealing, table, validate
from mandatemarshal.conventions.artifacts import Extraction, Position, Submission
from mandatemarshal.conventions.convention import (
    Admission,
    Convention,
    ConventionDecision,
    Dissent,
    Packet,
    Round,
    Task,
)
from mandatemarshal.conventions.table import Actor, Phase, Seat, Verdict
from mandatemarshal.conventions.wording import folded

OWNER = "Owner"
AMOUNT_LIMIT = 10**15
DISSENT_LIMIT = 20
"""Entries that one participant may raise apart from their artifacts."""
_REVISE = "Answer the dissent that still stands, and the objections of the three beats."


def admit(convention: Convention, admission: Admission) -> None:
    """Add a member, if the births leave room. Admitting one again changes nothing, and is no birth."""
    table.step(convention.phase, "admit", "owner")
    if admission in convention.members:
        return
    taken = {folded(name) for name in (OWNER, *(member.name for member in convention.members))}
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,39}", admission.name, re.ASCII) or folded(admission.name) in taken:
        cause = f"the name {admission.name[:60]!r} is taken or not usable; one person has one role"
        raise Refusal("CONVENTION_NAME_INVALID", cause, "Choose up to 40 letters, digits, dots and dashes.")
    if admission.role == "manager" and any(member.role == "manager" for member in convention.members):
        raise Refusal("CONVENTION_SEAT_TAKEN", "a convention has one manager, and this one has been admitted")
    births = convention.charter.bounds.births
    after = msgspec.structs.replace(convention, members=[*convention.members, admission])
    if len(after.participants) + len(needed := _seats_to_come(after)) > births:
        kept = f", and the round still needs: {', '.join(needed)}" if needed else ""
        raise Refusal("CONVENTION_BOUND_REACHED", f"{births} births leave no room for another {admission.role}{kept}")
    convention.members.append(admission)
    convention.note("member-admitted", name=admission.name, role=admission.role, host=admission.host)


def may_take(convention: Convention, member: Admission, task: Task) -> bool:
    """Whether a member may take a task. An author writes one position a round, and a beat does nothing else (S2)."""
    if task.holder or member.role != task.role:
        return task.holder == member.name
    rounds = convention.rounds if task.role in table.BEATS else [convention.round] if task.role == "author" else []
    return all(other.holder != member.name for held in rounds for other in held.tasks)


def vacancies(convention: Convention) -> list[Seat]:
    """The admissions without which the present phase cannot end."""
    free = list(convention.participants)
    lacking: list[Seat] = [] if any(member.role == "manager" for member in free) else ["manager"]
    for task in convention.owed:
        if taker := next((member for member in free if may_take(convention, member, task)), None):
            if task.role == "author":
                free.remove(taker)
        elif task.role == "author" or task.role not in lacking:
            lacking.append(task.role)
    return lacking


def _seats_to_come(convention: Convention) -> list[Seat]:
    """The admissions without which the round cannot end, so that no work is spent on one that never could."""
    certain: list[Phase] = ["reviews", "corrections", "beats"] if convention.round.tickets else ["reviews", "beats"]
    later = [phase for phase in certain if table.LIVE.index(phase) > table.LIVE.index(convention.phase)]
    tasks = [Task("", phase, role, "") for phase in later for role in table.WORKERS[phase]]
    unfilled = [task for task in tasks if not any(may_take(convention, m, task) for m in convention.participants)]
    return vacancies(convention) + [task.role for task in unfilled]


def enforce(convention: Convention, now: str) -> None:
    """Close the convention if a bound leaves it no way to finish (S3)."""
    if not convention.live:
        return
    bounds, lacking = convention.charter.bounds, _seats_to_come(convention)
    if now >= bounds.deadline:
        exhaust(convention, f"The deadline, {bounds.deadline}, passed")
    elif passed := [unit for unit, ceiling in bounds.ceilings.items() if convention.spent.get(unit, 0) > ceiling]:
        exhaust(convention, f"The ceiling on {', '.join(passed)} was passed")
    elif len(convention.participants) + len(lacking) > bounds.births:
        exhaust(convention, f"{bounds.births} births leave no room for: {', '.join(lacking)}")


def exhaust(convention: Convention, reason: str) -> None:
    convention.phase = table.step(convention.phase, "exhaust", "program")
    missing = ", ".join(f"{task.id} ({task.holder or task.role})" for task in convention.owed)
    convention.blocked_by = f"{reason.rstrip('.')}." + (f" Missing: {missing}." if missing else "")
    convention.note("convention-blocked", reason=convention.blocked_by)


def charge(convention: Convention, spent: Mapping[str, float]) -> None:
    if not all(0 <= amount <= AMOUNT_LIMIT for amount in spent.values()):
        raise Refusal("CONVENTION_BOUND_INVALID", f"an amount that was spent must be from 0 to {AMOUNT_LIMIT:,}")
    if amounts := {unit: amount for unit, amount in spent.items() if amount}:
        convention.spent |= {unit: round(convention.spent.get(unit, 0) + amounts[unit], 6) for unit in amounts}
        convention.note("capacity-spent", spent=amounts)


def start_phase(convention: Convention) -> None:
    """Reseal the packet with all that now lies over it, and set out what the phase owes."""
    held, phase = convention.round, convention.phase
    basis = sealing.digest([held.packet.digest, held.tickets, [task.digest for task in held.tasks]])

    def owe(letter: str, role: Seat, subject: str | None = None, request: str | None = None) -> None:
        number = sum(task.id[0] == letter for past in convention.rounds for task in past.tasks) + 1
        held.tasks.append(Task(f"{letter}{number}", phase, role, basis, subject, request))

    match phase:
        case "positions":
            for _ in range(convention.charter.positions):
                owe("P", "author")
        case "reviews":
            for task, _position in held.done(Position):
                owe("R", "reviewer", task.id)
        case "extraction" | "submission":
            owe(phase[0].upper(), "manager")
        case "corrections":
            for request in held.tickets:
                owe("T", "corrector", None, request)
            for _task, extraction in held.done(Extraction):
                for ticket in extraction.tickets:
                    owe("T", "corrector", ticket.target, ticket.request)
        case "beats":
            for beat in table.BEATS:
                owe("B", beat)
    convention.note("phase-started", round=len(convention.rounds), phase=phase, basis=basis)
    seal_when_whole(convention)


def seal_when_whole(convention: Convention) -> None:
    if convention.phase in table.WORKERS and not convention.owed:
        convention.phase = table.step(convention.phase, "seal", "program")
        start_phase(convention)


def raise_dissent(convention: Convention, name: str, words: str) -> Dissent:
    role = convention.member(name).role
    table.step(convention.phase, "dissent", role)
    if role in table.BEATS and all(task.holder != name for held in convention.rounds for task in held.tasks):
        raise Refusal("CONVENTION_OUT_OF_TURN", "a beat does nothing before its turn", "Wait for your brief.")
    if sum(item.originator == name and not item.source for item in convention.dissent) >= DISSENT_LIMIT:
        raise Refusal("CONVENTION_BOUND_REACHED", f"one participant may raise {DISSENT_LIMIT} entries of dissent")
    statement = validate.statement(words, "the dissent")
    return _enter_dissent(convention, name, statement, len(convention.rounds), convention.phase)


def retain_dissent(convention: Convention, task: Task, document: object) -> None:
    """Enter the dissent in an answer, even one that is refused, or whose round ended while it was written (S4)."""
    words = validate.dissent_in(task, document)
    standing = [(item.source, item.statement) for item in convention.dissent if not item.withdrawn]
    if words and (task.id, words) not in standing:  # A second attempt may say it again.
        number = next(n for n, held in enumerate(convention.rounds, 1) if task.id in (t.id for t in held.tasks))
        _enter_dissent(convention, str(task.holder), words, number, task.phase, task.id)


def _enter_dissent(
    convention: Convention, name: str, statement: str, number: int, phase: Phase, source: str | None = None
) -> Dissent:
    digest = convention.rounds[number - 1].packet.digest
    item = Dissent(f"D{len(convention.dissent) + 1}", name, statement, digest, number, phase, source)
    convention.dissent.append(item)
    convention.note("dissent-raised", dissentId=item.id, by=name, statement=statement, source=source)
    return item


def withdraw(convention: Convention, name: str, dissent_id: str) -> Dissent:
    """Mark a dissent as withdrawn, which only its originator may do. Its words stay (S4)."""
    table.step(convention.phase, "withdraw", convention.member(name).role)
    item = next((item for item in convention.dissent if folded(item.id) == folded(dissent_id)), None)
    if item is None or item.originator != name:
        cause = f"{name} raised no dissent {dissent_id[:40]!r}, and only its originator withdraws one"
        raise Refusal("CONVENTION_NOT_ORIGINATOR", cause)
    item.withdrawn = True
    convention.note("dissent-withdrawn", dissentId=item.id, by=name)
    return item


def reseal(convention: Convention, name: str, packet: Packet) -> None:
    """Start a new round on a packet with late evidence, since every artifact is bound to the old one (S1)."""
    after = table.step(convention.phase, "reseal", actor(convention, name))
    old = convention.round
    if packet.digest == old.packet.digest:
        return
    untouched = not any(task.holder for task in old.tasks)
    if not untouched and len(convention.rounds) >= convention.charter.bounds.rounds:
        exhaust(convention, f"Late evidence ({packet.digest}) voided the last round")
        return
    convention.superseded = [known for known in (*convention.superseded, old.packet.digest) if known != packet.digest]
    if untouched:
        convention.rounds.pop()
    convention.rounds.append(Round(packet, tickets=old.tickets))
    convention.phase = after
    convention.note("packet-resealed", by=name, packetSha256=packet.digest, supersedes=old.packet.digest)
    start_phase(convention)


def decide(
    convention: Convention, name: str, verdict: Verdict, now: str, note: str | None = None, tickets: Sequence[str] = ()
) -> None:
    after = table.step(convention.phase, verdict, actor(convention, name))
    held, number = convention.round, len(convention.rounds)
    submission = held.only(Submission)
    if verdict == "accept" and submission and submission.status != "SUBMIT_FOR_INDEPENDENT_REVIEW":
        cause = "the manager says that the candidate needs rework, so there is none to accept"
        raise Refusal("CONVENTION_NOT_SUBMITTED", cause, "Ask for a revision, or reject it.")
    if tickets and verdict != "revise":
        raise Refusal("CONVENTION_TEXT_INVALID", "tickets go with a revision only", "Decide `revise`, or drop them.")
    note = validate.statement(note, "the note") if note else None
    asked = [validate.statement(ticket, "a ticket") for ticket in tickets] or [note or _REVISE]
    reference = f"mandatemarshal:{convention.id}/decision/{number}"
    held.decision = ConventionDecision(verdict, name, now, reference, note, asked if verdict == "revise" else [])
    convention.note("gate-decided", decision=held.decision)
    if verdict == "block":
        exhaust(convention, f"{name} closed it without a decision")
    elif verdict != "revise":
        convention.phase = after
    elif number >= convention.charter.bounds.rounds:
        exhaust(convention, f"A revision was asked for, but round {number} was the last")
    else:
        convention.rounds.append(Round(held.packet, tickets=asked))
        convention.phase = after
        start_phase(convention)


def actor(convention: Convention, name: str) -> Actor:
    return "owner" if name == OWNER else convention.member(name).role
