"""What a commit adds to a trusted one. Only the commits in between are read, however long the history below."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mandatemarshal.base.records import Record
from mandatemarshal.worktree import files as on_disk
from mandatemarshal.worktree.entries import GITLINK, RAW, Change, read_raw
from mandatemarshal.worktree.git import git, joined, split
from mandatemarshal.worktree.project import Project


class Base(Record):
    """What a change is measured from (G1)."""

    tree: str
    commit: str | None
    """None for the empty tree, or for a folder without git."""


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]


def commits(project: Project, head: str, trusted: str | None) -> list[Commit]:
    """The commits in `head` that are not in `trusted`, each before its parents."""
    return _listed(project, "--topo-order", head, *([f"^{trusted}"] if trusted else []))


def commit(project: Project, revision: str) -> Commit:
    return _listed(project, "--no-walk", revision)[0]


def _listed(project: Project, *selection: str) -> list[Commit]:
    lines = git(project, "rev-list", "--format=%H %T %P", *selection, "--").decode().splitlines()
    return [Commit(own, tree, parents) for own, tree, *parents in map(str.split, lines[1::2])]


def peel(project: Project, object_ids: Sequence[str]) -> dict[str, str]:
    """The commit that each object is or tags. Those that are missing, or lead to no commit, are left out."""
    if not object_ids:
        return {}
    request = joined(object_ids, "^{commit}\n")
    answers = git(project, "cat-file", "--batch-check=%(objectname)", stdin=request).decode().splitlines()
    return {asked: found for asked, found in zip(object_ids, answers, strict=True) if " " not in found}


def outside(project: Project, commit_ids: Sequence[str], trusted: str | None) -> set[str]:
    """Select the commits that `trusted` does not contain."""
    if not trusted or not commit_ids:
        return set(commit_ids)
    request = joined((*commit_ids, f"^{trusted}"), "\n")
    return set(commit_ids).intersection(git(project, "rev-list", "--stdin", stdin=request).decode().split())


def oldest_outside(project: Project, heads: Sequence[str], trusted: str | None) -> list[str]:
    """The first commits that these heads add to `trusted`. A branch that shares any of their work has one of these."""
    new = _listed(project, *heads, *([f"^{trusted}"] if trusted else []))
    ids = {commit.id for commit in new}
    return [commit.id for commit in new if ids.isdisjoint(commit.parents)]


def distance(project: Project, heads: Sequence[str], trusted: str | None) -> int:
    """How many commits these heads have that `trusted` lacks."""
    return int(git(project, "rev-list", "--count", *heads, *([f"^{trusted}"] if trusted else []), "--"))


def ancestors(project: Project, commit_id: str, count: int) -> list[str]:
    """The latest commits below this one, newest first."""
    return git(project, "rev-list", "--topo-order", "--skip=1", f"-n{count}", commit_id, "--").decode().split()


def contains(project: Project, head: str, commit_id: str) -> bool:
    return not outside(project, [commit_id], head)


def fork(project: Project, one: str | None, *others: str | None) -> Base | None:
    """The newest commit that `one` shares with any of the others."""
    known = [other for other in others if other]
    if not (one and known):
        return None
    shared = git(project, "merge-base", one, *known, ok=(0, 1)).decode().strip()
    return Base(commit(project, shared).tree, shared) if shared else None


def shallow_ends(project: Project) -> set[str]:
    """The commits whose parents a shallow clone has left out."""
    return set(on_disk.read(f"{project.common_dir}/shallow").decode().split())


def changes(project: Project, old: str, new: str) -> list[Change]:
    """The files that differ between two of the project's trees. Unlike `Store.changes`, it needs no home folder."""
    return [change for _, change in read_raw(git(project, "diff-tree", *RAW, old, new))]


def files(project: Project, tree: str) -> dict[str, str]:
    """Each path in a tree, with its "mode oid"."""
    lines = (line.split("\t", 1) for line in split(git(project, "ls-tree", "-rz", tree)))
    return {path: f"{facts[:6]} {facts.rpartition(' ')[2]}" for facts, path in lines}


def introduced(project: Project, commit_ids: Sequence[str]) -> dict[str, list[tuple[str, Change]]]:
    """Each file content that these commits bring in, by blob id, with the commit and the change that does it.

    A merge brings in what none of its parents has at that path, so a resolution counts as any other edit.
    """
    found: dict[str, list[tuple[str, Change]]] = {}
    request = joined(commit_ids, "\n")
    for commit_id, change in read_raw(git(project, "diff-tree", "--stdin", "--root", "-c", *RAW, stdin=request)):
        for blob in blobs([change.after]):
            found.setdefault(blob, []).append((commit_id, change))
    return found


def blobs(entries: Iterable[str | None]) -> set[str]:
    """The file contents among "mode oid" entries. A submodule's commit is not part of this repository."""
    return {found.split()[1] for found in entries if found and not found.startswith(GITLINK)}
