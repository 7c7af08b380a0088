"""Puts a tree's files in a workspace as a checkout would have them: line endings, filters, LFS and submodules.

The index that is used here lies outside the workspace, so nothing that ran there can hide an edit from it. Git then
rewrites only the files that differ, which dates them after any build output.
"""

import hashlib
import os
from contextlib import suppress
from typing import NamedTuple

from mandatemarshal.worktree import files, git, settings, trees
from mandatemarshal.worktree.entries import FOLDER, GITLINK
from mandatemarshal.worktree.project import at
from mandatemarshal.worktree.store import Store

_SETTINGS = {"checkout.workers": "0", "core.protectntfs": "false", "core.safecrlf": "false"}


class Submodule(NamedTuple):
    store: Store | None  # None if the checkout lacks it, or that commit of it.
    commit: str


class Layout(NamedTuple):
    """A tree with the files of its submodules spelled out."""

    tree: str
    submodules: dict[str, Submodule]
    store: Store  # It reads the submodules' objects too.
    folders: list[str]


def lay_out(store: Store, tree: str) -> Layout:
    submodules: dict[str, Submodule] = {}
    pending, all_folders = [("", tree)], list[str]()
    while pending:
        prefix, listed = pending.pop()
        folders: dict[str, str | None] = {}
        entries = _folders(store, listed)
        all_folders += [prefix + path for path in entries]
        gitlinks = {path: entry.split()[2] for path, entry in entries.items() if entry.startswith(GITLINK)}
        for path, commit in gitlinks.items():
            inner = Store(at(f"{store.project.top}/{prefix}{path}"))
            committed = git.resolve(inner.project, f"{commit}^{{tree}}")
            submodules[prefix + path] = Submodule(inner if committed else None, commit)
            if committed:
                store = store.borrowing(inner)
                folders[prefix + path] = f"{FOLDER} {committed}"
                pending.append((f"{prefix}{path}/", committed))
        tree = trees.edit(store, tree, folders)
    return Layout(tree, submodules, store, all_folders)


def _folders(store: Store, tree: str) -> dict[str, str]:
    """The "mode type oid" of each folder and submodule in a tree."""
    rows = (row.partition("\t") for row in git.split(store.git("ls-tree", "-r", "-d", "-z", tree)))
    return {path: entry for entry, _, path in rows}


def untouched(store: Store, top: str, old: str, new: str) -> dict[str, str | None]:
    """The entries of tree `old` whose files in `top` are byte for byte the same, although git recorded others in `new`.

    Git does that to a file that was committed against the rules for line endings. It is nobody's change, unless those
    rules have changed too.
    """
    changes, found = store.changes(old, new), dict[str, str | None]()
    if any(os.path.basename(change.path) == ".gitattributes" for change in changes):
        return found
    edited = {path: was for path, was, now in changes if was and now and was[:6] == now[:6] and was.startswith("100")}
    for path, was in edited.items():
        with suppress(OSError), open(f"{top}/{path}", "rb") as file:
            blob_id = hashlib.new(store.algorithm, b"blob %d\0" % os.fstat(file.fileno()).st_size)
            while block := file.read(1 << 20):
                blob_id.update(block)
            if was.endswith(blob_id.hexdigest()):
                found[path] = was
    return found


class TrackedFiles:
    """The tracked files of one workspace, for which `git_dir` is the private GIT_DIR."""

    def __init__(self, top: str, git_dir: str, layout: Layout, lock: int) -> None:
        self.top, self.git_dir, self.layout, self._lock = top, git_dir, layout, lock
        self._is_written = False
        store = layout.store
        self._settings = settings.recording(store) | _SETTINGS
        if not store.is_partial():  # Only a partial clone lacks the files that its sparse checkout leaves out.
            self._settings["core.sparsecheckout"] = "false"
        variables = {
            "GIT_DIR": git_dir,
            "GIT_WORK_TREE": top,
            "GIT_LFS_SKIP_DOWNLOAD_ERRORS": "1",
            git.FILTER_FOLDER: store.project.top,
        }
        self._env = store.environment(variables, self._settings)
        if not os.path.exists(f"{git_dir}/HEAD"):
            store.make_git_dir(git_dir)
        files.remove(f"{git_dir}/index.lock")  # Any git of ours that is still alive would hold the slot's lock.

    def _git(self, *args: str, index: str = "index") -> bytes:
        env = self._env | {"GIT_INDEX_FILE": os.path.join(self.git_dir, index)}
        return git.run(self.top, env, *args, holding=(self._lock,))

    def forget_if_attributes_differ(self) -> None:
        """Have every file written again if the rules for writing them have changed, which git would not notice."""
        store = self.layout.store
        project = store.project
        os.makedirs(f"{self.git_dir}/info", exist_ok=True)
        files.write(f"{self.git_dir}/info/attributes", files.read(f"{project.common_dir}/info/attributes"))
        files.write(f"{self.git_dir}/info/sparse-checkout", files.read(f"{project.git_dir}/info/sparse-checkout"))
        rules = ascii([self._settings, *map(files.read, settings.rule_files(store, self._settings))]).encode()
        query = ("diff-index", "--cached", "--name-only", self.layout.tree, "--", ":(glob)**/.gitattributes")
        if rules != files.read(f"{self.git_dir}/rules") or self._git(*query):
            files.remove(f"{self.git_dir}/index")
            files.write(f"{self.git_dir}/rules", rules)

    def others(self) -> list[str]:
        """All that is there and was not written from a tree. A folder with no tracked file in it is one entry."""
        return [path.rstrip("/") for path in git.split(self._git("ls-files", "--others", "--directory", "-z"))]

    def write(self) -> None:
        self._git("read-tree", "--reset", "-u", self.layout.tree)
        self._is_written = True

    def remove_repositories(self) -> None:
        """Remove any `.git` that was made in a tracked folder. Git lists none of them among the other files."""
        for folder in (f"{self.top}/{path}" for path in self.layout.folders):
            if os.path.lexists(f"{folder}/.git") and os.path.realpath(folder) == folder:
                files.remove(f"{folder}/.git")

    def write_index(self, destination: str, tree: str) -> None:
        """Write an index of `tree`. It knows which files are unchanged, so a first `git status` reads none of them."""
        if self._is_written:
            self._copy_index(destination)
        if not self._is_written or tree != self.layout.tree:
            self._git("read-tree", "--reset", tree, index=destination)

    def are_edited(self) -> bool:
        """Whether any file may have changed since it was written."""
        return bool(self._git("diff-files", "--name-only", "--ignore-submodules=all"))

    def record(self, *, new_files: bool, excludes: bytes) -> str:
        """The tree of the files as they are now, with submodules spelled out."""
        files.write(f"{self.git_dir}/info/exclude", excludes)
        files.remove(f"{self.git_dir}/scratch.lock")
        self._copy_index(f"{self.git_dir}/scratch")
        self._git("add", "--all" if new_files else "--update", index="scratch")
        return self._git("write-tree", "--missing-ok", index="scratch").decode().strip()

    def _copy_index(self, destination: str) -> None:
        source = f"{self.git_dir}/index"
        files.write(destination, files.read(source))
        written = os.stat(source).st_mtime_ns  # Git tells from this which files to compare by content.
        os.utime(destination, ns=(written, written))
