"""`run ...`: what goes before the Owner, and the Owner's answers."""

from argparse import Namespace

from mandatemarshal.cli import receipts
from mandatemarshal.cli.command import BRIEF, RUN, Reply, argument, command
from mandatemarshal.service import runs
from mandatemarshal.service.caller import Caller

_FINDING = argument("finding", help="the finding's id, such as F1")
_NOTE = argument("--note", required=True, metavar="TEXT", help="your reason, which later roles are told")


@command(
    "run escalate",
    RUN,
    argument("file", help="JSON or TOML; - for standard input"),
    BRIEF,
    example="run escalate . conflict.json",
    tool="run_escalate",
)
def escalate(caller: Caller, arguments: Namespace) -> Reply:
    """Put an investigated conflict, with options, before the Owner."""
    return receipts.reply(runs.escalate(caller, arguments.id, arguments.file))


@command(
    "run resolve",
    RUN,
    argument("--decision", required=True, choices=("continue", "fix", "abort"), help="what becomes of the run"),
    _NOTE,
    BRIEF,
    example='run resolve . --decision continue --note "This once"',
    owner=True,
)
def resolve(caller: Caller, arguments: Namespace) -> Reply:
    """Answer an escalation.

    `continue` excuses that conflict for this run only, and the work done so far stands. `fix` excuses nothing,
    and gives your note to the next implementer that is launched.
    """
    return receipts.reply(runs.resolve(caller, arguments.id, arguments.decision, arguments.note))


@command(
    "run dispute",
    RUN,
    _FINDING,
    argument("--evidence", required=True, metavar="TEXT", help="why the finding is wrong"),
    BRIEF,
    example='run dispute . F1 --evidence "Both callers check the length first"',
    tool="run_dispute",
)
def dispute(caller: Caller, arguments: Namespace) -> Reply:
    """Ask the Owner to overrule a finding. It stands until then."""
    return receipts.reply(runs.dispute(caller, arguments.id, arguments.finding, arguments.evidence))


@command(
    "run overrule", RUN, _FINDING, _NOTE, BRIEF, example='run overrule . F1 --note "That cannot happen"', owner=True
)
def overrule(caller: Caller, arguments: Namespace) -> Reply:
    """Set a finding aside.

    Once no blocking finding is left, a new reviewer can judge the unchanged work, and is given your note.
    """
    return receipts.reply(runs.rule_on(caller, arguments.id, arguments.finding, arguments.note, overruled=True))


@command("run uphold", RUN, _FINDING, _NOTE, BRIEF, example='run uphold . F1 --note "It happens on import"', owner=True)
def uphold(caller: Caller, arguments: Namespace) -> Reply:
    """Answer a dispute by letting the finding stand."""
    return receipts.reply(runs.rule_on(caller, arguments.id, arguments.finding, arguments.note, overruled=False))
