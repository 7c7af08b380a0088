"""`run capture`, apart from the other `run` commands so that git starts before they are imported."""

from argparse import Namespace

from mandatemarshal.cli.command import BRIEF, RUN_OR_LATEST, Reply, command
from mandatemarshal.service import capture as service
from mandatemarshal.service.caller import Caller


@command("run capture", RUN_OR_LATEST, BRIEF, example="run capture .", tool="run_verify")
def capture(caller: Caller, arguments: Namespace) -> Reply:
    """Observe the worktree and record the candidate."""
    receipt = service.capture(caller, arguments.id)
    from mandatemarshal.cli import receipts

    return receipts.reply(receipt)
