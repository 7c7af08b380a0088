"""Reads the rules. Hooks import this, and its cost follows the active rules alone, not those that have ended."""

import functools
import time
from collections.abc import Iterable, Sequence

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import TYPE_CHECKING
from mandatemarshal.base.paths import holds
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules.rule import AGENT_PREFIX, EVERYONE, TEAM, TEAM_PREFIX, Kind, Row, Rule, from_rows
from mandatemarshal.worktree.project import Project, at, branch

if TYPE_CHECKING:
    from mandatemarshal.actions.effects import Action

_SELECT = "SELECT id, kind, enforce, CAST(record AS BLOB) FROM rules"


def active(ledger: Ledger) -> list[Rule]:
    """Every rule that has neither expired nor been revoked, oldest first: this machine's, and then its team's."""
    rows = ledger.rows(f"{_SELECT} INDEXED BY rules_by_end WHERE ends > ? ORDER BY sequence", clock.stamp())
    return _read_again(tuple(rows)) + _of_team(ledger)


def ever(ledger: Ledger) -> list[Rule]:
    return from_rows(ledger.rows(f"{_SELECT} ORDER BY sequence")) + _of_team(ledger, ended_too=True)


def in_force(ledger: Ledger, project: Project | None, agent: str | None, also_on: str | None = None) -> list[Rule]:
    """The active rules for this project, its branch and this agent. Those in `mandatemarshal.toml` are not here."""
    return binding(active(ledger), project, agent, also_on)


def mandates(ledger: Ledger, scope: str | None = None, *, ended_too: bool = False) -> list[Rule]:
    """The mandates of all projects. An agent's scope gives that agent's and everyone's; `*` gives everyone's alone."""
    found = [rule for rule in (ever(ledger) if ended_too else active(ledger)) if rule.kind == "mandate"]
    return found if scope is None else [rule for rule in found if addresses(rule, scope.removeprefix(AGENT_PREFIX))]


def binding(
    rules: Iterable[Rule], project: Project | None, agent: str | None, also_on: str | None = None
) -> list[Rule]:
    """Those of `rules` that apply here: on the branch that is checked out, or on the branch `also_on`."""
    here = on_any_branch(rules, project, agent)
    current = branch(project) if project and any(rule.branch for rule in here) else None
    return [rule for rule in here if covers(rule, [current, also_on])]


def on_any_branch(
    rules: Iterable[Rule], project: Project | None, agent: str | None, actions: Sequence["Action"] = ()
) -> list[Rule]:
    """Those of `rules` that are for this agent, and for this project or a remote that the actions reach."""
    here = [rule for rule in rules if is_for(rule, project) and addresses(rule, agent)]
    if wanted := {rule.remote for rule in here if rule.remote}:
        from mandatemarshal.rules import remotes

        reached = remotes.reached(wanted, project, actions)
        return [rule for rule in here if not rule.remote or rule.remote in reached]
    return here


def is_for(rule: Rule, project: Project | None) -> bool:
    """Whether the rule is for this project. One for a folder without git is also for each project below it."""
    if rule.project is None or project is None:
        return rule.project is None
    is_below = holds(rule.project, project.root) or holds(rule.project, project.top)
    return rule.project == project.root or (is_below and not at(rule.project).git_dir)


def covers(rule: Rule, branches: Iterable[str | None]) -> bool:
    """Whether the rule holds on any of these. A name such as `*` stands for every branch that it matches."""
    if not rule.branch:
        return True
    from fnmatch import fnmatchcase

    return any(fnmatchcase(name, rule.branch) or fnmatchcase(rule.branch, name) for name in branches if name)


def addresses(rule: Rule, agent: str | None) -> bool:
    """Whether the rule's scope includes this agent. Names match in any letter case, with or without a leading `@`."""
    if rule.scope == EVERYONE:
        return True
    named = rule.scope.removeprefix(AGENT_PREFIX)
    return agent is not None and named.lstrip("@").casefold() == agent.lstrip("@").casefold()


def lookup(ledger: Ledger, rule_id: str) -> Rule | None:
    """A rule, whether or not it has ended."""
    if (wanted := rule_id.strip().lower()).startswith(TEAM_PREFIX):
        return next(iter(_of_team(ledger, ended_too=True, only=wanted)), None)
    return next(iter(from_rows(ledger.rows(f"{_SELECT} WHERE id = ?", wanted))), None)


def find(ledger: Ledger, rule_id: str, kind: Kind | None = None) -> Rule:
    rule = lookup(ledger, rule_id)
    if rule is None or kind not in (None, rule.kind):
        listing = f"`mandatemarshal {rule.kind if rule else kind or 'mandate'} list`"
        raise Refusal("RULE_NOT_FOUND", f"there is no {kind or 'rule'} {rule_id[:80]!r}", f"See {listing}.")
    return rule


def state(rule: Rule) -> str:
    """Whether the rule is `active`, `revoked` or `expired`."""
    if rule.revoked_at:
        return "revoked"
    if rule.source == TEAM:
        return "expired" if rule.lapsed else "active"
    return "expired" if rule.expires_at and rule.expires_at <= clock.stamp() else "active"


def seconds_left(ledger: Ledger, rule: Rule) -> float | None:
    """The seconds until the rule expires, by the server's clock if it is a team's. None if it never does."""
    if not rule.expires_at:
        return None
    if rule.source != TEAM:
        return clock.seconds(rule.expires_at) - time.time()
    from mandatemarshal.rules import replica

    team = replica.team(ledger)
    return clock.seconds(rule.expires_at) - team.reading.server_now if team else 0


def follows_team(ledger: Ledger) -> bool:
    return bool(ledger.rows("SELECT 1 FROM team"))


@functools.lru_cache(maxsize=1)
def _read_again(rows: tuple[Row, ...]) -> list[Rule]:
    """Decode the rows, remembering the last answer: a server or a waiter mostly finds them as they were."""
    return from_rows(rows)


def _of_team(ledger: Ledger, *, ended_too: bool = False, only: str | None = None) -> list[Rule]:
    """The team's mandates. A machine that follows no team pays for one query, and imports nothing."""
    if not follows_team(ledger):
        return []
    from mandatemarshal.rules import replica

    return replica.mandates(ledger, ended_too=ended_too, only=only)
