"""The one checker of mandates and contracts (M1). Hooks import this."""

import json
import os
import re
import sys
from collections.abc import Sequence

from mandatemarshal.actions.effects import PUBLIC, Action, Body, Effects
from mandatemarshal.actions.spellings import is_among
from mandatemarshal.base import patterns
from mandatemarshal.rules.rule import Rule

BODY_LIMIT = 1_000_000
"""Bytes that are read from a body file."""


def protected(rule: Rule, paths: Sequence[str]) -> list[str]:
    """Which of these project paths the rule protects."""
    if not rule.protect_compiled:
        return []
    return patterns.select(patterns.forgiving(rule.protect_compiled), paths, ignore_case=sys.platform == "darwin")


def broken_by(rule: Rule, effects: Effects) -> str | None:
    """How the call's actions or commands break the rule, if they do. An advisory rule is never broken."""
    if not rule.enforce:
        return None
    for action in effects.actions:
        if how := broken_by_action(rule, action):
            return how
    for words in rule.deny_commands:
        if is_among(words, effects.commands):
            return f"it runs `{' '.join(words)}`"
    if effects.unreadable:
        return f"it cannot be checked ({effects.unreadable}); split it into smaller calls"
    return None


def broken_by_action(rule: Rule, action: Action) -> str | None:
    if action.kind in rule.deny_actions or (action.kind in PUBLIC and rule.blocks_everything_public):
        is_named = action.via in ("", action.kind)
        return f"the action is {action.kind}" if is_named else f"`{action.via}` counts as {action.kind}"
    if rule.require_body and action.kind in ("pr.create", "pr.edit") and action.body is not None:
        content, whole = _read(action.body)
        if lacking := next((each for each in rule.require_body if not re.search(each, content, re.MULTILINE)), None):
            unseen = "" if whole else ", as far as it can be seen; give it as literal text or in a file that exists"
            return f"the body does not match /{lacking}/{unseen}"
    return None


def _read(body: Body) -> tuple[str, bool]:
    """The text of a body, and whether that is all of it."""
    parts, whole = [body.text] if body.text else [], body.known
    for path in body.files:
        if os.path.isfile(path) and os.access(path, os.R_OK):  # A pipe or a device would never end.
            with open(path, "rb") as file:
                content = file.read(BODY_LIMIT)
            parts.append(content.decode(json.detect_encoding(content), errors="replace"))
        else:
            whole = False
    # How a line ends cannot be seen, so it must not decide whether `$` matches.
    return "\n".join(line.rstrip() for part in parts for line in part.splitlines()), whole
