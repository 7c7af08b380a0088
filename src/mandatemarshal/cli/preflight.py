"""`preflight` and `explain`: asking the guard about a public action, or about a shell command."""

from argparse import Namespace

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.service import preflight
from mandatemarshal.service.caller import Caller


@command(
    "preflight",
    argument(
        "action", metavar="ACTION", help="push, pr.create, pr.merge, comment, release, ...", offers=preflight.ACTIONS
    ),
    argument("--body", metavar="TEXT", help="the text that would be sent"),
    argument("--body-file", metavar="FILE", help="the same from a file, or - for standard input"),
    argument("--agent", metavar="NAME", help="who is asking"),
    example="preflight pr.create --body 'Test results: 12 passed'",
    tool="preflight",
)
def ask(caller: Caller, given: Namespace) -> Reply:
    """Ask whether an action may go ahead from here, and see the rules in force.

    It exits 3 if the action is blocked. Asking spends no waiver.
    """
    body = given.body if given.body_file is None else _from_file(given)
    decision = preflight.check(caller._replace(agent=given.agent), given.action, body)
    return Reply(preflight.as_report(decision), lambda: preflight.summary(decision), DONE if decision.allowed else HELD)


def _from_file(given: Namespace) -> str:
    if given.body is not None:
        raise Refusal("BODY_INVALID", "--body and --body-file both give the body", "Give one of them.")
    try:
        return documents.decode(documents.read(given.body_file))
    except UnicodeDecodeError as error:
        raise Refusal("BODY_INVALID", f"{given.body_file} is not UTF-8", "Save it as UTF-8.") from error


@command(
    "explain",
    argument("line", metavar="COMMAND", help="a shell command line, in quotes; it is never run"),
    argument("--agent", metavar="NAME", help="judge it as this agent's"),
    example="explain 'cd docs && git commit -m \"never git push\"'",
)
def explain(caller: Caller, given: Namespace) -> Reply:
    """Show what a hook would make of an agent's command here, and why.

    It exits 3 if the command would be denied. Nothing is recorded, and no waiver is spent.
    """
    decision, commands, actions, writes = preflight.explain(caller._replace(agent=given.agent), given.line)

    def words() -> str:
        labelled = {"runs": commands, "does": actions, "writes": writes}
        table = output.table((label, item) for label, items in labelled.items() for item in items)
        return f"{table.replace(preflight.UNKNOWN, '?')}\n\n{preflight.summary(decision)}".lstrip()

    report = preflight.as_report(decision) | {"commands": commands, "actions": actions, "writes": writes}
    return Reply(report, words, DONE if decision.allowed else HELD)
