"""`run apply` and `run restore`: the two commands that change the checkout on request."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.runs import delivering, restoring, storage
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.receipt import Receipt, as_json, receipt
from mandatemarshal.runs.verify import verifiers
from mandatemarshal.service import runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.run_views import find
from mandatemarshal.workspaces import backups
from mandatemarshal.workspaces.wipes import Wipes
from mandatemarshal.worktree.project import at


class ApplyResult(NamedTuple):
    receipt: Receipt
    paths: list[str]


class RestoreResult(NamedTuple):
    receipt: Receipt | None
    """Unset if the worktree has had no run."""
    paths: list[str]
    conflicts: list[str]

    def as_json(self, label: str = "restored") -> dict[str, object]:
        conflicts = {"conflicts": self.conflicts} if self.conflicts else {}
        return {**(as_json(self.receipt) if self.receipt else {}), label: self.paths, **conflicts}


class KeptFiles(Record):
    """One backup, with its paths that are no longer as they were kept."""

    id: str
    at: str
    before: str
    paths: list[str]
    run_id: str | None = None


def apply(caller: Caller, name: str | None) -> ApplyResult:
    """Bring a run's present change into the checkout, passed or not."""
    caller.require_write_access()
    handle = runs.open_run(caller, name)
    runs.refuse_while_implementing(handle.run)
    if handle.run.live:
        handle.observe()
    elif handle.run.phase == "aborted":
        _collect_last_work(handle)
    if _touches_protected_paths(handle):
        caller.require_owner("apply a change that a rule forbids")
    paths = delivering.apply(handle)
    return ApplyResult(receipt(handle.run), paths)


def restore(
    caller: Caller, name: str | None, paths: Sequence[str] = (), *, backup: str | None = None, discard: bool = False
) -> RestoreResult:
    """Bring back what a delivery, an implementer or a session replaced. The Owner may give up lost edits instead."""
    caller.require_write_access()
    storage.refuse_recursion()
    if discard:
        caller.require_owner("give up earlier edits")
    elif name in (None, ".") and not storage.latest(caller.ledger, top := caller.workplace().top):
        return RestoreResult(None, *restoring.restore(top, None, _relative(caller, top, paths), backup))
    handle = runs.open_run(caller, name)
    runs.refuse_while_implementing(handle.run)
    top = handle.store.project.top
    found = (
        restoring.discard(handle) if discard else restoring.restore(top, handle, _relative(caller, top, paths), backup)
    )
    return RestoreResult(receipt(handle.run), *found)


def kept_files(caller: Caller, name: str | None) -> list[KeptFiles]:
    """Return what could be restored in the worktree, or for one run, oldest first."""
    run = None if name in (None, ".") else find(caller, name)
    top = run.worktree if run else caller.project().top
    kept = [each for each in backups.of_worktree(top) if run is None or each.run_id == run.id]
    wipes, found = Wipes(at(top), kept), []
    for each in kept:
        differing = set(each.differing())
        if paths := [text.storable(path) for path in wipes.restorable(each) if path in differing]:
            found.append(KeptFiles(each.id, each.at, each.reason, paths, each.run_id))
    return found


def _collect_last_work(handle: RunHandle) -> None:
    """Take in what an abort that was cut short left in the workspace, or refuse to go on without it."""
    if not (handle.run.workspace and (workspace := handle.workspace())):
        return
    left = f"The run's last edits are still in {workspace.top}."
    try:
        runs.release_aborted(handle)
    except Refusal as refusal:
        raise Refusal(refusal.code, refusal.cause, f"{refusal.next_step} {left}".lstrip()) from None
    if handle.workspace():
        next_step = f"{left} Copy what you need, and delete that folder to apply the work last seen there."
        raise Refusal("WORKSPACE_DAMAGED", f"the workspace of run {handle.run.id} cannot be read", next_step)


def _touches_protected_paths(handle: RunHandle) -> bool:
    """Whether the hooks would have denied an agent these writes in the checkout."""
    breaches = verifiers.ask(verifiers.BOUNDS, handle).breaches if handle.run.destination else []
    return any(breach.code == "RUN_RECEIPT_CONTRACT_CONFLICT" for breach in breaches)


def _relative(caller: Caller, top: str, typed: Sequence[str]) -> list[str]:
    """Return paths as they were typed in the caller's folder, from the top level. That itself is the empty path."""
    here = os.path.realpath(caller.folder)
    paths = (os.path.relpath(os.path.join(here, path), top) for path in typed)
    return ["" if path == "." else path for path in paths]
