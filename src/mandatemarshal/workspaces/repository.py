"""Writes a workspace's private repository.

It borrows the project's objects and copies its refs, so history is there while stashes, commits and new tags are not
shared. It has no remote to push to and no hooks.
"""

import os
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from mandatemarshal.worktree import files, git, settings
from mandatemarshal.worktree.candidate import of_commit
from mandatemarshal.worktree.store import Store

_COPIED_SETTINGS = r"user\.(name|email)|filter\..+|submodule\..+\.(url|active)"


class Head(NamedTuple):
    """What a private repository has checked out."""

    commit: str | None  # The project's commit that the tree grew from.
    tree: str  # If that commit has another, this gets a private commit on top of it.
    branch: str | None = None


def create(git_dir: str, store: Store, head: Head, visible_at: Callable[[str], str]) -> None:
    """Make a repository with no index. `visible_at` gives the path at which its users will find one of ours."""
    project = store.project
    files.remove(git_dir)
    for part in ("objects/info", "refs/heads", "refs/tags", "info"):
        os.makedirs(f"{git_dir}/{part}")
    files.write(f"{git_dir}/config", _config(store))
    lenders = [f"{store.folder}/objects"]
    if project.common_dir:
        lenders.append(f"{project.common_dir}/objects")
        listing = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
        files.write(f"{git_dir}/packed-refs", git.git(project, *listing))
        for name in ("shallow", "info/attributes", "info/exclude", "info/sparse-checkout"):
            if content := files.read(f"{project.common_dir}/{name}"):
                files.write(f"{git_dir}/{name}", content)
    files.write(f"{git_dir}/objects/info/alternates", git.joined(map(visible_at, lenders), "\n"))

    commit = _commit(git_dir, store, head)
    if head.branch:
        ref = f"refs/heads/{head.branch}"
        os.makedirs(os.path.dirname(f"{git_dir}/{ref}"), exist_ok=True)
        files.write(f"{git_dir}/{ref}", f"{commit}\n".encode())
        files.write(f"{git_dir}/HEAD", os.fsencode(f"ref: {ref}\n"))
    else:
        files.write(f"{git_dir}/HEAD", f"{commit}\n".encode())


def create_for_submodule(git_dir: str, store: Store, commit: str, visible_at: Callable[[str], str]) -> None:
    """Make a submodule's repository, with its index."""
    create(git_dir, store, Head(commit, of_commit(store, commit).tree), visible_at)
    git.run(git_dir, store.environment({"GIT_INDEX_FILE": f"{git_dir}/index"}, {}), "read-tree", commit)


def excludes(store: Store, paths: list[str]) -> bytes:
    """An `info/exclude` with the user's own patterns and these paths, which the tree's `.gitignore` may not name."""
    common_dir = store.project.common_dir
    own = files.read(f"{common_dir}/info/exclude") if common_dir else b""
    patterns = ("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?").replace("\r", "?") for path in paths)
    return own + b"\n" + git.joined(patterns, "\n")


def _commit(git_dir: str, store: Store, head: Head) -> str:
    if head.commit and git.resolve(store.project, f"{head.commit}^{{tree}}") == head.tree:
        return head.commit
    who = f"MandateMarshal <mandatemarshal@localhost> {int(time.time())} +0000"
    parent = f"parent {head.commit}\n" if head.commit else ""
    content = f"tree {head.tree}\n{parent}author {who}\ncommitter {who}\n\nUncommitted changes\n"
    env = store.environment({"GIT_OBJECT_DIRECTORY": f"{git_dir}/objects"}, {})
    return git.run(git_dir, env, "hash-object", "-tcommit", "-w", "--stdin", stdin=content.encode()).decode().strip()


def _config(store: Store) -> bytes:
    values = {
        key: value
        for key, value in settings.read(store.project).items()
        if key in settings.RECORDING or re.fullmatch(_COPIED_SETTINGS, key)
    }
    if not store.is_partial():
        values.pop("core.sparsecheckout", None)
    values |= {"core.repositoryformatversion": "1", "extensions.objectformat": store.algorithm, "gc.auto": "0"}
    lines = []
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        section, dot, subsection = section.partition(".")
        heading = f"{section} {_quoted(subsection)}" if dot else section
        lines.append(f"[{heading}]\n\t{name} = {_quoted(value)}")
    return git.joined(lines, "\n")


def _quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
