"""`gc`."""

from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.trace import RETENTION_DAYS as RETENTION_DAYS
from mandatemarshal.runs import housekeeping, storage
from mandatemarshal.runs.housekeeping import WARM_DAYS as WARM_DAYS
from mandatemarshal.runs.housekeeping import Collected
from mandatemarshal.service.caller import Caller


def collect(caller: Caller, days: int | None = None, *, keep_warm: bool = False) -> Collected:
    """Remove idle workspaces, and the snapshots and excerpts of old runs. Only the Owner may say how long."""
    storage.refuse_recursion()
    if days is None:
        return housekeeping.collect(caller.ledger, keep_warm=keep_warm)
    if days < 0:
        raise Refusal("ARGUMENT_INVALID", "the number of days cannot be negative")
    caller.require_owner("remove snapshots early, since they may hold the only copy of an edit")
    return housekeeping.collect(caller.ledger, days, keep_warm=keep_warm)
