"""Attestations in git notes, one to a line, so that `git notes merge -s cat_sort_uniq` joins two people's."""

import os
import re

from mandatemarshal.gate import history, statement
from mandatemarshal.worktree.git import environment, git, joined, run
from mandatemarshal.worktree.project import Project

REF = "refs/notes/mandatemarshal"


def lines(project: Project, object_id: str) -> list[bytes]:
    return [line for line in git(project, "notes", "--ref", REF, "show", object_id, ok=(0, 1)).splitlines() if line]


def add(project: Project, object_id: str, line: bytes) -> None:
    if line not in (earlier := lines(project, object_id)):
        # This makes a commit, so the variables that say who makes it are kept.
        author = {name: value for name, value in os.environ.items() if re.match("GIT_(AUTHOR|COMMITTER)_", name)}
        command = "notes", "--ref", REF, "add", "--force", "--file=-", object_id
        run(project.top, environment(project, author, {}), *command, stdin=b"\n".join([*earlier, line]))


def are_attestations(project: Project, commit: str, published: str | None) -> bool:
    """Whether this history holds only our notes. The ref's name alone must not take other content past the gate."""
    found = history.introduced(project, [new.id for new in history.commits(project, commit, published)])
    if not all(re.fullmatch("[0-9a-f/]{40,}", change.path) for uses in found.values() for _, change in uses):
        return False
    contents = git(project, "cat-file", "--batch=", stdin=joined(found, "\n"))
    return all(statement.read(line) for line in contents.splitlines() if line)
