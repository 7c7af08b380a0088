"""The `claude` host: one `claude -p` for each role, with its route read back from a hook and from the server."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from mandatemarshal.base import documents, home, processes
from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Effort, HostName, Role, Route, Usage
from mandatemarshal.hosts import models, readiness, schemas
from mandatemarshal.hosts.attempt import Attempt, json_object, trusted_path
from mandatemarshal.hosts.launch import Adapter, Launch, LaunchOutcome, Setback
from mandatemarshal.sandbox import access

_SPEC = SPECS["claude"]
_READING = ("Glob", "Grep", "Read")
_EDITING = ("Edit", "NotebookEdit", "Write")
_BUILDING = (*_READING, "Bash", *_EDITING)
"""An implementer's tools. A subagent could take any route, and a second shell would hide commands from us (R8)."""

_ECHO = [{"hooks": [{"type": "command", "command": "cat >&2"}]}]
"""A hook that echoes its payload into our event stream. Only a hook is told the effort that was really sent."""

_LOGIN = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "gcpAuthRefresh",
    "modelOverrides",
    "proxyAuthHelper",
)
"""The user's settings that a login needs, besides `env`. `--restricted` would drop them with all the others."""


def adapter(settings: HostSettings) -> Adapter:
    return Claude(settings)


class Claude:
    name: HostName = "claude"

    def __init__(self, settings: HostSettings) -> None:
        self.settings = settings

    def route(self, role: Role, effort: Effort) -> Route:
        wanted = models.route(self.name, self.settings, role, effort)
        efforts = self.efforts(str(wanted.model))
        if efforts is not None and wanted.effort not in efforts:
            others = [model for model, its_efforts in models.table(self.name).efforts.items() if its_efforts]
            raise models.not_offered(self.name, role, wanted, efforts, others)
        return wanted

    def efforts(self, model: str) -> list[str] | None:
        """The efforts at which it runs a model, or None if only a launch can tell."""
        return models.table(self.name).efforts.get(models.plain_name(model))

    def spelling(self, model: str) -> str:
        return model

    def successors(self) -> dict[str, str]:
        return {}

    def stock_model(self) -> str | None:
        return None

    def require_ready(self, *, read_only: bool) -> None:
        readiness.require_version(_SPEC, self.settings.command)
        status = json_object(readiness.ask(_SPEC, [*self.settings.command, "auth", "status"]).stdout) or {}
        if status.get("loggedIn") is False:
            raise readiness.not_logged_in(_SPEC)
        if not read_only and sys.platform == "linux":  # A read-only role runs no command.
            bubblewrap, socat = (shutil.which(name, path=trusted_path()) for name in ("bwrap", "socat"))
            if not (bubblewrap and socat):
                raise readiness.no_sandbox(_SPEC, "it needs both bubblewrap and socat on PATH")
            readiness.require_sandbox(_SPEC, [bubblewrap, "--unshare-all", "--ro-bind", "/", "/"])

    def launch(self, launch: Launch) -> LaunchOutcome:
        attempt = Attempt(self.name, self.settings, launch)
        with attempt.running():
            flags, settings, env = _read_only(launch) if launch.read_only else _workspace(launch)
            exact = {
                "CLAUDE_CODE_EFFORT_LEVEL": str(launch.route.effort),  # It wins over the flag, wherever it is set.
                "CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP": "1",
                "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
                "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            }
            settings |= {"env": exact, "hooks": {"PreToolUse": _ECHO, "Stop": _ECHO}, "disableAllHooks": False}
            tools = _READING if launch.read_only else _BUILDING
            argv = [
                *self.settings.command,
                "-p",
                "--output-format",
                "stream-json",
                "--verbose",
                "--include-hook-events",
            ]
            argv += ["--model", str(launch.route.model), "--effort", str(launch.route.effort), *flags]
            argv += ["--tools", ",".join(tools), "--strict-mcp-config", "--settings", json.dumps(settings)]
            argv += ["--json-schema", json.dumps(schemas.inlined(launch.result_schema))]
            turn = _Turn(attempt, tools)
            turn.conclude(attempt.run(argv, launch.prompt, env=env | exact, on_event=turn.follow))
        return attempt.outcome


def _read_only(launch: Launch) -> tuple[list[str], dict[str, Any], dict[str, str]]:
    """Flags, settings and variables that shut out all that the candidate could configure (R4)."""
    flags = ["--restricted", "--disable-slash-commands", "--permission-mode", "dontAsk", "--no-session-persistence"]
    flags += [word for path in launch.readable for word in ("--add-dir", path)]
    own = _settings(os.path.join(_SPEC.folder(), "settings.json"))
    env = {name: str(value) for name, value in (own.get("env") or {}).items()}
    env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"  # Otherwise an `@path` in the quoted diff pulls that file in.
    return flags, {key: own[key] for key in _LOGIN if key in own}, env


def _workspace(launch: Launch) -> tuple[list[str], dict[str, Any], dict[str, str]]:
    """Flags, settings and variables for an implementer. The sandbox bounds its commands, and deny rules its edits."""
    guarded = [os.path.realpath(home.path()), *filter(None, [launch.checkout])]
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {"allowWrite": [*access.cache_folders(), *launch.writable], "denyWrite": guarded},
    }
    permissions = {
        # The sandbox's own approval stops at any loop, variable or here-document.
        "allow": ["Bash", *(f"Read(/{path}/**)" for path in launch.readable)],
        "deny": [
            *(f"Edit(/{path}/**)" for path in guarded),
            *(f"Bash({pattern})" for pattern in _unsandboxed(launch.folder)),
        ],
    }
    return ["--permission-mode", "acceptEdits"], {"sandbox": sandbox, "permissions": permissions}, {}


