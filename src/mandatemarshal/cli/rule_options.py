"""What `mandate` and `contract` share: the options for checks, and how rules are shown to a person."""

import time
from argparse import Namespace
from collections.abc import Collection, Sequence

from mandatemarshal.base import clock
from mandatemarshal.cli.command import Argument, argument
from mandatemarshal.service import rules
from mandatemarshal.service.rules import ACTIONS, AGENT_PREFIX, EVERYONE, TEAM, Enforcement, Rule, effect, state


def repeatable(name: str, metavar: str, help: str, offers: Collection[str] = ()) -> Argument:
    return argument(name, metavar=metavar, action="append", default=[], help=help, offers=offers)


CHECKS = (
    repeatable("--deny-action", "ACTION", "block push, pr.create, release, publish, commit, skip-hooks, ...", ACTIONS),
    repeatable("--deny-command", "WORDS", "block a command, such as 'terraform apply', also with other words between"),
    repeatable("--protect", "GLOB", "block changes to these paths (gitignore syntax, from the top level)"),
    repeatable("--require-body", "REGEX", "block a pull request whose body does not match"),
    argument("--enforce", action="store_true", help="implied by any check; alone, it blocks every public action"),
)


def enforcement(given: Namespace) -> Enforcement:
    """Read the `CHECKS`."""
    return Enforcement(given.enforce, given.deny_action, given.deny_command, given.protect, given.require_body)


def entry(rule: Rule) -> str:
    reach = ["every agent" if rule.scope == EVERYONE else f"the agent {rule.scope.removeprefix(AGENT_PREFIX)}"]
    reach += [f"in {rule.project or rule.remote}"] if rule.project or rule.remote else []
    reach += [f"on {rule.branch}"] if rule.branch else []
    reach += [f"from {rule.source}"] if rule.source else []
    lines = [*rule.text.splitlines(), effect(rule), ", ".join([*reach, _lifetime(rule)])]
    return f"{rule.id}  " + f"\n{' ' * (len(rule.id) + 2)}".join(lines)


def confirmed(rule: Rule) -> str:
    """Describe a rule that was just set, with whatever may make it do less than was meant."""
    advice = "" if rule.enforce else "\nIt blocks nothing. To enforce it, give a check such as --deny-action push."
    return entry(rule) + advice + unmatched(rule.protect, rule.project or ".", ignore_case=True)


def unmatched(globs: Sequence[str], folder: str, *, ignore_case: bool = False) -> str:
    """Return a line about patterns that match no file, as a mistyped one would."""
    idle = rules.unmatched(folder, globs, ignore_case=ignore_case)
    return f"\nNo file here matches {', '.join(idle)} yet. Check the spelling." if idle else ""


def listing(listed: Sequence[Rule], if_none: str) -> str:
    return "\n\n".join(map(entry, listed)) or if_none


def ending(stamped: str) -> str:
    return f"until {clock.local(stamped)} (in {clock.span(clock.seconds(stamped) - time.time())})"


def _lifetime(rule: Rule) -> str:
    if state(rule) != "active":
        return f"{state(rule)} {clock.local(rule.revoked_at or rule.expires_at or '')}"
    if rule.expires_at and rule.source == TEAM:
        return f"until {clock.local(rule.expires_at)} by the team's clock"
    if rule.expires_at:
        return ending(rule.expires_at)
    return "until revoked" if rule.kind == "mandate" else "permanent"
