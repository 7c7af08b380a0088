"""`contract adopt`."""

from argparse import Namespace

from mandatemarshal.cli import rule_options
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.conventions import adoption
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules.rule import as_json
from mandatemarshal.worktree.project import locate


@command(
    "contract adopt",
    argument("convention", metavar="CONVENTION", help="an accepted convention, or . for this project's newest"),
    argument("--text", help="your own wording, in place of the candidate's"),
    example="contract adopt cv-1a2b3c4d",
    owner=True,
)
def adopt(given: Namespace) -> Reply:
    """Make an accepted convention a contract, with a link to its dissent."""
    with Ledger() as ledger:
        rule = adoption.adopt(ledger, locate("."), given.convention, given.text)
    return Reply(as_json(rule), lambda: rule_options.entry(rule))
