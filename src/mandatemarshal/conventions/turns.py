"""A participant's turn: it opens with a brief and ends with an artifact or a failure. No I/O.

An open turn counts against the bound on concurrent contributors, and each one is an attempt (S3).
"""

import msgspec

from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import moves, sealing, table, validate
from mandatemarshal.conventions.artifacts import Submission
from mandatemarshal.conventions.convention import Convention, Task


def current(convention: Convention, name: str) -> Task | None:
    return next((task for task in convention.owed if task.open and task.holder == name), None)


def begin(convention: Convention, name: str) -> Task:
    """The turn that this participant has open, or else a new one."""
    member = convention.member(name)
    table.step(convention.phase, "work", member.role)
    if task := current(convention, name):
        return task
    if "manager" in moves.vacancies(convention):
        raise Refusal("CONVENTION_OUT_OF_TURN", "the convention has no manager yet", "The Owner admits one first.")
    task = next((task for task in convention.owed if moves.may_take(convention, member, task)), None)
    if task is None:
        raise Refusal("CONVENTION_OUT_OF_TURN", f"nothing in the {convention.phase} phase is left for {name}")
    return open_turn(convention, name, task)


def open_turn(convention: Convention, name: str, task: Task) -> Task:
    """Start an attempt at a task that this participant may take, if the bounds leave room for it."""
    bounds = convention.charter.bounds
    working = sum(other.open for other in convention.owed)
    if working >= bounds.concurrent:
        cause = f"{working} at work at once is this convention's bound"
        raise Refusal("CONVENTION_BUSY", cause, "Ask again when one of them has submitted.")
    pay(convention)
    task.holder, task.open, task.attempts = name, True, task.attempts + 1
    convention.round.peak = max(convention.round.peak, working + 1)
    convention.note("turn-began", task=task.id, by=name, attempt=task.attempts)
    return task


def pay(convention: Convention) -> None:
    """Charge one turn, or close the convention if some ceiling leaves no room for it."""
    for unit, ceiling in convention.charter.bounds.ceilings.items():
        if convention.spent.get(unit, 0) >= ceiling:
            moves.exhaust(convention, f"The ceiling of {ceiling:,.10g} {unit} was reached")
            raise Refusal("CONVENTION_CLOSED", str(convention.blocked_by))
    moves.charge(convention, {"turns": 1})


def require(convention: Convention, name: str) -> Task:
    table.step(convention.phase, "work", convention.member(name).role)
    if task := current(convention, name):
        return task
    cause = f"{name} has no open turn"
    raise Refusal("CONVENTION_NOT_BRIEFED", cause, "Ask for a brief, and answer that.")


def refuse_if_overtaken(convention: Convention, name: str, document: object) -> None:
    """Refuse an answer whose turn a reseal or a bound has ended meanwhile, but keep the dissent in it."""
    if convention.phase in ("accepted", "rejected") or (convention.live and current(convention, name)):
        return
    task = next((task for held in convention.rounds for task in held.tasks if task.open and task.holder == name), None)
    if task is None:
        return
    task.open = False
    convention.note("turn-overtaken", task=task.id, by=name)
    moves.retain_dissent(convention, task, document)
    kept = "Any dissent in it is on record."
    if convention.live:
        cause = f"the packet was resealed while {name} worked on {task.id}"
        raise Refusal("CONVENTION_NOT_BRIEFED", cause, f"{kept} Ask for a new brief when your phase comes.")
    raise Refusal("CONVENTION_CLOSED", f"{task.id} came too late. {convention.blocked_by}", kept)


def finish(convention: Convention, task: Task, document: object) -> Task:
    """Take the artifact of an open turn. One that is refused ends the turn as a failure."""
    name = task.holder
    moves.retain_dissent(convention, task, document)
    try:
        artifact = validate.read(convention, task, document)
    except Refusal as refusal:
        fail(convention, task, refusal.cause, document)
        left = convention.charter.bounds.attempts - task.attempts
        again = f"Ask for your brief again. Attempts left: {left}." if left else "The convention has closed as BLOCKED."
        raise Refusal(refusal.code, refusal.cause, again) from refusal
    task.content, task.open, task.fault, task.refused = msgspec.to_builtins(artifact), False, None, None
    task.digest = sealing.digest({"author": name, "basis": task.basis, "content": task.content})
    convention.note("artifact-submitted", task=task.id, by=name, digest=task.digest, content=task.content)
    if isinstance(artifact, Submission) and artifact.status == "BLOCKED":
        moves.exhaust(convention, f"The manager found no candidate to submit: {artifact.rule}")
    moves.seal_when_whole(convention)
    return task


def fail(convention: Convention, task: Task, fault: str, document: object) -> None:
    """End an open turn with no artifact. `document` is the answer that was refused, if there was one."""
    name, task.refused = task.holder, validate.quoted(document)
    task.open, task.fault = False, validate.statement(fault[:2000], "the fault")
    convention.note("turn-failed", task=task.id, by=name, fault=task.fault)
    if task.attempts >= convention.charter.bounds.attempts:
        moves.exhaust(convention, f"{name} used the last attempt at {task.id} ({task.fault.rstrip('.')})")
