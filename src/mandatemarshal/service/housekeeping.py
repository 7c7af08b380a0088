"""`gc`."""

from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.trace import RETENTION_DAYS as RETENTION_DAYS
from mandatemarshal.runs import housekeeping, storage
from mandatemarshal.runs.housekeeping import WARM_DAYS as WARM_DAYS
from mandatemarshal.runs.housekeeping import Collected
from mandatemarshal.service import runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.workspaces import location, pool


def collect(caller: Caller, days: int | None = None, *, keep_warm: bool = False) -> Collected:
    """Remove idle workspaces, and the snapshots and excerpts of old runs. Only the Owner may say how long."""
    storage.refuse_recursion()
    _settle_aborted_runs(caller)
    if days is None:
        return housekeeping.collect(caller.ledger, keep_warm=keep_warm)
    if days < 0:
        raise Refusal("ARGUMENT_INVALID", "the number of days cannot be negative")
    caller.require_owner("remove snapshots early, since they may hold the only copy of an edit")
    return housekeeping.collect(caller.ledger, days, keep_warm=keep_warm)


def _settle_aborted_runs(caller: Caller) -> None:
    """Free the workspaces that aborted runs still have because the abort itself was killed."""
    holders = [location.run_of(slot) for folder in pool.pools() for slot in pool.slots(folder)]
    for run_id in filter(None, holders):
        if (run := storage.by_id(caller.ledger, run_id)) and run.phase == "aborted":
            runs.settle_aborted(runs.handle_for(caller, run))
