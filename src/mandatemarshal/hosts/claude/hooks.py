"""What is particular to Claude Code's sessions, as hooks and the MCP server see them."""

import os
from collections.abc import Mapping
from typing import Any


def effort(transcript: str) -> str | None:
    """None: its payloads give the effort whenever one was sent."""
    return None


def version(transcript: str) -> str:
    """Nothing: its transcript is still empty when a session starts."""
    return ""


def forks_context(arguments: Mapping[str, Any]) -> bool:
    """False: a subagent with one of our profiles always starts afresh."""
    return False


def can_wake() -> bool:
    """Whether a person sits at this session. In `claude -p` a waiting hook would hang the run."""
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"


def mcp_turn(meta: Mapping[str, Any]) -> dict[str, object]:
    """Nothing: its requests name neither a thread nor a model."""
    return {}
