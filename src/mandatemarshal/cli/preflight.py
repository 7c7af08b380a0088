"""`preflight`: ask before a public action."""

import os
from argparse import Namespace

from mandatemarshal.actions.effects import ACTIONS
from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.guard import preflight, wording
from mandatemarshal.ledger.database import Ledger


@command(
    "preflight",
    argument("action", metavar="ACTION", help="push, pr.create, pr.merge, comment, release, ...", offers=ACTIONS),
    argument("--body", metavar="TEXT", help="the text that would be sent"),
    argument("--body-file", metavar="FILE", help="the same from a file, or - for standard input"),
    argument("--agent", metavar="NAME", help="who is asking"),
    example="preflight pr.create --body 'Test results: 12 passed'",
    tool="preflight",
)
def ask(given: Namespace) -> Reply:
    """Ask whether an action may go ahead from here, and see the rules in force.

    It exits 3 if the action is blocked. Asking spends no waiver.
    """
    body = given.body if given.body_file is None else _from_file(given)
    with Ledger() as ledger:
        decision = preflight.check(ledger, given.action, os.getcwd(), body, given.agent)
    return Reply(wording.as_report(decision), lambda: wording.summary(decision), DONE if decision.allowed else HELD)


def _from_file(given: Namespace) -> str:
    if given.body is not None:
        raise Refusal("BODY_INVALID", "--body and --body-file both give the body", "Give one of them.")
    try:
        return documents.decode(documents.read(given.body_file))
    except UnicodeDecodeError as error:
        raise Refusal("BODY_INVALID", f"{given.body_file} is not UTF-8", "Save it as UTF-8.") from error
