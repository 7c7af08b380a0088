"""The commits that may be a pull request's head, as far as this clone can tell without asking the forge."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from mandatemarshal.actions.effects import UNKNOWN, Action
from mandatemarshal.gate import exemptions, history, target
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.gate.refspecs import HEADS
from mandatemarshal.gate.target import Target
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.git import git, resolve
from mandatemarshal.worktree.project import Project

_BY_NUMBER = r"(?:https?://[^/]+/(.+?)/(?:pull|-/merge_requests)/|[#!])?\d{1,9}(?:/.*)?"


class Head(NamedTuple):
    name: str
    commit: str
    against: Target
    hint: str = ""
    """What to add to a hold, where a review may not be the next step."""


def of(ledger: Ledger, project: Project, action: Action, current: str | None, pushed: Mapping[str, str]) -> list[Head]:
    """All of them must be covered. Empty if there is no telling. `pushed` is what the same line has just sent."""
    finder, selector = _Finder(ledger, project, pushed), action.head or ""
    by_number = re.fullmatch(_BY_NUMBER, selector)
    if by_number and not resolve(project, HEADS + selector):
        return finder.numbered(current, by_number[1] or action.repository)
    if not selector and action.kind != "pr.create" and not re.match("(gh pr|glab mr) ", action.via):
        return finder.numbered(current, action.repository)
    owner, _, name = (selector or current or UNKNOWN).rpartition(":")  # OWNER:BRANCH is a branch of a fork.
    if UNKNOWN in name or not finder.is_ours(owner):
        return []
    if re.fullmatch("[0-9a-f]{40,}", name):
        return [Head("a commit", it, target.usual(ledger, project)) for it in history.peel(project, [name]).values()]
    return finder.of_branch(name.removeprefix(HEADS))


class _Finder:
    def __init__(self, ledger: Ledger, project: Project, pushed: Mapping[str, str]) -> None:
        self._ledger, self._project, self._pushed = ledger, project, pushed
        self._settings = Settings(project)

    def is_ours(self, path: str | None) -> bool:
        """Whether this owner, or owner/name, may be that of a remote. One on this machine shows neither."""
        known = (url for remote in self._settings.remotes for url in self._settings.addresses(self._project, remote))
        on_forges = [f"/{url}/".lower() for url in known if not url.startswith("/")]
        return not (path and on_forges) or any(f"/{path}/".lower() in url for url in on_forges)

    def of_branch(self, name: str) -> list[Head]:
        """The branch here, which the tool may push, and at the remote, which is what the forge will use."""
        project = self._project
        remote = target.usual_remote(project, name)
        against = target.of_remote(self._ledger, project, remote)
        if sent := self._pushed.get(HEADS + name):
            return [Head(name, commit, against) for commit in history.peel(project, [sent]).values()]
        here = resolve(project, HEADS + name)
        found = [Head(name, here, against)] if here else []
        upstream = (self._settings.get(f"branch.{name}.merge") or name).removeprefix(HEADS)
        # It may have gone under another name, or to a fork while it follows the original.
        for there in dict.fromkeys((f"{remote}/{name}", f"{remote}/{upstream}", f"origin/{name}")):
            if (commit := resolve(project, f"refs/remotes/{there}")) and there != against.name:
                hint = f" If {name} has replaced that commit, push {name} first." if here else ""
                return found + [Head(there, commit, against, hint)] * (commit != here)
        return found

    def numbered(self, current: str | None, repository: str | None) -> list[Head]:
        """Only the forge knows a number's branch. It is taken for the one checked out, if that has work to propose.

        It could also be any branch that went from here unreviewed, so those must be covered too.
        """
        found = self.of_branch(current) if current and self.is_ours(repository) else []
        if not found or not history.outside(self._project, [head.commit for head in found], found[0].against.commit):
            return []
        remote, hint = target.usual_remote(self._project, current), " If it is another pull request, name its branch."
        others = [Head(name, tip, found[0].against) for name, tip in self._unreviewed_pushes(remote, current).items()]
        return [head._replace(hint=head.hint + hint) for head in (*found, *others)]

    def _unreviewed_pushes(self, remote: str, current: str | None) -> dict[str, str]:
        """The tip of each other work-in-progress branch that this clone has pushed to."""
        prefix, tips = f"refs/remotes/{remote}/", {}
        listing = os.fsdecode(git(self._project, "for-each-ref", "--format=%(refname) %(objectname)", prefix))
        patterns = exemptions.allowances(self._ledger, self._project)
        for ref, tip in (line.split(" ") for line in listing.split("\n")[:-1] if patterns):
            name = ref.removeprefix(prefix)
            is_exempt = name not in (current, "HEAD") and exemptions.allowance_for(self._ledger, self._project, name)
            if is_exempt and any(why == target.PUSHED for _, why in target.moves(self._project, ref)):
                tips[f"{remote}/{name}"] = tip
        return tips
