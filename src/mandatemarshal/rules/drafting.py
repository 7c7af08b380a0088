"""Builds a rule from what someone typed. A typing error is refused now, or it would be a rule that never fires."""

import os
import re
import shlex
from collections.abc import Sequence

from mandatemarshal.actions.effects import ACTIONS
from mandatemarshal.base import patterns
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import agents
from mandatemarshal.rules.rule import EVERYONE, Kind, Rule, describe
from mandatemarshal.worktree.project import Project

SIZE_LIMIT = 6000
"""Bytes in a rule as a session is shown it, so that any one rule fits in any host's answer (M2)."""


def draft(
    kind: Kind,
    text: str,
    *,
    scope: str = EVERYONE,
    project: Project | None = None,
    branch: str | None = None,
    expires_at: str | None = None,
    enforce: bool = False,
    deny_actions: Sequence[str] = (),
    deny_commands: Sequence[str] = (),
    protect: Sequence[str] = (),
    require_body: Sequence[str] = (),
    check_commands: Sequence[str] = (),
    keep_tests: bool = False,
    source: str | None = None,
) -> Rule:
    """A valid rule with no id, author or time of issue yet."""
    wording = text.replace("\r\n", "\n").strip().removeprefix("\ufeff")
    if not wording or not all(command.strip() for command in check_commands):
        raise Refusal("RULE_INVALID", f"the {kind}'s {'check' if wording else 'text'} is blank")
    given = "".join((wording, branch or "", *deny_commands, *protect, *require_body, *check_commands))
    _limit(kind, len(given.encode()))
    rule = Rule(
        "",
        kind,
        wording,
        enforce=enforce or any((deny_actions, deny_commands, protect, require_body, check_commands, keep_tests)),
        expires_at=expires_at,
        scope=agents.parse_scope(scope),
        project=project.root if project else None,
        branch=None if branch is None else _branch(branch),
        deny_actions=tuple(dict.fromkeys(map(parse_action, deny_actions))),
        deny_commands=tuple(map(_command, deny_commands)),
        protect=tuple(protect),
        protect_compiled=_compiled(protect, project),
        require_body=tuple(map(_expression, require_body)),
        check_commands=tuple(check_commands),
        keep_tests=keep_tests,
        source=source,
    )
    _limit(kind, len(describe(rule).encode()))
    return rule


def parse_action(typed: str) -> str:
    action = typed.strip().lower().replace("_", "-")
    if action not in ACTIONS:
        known = ", ".join(sorted(ACTIONS))
        raise Refusal("ACTION_INVALID", f"{typed[:80]!r} is not an action", f"The actions are {known}.")
    return action


def _limit(kind: Kind, size: int) -> None:
    if size > SIZE_LIMIT:
        cause = f"the {kind} takes {size:,} bytes, and the limit is {SIZE_LIMIT:,}"
        raise Refusal("INPUT_TOO_LARGE", cause, "Split it, or point to a document.")


def _branch(typed: str) -> str:
    glob = typed.strip().removeprefix("refs/heads/")
    if remote := re.match(r"(?:refs/)?remotes/[^/]+/|origin/|upstream/(?=main$|master$)", glob):
        next_step = f"Leave the remote out: {shlex.quote(glob[remote.end() :] or 'main')}."
        raise Refusal("PATTERN_INVALID", f"{typed!r} names a remote as well as a branch", next_step)
    if re.search(r"[,;|](?![^\[]*\])", glob):
        next_step = "Set one mandate for each branch, or give a pattern such as 'release/*'. A comma is written [,]."
        raise Refusal("PATTERN_INVALID", f"{typed!r} looks like a list of branches", next_step)
    if not glob or re.search(r"[\s~^:\\]|\.\.|^/|/$|\[[^\]]*$", glob):
        raise Refusal("PATTERN_INVALID", f"no branch can match {typed!r}", "Write it like main or 'release/*'.")
    return glob


def _command(typed: str) -> tuple[str, ...]:
    unwrapped = re.sub(r"^\w+\((.*)\)$", r"\1", typed.strip())  # As a host's own permissions are written.
    plain = re.sub(r"(?<!\S)(?:([\w-]+)[:.]?)?\*(?!\S)", r"\1", unwrapped).strip()
    if plain and plain != typed.strip():
        next_step = f"Write {shlex.quote(plain)}: plain words, which match whatever other arguments there are."
        raise Refusal("RULE_INVALID", f"{typed!r} is a pattern, and would match no command", next_step)
    try:
        words = shlex.split(typed)
    except ValueError as error:
        raise Refusal("RULE_INVALID", f"the command {typed!r} cannot be read: {error}") from error
    if not words or not re.fullmatch(r"[^-=*\s][^=*\s]*", words[0]) or {"|", "||", "&&", ";", ">", "*"} & set(words):
        next_step = "Give one program and some of its words, such as 'terraform apply'."
        raise Refusal("RULE_INVALID", f"{typed!r} would match no command", next_step)
    return tuple(words)


def _compiled(protect: Sequence[str], project: Project | None) -> tuple[tuple[str, bool], ...]:
    compiled = tuple(patterns.compile_patterns(protect)) if protect else ()
    from_the_root = (os.getcwd(), os.path.expanduser("~"), *((project.top,) if project else ()))
    for pattern in protect:
        if any(folder.count("/") > 1 and pattern.startswith(f"{folder}/") for folder in from_the_root):
            cause = f"the path pattern {pattern!r} is an absolute path"
            raise Refusal("PATTERN_INVALID", cause, "Write it from the project's top level, such as migrations/.")
    if compiled and not any(selects for _, selects in compiled):
        raise Refusal("PATTERN_INVALID", f"{protect[0]!r} makes an exception, but no pattern protects anything")
    return compiled


def _expression(typed: str) -> str:
    try:
        re.compile(typed)
    except (re.error, RecursionError, OverflowError) as error:
        raise Refusal("PATTERN_INVALID", f"{typed!r} is not a regular expression: {error}") from error
    if not typed:
        raise Refusal("PATTERN_INVALID", "an empty regular expression would let any body through")
    return typed
