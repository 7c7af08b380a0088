"""`run restore`: brings back files from backups, and edits that an implementer wiped in the checkout (W4, R9)."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from mandatemarshal.base import clock, text
from mandatemarshal.base.paths import holds
from mandatemarshal.runs import authorship, events, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Baseline, Edit
from mandatemarshal.workspaces import backups, lost_edits
from mandatemarshal.workspaces.backups import Backup
from mandatemarshal.workspaces.wipes import Wipes
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import at


class Restored(NamedTuple):
    paths: list[str]
    conflicts: list[str]
    """Those that came back with conflict markers, or beside what is there now."""


def restore(top: str, handle: RunHandle | None, paths: Sequence[str] = (), backup_id: str | None = None) -> Restored:
    """Bring back what a run, or a session outside any run, has replaced. Named paths or a backup come back exactly."""
    run_id, kept = handle.run.id if handle else None, backups.of_worktree(top)
    own = [backup for backup in kept if _belongs(backup, run_id)]
    if backup_id:
        found = _from_backups(top, [backup for backup in kept if backup.id == backup_id], run_id, paths or [""])
    elif paths:
        found = _from_backups(top, [each for each in kept if each.losses or _belongs(each, run_id)], run_id, paths)
    elif handle and handle.run.origin is None and handle.run.baseline:
        found = _all_that_is_missing(handle, handle.run.baseline, own)
    else:
        found = _from_backups(top, own, run_id)
    if not found.paths:
        cause = f"no file that was kept{f' in run {run_id}' if run_id else ''} is missing or changed"
        raise table.refusal("NOTHING_TO_RESTORE", cause, "`mandatemarshal run restore --list` shows all backups.")
    return Restored(sorted({*map(text.storable, found.paths)}), sorted(map(text.storable, found.conflicts)))


def discard(handle: RunHandle) -> Restored:
    """Give up the earlier edits that are gone, so that the run can go on without them."""
    baseline = None if handle.run.origin else handle.run.baseline
    now = _observed(handle)
    gone = _gone(handle, baseline, now) if baseline else []
    paths = [path for _, lost in gone for path in lost]
    if not (baseline and paths):
        raise table.refusal("NOTHING_TO_RESTORE", f"no edit from before run {handle.run.id} is missing")
    if handle.run.live:
        edits = [authorship.give_up(edit, lost) for edit, lost in gone]
        tree = handle.store.overlay(baseline.tree, now, paths)
        _settle(handle, Baseline(tree, edits, baseline.artifacts, baseline.left and now), restored=False)
    return Restored(sorted({*map(text.storable, paths)}), [])


def _belongs(backup: Backup, run_id: str | None) -> bool:
    """Whether a backup is this run's. One that a hook made outside any run counts for a day."""
    if backup.run_id is None and backup.losses:
        return backup.at > clock.stamp(time.time() - 86400)
    return backup.run_id in (run_id, None)


def _from_backups(top: str, kept: list[Backup], run_id: str | None, named: Sequence[str] = ()) -> Restored:
    """Put back the oldest version of each path that has not been restored yet, or else, if it is named, the newest."""
    wipes = Wipes(at(top), kept)
    versions, chosen = dict[str, Backup](), wipes.chosen()
    for backup in kept:
        settled = set(backup.settled)
        if backup.losses:
            versions = {path: backup for path in backup.paths if chosen.get(path) is backup} | versions
        else:
            versions = {path: backup for path in backup.paths if path not in settled} | versions
    if named:
        newest = {path: backup for backup in kept for path in wipes.restorable(backup)}
        wanted = [path for path in newest if any(holds(f"/{name}", f"/{path}") for name in named)]
        versions = {path: versions.get(path, newest[path]) for path in wanted}
    needed = {backup.id: backup for backup in versions.values()}
    differing = {(backup.id, path) for backup in needed.values() for path in backup.differing()}
    versions = {path: backup for path, backup in versions.items() if (backup.id, path) in differing}
    if versions:
        backups.restore(top, versions, run_id)
    for backup in kept:
        backups.settle(backup, versions)
    return Restored(list(versions), [])


def _all_that_is_missing(handle: RunHandle, baseline: Baseline, kept: list[Backup]) -> Restored:
    """Merge earlier edits back beside the work of an implementer in the checkout, and restore the run's backups."""
    run, store = handle.run, handle.store
    now = _observed(handle)
    baseline = handle.run.baseline or baseline
    gone = _gone(handle, baseline, now)
    merged = gone if any(lost for _, lost in gone) else _undone_as_strays(handle, now)
    paths = [path for _, lost in merged for path in lost]
    exact = {backup.id: backup for backup in kept}
    conflicts = [
        path
        for edit, lost in merged
        for path in lost_edits.restore(store, edit.old, edit.new, lost, exact.get(edit.backup or ""), run.id)
    ]
    for backup in kept:
        backups.settle(backup, paths)
    kept = [backup for backup in backups.of_worktree(run.worktree) if backup.id in exact]
    paths += _from_backups(run.worktree, kept, run.id).paths
    if not paths:  # However little of an earlier edit was rewritten, its owner may have it back.
        at_start = [exact[edit.backup] for edit in baseline.edits if edit.backup in exact]
        paths = _from_backups(run.worktree, at_start, run.id, [""]).paths
    if paths and run.live:
        # What comes back is a new edit of the user's, watched from here on in place of the old one.
        settled = msgspec.structs.replace(baseline, edits=[authorship.give_up(*each) for each in gone], left=now)
        settled = authorship.absorb(store, settled, observe(store).content, False, run.id) or settled
        _settle(handle, msgspec.structs.replace(settled, left=baseline.left and settled.left), restored=True)
    return Restored(paths, conflicts)


def _observed(handle: RunHandle) -> str:
    if not handle.run.live:
        return handle.look().content
    handle.observe()
    return handle.candidate.content


def _gone(handle: RunHandle, baseline: Baseline, now: str) -> list[tuple[Edit, list[str]]]:
    """Return each earlier edit with its paths that hold the run or, if none do, that were rewritten."""
    gone = [(edit, authorship.lost(handle.store, edit, now, handle.run.packet)) for edit in baseline.edits]
    if any(lost for _, lost in gone):
        return gone
    return [(edit, authorship.lost(handle.store, edit, now)) for edit in baseline.edits]


def _undone_as_strays(handle: RunHandle, now: str) -> list[tuple[Edit, list[str]]]:
    """Return each version of a path that was undone for lying outside the packet."""
    found = []
    for stray in handle.run.strays:
        edit, wanted = Edit(stray.old, stray.new), set(stray.paths)
        lost = authorship.lost(handle.store, edit, now)
        found.append((edit, [path for path in lost if text.storable(path) in wanted]))
    return found


def _settle(handle: RunHandle, baseline: Baseline, *, restored: bool) -> None:
    authorship.keep(handle.store, handle.run.id, baseline)
    handle.record(events.EditsSettled(restored, baseline, by=handle.actor))
    handle.observe()
