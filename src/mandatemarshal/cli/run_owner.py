"""`run ...`: what goes before the Owner, and the Owner's answers."""

from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.cli import receipts
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.run_options import RUN, RUN_OR_LATEST
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import receipt, steps
from mandatemarshal.runs.handle import RunHandle

_FINDING = argument("finding", help="the finding's id, such as F1")
_NOTE = argument("--note", required=True, metavar="TEXT", help="your reason, which later roles are told")


@command(
    "run restore",
    RUN_OR_LATEST,
    argument("--discard", action="store_true", help="give the edits up instead (Owner only)"),
    example="run restore .",
    tool="run_restore",
)
def restore(arguments: Namespace) -> Reply:
    """Bring back uncommitted edits that an implementer wiped, beside its work."""
    from mandatemarshal.runs.verify import user_edits

    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        paths, conflicts = user_edits.restore(handle, discard=arguments.discard)
    made = receipt.receipt(handle.run)
    outcome = {"discarded" if arguments.discard else "restored": paths} | (
        {"conflicts": conflicts} if conflicts else {}
    )
    lines = [f"{label.capitalize():<10} {text.listed(names)}" for label, names in outcome.items()]
    return Reply(receipt.as_json(made) | outcome, lambda: "\n".join([*lines, receipts.words(made)]))


@command(
    "run escalate",
    RUN,
    argument("file", help="JSON or TOML; - for standard input"),
    example="run escalate . conflict.json",
    tool="run_escalate",
)
def escalate(arguments: Namespace) -> Reply:
    """Put an investigated conflict, with options, before the Owner."""
    from mandatemarshal.runs import escalation

    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.escalate(handle, escalation.read(arguments.file))
    return receipts.reply(handle.run)


@command(
    "run resolve",
    RUN,
    argument("--decision", required=True, choices=("continue", "abort"), help="what becomes of the run"),
    _NOTE,
    example='run resolve . --decision continue --note "This once"',
    owner=True,
)
def resolve(arguments: Namespace) -> Reply:
    """Answer an escalation.

    `continue` excuses that conflict for this run only, and the work done so far stands.
    """
    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.resolve(handle, arguments.decision, arguments.note)
    return receipts.reply(handle.run)


@command(
    "run dispute",
    RUN,
    _FINDING,
    argument("--evidence", required=True, metavar="TEXT", help="why the finding is wrong"),
    example='run dispute . F1 --evidence "Both callers check the length first"',
    tool="run_dispute",
)
def dispute(arguments: Namespace) -> Reply:
    """Ask the Owner to overrule a finding. It stands until then."""
    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.dispute(handle, arguments.finding, arguments.evidence)
    return receipts.reply(handle.run)


@command("run overrule", RUN, _FINDING, _NOTE, example='run overrule . F1 --note "That cannot happen"', owner=True)
def overrule(arguments: Namespace) -> Reply:
    """Set a finding aside.

    Once no blocking finding is left, a new reviewer can judge the unchanged work, and is given your note.
    """
    return _rule_on(arguments, overruled=True)


@command("run uphold", RUN, _FINDING, _NOTE, example='run uphold . F1 --note "It happens on import"', owner=True)
def uphold(arguments: Namespace) -> Reply:
    """Answer a dispute by letting the finding stand."""
    return _rule_on(arguments, overruled=False)


def _rule_on(arguments: Namespace, *, overruled: bool) -> Reply:
    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.rule_on(handle, arguments.finding, arguments.note, overruled=overruled)
    return receipts.reply(handle.run)
