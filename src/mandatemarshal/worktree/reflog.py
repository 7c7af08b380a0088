"""Reads a reflog through git, so that it does not matter whether refs are kept in files or in a reftable."""

import os
from typing import NamedTuple

from mandatemarshal.worktree.git import git
from mandatemarshal.worktree.project import Project


class Entry(NamedTuple):
    commit: str
    """Where the ref went."""
    time: int
    why: str


def entries(project: Project, ref: str, count: int = -1) -> list[Entry]:
    """A ref's latest `count` moves, or all of them, newest first. Empty if there is no such ref."""
    options = "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--date=unix", "--format=%H %gD %gs"
    found = []
    for line in os.fsdecode(git(project, "log", *options, f"-n{count}", ref, "--")).split("\n")[:-1]:
        commit, selector, why = line.split(" ", 2)
        found.append(Entry(commit, int(selector.rpartition("@{")[2].rstrip("}")), why))
    return found
