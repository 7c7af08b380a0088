"""The `synthesis` commands that open a convention, seat it and decide it."""

import os
import sys
from argparse import Namespace
from typing import get_args

from mandatemarshal.base import text
from mandatemarshal.base.records import EFFORTS, HostName
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.synthesis_options import CONVENTION, CREDENTIAL, credential, status_reply
from mandatemarshal.service import conventions
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.conventions import Member, Motion, Verdict, amounts

_MOTION = (
    argument("objective", metavar="QUESTION", nargs="?", help="what is to be settled"),
    argument("paths", metavar="PATH", nargs="*", help="the files and folders that hold the evidence"),
    argument("--run", dest="run_id", metavar="RUN_ID", help="take up this run's escalation; QUESTION is then optional"),
    argument("--criterion", dest="criteria", action="append", metavar="TEXT", help="what answers are judged by"),
    argument("--positions", type=int, metavar="N", help="independent positions (default: 2)"),
    argument("--rounds", type=int, metavar="N", help="rounds, counting revisions and reseals (default: 3)"),
    argument("--attempts", type=int, metavar="N", help="attempts at one artifact (default: 2)"),
    argument("--concurrent", type=int, metavar="N", help="participants at work at once (default: 3)"),
    argument(
        "--births", type=int, metavar="N", help="participants in all (default: a panel, and new beats each round)"
    ),
    argument("--ttl", metavar="DURATION", help="the time until the deadline (default: 7d)"),
    argument("--ceiling", action="append", metavar="UNIT=N", help="turns, tokens, usd, minutes or RESOURCE:UNIT"),
)


def _motion(given: Namespace) -> Motion:
    if given.objective and os.path.exists(given.objective):  # It is the first path, and the question was left out.
        given.objective, given.paths = None, [given.objective, *given.paths]
    chosen = {
        name: value for name, value in vars(given).items() if name in Motion.__struct_fields__ and value is not None
    }
    return Motion(**chosen, ceilings=amounts(given.ceiling or []))


@command(
    "synthesis convene",
    *_MOTION,
    argument("--resume", metavar="CONVENTION", help="go on with this one, after a kill, a revision or a reseal"),
    argument("--host", action="append", choices=get_args(HostName), help="repeat it to mix hosts"),
    argument("--effort", choices=EFFORTS, help="the seats' effort"),
    example="synthesis convene 'Postgres or SQLite?' docs/ src/",
    owner=True,
)
def convene(caller: Caller, given: Namespace) -> Reply:
    """Have fresh read-only agents argue a question out, up to a candidate for you to decide.

    Exit 3 if the convention closes as BLOCKED.
    """

    def say(words: str) -> None:
        print(text.printable(words), file=sys.stderr, flush=True)

    status = conventions.convene(
        caller, _motion(given), resume=given.resume, hosts=given.host or (), effort=given.effort, say=say
    )
    return status_reply(status)


@command("synthesis open", *_MOTION, example="synthesis open 'Postgres or SQLite?' docs/ src/", tool="synthesis")
def open_convention(caller: Caller, given: Namespace) -> Reply:
    """Freeze a question, its criteria, bounds and evidence. The Owner then admits the participants."""
    return status_reply(conventions.open_convention(caller, _motion(given)))


@command(
    "synthesis admit",
    CONVENTION,
    argument("name", metavar="NAME", help="a name for the person or session"),
    argument("role", metavar="ROLE", type=str.lower, choices=get_args(Member), help=", ".join(get_args(Member))),
    example="synthesis admit . author-1 author",
    owner=True,
)
def admit(caller: Caller, given: Namespace) -> Reply:
    """Admit a participant, or an external gate, and print their credential.

    Admitting someone again replaces their credential.
    """
    convention, secret = conventions.admit(caller, given.id, given.name, given.role)
    admitted = {"convention": convention, "name": given.name, "role": given.role, "credential": secret}
    return Reply(admitted, lambda: f"{secret}\nIt is shown once. Give it to {given.name} alone, for {convention}.")


@command(
    "synthesis reseal",
    CONVENTION,
    argument("paths", metavar="PATH", nargs="*", help="late evidence to add"),
    CREDENTIAL,
    example="synthesis reseal . docs/",
    tool="synthesis",
)
def reseal(caller: Caller, given: Namespace) -> Reply:
    """Seal the evidence again as it is now. If it differs, a new round starts; dissent stays.

    For the Owner, or the external gate with its credential.
    """
    return status_reply(conventions.reseal(caller, given.id, given.paths, credential(given)))


@command(
    "synthesis decide",
    CONVENTION,
    argument("verdict", type=str.lower, choices=get_args(Verdict), help="`block` closes it undecided, in any phase"),
    argument("--note", metavar="TEXT", help="your reasons"),
    argument("--ticket", action="append", default=[], metavar="TEXT", help="what a revision must answer"),
    CREDENTIAL,
    example="synthesis decide . accept --note 'The lock is measured in the first sprint'",
    tool="synthesis",
)
def decide(caller: Caller, given: Namespace) -> Reply:
    """Give the external gate's decision on the candidate.

    For the Owner, or the external gate with its credential. No participant can.
    """
    status = conventions.decide(caller, given.id, given.verdict, credential(given), given.note, given.ticket)
    return status_reply(status, held_if_blocked=given.verdict != "block")
