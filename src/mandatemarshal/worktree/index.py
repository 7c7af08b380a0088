"""A private copy of a worktree's index, against which one `git status` finds what `git add -A` would look at.

No edit is ever staged in the copy, so it goes on saying what the real index says (which paths are tracked, with which
modes and line endings), and git's answer cannot drift from the real one however long the copy lives.
"""

import os
import re
import time
from typing import NamedTuple

from mandatemarshal.base.paths import holds
from mandatemarshal.worktree import files, git, trees
from mandatemarshal.worktree.entries import GITLINK, entry
from mandatemarshal.worktree.store import Store

_SETTINGS = {
    "core.safecrlf": "false",
    "core.sparsecheckout": "false",
    "core.splitindex": "false",
    "core.untrackedcache": "true",
    "status.showuntrackedfiles": "all",  # Without this, `status -uall` leaves the untracked cache unused.
}
_NO_CACHE = ("-c", "core.untrackedCache=false")
_CLOCK_TICK_NS = 20_000_000


class IndexCopy(NamedTuple):
    """What was in the real index when it was copied."""

    gitlinks: dict[str, str]
    sparse: list[str]  # Paths that a sparse checkout leaves out: their absence is no deletion.
    attributes: dict[str, str]  # The `.gitattributes` among those, which git reads from the index instead.


class IndexDifference(NamedTuple):
    indexed: str | None  # The real index's "mode oid".
    mode: str | None  # What is there now: None if nothing is, and "" for an untracked file.


class Index:
    def __init__(self, store: Store, folder: str, settings: dict[str, str], lock: int) -> None:
        self.store, self.folder, self.lock = store, folder, lock
        self.path = f"{folder}/index"
        self.settings = settings
        self.env = store.environment({"GIT_DIR": folder, "GIT_WORK_TREE": store.project.top}, settings | _SETTINGS)

    def git(self, *args: str, stdin: bytes = b"", file: str = "index") -> bytes:
        env = self.env | {"GIT_INDEX_FILE": f"{self.folder}/{file}"}
        return git.run(self.store.project.top, env, *args, stdin=stdin, holding=(self.lock,))

    def copy(self) -> IndexCopy:
        """Copy the real index afresh, without its conflicts, its caches or the flags that hide an edit (R1)."""
        self._copy_files()
        listing = b"\0" + self.git("ls-files", "--stage", "-v", "-z")
        unusual = re.findall(rb"\0(?!H 1[02])(.) (\d+ \w+) (\d)\t([^\0]+)", listing)
        rows = [(tag.decode(), found.decode(), stage, os.fsdecode(path)) for tag, found, stage, path in unusual]
        # Of a conflict's sides, git takes the mode and line endings from ours, which is the second.
        ours = {path: found for side in (b"3", b"1", b"2") for _, found, stage, path in rows if stage == side}
        settled = git.joined(f"{found}\t{path}" for path, found in ours.items())
        self.git(*_NO_CACHE, "update-index", "--force-write-index", "-z", "--index-info", stdin=settled)
        skipped = {path: found for tag, found, _, path in rows if tag in "Ss"}
        assumed = [path for tag, *_, path in rows if tag in "hs"]
        for flag, paths in (("--no-skip-worktree", skipped), ("--no-assume-unchanged", assumed)):
            if paths:  # One call clears only one kind of flag.
                self.git("update-index", flag, "-z", "--stdin", stdin=git.joined(paths))
        entries = {path: found for _, found, _, path in rows} | ours
        if self.settings.get("core.sparsecheckout", "").lower() not in ("true", "yes", "on", "1"):
            skipped = {}
        return IndexCopy(
            {path: found for path, found in entries.items() if found.startswith(GITLINK)},
            list(skipped),
            {path: found for path, found in skipped.items() if os.path.basename(path) == ".gitattributes"},
        )

    def _copy_files(self) -> None:
        project = self.store.project
        files.remove(self.folder)
        self.store.make_git_dir(self.folder)
        if not project.git_dir:
            return
        os.symlink(f"{project.common_dir}/info", f"{self.folder}/info")
        for name in files.names(project.git_dir):
            if name == "index" or name.startswith("sharedindex."):
                with open(f"{project.git_dir}/{name}", "rb") as real:
                    written = os.fstat(real.fileno()).st_mtime_ns
                    files.write(f"{self.folder}/{name}", real.read())
                # Git tells from this time which entries might have been edited in the second they were staged.
                os.utime(f"{self.folder}/{name}", ns=(written, written))

    def tree(self) -> str:
        """Write the copy's tree and make it HEAD, which leaves `git status` nothing staged to list."""
        tree = self.git("write-tree", "--missing-ok").decode().strip()
        commit = self.store.add("commit", f"tree {tree}\nauthor - <> 0 +0000\ncommitter - <> 0 +0000\n\n".encode())
        files.write(f"{self.folder}/HEAD", f"{commit}\n".encode())
        return tree

    def differences(self) -> dict[str, IndexDifference]:
        """Every path at which the worktree may differ from the index."""
        started = time.time_ns() - _CLOCK_TICK_NS
        # Looking inside a submodule for edits would run git under that repository's own settings.
        listing = self.git("status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
        # Git trusts its listing of any folder that is older than the index, though a file may have been added between
        # the listing and the writing of the index. Dating the index from before the listing closes that gap.
        if os.stat(self.path).st_mtime_ns > started:
            os.utime(self.path, ns=(started, started))
        found = {}
        for line in git.split(listing):
            if line[0] == "?":
                found[line[2:].rstrip("/")] = IndexDifference(None, GITLINK if line[-1] == "/" else "")
            else:
                _, state, _, _, indexed_mode, mode, _, oid, path = line.split(" ", 8)
                found[path] = IndexDifference(entry(indexed_mode, oid), None if state[1] == "D" else mode)
        return found

    def ignored(self) -> list[str]:
        """The entries that an ignore pattern names. Such a folder is one entry."""
        options = ("--porcelain", "-z", "-unormal", "--no-renames", "--ignored=matching", "--ignore-submodules=all")
        listing = git.split(self.git("--no-optional-locks", "status", *options))
        found = {line[3:].rstrip("/") for line in listing if line.startswith("!!")}
        # A folder that ignores itself, as a virtual environment does, is listed by its content.
        for folder in sorted(os.path.dirname(path) for path in found if path.endswith("/.gitignore")):
            if not self.git(
                "--literal-pathspecs", "ls-files", "--cached", "--others", "--exclude-standard", "--", folder
            ):
                found = {path for path in found if not holds(folder, path)} | {folder}
        return sorted(path for path in found if found.isdisjoint(trees.above([path])))

    def record(self, paths: list[str], indexed: dict[str, str]) -> dict[str, str]:
        """Hash files as `git add` would, given what the real index holds for them. One that vanished is left out."""
        if not paths:
            return {}
        for name in ("scratch", "scratch.lock"):
            files.remove(f"{self.folder}/{name}")
        if indexed:
            known = git.joined(f"{found}\t{path}" for path, found in indexed.items())
            self.git("update-index", "-z", "--index-info", stdin=known, file="scratch")
        wanted = git.joined(sorted(paths))
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=wanted, file="scratch")
        rows = (row.partition(" 0\t") for row in git.split(self.git("ls-files", "--stage", "-z", file="scratch")))
        return {path: found for found, _, path in rows}
