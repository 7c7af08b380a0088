"""Reads what an MCP client says about itself and about each call.

The server runs outside its host's sandbox, with an environment that the host chose. So nothing about the caller is
inferred from what the environment lacks (T3).
"""

from mandatemarshal.base.records import Route
from mandatemarshal.service.caller import HostTurn

_HOSTS = {"codex-mcp-client": "codex", "claude-code": "claude"}


def host_of(client: str | None) -> str | None:
    """Return the host behind the name that an MCP client gives itself."""
    return _HOSTS.get(client or "")


def turn_of(meta: object) -> HostTurn:
    """Read the turn that Codex describes in a request's `_meta`."""
    about = meta.get("x-codex-turn-metadata") if isinstance(meta, dict) else None
    model, effort = _text(about, "model"), _text(about, "reasoning_effort")
    route = Route(model, effort) if model else None
    read_only = _text(about, "sandbox_mode") == "read-only"
    return HostTurn(_text(meta, "threadId"), _text(meta, "sessionId"), route, read_only)


def _text(fields: object, key: str) -> str | None:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value[:200] if isinstance(value, str) else None
