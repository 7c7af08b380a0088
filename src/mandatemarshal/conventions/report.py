"""A convention as a decision record, in Markdown and as a page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mandatemarshal.base import pages
from mandatemarshal.base.records import Route
from mandatemarshal.conventions.artifacts import Extraction, Position, Submission
from mandatemarshal.conventions.convention import Convention, Dissent, Task
from mandatemarshal.conventions.table import WORKERS

_CAVEAT = "Nothing was run in this convention. Its record shows who argued what, and proves nothing at run time."
_STANDINGS = {
    "accepted": "Accepted",
    "rejected": "Rejected",
    "blocked": "Blocked, with no result",
    "decision": "Submitted for independent review",
}


class Paper(NamedTuple):
    title: str
    fields: list[tuple[str, str]]


def markdown(convention: Convention) -> str:
    return pages.render("mandatemarshal.conventions", "convention.md", **_context(convention))


def html(convention: Convention) -> str:
    return pages.render("mandatemarshal.conventions", "convention.html", **_context(convention))


def _context(convention: Convention) -> dict[str, object]:
    held, dissent = convention.sealed_round(), convention.sealed_dissent()
    submission, extraction = held.only(Submission), held.only(Extraction)
    positions = [task for task, _ in held.done(Position)]
    standing = _STANDINGS.get(convention.phase, f"In progress: {convention.phase}")
    if convention.phase == "decision" and submission and submission.status == "REWORK_REQUIRED":
        standing = "Rework required"
    return {
        "convention": convention,
        "charter": convention.charter,
        "standing": standing,
        "caveat": _CAVEAT,
        "facts": list(_facts(convention)),
        "submission": submission,
        "claims": [(claim, _author(convention.task(name.partition(".")[0]))) for name, claim in held.claims().items()],
        "extraction": extraction,
        "positions": positions,
        "conflicts": [
            (conflict.topic, [" ".join(s.stance for s in conflict.sides if s.position == p.id) for p in positions])
            for conflict in (extraction.conflicts if extraction else [])
        ],
        "dissent": [
            (item, _opposed(convention, item), _plain(convention.status_of(item)), convention.response(item))
            for item in dissent
        ],
        "unshown": _unshown(len(convention.dissent), len(dissent)),
        "papers": list(_papers(convention)),
    }


def _author(task: Task) -> str:
    return f"{task.holder} ({task.id})"


def _opposed(convention: Convention, item: Dissent) -> str:
    """What a dissent opposes, as a clause for its heading. Only the artifact that it came in can tell."""
    if item.source is None:
        return f", during the {item.phase}"
    source = convention.task(item.source)
    if source.phase == "reviews":
        return f", against {convention.task(str(source.subject)).holder}'s position {source.subject}"
    if source.phase == "corrections":
        return f", against ticket {source.id}" + (f" on {source.subject}" if source.subject else "")
    return f", against the corrected positions, as the {source.role} beat"


def _unshown(entries: int, shown: int) -> str:
    if entries > shown:
        return f"Entries that wait for their phase to be sealed: {entries - shown}."
    return "" if entries else "None is on record."


def _facts(convention: Convention) -> Iterator[tuple[str, str]]:
    bounds, packet = convention.charter.bounds, convention.round.packet
    yield "Convention", f"{convention.id}, opened {convention.opened_at[:10]}"
    yield "Packet", f"{packet.digest}; files: {len(packet.files)}"
    yield "Commit", packet.anchor
    yield from (("Superseded packet", digest) for digest in convention.superseded)
    if convention.charter.run_id:
        yield "From run", convention.charter.run_id
    yield "Rounds", f"{len(convention.rounds)} of {bounds.rounds}"
    yield "Participants", f"{len(convention.participants)} of {bounds.births}"
    for unit, ceiling in bounds.ceilings.items():
        yield unit.capitalize(), f"{convention.spent.get(unit, 0):,.10g} of {ceiling:,.10g}"
    for number, held in enumerate(convention.rounds, 1):
        if made := held.decision:
            reasons = dict.fromkeys(filter(None, [made.note, *made.tickets]))
            yield f"Gate, round {number}", " ".join([f"{made.verdict}, by {made.by} on {made.at[:10]}.", *reasons])


def _papers(convention: Convention) -> Iterator[Paper]:
    """The sealed papers, then earlier rounds' once the work has ended: a voided one may hold unsealed work (S2)."""
    yield from (_paper(task) for task in convention.sealed_round().tasks if task.content and task.role != "manager")
    for number, held in enumerate([] if convention.phase in WORKERS else convention.rounds[:-1], 1):
        yield from (_paper(task, f" in round {number}") for task in held.tasks if task.content)


def _paper(task: Task, when: str = "") -> Paper:
    """One artifact as labelled fields. The last round's claims are left out, since they have a table of their own."""
    kind = f"{task.role} beat" if task.phase == "beats" else task.phase.removesuffix("s")
    title = f"{task.id}: {kind}{f' of {task.subject}' if task.subject else ''}, by {task.holder}{when}"
    given = {"ticket": task.request, **(task.content or {})} | ({} if when else {"claims": None})
    routes = {"requestedModel": _route(task.requested), "observedModel": _route(task.observed)}
    return Paper(title, list(_fields(given | routes)))


def _fields(content: dict[str, object]) -> Iterator[tuple[str, str]]:
    for name, value in content.items():
        label = _plain(re.sub("([A-Z])", r" \1", name)).capitalize()
        if isinstance(value, dict):
            yield from ((f"{label}, {inner.lower()}", words) for inner, words in _fields(value))
        elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
            yield from _fields({f"{name} {number}": each for number, each in enumerate(value, 1)})
        elif value:
            yield label, _as_list(value) if isinstance(value, list) else str(value)


def _as_list(items: list[str]) -> str:
    return items[0] if len(items) == 1 else "\n".join("- " + item.replace("\n", "\n  ") for item in items)


def _route(route: Route | None) -> str | None:
    return f"{route.model}, effort {route.effort or 'unknown'}" if route and route.model else None


def _plain(word: str) -> str:
    return word.lower().replace("_", " ")
