"""A convention in memory, with a full panel that answers as the demo's script does."""

from mandatemarshal.conventions import moves, table, turns
from mandatemarshal.conventions.convention import Admission, Bounds, Charter, Convention, Packet, Round
from mandatemarshal.setup.demo_convention import SCRIPT

NOW, DEADLINE = "2030-01-01T00:00:00.000Z", "2030-01-08T00:00:00.000Z"
PANEL = {"a1": "author", "a2": "author", "r1": "reviewer", "r2": "reviewer", "m": "manager", "c": "corrector"}
PANEL |= {beat: beat for beat in table.BEATS}


def packet(letter="a"):
    return Packet("sha256:" + letter * 64, "no commit", ["."], ["load.md"])


def seated(panel=PANEL, **bounds):
    limits = {
        "rounds": 2,
        "concurrent": 3,
        "births": 12,
        "attempts": 2,
        "deadline": DEADLINE,
        "ceilings": {"turns": 40},
    }
    charter = Charter("Postgres or SQLite?", ["It is simple."], 2, Bounds(**limits | bounds))
    convention = Convention("cv-test", "/project", "/project", NOW, charter, [Round(packet())])
    moves.start_phase(convention)
    for name, role in panel.items():
        moves.admit(convention, Admission(name, role))
    return convention


def scripted(convention, task):
    """A sound artifact for this task, in any round."""
    first, second, *_ = (other.id for other in convention.round.tasks)
    if task.role in table.BEATS:
        return SCRIPT[f"B{table.BEATS.index(task.role) + 1}"]
    if task.phase == "extraction":
        return SCRIPT["E1"] | {"conflicts": [], "tickets": [{"target": first, "request": "Name the trigger."}]}
    if task.phase == "submission":
        return SCRIPT["S1"] | {"drawsOn": [first, second]}
    return SCRIPT.get(task.id) or SCRIPT[f"{task.id[0]}1"]


def take_turn(convention, name, **changes):
    task = turns.begin(convention, name)
    return turns.finish(convention, task, scripted(convention, task) | changes)


def reach(phase, convention=None):
    convention = convention or seated()
    while convention.phase != phase:
        task = convention.owed[0]
        take_turn(convention, next(m.name for m in convention.members if moves.may_take(convention, m, task)))
    return convention
