"""The difference between two trees as a reviewer reads it. No attribute, setting or stray byte hides a text (R4)."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from mandatemarshal.worktree import trees
from mandatemarshal.worktree.candidate import unfold
from mandatemarshal.worktree.entries import GITLINK, Change
from mandatemarshal.worktree.store import Store

_LARGEST = 100_000_000
_BATCH = 8_000_000
_SAMPLE = 8000  # As much as git reads to decide that a file is binary.
_LFS_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:[0-9a-f]{64}\nsize (\d+)\n"


class FileDiff(NamedTuple):
    path: str
    added: int
    removed: int
    patch: str
    opaque: str | None  # Why its content cannot be shown.


class _Reading(NamedTuple):
    shown: str | None  # The blob to diff in its place, or None for nothing.
    opaque: str | None


def diff(store: Store, old: str, new: str) -> list[FileDiff]:
    """One entry for each file that differs. A dirty submodule shows its own edits, not all of its files."""
    changes = store.changes(unfold(store, old, new), new)
    readings = dict(_readings(store, changes))

    def read(entry: str | None) -> _Reading:
        mode, _, oid = (entry or "").partition(" ")
        if not entry or mode == GITLINK:
            return _Reading(entry, None)
        shown, opaque = readings[oid]
        return _Reading(shown and f"{mode} {shown}", opaque)

    opaque, before, after = {}, {}, {}
    for change in changes:
        was, now = read(change.before), read(change.after)
        if _is_chmod(change):
            was, now = _Reading(change.before, None), _Reading(change.after, None)
        opaque[change.path] = _submodule(change) or (now.opaque if change.after else was.opaque)
        # A file that became binary is not shown as if it had been deleted.
        before[change.path], after[change.path] = (None if change.after and not now.shown else was.shown), now.shown
    patches = _patches(store, *(_tree_of(store, side) for side in (before, after)))
    return [_described(path, b"".join(patches.pop(path, ())), why) for path, why in opaque.items()]


def _is_text(content: bytes) -> bool:
    """Whether a file is text. Unlike git, we take no file for binary only because it has a NUL byte."""
    if b"\0" not in content[:_SAMPLE]:
        return True
    piece = _SAMPLE // 32
    sample = b"".join(
        content[start : start + piece] for start in range(0, len(content), max(piece, len(content) // 32))
    )
    characters = re.sub(b"\0+", b"\0", sample).decode(errors="replace")
    odd = len(re.findall("[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]", characters))
    return odd * 10 <= len(characters) or (odd == 1 and len(characters) > 1)


def _is_chmod(change: Change) -> bool:
    return (change.before or "").replace("100755 ", "100644 ") == (change.after or "").replace("100755 ", "100644 ")


def _readings(store: Store, changes: list[Change]) -> Iterator[tuple[str, _Reading]]:
    """Read each blob once, a few megabytes at a time."""
    sides = (side.split() for change in changes for side in change[1:] if side)
    oids = {oid for mode, oid in sides if mode != GITLINK}
    sizes = store.sizes(oids)
    batches: list[list[str]] = [[]]
    filled = 0
    for oid in oids:
        if oid not in sizes and store.is_partial():
            yield oid, _Reading(None, "not fetched by this partial clone")
        elif (size := sizes.get(oid, 0)) > _LARGEST:
            yield oid, _Reading(None, f"too large to show, {_amount(size)}")
        else:
            if filled + size > _BATCH:
                batches.append([])
                filled = 0
            batches[-1].append(oid)
            filled += size
    for batch in batches:
        for oid, content in zip(batch, store.contents(batch), strict=True):
            yield oid, _reading(store, oid, content)


def _reading(store: Store, oid: str, content: bytes) -> _Reading:
    if pointer := re.fullmatch(_LFS_POINTER, content):
        return _Reading(oid, f"Git LFS object, {_amount(int(pointer[1][:20]))}")
    if _is_text(content):
        return _Reading(oid, None)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # As Windows saves scripts and resources.
        converted = content.decode("utf-16", errors="backslashreplace").encode()
        if _is_text(converted):
            return _Reading(store.add("blob", codecs.BOM_UTF8 + converted), None)
    return _Reading(None, f"binary, {_amount(len(content))}")


def _submodule(change: Change) -> str | None:
    was, now = (side.split()[1][:12] if side and side.startswith(GITLINK) else None for side in change[1:])
    if now:
        return f"submodule moved to {now}" if was else f"submodule added at {now}"
    return "submodule removed" if was and not change.after else None


def _tree_of(store: Store, entries: dict[str, str | None]) -> str:
    return trees.edit(store, store.empty_tree, {path: entry for path, entry in entries.items() if entry})


def _patches(store: Store, old: str, new: str) -> dict[str, list[memoryview]]:
    paths = iter(change.path for change in store.changes(old, new))
    output = store.git("-c", "core.quotePath=false", "diff-tree", "-r", "-p", "--text", old, new, "--")
    starts = [0, *(found.start() + 1 for found in re.finditer(b"\ndiff --git ", output))] if output else []
    patches: dict[str, list[memoryview]] = {}
    path, header = "", b""
    for start, end in zip(starts, [*starts[1:], len(output)], strict=False):
        # A change of type, such as from a file to a link, comes as two patches under one header.
        if (line := output[start : output.index(b"\n", start)]) != header:
            path, header = next(paths), line
        patches.setdefault(path, []).append(memoryview(output)[start:end])
    return patches


def _described(path: str, patch: bytes, opaque: str | None) -> FileDiff:
    bodies = [(part, part.find(b"\n@@ ")) for part in patch.split(b"\ndiff --git ")]
    added, removed = (sum(part.count(sign, at) for part, at in bodies if at >= 0) for sign in (b"\n+", b"\n-"))
    return FileDiff(path, added, removed, patch.decode(errors="backslashreplace").replace("\0", "\\x00"), opaque)


def _amount(size: int) -> str:
    if size < 1000:
        return f"{size} bytes"
    return f"{size / 1000:.0f} kB" if size < 1_000_000 else f"{size / 1_000_000:.0f} MB"
