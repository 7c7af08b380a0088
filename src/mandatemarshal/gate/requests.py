"""Judges a pull request, as far as this clone can tell its head and its base without asking the forge (G1).

A request's base is not named again when it is merged, so the bases that each branch was proposed for are remembered.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mandatemarshal.actions.effects import UNKNOWN, Action
from mandatemarshal.base import text
from mandatemarshal.gate import coverage, decision, exemptions, history, tracking
from mandatemarshal.gate.decision import GateDecision
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.gate.refspecs import HEADS
from mandatemarshal.gate.target import Target, Targets
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.git import resolve
from mandatemarshal.worktree.project import Project

_BY_NUMBER = r"(?:https?://[^/]+/(.+?)/(?:pull|-/merge_requests)/|[#!])?\d{1,9}(?:/.*)?"
_COMMIT_ID = "[0-9a-f]{40,}"
_DEFAULT = ""
"""Stands for the default branch, as the base of a request that names none."""


class RequestHead(NamedTuple):
    """A commit that may be a request's head."""

    name: str
    commit: str
    branches: tuple[str, ...]
    """The names that its branch goes by, here and at the remote."""
    hint: str = ""
    """What to add to a hold, where a review may not be the next step."""


class Proposal(NamedTuple):
    """That a branch was proposed for a base."""

    branch: str
    base: str
    merging: bool = False
    """A merge was asked for. The forge may carry it out later, with whatever has been pushed by then."""


