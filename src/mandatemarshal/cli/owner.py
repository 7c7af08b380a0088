"""`owner token`."""

from argparse import Namespace

from mandatemarshal.base import identity
from mandatemarshal.cli.command import Reply, command


@command("owner token", example="owner token --json", owner=True)
def token(_: Namespace) -> Reply:
    """Make a token that lets your own scripts act as the Owner.

    It replaces any earlier token and is shown once. Keep it out of every agent's environment.
    """
    made = identity.issue_token()
    return Reply({"token": made}, lambda: f"{identity.TOKEN}={made}\nIt is shown once. Give it to no agent.")
