"""`gc`."""

from argparse import Namespace

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.ledger import trace
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import housekeeping, storage


@command(
    "gc",
    argument("--days", type=int, metavar="N", help=f"keep N days, not {trace.RETENTION_DAYS} (Owner only)"),
    example="gc",
)
def gc(arguments: Namespace) -> Reply:
    """Remove the snapshots, private objects and excerpts of runs that ended long ago.

    It also happens by itself, at most once a day. Receipts, rules and what the gate has covered are never removed.
    """
    storage.refuse_recursion()
    if (arguments.days or 0) < 0:
        raise Refusal("ARGUMENT_INVALID", "the number of days cannot be negative")
    with Ledger() as ledger:
        if arguments.days is None:
            done = housekeeping.collect(ledger)
        else:
            identity.require_owner("remove snapshots early, since they may hold the only copy of an edit")
            done = housekeeping.collect(ledger, arguments.days)
    return Reply(done, lambda: f"Freed {done.freed_bytes / 1e6:,.1f} MB and the excerpts of {done.traces} runs.")
