"""Asking the guard without a hook: about a named action, about a shell command, or about another server's tool call."""

import os
import shlex
from typing import Any, NamedTuple

from mandatemarshal.actions.effects import ACTIONS as ACTIONS
from mandatemarshal.actions.effects import UNKNOWN as UNKNOWN
from mandatemarshal.actions.effects import Effects
from mandatemarshal.guard import calls, preflight, wording
from mandatemarshal.guard.decision import Decision as Decision
from mandatemarshal.guard.decision import decide, is_public
from mandatemarshal.guard.wording import as_report as as_report
from mandatemarshal.guard.wording import summary as summary
from mandatemarshal.rules import delivery
from mandatemarshal.rules.rule import describe
from mandatemarshal.service.caller import Caller

_MOST_TOLD = 20_000
"""Characters of rules in one answer to a proxied call. The rest follow at the next try (M2)."""


class Explanation(NamedTuple):
    decision: Decision
    commands: list[str]
    actions: list[str]
    writes: list[str]


class Screening(NamedTuple):
    objection: str | None = None
    """Why the call must not be passed on, for the agent to read."""
    warnings: tuple[str, ...] = ()
    """What could not be read, although the call goes ahead (M4)."""
    advice: str = ""
    """The advisory rules, to go with the answer to a public action."""


def check(caller: Caller, action: str, body: str | None = None) -> Decision:
    """Return whether a public action may go ahead, and under which rules. No waiver is spent."""
    # The gate judges this machine's commits, which are not those of a caller on another.
    return preflight.check(
        caller.ledger, action, _folder(caller), body, caller.agent, host=caller.host, gate=not caller.remote
    )


def explain(caller: Caller, line: str) -> Explanation:
    """Return what a hook would make of an agent's shell command. It is never run, and nothing is recorded."""
    folder = _folder(caller)
    effects = calls.effects_of("Bash", {"command": line}, folder)
    return Explanation(
        decide(caller.ledger, effects, folder, agent=caller.agent, line=line),
        [shlex.join(argv) for argv in effects.commands],
        [action.kind for action in effects.actions],
        list(effects.writes),
    )


class ProxiedSession:
    """Judges one session's calls to another MCP server, and remembers which rules the session has been shown."""

    def __init__(self, caller: Caller) -> None:
        self._caller, self._folder = caller, os.path.abspath(caller.folder)
        self._shown: delivery.Shown = {}

    def screen(self, tool: str, arguments: dict[str, Any]) -> Screening:
        effects = calls.effects_of(f"mcp__proxied__{tool}", arguments, self._folder)
        if effects == Effects():
            return Screening()
        ledger, line = self._caller.ledger, str(arguments.get("command") or arguments.get("cmd") or "")
        found = decide(
            ledger, effects, self._folder, door="proxy", agent=self._caller.agent, shown=self._shown, line=line
        )
        if found.allowed:
            warnings = found.warning, *(describe(each) for each in found.rules if each.unreadable)
            advice = wording.advice(found, _fits) if is_public(effects) else ""
            return Screening(warnings=tuple(filter(None, warnings)), advice=advice)
        if not found.unseen:
            return Screening(wording.reason(found))
        news = delivery.news(ledger, self._shown, found.rules, found.project.top, _fits)
        self._shown = news.shown  # M3
        return Screening(f"{wording.reason(found)}\n{news.words}")


def _fits(words: str) -> bool:
    return len(words) <= _MOST_TOLD


def _folder(caller: Caller) -> str:
    """Return the caller's folder. One that does not exist is refused, since no project's rules would reach it."""
    caller.project()
    return os.path.realpath(caller.folder)
