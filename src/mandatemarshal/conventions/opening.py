"""Opens a convention: its objective, criteria, bounds and packet are frozen before anyone is admitted (S1)."""

import os
from collections.abc import Sequence

import msgspec

from mandatemarshal.base import clock, identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.conventions import moves, packets, storage, validate
from mandatemarshal.conventions.convention import Bounds, Charter, Convention, Round
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import expiry, rule
from mandatemarshal.runs import storage as runs
from mandatemarshal.worktree.project import Project, at
from mandatemarshal.worktree.store import Store

METERED = ("turns", "tokens", "usd", "minutes")
ESCALATION_FILE = "mandatemarshal-escalation.json"
CRITERIA = (
    "It answers the objective with the evidence in the packet.",
    "It is the simplest design that keeps the invariants.",
    "It can be shown wrong, and undone if it is.",
)


class Motion(Record):
    """What someone asks a convention to settle, and within which bounds."""

    objective: str | None = None
    paths: list[str] = []
    criteria: list[str] = []
    run_id: str | None = None
    positions: int = 2
    rounds: int = 3
    attempts: int = 2
    concurrent: int = 3
    births: int | None = None
    ttl: str = "7d"
    ceilings: dict[str, float] = {}


def open_convention(ledger: Ledger, project: Project, motion: Motion, *, proposed: bool = False) -> Convention:
    """Store a new convention. One that an agent opens is `proposed` to the Owner."""
    identity.refuse_role("open a convention", "CONVENTION_RECURSION")
    bounds, objective, notes, run_id = _bounds(motion), motion.objective, {}, None
    if motion.run_id:
        run = runs.load(ledger, motion.run_id)
        if run.question is None:
            raise Refusal("CONVENTION_NO_ESCALATION", f"{run.id} has no escalation that waits for an answer")
        project, run_id, conflict = at(run.worktree), run.id, run.question.escalation.conflict
        sides = f"“{conflict.existing_rule}” and “{conflict.new_requirement}”"
        objective = objective or f"Settle the conflict between {sides}: {conflict.why_conflict}"
        notes[ESCALATION_FILE] = msgspec.json.format(msgspec.json.encode(run.question.escalation)).decode()
    if not objective:
        raise Refusal("CONVENTION_TEXT_INVALID", "there is no question", "Give it first, and then the paths.")
    charter = Charter(
        validate.statement(objective, "the question"),
        [validate.statement(criterion, "a criterion") for criterion in motion.criteria or CRITERIA],
        motion.positions,
        bounds,
        [rule.describe(found) for found in rules_in_force(ledger, Store(project)).rules],
        run_id,
    )
    packet = packets.freeze(project, packets.inside(project, motion.paths), notes)
    name = f"cv-{os.urandom(4).hex()}"
    convention = Convention(name, project.top, project.root, clock.stamp(), charter, [Round(packet)], proposed)
    convention.note("convention-opened", charter=charter, packetSha256=packet.digest)
    moves.start_phase(convention)
    with ledger.write() as tx:
        storage.store(tx, convention)
    return convention


def amounts(typed: Sequence[str]) -> dict[str, float]:
    """Parse amounts: `UNIT=N` for what we meter, and `RESOURCE:UNIT=N` for what participants report."""
    parsed = {}
    for entry in typed:
        name, _, number = entry.partition("=")
        parts = [part.strip() for part in name.lower().split(":")]
        try:
            amount = float(number)
        except ValueError:
            amount = -1
        named = parts[0] in METERED if len(parts) == 1 else len(parts) == 2 and all(map(_is_word, parts))
        if not named or not 0 <= amount <= moves.AMOUNT_LIMIT or ":".join(parts) in parsed:
            next_step = f"Give each unit once, like tokens=500000 or people:hours=4. Metered: {', '.join(METERED)}."
            raise Refusal("CONVENTION_BOUND_INVALID", f"{entry[:80]!r} is not an amount of a unit", next_step)
        parsed[":".join(parts)] = amount
    return parsed


def _is_word(part: str) -> bool:
    return part.replace("-", "").replace("_", "").isalnum() and part != "seats"


def _bounds(motion: Motion) -> Bounds:
    seats = 2 * motion.positions + 5
    births = seats + 3 * (motion.rounds - 1) if motion.births is None else motion.births  # Each round has new beats.
    for name, given, least, most in (
        ("positions", motion.positions, 2, 12),
        ("rounds", motion.rounds, 1, 20),
        ("attempts", motion.attempts, 1, 10),
        ("concurrent", motion.concurrent, 1, 32),
        ("births", births, motion.positions + 5, 200),
    ):
        if not least <= given <= most:
            raise Refusal("CONVENTION_BOUND_INVALID", f"{name} is {given}, but must be from {least} to {most}")
    ceilings = {"turns": float(motion.rounds * (seats + 11))} | motion.ceilings
    if ceilings["turns"] % 1 or ceilings["turns"] < seats:
        cause = f"the ceiling on turns must be a whole number, and one round takes at least {seats}"
        raise Refusal("CONVENTION_BOUND_INVALID", cause)
    try:
        deadline = expiry.after(motion.ttl)
    except Refusal as refusal:
        raise Refusal(refusal.code, refusal.cause, "Give the time until the deadline, like 90m or 7d.") from refusal
    return Bounds(motion.rounds, motion.concurrent, births, motion.attempts, deadline, ceilings)
