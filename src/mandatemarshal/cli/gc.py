"""`gc`."""

from argparse import Namespace

from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.service import housekeeping
from mandatemarshal.service.caller import Caller


@command(
    "gc",
    argument("--days", type=int, metavar="N", help=f"keep N days, not {housekeeping.RETENTION_DAYS} (Owner only)"),
    argument(
        "--keep-warm", action="store_true", help=f"keep workspaces used in the last {housekeeping.WARM_DAYS} days"
    ),
    example="gc",
)
def gc(caller: Caller, arguments: Namespace) -> Reply:
    """Remove idle workspaces, and the snapshots, private objects and excerpts of runs that ended long ago.

    It also happens by itself with --keep-warm, at most once a day. Work that was not delivered, receipts, rules and
    what the gate has covered are never removed.
    """
    done = housekeeping.collect(caller, arguments.days, keep_warm=arguments.keep_warm)
    return Reply(done, lambda: f"Freed {done.freed_bytes / 1e6:,.1f} MB and the excerpts of {done.traces} runs.")