class Request:
    """One action on a pull request. `pushed` and `proposed` are what the same command line has done before it."""

    def __init__(
        self,
        ledger: Ledger,
        project: Project,
        action: Action,
        current: str | None,
        pushed: Mapping[str, str],
        proposed: Sequence[Proposal],
    ) -> None:
        self._ledger, self._project, self._action = ledger, project, action
        self._current, self._pushed = current, pushed
        self._proposed = [*proposals(ledger, project), *proposed]
        self._settings = Settings(project)
        selector = action.head or ""
        by_number = None if resolve(project, HEADS + selector) else re.fullmatch(_BY_NUMBER, selector)
        names_branch = selector or action.kind == "pr.create" or re.match("(gh pr|glab mr) ", action.via)
        self._is_by_number = bool(by_number or not names_branch)
        self._repository = (by_number and by_number[1]) or action.repository
        # OWNER:BRANCH is a branch of a fork.
        self._owner, _, name = ((not self._is_by_number and selector) or current or UNKNOWN).rpartition(":")
        self._name = name.removeprefix(HEADS)
        # A branch may follow a colleague's clone or fork. What that calls `main` says nothing about the request's base.
        remote = self._settings.base_remote(project, self._repository)
        self._targets = Targets(ledger, project, remote, exists=remote is not None)
        self._pushed_to = self._settings.usual_remote(project, self._name) or "origin"

    def heads(self) -> list[RequestHead]:
        """Every commit that may be the head. All must be covered. Empty if there is no telling."""
        if UNKNOWN in self._name or not self._is_ours(self._owner):
            return []
        if self._is_by_number:
            return self._numbered()
        if re.fullmatch(_COMMIT_ID, self._name):
            commits = history.peel(self._project, [self._name]).values()
            return [RequestHead("a commit", commit, self._branches_at(commit)) for commit in commits]
        return self._of_branch(self._name)

    def head_target(self) -> str | None:
        """The head's branch, if that is itself a target, as when `develop` is proposed for `main`."""
        names = self._branches_at(self._name) if re.fullmatch(_COMMIT_ID, self._name) else [self._name]
        if self._is_by_number and self._name == self._targets.default().branch:
            return None  # The default branch is checked out, so the number is another branch's.
        return next((name for name in names if self._targets.includes(name)), None)

    def decisions(self, head: RequestHead) -> Iterator[GateDecision]:
        """Judge a head against each base that it may be merged into."""
        for base in self._bases(head.branches):
            if base == _DEFAULT:
                against = [self._targets.default()]
            elif UNKNOWN in base:
                against = [self._targets.default(), *map(self._targets.named, self._targets.names)]
            elif self._targets.includes(base):
                against = [self._targets.named(base)]
            else:
                yield decision.for_any_target(self._targets, head.commit, "deferred", base)
                continue
            for target in against:
                yield decision.decide(self._ledger, self._project, head.commit, target, "deferred")

    def proposals(self, heads: Sequence[RequestHead]) -> list[Proposal]:
        """What to remember if this action goes ahead. For a draft, `heads` is empty."""
        branches = heads[0].branches if heads else (self._name if UNKNOWN not in self._name else self._current or "",)
        is_merge = self._action.kind == "pr.merge"
        if not (is_merge or self._named_base() is not None):
            return []
        return [Proposal(branch, base, is_merge) for branch in branches if branch for base in self._bases(branches)]

    def _named_base(self) -> str | None:
        """The base that the action sets. None if it leaves the request's base as it is."""
        if self._action.base:
            return self._action.base.removeprefix(HEADS)
        if self._action.kind == "pr.create":
            configured = self._settings.get(f"branch.{self._name}.gh-merge-base")
            return configured if configured and self._action.via.startswith("gh pr") else _DEFAULT
        return None

    def _bases(self, branches: Iterable[str]) -> list[str]:
        """The base that the action sets, else every base seen for these branches, else the default.

        When the lower branch of a stack is merged, the forge hands its base on to the upper one.
        """
        if (named := self._named_base()) is not None:
            return [named]
        bases = self._seen_for(branches)
        for base in bases:  # It grows as it is walked.
            if base != _DEFAULT and not self._targets.includes(base):
                bases += [lower for lower in self._seen_for([base]) if lower not in bases]
        return bases

    def _seen_for(self, branches: Iterable[str]) -> list[str]:
        wanted = set(map(text.storable, branches))
        return list(dict.fromkeys(each.base for each in self._proposed if each.branch in wanted)) or [_DEFAULT]

    def _is_ours(self, path: str | None) -> bool:
        """Whether this owner, or owner/name, may be that of a remote. A remote on this machine shows neither."""
        known = (url for remote in self._settings.remotes for url in self._settings.addresses(self._project, remote))
        on_forges = [f"/{url}/".lower() for url in known if not url.startswith("/")]
        return not (path and on_forges) or any(f"/{path}/".lower() in url for url in on_forges)

    def _tips_pushed_to(self) -> dict[str, str]:
        return tracking.branches(self._project, self._pushed_to).tips

    def _branches_at(self, commit: str) -> tuple[str, ...]:
        names = [name for name, tip in self._tips_pushed_to().items() if tip == commit]
        names += [ref.removeprefix(HEADS) for ref, sent in self._pushed.items() if sent == commit]
        if self._current and resolve(self._project, HEADS + self._current) == commit:
            names.append(self._current)
        return tuple(dict.fromkeys(names))

    def _of_branch(self, name: str) -> list[RequestHead]:
        """The branch here, which the tool may push, and at the remote, which is what the forge will use."""
        project, remote = self._project, self._pushed_to
        upstream = (self._settings.get(f"branch.{name}.merge") or name).removeprefix(HEADS)
        # It may have gone under another name. But a branch that follows a target was only started from it.
        names = (name,) if upstream == name or self._targets.includes(upstream) else (name, upstream)
        if sent := self._pushed.get(HEADS + name):
            return [RequestHead(name, commit, names) for commit in history.peel(project, [sent]).values()]
        here = resolve(project, HEADS + name)
        found = [RequestHead(name, here, names)] if here else []
        for there in dict.fromkeys([*(f"{remote}/{each}" for each in names), f"origin/{name}"]):
            if commit := resolve(project, f"refs/remotes/{there}"):
                if commit != here:
                    hint = f" If {name} has replaced that commit, push {name} first." if here else ""
                    found.append(RequestHead(there, commit, names, hint))
                break
        return found

    def _numbered(self) -> list[RequestHead]:
        """The heads that a number may stand for: the branch checked out, and others that could take more with them.

        Only the forge knows a number's branch. With no work on the branch that is checked out, it is surely another.
        """
        found = self._of_branch(self._name) if self._is_ours(self._repository) else []
        commits = [head.commit for head in found]
        if not found or not history.outside(self._project, commits, self._targets.nearest(*commits).commit):
            return []
        for name, tip in self._tips_pushed_to().items():
            if name not in found[0].branches and self._may_be_uncovered(name):
                found.append(RequestHead(f"{self._pushed_to}/{name}", tip, (name,)))
        return [head._replace(hint=f"{head.hint} If it is another pull request, name its branch.") for head in found]

    def _may_be_uncovered(self, name: str) -> bool:
        """Whether a branch went from here unreviewed, or may be proposed for one target and covered for another."""
        if self._targets.includes(name):
            return False
        own = [each for each in self._proposed if each.branch == text.storable(name)]
        if own and len(self._targets.names) > 1 and not any(each.merging for each in own):
            return True
        is_exempt = exemptions.allowance_for(self._ledger, self._project, name) is not None
        return is_exempt and tracking.was_pushed_to(self._project, self._pushed_to, name)


def proposals(ledger: Ledger, project: Project) -> list[Proposal]:
    sql = "SELECT branch, base, merging FROM gate_proposals WHERE project = ?"
    return [Proposal(branch, base, bool(merging)) for branch, base, merging in ledger.rows(sql, coverage.key(project))]


def remember(ledger: Ledger, project: Project, made: Iterable[Proposal]) -> None:
    storable = {Proposal(text.storable(branch), text.storable(base), merging) for branch, base, merging in made}
    if new := sorted(storable - set(proposals(ledger, project))):
        with ledger.write() as tx:
            for proposal in new:
                tx.execute("INSERT OR IGNORE INTO gate_proposals VALUES (?, ?, ?, ?)", coverage.key(project), *proposal)
                tx.append(coverage.stream(project), "proposed", proposal._asdict())


def merging_into(targets: Targets, name: str) -> list[Target]:
    """The targets that the forge may yet merge a branch into: a merge was asked for, and it is still unmerged."""
    if name not in targets.branches.tips:
        return []
    asked = (each for each in proposals(targets.ledger, targets.project) if each.merging)
    bases = [each.base for each in asked if each.branch == text.storable(name)]
    found = [targets.named(base) if base else targets.default() for base in bases if not base or targets.includes(base)]
    tip = targets.branches.tips[name]
    return [target for target in found if history.outside(targets.project, [tip], target.commit)]
