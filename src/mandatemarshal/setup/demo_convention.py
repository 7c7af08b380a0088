"""A whole convention on a scripted host, for `demo`. Only the seats' words are scripted."""

import os
from collections.abc import Callable
from typing import Any

from mandatemarshal.base import clock, home
from mandatemarshal.base.records import Effort, HostName, Role, Route
from mandatemarshal.conventions import adoption, audit, convening, export, moves, opening, storage
from mandatemarshal.hosts.launch import Launch, LaunchOutcome
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import at

QUESTION = "Postgres or SQLite for the job queue?"
EVIDENCE = {"load.md": "One machine, four workers, 40 jobs a second at peak. A second site is possible next year.\n"}

SCRIPT: dict[str, dict[str, Any]] = {
    "P1": {
        "proposal": "Keep the queue in SQLite, beside the workers.",
        "invariants": ["A job is claimed once."],
        "evidence": ["load.md: one machine, 40 jobs a second"],
        "falsifier": "Workers wait over 100 ms for the write lock at peak.",
    },
    "P2": {
        "proposal": "Move the queue to Postgres now, while it is small.",
        "invariants": ["A job is claimed once, from any machine."],
        "evidence": ["load.md: a second site is possible"],
        "falsifier": "A year passes with every worker on one machine.",
    },
    "R1": {
        "steelman": {
            "thesisMechanism": "One file and one write lock are enough for one machine.",
            "evidenceFalsifier": "The load is 40 jobs a second; long lock waits would refute it.",
            "protectedOutcome": "Nobody has to operate a server.",
        },
        "unresolvedTension": "Simplicity now against a migration later.",
        "critique": "It names no point at which to move.",
        "critiqueFalsifier": "The second site is called off.",
        "narrowAmendment": "Name the trigger for moving.",
        "ownConcession": "Today's load does not need a server.",
        "retainedDissent": "Moving a live queue later will cost more than starting on Postgres.",
    },
    "R2": {
        "steelman": {
            "thesisMechanism": "Row locks let workers on any machine claim jobs.",
            "evidenceFalsifier": "A second site may come; a year without one would refute it.",
            "protectedOutcome": "No migration under pressure.",
        },
        "unresolvedTension": "A certain cost against a possible one.",
        "critique": "The second site is not planned, only possible.",
        "critiqueFalsifier": "A date is set for it.",
        "narrowAmendment": "Put the queue behind one interface instead.",
        "ownConcession": "SQLite cannot serve two machines.",
    },
    "E1": {
        "consensus": "SQLite carries today's load, and cannot serve two machines.",
        "conflicts": [
            {
                "topic": "When to pay for Postgres",
                "sides": [{"position": "P1", "stance": "When it is needed."}, {"position": "P2", "stance": "Now."}],
            }
        ],
        "tickets": [{"target": "P1", "request": "Name the trigger for moving."}],
    },
    "T1": {
        "disposition": "ACCEPT",
        "claimDelta": "Adds: move when a worker has to run on a second machine.",
        "preservedInvariants": ["A job is claimed once."],
        "evidenceRefs": ["R1"],
        "truthLabel": "PROPOSED",
    },
    "B1": {
        "decision": "Build it.",
        "falsifiers": ["A crash test finds a job claimed twice."],
        "buildability": "One table and one claiming statement.",
        "dependencies": "None new.",
        "owners": "Whoever owns the workers.",
        "tests": "Kill a worker while it claims.",
        "impossibilities": "Workers on two machines.",
    },
    "B2": {
        "decision": "Start with jobs that can be repeated.",
        "falsifiers": ["A lost job reaches a user."],
        "firstSafeJob": "Thumbnails.",
        "exclusions": "Payments.",
        "hypotheses": "The load stays near its present level.",
        "userHarms": "Late jobs during a migration.",
    },
    "B3": {
        "decision": "Show the queue's depth.",
        "falsifiers": ["An operator cannot tell waiting from stuck."],
        "journeys": "An operator looks for a late job.",
        "authorityDistinctions": "Seeing a job is not retrying it.",
        "accessibility": "Plain text, with no colour-only states.",
        "comprehension": "Three states are few enough.",
    },
    "S1": {
        "status": "SUBMIT_FOR_INDEPENDENT_REVIEW",
        "rule": "The job queue stays in SQLite, behind one interface, until a worker has to run on a second machine.",
        "candidate": "SQLite meets the load with nothing to operate. One interface keeps the later move small.",
        "drawsOn": ["P1", "P2"],
        "claims": [
            {
                "statement": "All workers run on one machine.",
                "about": "source",
                "truthLabel": "SOURCE_PRESENT",
                "evidenceRefs": ["load.md:1"],
            },
            {
                "statement": "Lock waits stay under 100 ms at peak.",
                "about": "runtime",
                "truthLabel": "BLOCKED_BY_HALT",
                "missingDynamicEvidence": ["A load test at 40 jobs a second"],
            },
        ],
    },
}


class Scripted:
    name: HostName = "command"

    def route(self, role: Role, effort: Effort) -> Route:
        return Route(effort=effort)

    def launch(self, launch: Launch) -> LaunchOutcome:
        return LaunchOutcome(answer=SCRIPT[launch.request["task"]])


def play(folder: str, say: Callable[[str], None]) -> None:
    project = at(os.path.realpath(folder))
    for name, content in EVIDENCE.items():
        home.replace_file(os.path.join(folder, name), content.encode())
    with Ledger() as ledger:
        opened = opening.open_convention(ledger, project, opening.Motion(QUESTION, [folder]))
        say(f"“{QUESTION}” The evidence is sealed as {opened.round.packet.digest[:19]}.")
        convening.drive(ledger, opened.id, convening.seat_hosts([Scripted()], "medium"), lambda _: None)
        with storage.changing(ledger, opened.id) as convention:
            moves.decide(convention, moves.OWNER, "accept", clock.stamp())
        say(f"The manager's candidate: {SCRIPT['S1']['rule']}")
        for item in convention.dissent:
            say(f"The manager left out {item.originator}'s dissent. It is attached anyway: “{item.statement}”")
        contract = adoption.adopt(ledger, project, opened.id)
        findings = len(audit.audit(export.record(convention)))
        say(f"The Owner accepts it as contract {contract.id}, linked to that dissent. Audit findings: {findings}.")
