"""Observes a candidate: what `git add -A && git commit` would record, and the edits in nested repositories (R1)."""

import hashlib
import os

from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree import files, git, trees, watch
from mandatemarshal.worktree.entries import FOLDER, GITLINK
from mandatemarshal.worktree.project import at
from mandatemarshal.worktree.store import Candidate, Store


def observe(store: Store) -> Candidate:
    """The worktree as it is now. Nothing in the project is written, and observers may run side by side (R2)."""
    project = store.project
    if not os.path.isdir(project.top):
        raise Refusal(
            "RUN_RECEIPT_PROJECT_NOT_FOUND", f"{project.top} no longer exists", "Put it back, or abort the run."
        )
    head = git.resolve(project, "HEAD")
    with store.in_use():
        own = watch.look(store)
        tree, content = _with_nested(store, own) if own.nested else (own.tree, own.tree)
    return of_trees(tree, content, head)


def of_commit(store: Store, commit: str) -> Candidate:
    """What observing a clean checkout of this commit would give."""
    tree = store.git("rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}").decode().strip()
    return of_trees(tree, tree, commit)


def of_trees(tree: str, content: str, head: str | None) -> Candidate:
    return Candidate("sha256:" + hashlib.sha256(f"{tree} {content}".encode()).hexdigest(), tree, content, head)


def unfold(store: Store, tree: str, like: str) -> str:
    """Return `tree` with a submodule's committed files in its place, wherever `like` has that submodule as a folder."""
    removed = ((path, *was.split()) for path, was, now in store.changes(tree, like) if was and not now)
    replaced = {path: oid for path, mode, oid in removed if mode == GITLINK}
    folders: dict[str, str | None] = {}
    for path, found in store.entries(like, list(replaced)).items():
        inner = Store(at(f"{store.project.top}/{path}"))
        if found and (committed := git.resolve(inner.project, f"{replaced[path]}^{{tree}}")):
            with store.in_use():
                store.take(inner, committed)
            folders[path] = f"{FOLDER} {committed}"
    return unfold(store, trees.edit(store, tree, folders), like) if folders else tree


def _with_nested(store: Store, own: watch.OwnFiles) -> tuple[str, str]:
    """Return the tree with each nested repository's commit, and with its files unless it is a clean submodule."""
    declared = submodules(store, own.tree)
    recorded: dict[str, str | None] = {}
    spelled_out: dict[str, str | None] = {}
    for path, indexed in own.nested.items():
        inner = Store(at(f"{store.project.top}/{path}"))
        if not inner.project.git_dir and not files.names(inner.project.top):
            continue  # A submodule that is not checked out.
        if inner.project.git_dir and inner.algorithm != store.algorithm:
            cause = f"the repository in {inner.project.top} uses {inner.algorithm}, unlike the one around it"
            raise Refusal("GIT_FAILED", cause, "Move it out of the project, or ignore it.")
        inner.algorithm = store.algorithm
        seen = observe(inner)
        if seen.head and f"{GITLINK} {seen.head}" != indexed:
            recorded[path] = f"{GITLINK} {seen.head}"
        is_clean = path in declared and seen.content == git.resolve(inner.project, "HEAD^{tree}")
        if not is_clean and seen.content != store.empty_tree:
            store.take(inner, seen.content)
            spelled_out[path] = f"{FOLDER} {seen.content}"
    tree = trees.edit(store, own.tree, recorded)
    return tree, trees.edit(store, tree, spelled_out)


def submodules(store: Store, tree: str) -> set[str]:
    """The paths that `.gitmodules` declares. The index cannot say: staging a nested repository must change nothing."""
    if not (declared := store.read(tree, ".gitmodules")):
        return set()
    query = ("config", "-z", "--no-includes", "--file=-", "--get-regexp", r"^submodule\..*\.path$")
    return {item.partition("\n")[2] for item in git.split(store.git(*query, stdin=declared, ok=(0, 1, 128)))}
