"""What mandates and contracts share: their checks, their waivers and their history.

`mandate wait` and `mandate list` import this, so whatever they do not need is imported where it is used.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.actions.effects import ACTIONS as ACTIONS
from mandatemarshal.base import clock
from mandatemarshal.ledger.database import StoredEvent
from mandatemarshal.rules import storage
from mandatemarshal.rules.rule import AGENT_PREFIX as AGENT_PREFIX
from mandatemarshal.rules.rule import EVERYONE as EVERYONE
from mandatemarshal.rules.rule import TEAM as TEAM
from mandatemarshal.rules.rule import Rule as Rule
from mandatemarshal.rules.rule import as_json as as_json
from mandatemarshal.rules.rule import describe as describe
from mandatemarshal.rules.rule import effect as effect
from mandatemarshal.rules.rule import stream
from mandatemarshal.rules.storage import state as state
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.project import enclosing


class Enforcement(NamedTuple):
    """What a rule blocks. With none of these it is advice."""

    enforce: bool = False
    """Implied by any of the others. Alone, it blocks every public action."""
    deny_actions: Sequence[str] = ()
    deny_commands: Sequence[str] = ()
    protect: Sequence[str] = ()
    require_body: Sequence[str] = ()


ADVICE = Enforcement()


class GrantedWaiver(NamedTuple):
    rule: Rule
    worktree: str
    expires_at: str
    paths: list[str]
    """The protected paths that are waived for one run. Empty if the waiver is for one action."""


class RuleHistory(NamedTuple):
    rule: Rule
    events: list[StoredEvent]


def history(caller: Caller, rule_id: str) -> RuleHistory:
    """Return a rule and all that happened to it."""
    rule = storage.find(caller.ledger, rule_id)
    return RuleHistory(rule, caller.ledger.history(stream(rule.id)))


def waive(caller: Caller, rule_id: str, ttl: str | float) -> GrantedWaiver:
    """Waive a rule in the caller's worktree, as the Owner: for the paths that it denied, or else for one action."""
    from mandatemarshal.rules import expiry, waivers

    caller.require_owner("waive a rule")
    project, expires_at = caller.workplace(), expiry.after(ttl)
    rule, paths = waivers.grant(caller.ledger, rule_id, project, expires_at)
    return GrantedWaiver(rule, project.top, expires_at, paths)


def request_waiver(caller: Caller, rule_id: str, reason: str) -> dict[str, str]:
    """Ask the Owner to waive a rule. Returns the request's `status` and `subject`, and a `note`."""
    from mandatemarshal.rules import requests

    project = caller.project()
    item = requests.request_waiver(caller.ledger, rule_id, project, reason, caller.agent_name(project))
    return {"status": "waiting", "subject": item.subject, "note": requests.WAITING}


def dismiss(caller: Caller, subject: str) -> None:
    """Turn down an agent's proposal, or its request for a waiver, as the Owner."""
    from mandatemarshal.rules import requests

    caller.require_owner("dismiss a request")
    requests.dismiss(caller.ledger, subject)


def confirmation(rule: Rule) -> dict[str, object]:
    """Return a new rule as JSON, with what its author might otherwise mistake: when it ends, and how much it blocks."""
    shown = as_json(rule)
    if rule.expires_at:
        shown["expiresAtLocal"] = clock.local(rule.expires_at)
    if rule.blocks_everything_public:
        shown["note"] = "It is enforced with no check, so it blocks every public action."
    return shown


def unmatched(folder: str, globs: Sequence[str], *, ignore_case: bool = False) -> list[str]:
    """Return the patterns that match no file of the project around a folder, as a mistyped one would."""
    from mandatemarshal.base import patterns
    from mandatemarshal.worktree import git

    project = enclosing(os.path.abspath(folder)) if globs else None
    if project is None or project.git_dir == project.root:  # A bare repository has no files to compare with.
        return []
    files = git.split(git.git(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    wanted = {glob: patterns.compile_patterns([glob]) for glob in globs if glob[0] != "!"}
    return [glob for glob, compiled in wanted.items() if not patterns.select(compiled, files, ignore_case=ignore_case)]
