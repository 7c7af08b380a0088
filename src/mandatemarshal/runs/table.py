"""The lifecycle of a run: one table of phase, move and actor, with no I/O.

Refusals, the `next` hint and the diagram in the docs all come from here. The only way to `completed` is from
`passed`, the only way to `passed` is a PASS on an open review, and a change leads out of both (R3).
"""

from typing import Literal, NamedTuple

from mandatemarshal.base.errors import Refusal

Phase = Literal[
    "working", "verified", "reviewing", "passed", "fix-required", "correcting", "escalated", "completed", "aborted"
]
Status = Literal["active", "fix-required", "escalated", "completed", "aborted"]
Actor = Literal["parent", "owner", "marshal"]
"""`marshal` is this program, recording what it saw for itself or through a hook."""

Move = Literal[
    "note",
    "account",
    "change",
    "implement",
    "correct",
    "send back",
    "verify",
    "open review",
    "drop review",
    "PASS",
    "FIX",
    "FIX stands",
    "overrule",
    "escalate",
    "continue",
    "complete",
    "abort",
    "Owner aborts",
]

LIVE: tuple[Phase, ...] = ("working", "verified", "reviewing", "passed", "fix-required", "correcting", "escalated")
_CLEARED: tuple[Phase, ...] = ("verified", "reviewing", "passed")
_UNHELD: tuple[Phase, ...] = tuple(phase for phase in LIVE if phase != "escalated")
_STAY: dict[Phase, Phase] = {phase: phase for phase in LIVE}

ANYONE: tuple[Actor, ...] = ("parent", "owner", "marshal")
OWNER: tuple[Actor, ...] = ("owner",)
MARSHAL: tuple[Actor, ...] = ("marshal",)


class Row(NamedTuple):
    by: tuple[Actor, ...]
    leads: dict[Phase, Phase]
    otherwise: tuple[str, str] = ("TRANSITION_INVALID", "cannot take this step now")
    """The code and cause when the run is in a live phase that `leads` leaves out."""


def _all(phases: tuple[Phase, ...], to: Phase) -> dict[Phase, Phase]:
    return dict.fromkeys(phases, to)


_NO_REVIEW = ("REVIEWER_REQUIRED", "has no open review of this candidate")

TABLE: dict[Move, Row] = {
    "note": Row(ANYONE, _STAY),
    "account": Row(MARSHAL, _STAY | {"aborted": "aborted"}),  # What a role cost and left, even if an abort stopped it.
    "change": Row(ANYONE, _STAY | _all(_CLEARED, "working") | {"fix-required": "correcting"}),
    "implement": Row(ANYONE, _STAY | {"fix-required": "correcting"}),
    "correct": Row(
        ANYONE, _all(("fix-required", "correcting"), "correcting"), ("FIX_REQUIRED", "has no FIX to correct")
    ),
    "send back": Row(MARSHAL, _STAY | _all(_CLEARED, "working")),
    "verify": Row(ANYONE, _STAY | _all(("working", "fix-required", "correcting"), "verified")),
    "open review": Row(
        ANYONE, _all(_CLEARED, "reviewing"), ("PARENT_VERIFICATION_REQUIRED", "has not verified this candidate")
    ),
    "drop review": Row(MARSHAL, _STAY | {"reviewing": "verified"}),
    "PASS": Row(ANYONE, {"reviewing": "passed"}, _NO_REVIEW),
    "FIX": Row(ANYONE, {"reviewing": "fix-required"}, _NO_REVIEW),
    "FIX stands": Row(ANYONE, _STAY | _all(_UNHELD, "fix-required")),
    "overrule": Row(OWNER, _STAY | {"fix-required": "working", "completed": "completed", "aborted": "aborted"}),
    "escalate": Row(ANYONE, _all(_UNHELD, "escalated")),
    "continue": Row(OWNER, {"escalated": "working"}, ("NOT_ESCALATED", "has no question for the Owner")),
    "complete": Row(ANYONE, {"passed": "completed"}, ("FRESH_PASS_REQUIRED", "has no fresh PASS for this candidate")),
    "abort": Row(ANYONE, _all(_UNHELD, "aborted")),
    "Owner aborts": Row(OWNER, _all(LIVE, "aborted")),
}

NEXT: dict[Phase, str] = {
    "working": "run advance {id} parent-verified",
    "correcting": "run advance {id} parent-verified",
    "fix-required": "run advance {id} correction-started",
    "verified": "run review {id}",
    "reviewing": "run advance {id} review-verdict --verdict PASS|FIX|ESCALATE",
    "passed": "run advance {id} run-completed",
    "escalated": "run resolve {id} --decision continue|abort --note TEXT",
}
"""The command that usually comes next when a Parent takes the run one step at a time."""


def status(phase: Phase) -> Status:
    match phase:
        case "fix-required" | "escalated" | "completed" | "aborted":
            return phase
    return "active"


def follow(run_id: str, phase: Phase, move: Move, actor: Actor) -> Phase:
    """Return the phase that a move leads to. Anything that the table does not list is refused."""
    row = TABLE[move]
    if actor not in row.by:
        raise Refusal("OWNER_ONLY", f"the {actor} may not {move} in run {run_id}", "Ask the Owner.")
    if phase in row.leads:
        return row.leads[phase]
    if phase not in LIVE:
        raise refusal("TERMINAL", f"run {run_id} is {phase}", "Open another with `mandatemarshal run ensure`.")
    next_step = f"`mandatemarshal {NEXT[phase].format(id=run_id)}`"
    if phase == "escalated":
        raise refusal("OWNER_DECISION_PENDING", f"run {run_id} waits for the Owner", f"The Owner runs {next_step}.")
    code, cause = row.otherwise
    raise refusal(code, f"run {run_id} {cause}", f"Next: {next_step}.")


def refusal(code: str, cause: str, next_step: str = "") -> Refusal:
    return Refusal(f"RUN_RECEIPT_{code}", cause, next_step)


def diagram() -> str:
    """Draw the table as a Mermaid state diagram. Moves that any live phase may make are drawn once."""
    lines = ["stateDiagram-v2", "    [*] --> working"]
    for move, row in TABLE.items():
        edges = [(start, end) for start, end in row.leads.items() if start != end]
        for start, end in edges[:1] if len(edges) >= len(_UNHELD) - 1 else edges:
            origin = "any_live_phase" if len(edges) >= len(_UNHELD) - 1 else start
            lines.append(f"    {origin.replace('-', '_')} --> {end.replace('-', '_')}: {move}")
    return "\n".join(lines)
