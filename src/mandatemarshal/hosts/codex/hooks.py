"""What is particular to Codex's sessions, as hooks and the MCP server see them."""

from collections.abc import Mapping
from typing import Any

from mandatemarshal.hosts.attempt import json_object
from mandatemarshal.hosts.settings.files import lookup


def effort(transcript: str) -> str | None:
    """The effort of the latest turn in a rollout."""
    found: str | None = None
    with open(transcript, "rb") as rows:
        for row in rows:
            match json_object(row) if b'"turn_context"' in row[:200] else None:
                case {"type": "turn_context", "payload": dict(context)}:
                    found = context.get("effort")
    return found


def version(transcript: str) -> str:
    with open(transcript, "rb") as rows:
        return str(lookup(json_object(rows.readline()), ("payload", "cli_version")) or "")


def forks_context(arguments: Mapping[str, Any]) -> bool:
    """Whether a subagent gets its Parent's conversation, as it does unless the call says otherwise."""
    return bool(arguments.get("fork_turns") != "none")


def can_wake() -> bool:
    """False: no hook can start a turn."""
    return False


def mcp_turn(meta: Mapping[str, Any]) -> dict[str, object]:
    """What Codex says about the turn that makes a call. The model has no say in it."""
    turn = meta.get("x-codex-turn-metadata")
    return {
        "thread": meta.get("threadId"),
        "root": meta.get("sessionId"),
        "model": lookup(turn, ("model",)),
        "effort": lookup(turn, ("reasoning_effort",)),
        "sandbox": lookup(turn, ("sandbox_mode",)),
    }
