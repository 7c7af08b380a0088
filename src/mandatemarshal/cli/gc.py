"""`gc`."""

from argparse import Namespace

from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.service import housekeeping
from mandatemarshal.service.caller import Caller


@command(
    "gc",
    argument("--days", type=int, metavar="N", help=f"keep N days, not {housekeeping.RETENTION_DAYS} (Owner only)"),
    example="gc",
)
def gc(caller: Caller, arguments: Namespace) -> Reply:
    """Remove the snapshots, private objects and excerpts of runs that ended long ago.

    It also happens by itself, at most once a day. Receipts, rules and what the gate has covered are never removed.
    """
    done = housekeeping.collect(caller, arguments.days)
    return Reply(done, lambda: f"Freed {done.freed_bytes / 1e6:,.1f} MB and the excerpts of {done.traces} runs.")
