"""`owner token`."""

from argparse import Namespace

from mandatemarshal.base import identity
from mandatemarshal.cli.command import Reply, command
from mandatemarshal.service import tokens
from mandatemarshal.service.caller import Caller


@command("owner token", example="owner token --json", owner=True)
def token(caller: Caller, _: Namespace) -> Reply:
    """Make a token that lets your own scripts act as the Owner.

    It replaces any earlier token and is shown once. Keep it out of every agent's environment.
    """
    made = tokens.issue_owner_token(caller)
    return Reply({"token": made}, lambda: f"{identity.TOKEN}={made}\nIt is shown once. Give it to no agent.")
