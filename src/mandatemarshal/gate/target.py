"""The commit whose history needs no review: the tip of the destination's default branch (G1).

No remote is contacted. What we know of one is what git last fetched from it or pushed to it.
"""

import os
import re
from typing import NamedTuple

from mandatemarshal.gate import exemptions
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import start_commit
from mandatemarshal.worktree.git import git, resolve
from mandatemarshal.worktree.project import Project, branch

PUSHED = "update by push"
"""How a reflog says that this clone moved a remote's branch."""


class Target(NamedTuple):
    commit: str | None
    """None if nothing is trusted."""
    name: str
    branch: str | None = None
    """Its name at the destination."""


def usual(ledger: Ledger, project: Project) -> Target:
    return of_remote(ledger, project, usual_remote(project, branch(project)))


def usual_remote(project: Project, local_branch: str | None) -> str:
    """The destination outside a push: the branch's push remote, else `origin`."""
    settings = Settings(project)
    chosen, only = settings.push_remote(local_branch), settings.only_remote
    if chosen and (remote := settings.remote_at(project, chosen)):
        return remote
    # `git clone -o NAME` leaves no `origin`. A remote that was only added to fetch from is no destination.
    return only if only and settings.is_tracked(only) else "origin"


def of_remote(ledger: Ledger, project: Project, remote: str | None, *, by_default: bool = True) -> Target:
    """A remote's default branch, else its `main` or `master`, else HEAD as it was when we first saw the project."""
    if remote:
        prefix = f"refs/remotes/{remote}/"
        wanted = [prefix + name for name in ("HEAD",) * by_default + exemptions.USUAL_TARGETS]
        listing = os.fsdecode(git(project, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", *wanted))
        for ref, tip, points_to in (line.split(" ") for line in listing.split("\n")[:-1]):  # Sorted as `wanted` is.
            real = points_to or ref
            name = real.removeprefix(prefix)
            if ref not in wanted or name in (real, "HEAD") or exemptions.allowance_for(ledger, project, name):
                continue
            if fetched := _last_known(project, remote, name, tip):
                return Target(fetched, f"{remote}/{name}", name)
    start = start_commit.commit(ledger, project)
    if start and resolve(project, f"{start}^{{commit}}"):
        return Target(start, "the commit at which this project was first seen")
    return Target(None, "the start of history")


def default_branch(project: Project, remote: str) -> str:
    """The branch that the remote's HEAD names, or "" if this clone does not know."""
    prefix = f"refs/remotes/{remote}/"
    return os.fsdecode(git(project, "symbolic-ref", "--quiet", f"{prefix}HEAD", ok=(0, 1))).strip().removeprefix(prefix)


def default_is_confirmed(project: Project, remote: str) -> bool:
    """Whether the remote itself named its default branch. `git remote set-head` can name any."""
    reasons = [why for _, why in moves(project, f"refs/remotes/{remote}/HEAD")]
    return bool(reasons) and all(why.startswith(("clone", "fetch", "pull", PUSHED)) for why in reasons)


def moves(project: Project, ref: str, count: int = -1) -> list[tuple[str, str]]:
    """A ref's reflog, newest first: where it went, and why."""
    log = git(project, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", f"-n{count}", ref, "--")
    return [line.partition(" ")[::2] for line in os.fsdecode(log).split("\n")[:-1]]


def _last_known(project: Project, remote: str, name: str, tip: str) -> str | None:
    """Where the remote last put a tracking ref that is now at `tip`. A move by hand shows in the reflog."""
    ref = f"refs/remotes/{remote}/{name}"
    for count in (1, -1):  # The newest entry nearly always answers.
        if not (logged := moves(project, ref, count)):  # A clone logs nothing.
            return tip
        if found := next((commit for commit, why in logged if _came_from(remote, name, why)), None):
            return found
    before_all = resolve(project, f"{ref}@{{{len(logged)}}}")
    return before_all if before_all != logged[-1][0] else None


def _came_from(remote: str, name: str, why: str) -> bool:
    """Whether a reflog entry is that of a push, or of a fetch that was not told to store something else there."""
    words = why.rpartition(": ")[0].split() or [why]
    plain = rf"\+?(refs/heads/)?({re.escape(name)}|\*):refs/remotes/{re.escape(remote)}/\2"
    redirected = any("remotes/" in word and not (remote in words and re.fullmatch(plain, word)) for word in words)
    return why == PUSHED or (words[0] in ("fetch", "pull", "clone") and not redirected)
