"""The lifecycle of a convention: who may do what in which phase, and where it leads. Anything unlisted is refused."""

from typing import Literal, get_args

from mandatemarshal.base.errors import Refusal

Working = Literal["positions", "reviews", "extraction", "corrections", "beats", "submission"]
Phase = Working | Literal["decision", "accepted", "rejected", "blocked"]
Seat = Literal["author", "reviewer", "manager", "corrector", "engineering", "product", "design"]
Member = Literal["author", "reviewer", "manager", "corrector", "engineering", "product", "design", "gate"]
Actor = Member | Literal["owner", "program"]
Verdict = Literal["accept", "revise", "reject", "block"]
Event = Verdict | Literal["admit", "work", "dissent", "withdraw", "seal", "reseal", "exhaust"]

SEATS: tuple[Seat, ...] = get_args(Seat)
BEATS: tuple[Seat, ...] = ("engineering", "product", "design")
WORKERS: dict[Phase, tuple[Seat, ...]] = {
    "positions": ("author",),
    "reviews": ("reviewer",),
    "extraction": ("manager",),
    "corrections": ("corrector",),
    "beats": BEATS,
    "submission": ("manager",),
}
LIVE: tuple[Phase, ...] = (*WORKERS, "decision")

_OUTSIDE: tuple[Actor, ...] = ("owner", "gate")
"""No participant can be the gate (S5)."""

TABLE: dict[tuple[Phase, Event], tuple[tuple[Actor, ...], Phase]] = {
    **{(phase, "work"): (workers, phase) for phase, workers in WORKERS.items()},
    **{(phase, "seal"): (("program",), later) for phase, later in zip(WORKERS, LIVE[1:], strict=True)},
    **{(phase, "admit"): (("owner",), phase) for phase in LIVE},
    **{(phase, "dissent"): (SEATS, phase) for phase in LIVE},
    **{(phase, "withdraw"): (SEATS, phase) for phase in LIVE},
    **{(phase, "reseal"): (_OUTSIDE, "positions") for phase in LIVE},
    **{(phase, "exhaust"): (("program",), "blocked") for phase in LIVE},
    **{(phase, "block"): (_OUTSIDE, "blocked") for phase in LIVE},
    ("decision", "accept"): (_OUTSIDE, "accepted"),
    ("decision", "revise"): (_OUTSIDE, "positions"),
    ("decision", "reject"): (_OUTSIDE, "rejected"),
}


def step(phase: Phase, event: Event, actor: Actor) -> Phase:
    """The phase after this event."""
    if phase not in LIVE:
        raise Refusal("CONVENTION_CLOSED", f"the convention is closed as {phase}", "Its record stays as it is.")
    actors, after = TABLE.get((phase, event), ((), phase))
    if actor in actors:
        return after
    cause = f"the {actor} may not {event} in the {phase} phase"
    if any(actor in allowed for (_, listed), (allowed, _) in TABLE.items() if listed == event):
        raise Refusal("CONVENTION_OUT_OF_TURN", cause, "`mandatemarshal synthesis status` shows who is awaited.")
    raise Refusal("CONVENTION_ROLE_FORBIDDEN", f"{cause}, or in any other", "Leave that to those whose part it is.")


def diagram() -> str:
    """The table in Mermaid, without the events that are open in every phase."""
    arrows = [
        f"    {phase} --> {after}: {event}"
        for (phase, event), (_, after) in TABLE.items()
        if after != phase and not all((live, event) in TABLE for live in LIVE)
    ]
    return "\n".join(["stateDiagram-v2", "    [*] --> positions: freeze", *arrows])
