"""What a remote last showed this clone of its branches. No remote is contacted.

Anyone can move a remote-tracking ref, so its reflog decides: only a clone, a fetch or a push speaks for the remote.
"""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from mandatemarshal.worktree import reflog
from mandatemarshal.worktree.git import git, resolve
from mandatemarshal.worktree.project import Project

_PUSHED = "update by push"
_RENAMED = "remote: renamed"


class Branches(NamedTuple):
    tips: dict[str, str]
    """Where each tracking ref is now, by its name at the remote. See `last_known` before trusting one."""
    head: str | None
    """The branch that the remote's HEAD names, if this clone has it."""


def branches(project: Project, remote: str, containing: Iterable[str] = ()) -> Branches:
    """List a remote's tracking refs: all of them, or those that contain one of these commits."""
    prefix = _ref(remote, "")
    selection = [f"--contains={commit}" for commit in containing]
    listing = git(project, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", *selection, prefix)
    tips, head = {}, None
    for line in os.fsdecode(listing).split("\n")[:-1]:
        ref, tip, points_to = line.split(" ")
        name = ref.removeprefix(prefix)
        if name == "HEAD":
            head = points_to.removeprefix(prefix)
        elif not points_to:
            tips[name] = tip
    return Branches(tips, head if head in tips else None)


def head_is_confirmed(project: Project, remote: str) -> bool:
    """Whether the remote itself named its default branch. `git remote set-head` can name any."""
    reasons = [entry.why for entry in reflog.entries(project, _ref(remote, "HEAD"))]
    return bool(reasons) and all(why.startswith(("clone", "fetch", "pull", _PUSHED, _RENAMED)) for why in reasons)


def was_pushed_to(project: Project, remote: str, name: str) -> bool:
    return any(entry.why == _PUSHED for entry in reflog.entries(project, _ref(remote, name)))


def last_known(project: Project, remote: str, name: str, tip: str) -> str | None:
    """Where the remote last put a tracking ref that is now at `tip`. None if the ref was made by hand."""
    ref = _ref(remote, name)
    logged = reflog.entries(project, ref, 1)
    if logged and not _came_from(remote, name, logged[0].why):  # The newest entry nearly always answers.
        logged = reflog.entries(project, ref)
    if all(entry.why.startswith(_RENAMED) for entry in logged):  # With refs in files, a clone logs nothing.
        return tip
    for entry in logged:
        if _came_from(remote, name, entry.why):
            return entry.commit
    oldest = logged[-1]
    if oldest.why.startswith(_RENAMED) or _is_from_the_clone(project, oldest):
        return oldest.commit
    before_all = git(project, "rev-parse", "--quiet", "--verify", f"{ref}@{{{len(logged)}}}", ok=(0, 1, 128))
    commit = before_all.decode().strip()
    return resolve(project, commit) if commit and commit != oldest.commit else None


def _came_from(remote: str, name: str, why: str) -> bool:
    """Whether a reflog entry is that of a push, or of a fetch that was not told to store something else there."""
    words = why.rpartition(": ")[0].split() or [why]
    plain = rf"\+?(refs/heads/)?({re.escape(name)}|\*):refs/remotes/{re.escape(remote)}/\2"
    redirected = any("remotes/" in word and not (remote in words and re.fullmatch(plain, word)) for word in words)
    return why == _PUSHED or (words[0] in ("fetch", "pull", "clone") and not redirected)


def _is_from_the_clone(project: Project, entry: reflog.Entry) -> bool:
    """Whether `git clone` wrote this entry into a reftable.

    Such an entry has no message, but nor has that of `git update-ref`. The clone writes its refs before it logs HEAD,
    so the entry must be no later than that, and its commit must not have been made here within the same second.
    """
    if entry.why:
        return False
    of_head = reflog.entries(project, "main-worktree/HEAD")
    if not of_head or not of_head[-1].why.startswith("clone:") or entry.time > of_head[-1].time:
        return False
    meanwhile = (each for each in of_head if each.commit == entry.commit and each.time <= entry.time)
    return of_head[-1].commit == entry.commit or all(each.why.startswith("checkout:") for each in meanwhile)


def _ref(remote: str, name: str) -> str:
    return f"refs/remotes/{remote}/{name}"
