"""The `[[setup]]` commands of `mandatemarshal.toml`, which make a workspace ready."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mandatemarshal.base import patterns, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document, Filled
from mandatemarshal.worktree import git
from mandatemarshal.worktree.store import Store

if TYPE_CHECKING:
    from mandatemarshal.sandbox.confine import Confined


class Setup(Document):
    command: Filled
    paths: list[str] = []
    """Run it again when these differ from the last time. With none, it may read any file."""


class SetupFailed(Refusal):
    """A setup command failed on some tree. That may be the fault of the tree."""

    def __init__(self, command: str, ended: "Confined") -> None:
        from mandatemarshal.sandbox import denials

        ending = "timed out" if ended.exit_code is None else f"exited {ended.exit_code}"
        said = text.one_line(text.excerpt(ended.output, 400)) or "no output"
        cause = f"`{text.one_line(command)}` (from [[setup]] in mandatemarshal.toml) {ending}: {said}"
        hints = (denials.explain(ended.denial), denials.explain_withheld(ended.withheld, ended.output))
        super().__init__("SETUP_FAILED", cause, " ".join([*filter(None, hints), "Put that right and try again."]))


def inputs(store: Store, tree: str, setup: Sequence[Setup]) -> str:
    """Text that changes whenever the commands do, or the files that they read. Empty if there are none."""
    if not setup:
        return ""
    rows = (row.partition("\t") for row in git.split(store.git("ls-tree", "-r", "-z", tree)))
    entries = {path: entry for entry, _, path in rows}
    found = [
        (step.command, [(path, entries[path]) for path in patterns.select(_compiled(step), entries)]) for step in setup
    ]
    return hashlib.sha256(ascii(found).encode()).hexdigest()


def _compiled(step: Setup) -> patterns.Compiled:
    return patterns.forgiving(patterns.compile_patterns(step.paths or ["**"]))
