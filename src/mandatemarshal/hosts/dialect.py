"""How Claude Code and Codex talk to a hook: their payloads and our answers. Hooks import this.

There is no answer that allows a call, since the host would then not ask its user (M4).
"""

import json
import os

from mandatemarshal.base.fast_typing import Any, NamedTuple

HOSTS = ("claude", "codex")

Answer = dict[str, object]


TIMEOUT = 600
"""Seconds, for the hooks that may have to observe the project."""
WAKE_TIMEOUT = 7 * 86400

TAKES_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")


class Payload(NamedTuple):
    host: str
    event: str
    session: str
    folder: str
    subagent: str = ""
    """Its id. Empty in the root session."""
    profile: str = ""
    """The subagent's type."""
    tool: str = ""
    arguments: dict[str, Any] = {}
    model: str | None = None
    effort: str | None = None
    """Only Claude Code says."""
    transcript: str | None = None
    """Of whoever the event is about: the subagent if there is one."""
    last_message: str = ""
    busy: bool = False
    """At Stop: a subagent is still at work. A command in the background does not count: a server never ends."""

    @property
    def line(self) -> str:
        """The command, if this is a call of the shell."""
        return self._argument("command") if self.tool in ("Bash", "Monitor") else ""

    @property
    def spawns(self) -> str:
        """The profile, if this call starts a subagent."""
        if self.tool in ("Agent", "Task"):
            return self._argument("subagent_type")
        return self._argument("agent_type") if self.tool.endswith("spawn_agent") else ""

    @property
    def spawn_route(self) -> tuple[str | None, str | None]:
        """The model and effort that such a call asks for."""
        return self._argument("model") or None, self._argument("effort") or self._argument("reasoning_effort") or None

    @property
    def forks_context(self) -> bool:
        """Codex gives a subagent its Parent's conversation unless it is told not to."""
        return self.tool.endswith("spawn_agent") and self._argument("fork_turns") != "none"

    @property
    def file_name(self) -> str:
        """The session and subagent, spelled so that no id can be a path."""
        return f"{self.session[-60:]}/{self.subagent[-60:]}".encode("ascii", "replace").hex()

    def _argument(self, name: str) -> str:
        value = self.arguments.get(name)
        return value if isinstance(value, str) else ""


def read(host: str, content: bytes) -> Payload:
    """Raises ValueError for what is no payload at all. A field of an unexpected type counts as missing."""
    fields = json.loads(content.decode(json.detect_encoding(content), errors="replace"))
    if not isinstance(fields, dict):
        raise ValueError("a hook's payload is one JSON object")

    def word(key: str, among: object = fields) -> str:
        value = among.get(key) if isinstance(among, dict) else None
        return value if isinstance(value, str) else ""

    arguments, tasks = fields.get("tool_input"), fields.get("background_tasks")
    return Payload(
        host,
        word("hook_event_name"),
        word("session_id"),
        os.path.abspath(word("cwd") or "."),
        word("agent_id"),
        word("agent_type"),
        word("tool_name"),
        arguments if isinstance(arguments, dict) else {"command": arguments},
        word("model") or None,
        word("level", fields.get("effort")) or None,
        word("agent_transcript_path") or word("transcript_path") or None,
        word("last_assistant_message"),
        isinstance(tasks, list) and any(word("type", task) not in ("shell", "monitor") for task in tasks),
    )


def fits(host: str, words: str) -> bool:
    """Claude Code cuts an answer at 10,000 UTF-16 units, and Codex at about 2,500 tokens of four bytes."""
    if host == "claude":
        return (len(words) if words.isascii() else len(words.encode("utf-16-le", "replace")) // 2) <= 9_800
    return len(words.encode(errors="replace")) <= 8_000


def context(event: str, words: str) -> Answer:
    """Put words before the model."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": words}} if words else {}


def deny(reason: str) -> Answer:
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": decision}


def keep_going(reason: str) -> Answer:
    """Refuse a Stop or a SubagentStop."""
    return {"decision": "block", "reason": reason}


def notice(words: str) -> Answer:
    """Tell the person, not the model."""
    return {"systemMessage": words}


def is_attended() -> bool:
    """Whether a person sits at this Claude Code session. In `claude -p` a waiting hook would hang the run."""
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"


def folder(host: str) -> str:
    """Where a host keeps the user's settings and login."""
    variable = "CLAUDE_CONFIG_DIR" if host == "claude" else "CODEX_HOME"
    return os.path.abspath(os.environ.get(variable) or os.path.expanduser(f"~/.{host}"))


def settings_files(project_folders: list[str]) -> list[str]:
    """The files through which our hooks are installed, or could be switched off."""
    names = {"claude": ("settings.json", "settings.local.json"), "codex": ("hooks.json", "config.toml")}
    return [
        os.path.join(place, name)
        for host in HOSTS
        for place in (folder(host), *(f"{top}/.{host}" for top in (os.path.expanduser("~"), *project_folders)))
        for name in names[host]
    ]
