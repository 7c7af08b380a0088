"""What a reviewer is shown of a change: all of it in a file, and as much as is worth its time in the prompt."""

from collections.abc import Iterator
from typing import NamedTuple

from mandatemarshal.base import patterns, redaction, text
from mandatemarshal.gate import review_base
from mandatemarshal.runs import change
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.worktree.diff import FileDiff, diff
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.store import Store

PASTE_LIMIT = 120_000
"""Characters of patches in a prompt. What does not fit is named, and read from the file."""

_LISTING_LIMIT = 300
_SUMMARY_THRESHOLD = 2_000
_GENERATED = (
    *("*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "npm-shrinkwrap.json", "go.sum"),
    *("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*_pb2.py", "*_pb2.pyi", "*.pb.go", "*.snap"),
)
"""By name alone. The candidate's own attributes get no say in what is summarised (R4)."""

_SECRETS = (
    "In these files, what looks like a secret is named as `[secret: ...]` and not shown. A real one that the change"
    " adds is blocking. Do not quote it."
)


class ReviewInput(NamedTuple):
    files: list[FileDiff]
    delta: list[FileDiff] | None
    """What changed since the last verdict, if there was one."""
    passing: str
    """Lines that exist only in intermediate commits (G3)."""
    shown: list[str]
    focus: list[str]
    """Where a rebase overlapped a change that had passed (G4)."""
    mended: list[tuple[list[str], list[FileDiff]]]
    """The checks that failed on an earlier candidate, with what has changed since."""

    def whole(self) -> Iterator[str]:
        yield from change.as_patch(self.files)
        if self.passing:
            yield f"\nOnly in intermediate commits:\n{self.passing}\n"


def gather(handle: RunHandle) -> ReviewInput:
    store, candidate = handle.store, handle.candidate
    earlier = handle.run.latest_verdict
    versions = review_base.intermediate(store, handle.base, candidate.head, candidate.tree)
    overlap = review_base.overlap(handle.ledger, store, handle.base, candidate.tree)
    secrets = redaction.Secrets.around(store.project.top)

    def since(tree: str) -> list[FileDiff]:
        return change.without_secrets(diff(store, tree, candidate.content), secrets)

    return ReviewInput(
        files=since(handle.base.tree),
        delta=since(earlier.content) if earlier and _is_kept(store, earlier.content) else None,
        passing=_passing_lines(store, versions, (handle.base.tree, candidate.content), secrets),
        shown=blob_ids(versions),
        focus=overlap.paths + [f"{path} (edited since it passed)" for path in overlap.edited] if overlap else [],
        mended=[(commands, since(tree)) for tree, commands in _failed_on(handle).items()],
    )


def _failed_on(handle: RunHandle) -> dict[str, list[str]]:
    """Return the earlier candidates on which checks failed, each with those checks."""
    store, now = handle.store, handle.candidate.content
    by_tree: dict[str, list[str]] = {}
    for failed in handle.run.failed_checks:
        if failed.content != now and _is_kept(store, failed.content):
            by_tree.setdefault(failed.content, []).append(failed.command)
    return by_tree


def _is_kept(store: Store, tree: str) -> bool:
    return tree in store.sizes([tree])


def blob_ids(versions: list[Change]) -> list[str]:
    return sorted({version.after.split()[1] for version in versions if version.after})


def present(files: list[FileDiff], limit: int = PASTE_LIMIT) -> str:
    """Return a list of the files, then the patches that fit. The list says why a file is not pasted."""
    generated = set(patterns.select(patterns.compile_patterns(_GENERATED), [file.path for file in files]))
    pasted, omitted, patches = [], [], []
    for file in files:
        entry = f"{text.one_line(file.path)} (+{file.added} -{file.removed})"
        if file.opaque:
            omitted.append(f"{entry}: opaque, {file.opaque}")
        elif file.path in generated and len(file.patch) > _SUMMARY_THRESHOLD:
            omitted.append(f"{entry}: a lock file or generated file; look at it in the diff file if it is unexpected")
        elif len(file.patch) > limit:
            omitted.append(f"{entry}: too long to paste; read it in the diff file")
        else:
            limit -= len(file.patch)
            pasted.append(entry)
            patches.append(file.patch)
    entries = omitted + pasted
    if len(entries) > _LISTING_LIMIT:
        entries[_LISTING_LIMIT:] = [f"and {len(entries) - _LISTING_LIMIT} more files, all in the diff file"]
    blocks = [text.fenced("\n".join(entries) or "No file differs.")]
    if named := [text.one_line(file.path) for file in files if redaction.LABEL_START in file.patch]:
        blocks += [_SECRETS, text.fenced(text.listed(named, 30))]
    return "\n\n".join(blocks + ([text.fenced("".join(patches), "diff")] if patches else []))


def _passing_lines(store: Store, versions: list[Change], trees: tuple[str, str], secrets: redaction.Secrets) -> str:
    """Return the lines of these versions that neither the base nor the candidate has, each line once."""
    known: dict[str, set[bytes]] = {}
    sections = []
    for version in versions:
        mode, blob = (version.after or "").split()
        if version.path not in known:
            known[version.path] = {
                line for tree in trees for line in (store.read(tree, version.path) or b"").splitlines()
            }
        content = f"submodule at {blob}".encode() if mode == "160000" else store.git("cat-file", "blob", blob)
        lines = [line for line in content.splitlines() if line not in known[version.path]]
        known[version.path].update(lines)
        if b"\0" in content[:8000]:
            lines = [f"(binary, {len(content):,} bytes)".encode()]
        if lines:
            body = b"\n".join(b"+" + line for line in lines).decode(errors="replace")
            sections.append(f"--- {text.one_line(version.path)} at {blob[:10]}\n{secrets.in_patch(version.path, body)}")
    return "\n".join(sections)
