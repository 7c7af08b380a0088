"""Reads a hook's payload and words our answers, in the format that the hosts share. Every hook imports this.

There is no answer that allows a call, since the host would then not ask its user (M4).
"""

import json
import os

from mandatemarshal.actions.tools import command_line
from mandatemarshal.base.fast_typing import Any, NamedTuple
from mandatemarshal.base.host_specs import SPECS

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
    """The subagent's id. Empty in the root session."""
    profile: str = ""
    """The subagent's type."""
    tool: str = ""
    arguments: dict[str, Any] = {}
    model: str | None = None
    effort: str | None = None
    """Set only by a host that puts it in its payloads."""
    transcript: str | None = None
    """The path of the subagent's transcript if the event is about one, else of the session's."""
    last_message: str = ""
    busy: bool = False
    """Whether a subagent is still at work at Stop. Background commands do not count, as a server never ends."""

    @property
    def line(self) -> str:
        """The command, if this is a call of the shell."""
        return command_line(self.tool, self.arguments) or ""

    @property
    def spawns(self) -> str:
        """The profile, if this call starts a subagent."""
        spec = SPECS[self.host]
        return self._argument(spec.spawn_profile_argument) if self.tool.endswith(tuple(spec.spawn_tools)) else ""

    @property
    def spawn_route(self) -> tuple[str | None, str | None]:
        """The model and effort that such a call asks for."""
        return self._argument("model") or None, self._argument(SPECS[self.host].spawn_effort_argument) or None

    @property
    def file_name(self) -> str:
        """The session and subagent, spelled so that no id can be a path."""
        return f"{self.session[-60:]}/{self.subagent[-60:]}".encode("ascii", "replace").hex()

    def _argument(self, name: str) -> str:
        value = self.arguments.get(name)
        return value if isinstance(value, str) else ""


def read(host: str, content: bytes) -> Payload:
    """Parse a payload, or raise ValueError if it is none. A field of an unexpected type counts as missing."""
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
    """Whether the host would put all of these words before its model."""
    spec = SPECS[host]
    return len(words.encode(spec.context_encoding, "replace")) <= spec.context_limit


def context(event: str, words: str) -> Answer:
    """The answer that puts words before the model."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": words}} if words else {}


def deny(reason: str) -> Answer:
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": decision}


def keep_going(reason: str) -> Answer:
    """The answer that refuses a Stop or a SubagentStop."""
    return {"decision": "block", "reason": reason}


def notice(words: str) -> Answer:
    """The answer that shows words to the person, not to the model."""
    return {"systemMessage": words}


def settings_files(project_folders: list[str]) -> list[str]:
    """The files through which our hooks are installed, or could be switched off."""
    tops = (os.path.expanduser("~"), *project_folders)
    return [
        os.path.join(place, name)
        for spec in SPECS.values()
        for place in (spec.folder(), *(f"{top}/{spec.folder_name}" for top in tops))
        for name in spec.settings_files
    ]