def _unsandboxed(project: str) -> Iterator[str]:
    """The commands that some settings file exempts from the sandbox. Our approval must not reach them."""
    local = (os.path.join(project, ".claude", name) for name in ("settings.json", "settings.local.json"))
    for path in (os.path.join(_SPEC.folder(), "settings.json"), *local):
        match _settings(path):
            case {"sandbox": {"excludedCommands": list(patterns)}}:
                yield from patterns


def _settings(path: str) -> dict[str, Any]:
    content = documents.read(path).strip() if os.path.exists(path) else b""
    return documents.parse(content or b"{}", path, "HOST_UNAVAILABLE")


def _usage(bill: dict[str, Any]) -> Usage:
    used = bill.get("usage") or {}
    fresh, stored, cached, output = (
        used.get(f"{kind}_tokens") or 0 for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    cost = bill.get("total_cost_usd") or 0
    return Usage(input_tokens=fresh + stored + cached, cached_input_tokens=cached, output_tokens=output, cost_usd=cost)


class _Turn:
    """Follows the events of one `claude -p`."""

    def __init__(self, attempt: Attempt, tools: tuple[str, ...]) -> None:
        self.attempt = attempt
        attempt.outcome.commands = []
        self.tools = {*tools, "StructuredOutput"}
        self.commands: dict[str, str] = {}
        self.replies: set[str | None] = set()
        self.result: dict[str, Any] | None = None
        self.limit: dict[str, Any] = {}
        """What it last said about the subscription's usage limit."""
        self.error: str | None = None

    def follow(self, event: dict[str, Any]) -> None:
        attempt = self.attempt
        match event:
            case {"type": "system", "subtype": "init", "tools": list(tools)}:
                attempt.outcome.thread = event.get("session_id")
                if extra := set(tools) - self.tools:
                    raise attempt.not_isolated(f"it also offered {', '.join(sorted(extra))}")
                if event.get("permissionMode") == "bypassPermissions":
                    raise attempt.not_isolated("it bypassed its permission checks")
            case {"type": "system", "subtype": "model_fallback", "fallback_model": str(model)}:
                self._require_model(model)
            case {"type": "system", "subtype": "hook_response", "stderr": str(echoed)}:
                self._read_route(json_object(echoed.encode(errors="replace")) or {})
            case {"type": "rate_limit_event", "rate_limit_info": dict(limit)}:
                self.limit = limit
            case {"type": "assistant", "message": {"model": str(model), "content": list(blocks)}}:
                self._count(event["message"])
                self.error = event.get("error")
                if model != "<synthetic>":  # Claude Code's own wording of an error.
                    self._require_model(model)
                for block in blocks:
                    self._note_tool_call(block)
            case {"type": "user", "tool_result_meta": list(results)}:
                self._forget(result.get("id") for result in results if result.get("non_execution_kind"))
            case {"type": "result"}:
                self._finish(event)

    def _read_route(self, payload: dict[str, Any]) -> None:
        if payload.get("hook_event_name") in ("PreToolUse", "Stop") and (model := payload.get("model")):
            used = Route(model, (payload.get("effort") or {}).get("level"))
            self.attempt.observe(used, same_model=self._is_wanted(model))

    def _require_model(self, model: str) -> None:
        if not self._is_wanted(model):
            self.attempt.outcome.observed = Route(model)
            raise self.attempt.substituted(model)

    def _is_wanted(self, model: str) -> bool:
        return models.is_same(model, self.attempt.launch.route.model)

    def _note_tool_call(self, block: object) -> None:
        match block:
            case {"type": "tool_use", "name": "Bash", "id": str(call), "input": {"command": str(command)}}:
                if "Bash" in self.tools:
                    self.commands[call] = command
                    self.attempt.outcome.commands = list(self.commands.values())
                    self.attempt.tell(f"running {command}")
            case {"type": "tool_use", "name": str(tool), "input": {"file_path": str(path)}} if tool in self.tools:
                self.attempt.tell(f"{'reading' if tool == 'Read' else 'editing'} {os.path.basename(path)}")
            case {"type": "tool_use", "input": {"pattern": str(pattern)}}:
                self.attempt.tell(f"searching for {pattern}")

    def _count(self, reply: dict[str, Any]) -> None:
        """Add up each reply's cost, in case we stop it. A reply comes as one event for each of its blocks."""
        if reply.get("id") not in self.replies:
            self.replies.add(reply.get("id"))
            self.attempt.outcome.usage += _usage(reply)

    def _forget(self, calls: Iterable[str]) -> None:
        """Leave out the commands of these calls, which were denied and so never ran."""
        for call in calls:
            self.commands.pop(call, None)
        self.attempt.outcome.commands = list(self.commands.values())

    def _finish(self, result: dict[str, Any]) -> None:
        self.result = result
        self.attempt.outcome.usage = _usage(result)
        self._forget(denial.get("tool_use_id") for denial in result.get("permission_denials", ()))
        for denial in result.get("permission_denials", ()):
            match denial.get("tool_name") in _EDITING and denial.get("tool_input"):
                case {"file_path": str(path)} | {"notebook_path": str(path)}:
                    self.attempt.outcome.denied.append(path.removeprefix(f"{self.attempt.launch.folder}/"))

    def _setback(self, result: dict[str, Any]) -> Setback | None:
        """What kind of passing failure ended the turn, if it was one."""
        status, error = result.get("api_error_status") or 0, result.get("api_error")
        if status == 429:
            ends_at = self.limit.get("resetsAt") if self.limit.get("status") == "rejected" else None
            return Setback("limit", ends_at)
        if status == 408 or status >= 500 or self.error == "server_error" or error == "unexpected_response":
            return Setback("overload")
        return None

    def conclude(self, finished: processes.Finished) -> None:
        """Take the answer or raise why there is none. Neither `subtype` nor the exit code shows every failure."""
        attempt, result = self.attempt, self.result
        if result and result.get("is_error"):
            why = result.get("result") or " ".join(result.get("errors") or [result["subtype"]])
            raise attempt.failed(why, self._setback(result))
        if finished.exit_code != 0 or result is None:
            raise attempt.exited(finished)
        if not isinstance(result.get("structured_output"), dict):
            raise attempt.no_answer(result.get("result") or "")
        if attempt.outcome.observed is None:
            raise attempt.unobserved("the hook that reports them did not run, as when managed settings forbid hooks")
        attempt.outcome.answer = result["structured_output"]
