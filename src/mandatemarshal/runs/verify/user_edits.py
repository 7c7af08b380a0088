"""Edits that were there before an implementer started: noticing that they are gone, and bringing them back (R9)."""

import msgspec

from mandatemarshal.base import identity, text
from mandatemarshal.base.records import Hold
from mandatemarshal.runs import authorship, events, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Baseline, Edit
from mandatemarshal.runs.verify.outcome import Outcome
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.store import Store

LOST = "RUN_RECEIPT_EARLIER_EDITS_LOST"


def verify(store: Store, run_id: str, packet: Packet | None, baseline: Baseline | None, content: str) -> Outcome:
    """Hold the run if such edits are missing from the tree `content`.

    Without a packet nothing says whose files are whose, so a Parent's own rewriting is never held.
    """
    edits = baseline.edits if baseline and packet else []
    paths = sorted({path for edit in edits for path in authorship.lost(store, edit, content, packet)})
    if not paths:
        return Outcome()
    cause = f"Uncommitted edits to {text.listed(paths)} are gone since the implementer started"
    remedy = f"`mandatemarshal run restore {run_id}` brings them back; with --discard, the Owner gives them up"
    return Outcome(hold=Hold(LOST, f"{cause}. {remedy}."))


def restore(handle: RunHandle, *, discard: bool = False) -> tuple[list[str], list[str]]:
    """Bring back every vanished edit, even after the run has ended. Returns their paths, and those in conflict."""
    from mandatemarshal.worktree import restore as files

    if discard:
        identity.require_owner("give up earlier edits")
    if handle.run.live:
        handle.observe()
    store, baseline = handle.store, handle.run.baseline
    now = handle.candidate.content if handle.run.live else observe(store).content
    edits = baseline.edits if baseline else []
    gone = [(edit, authorship.lost(store, edit, now, handle.run.packet)) for edit in edits]
    if not any(lost for _, lost in gone):  # Asked for with no hold, it also brings back lines that were rewritten.
        gone = [(edit, authorship.lost(store, edit, now)) for edit in edits]
    undone = [] if discard or any(lost for _, lost in gone) else _undone(handle, now)
    paths = sorted({text.storable(path) for _, lost in gone + undone for path in lost})
    if not baseline or not paths:
        raise table.refusal("NOTHING_TO_RESTORE", f"no edit from before run {handle.run.id} is missing")
    conflicts: list[str] = []
    if not discard:
        authorship.keep_trees(store, handle.run.id, now)
        for edit, lost in gone + undone:
            conflicts += files.restore(store, edit.old, edit.new, lost)
    if handle.run.live:
        # What comes back is a new edit of the person's, watched from here on in place of the old one.
        settled = msgspec.structs.replace(baseline, edits=[authorship.give_up(*each) for each in gone], left=now)
        if discard:
            settled.tree = store.overlay(settled.tree, now, [path for _, lost in gone for path in lost])
        else:
            settled = authorship.absorb(store, settled, observe(store).content, by_our_command=False) or settled
        authorship.keep(store, handle.run.id, settled)
        left = baseline.left and settled.left
        handle.record(
            events.EditsSettled(not discard, msgspec.structs.replace(settled, left=left), by=storage.caller())
        )
        handle.observe()
    return paths, sorted(map(text.storable, conflicts))


def _undone(handle: RunHandle, now: str) -> list[tuple[Edit, list[str]]]:
    """Each version of a path that was undone for lying outside the packet."""
    found = []
    for stray in handle.run.strays:
        edit, wanted = Edit(stray.old, stray.new), set(stray.paths)
        lost = authorship.lost(handle.store, edit, now)
        found.append((edit, [path for path in lost if text.storable(path) in wanted]))
    return found
