"""The `codex` host: one `codex exec` for each role, with its route and sandbox read back from the rollout."""

import functools
import glob
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

from mandatemarshal.base import home, processes, text
from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Effort, HostName, Role, Route, Usage
from mandatemarshal.hosts import models, readiness, schemas
from mandatemarshal.hosts.attempt import Attempt, json_object
from mandatemarshal.hosts.codex import app_server, catalogue, install
from mandatemarshal.hosts.launch import Adapter, Launch, LaunchOutcome, Setback
from mandatemarshal.hosts.settings.files import lookup
from mandatemarshal.sandbox import access

_SPEC = SPECS["codex"]
_EVERY_ROLE = {
    "approval_policy": "never",
    "agents.enabled": False,  # A subagent could run on any route, and its tokens and commands would go unseen.
    "features.unbounded_connection_retries": False,
}
_READ_ONLY = {
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "skills.include_instructions": False,
    "notify": [],
    "web_search": "disabled",
    **{
        f"features.{name}": False
        for name in ("apps", "browser_use", "computer_use", "hooks", "image_generation", "memories", "plugins")
    },
}
_OVERLOADED = ("server_overloaded", "internal_server_error")
_SKILL_DEPTH = 8
"""Deeper than Codex looks."""


def adapter(settings: HostSettings) -> Adapter:
    return Codex(settings)


class Codex:
    name: HostName = "codex"

    def __init__(self, settings: HostSettings) -> None:
        self.settings = settings

    @functools.cached_property
    def _catalogue(self) -> catalogue.Catalogue:
        return catalogue.read(self.settings.command)

    @functools.cached_property
    def _trusts_unasked(self) -> bool:
        """Whether this version would trust any folder that it may write, and record that in the user's settings."""
        version = readiness.version_of(_SPEC, self.settings.command)
        return version is not None and version < (0, 172)

    def route(self, role: Role, effort: Effort) -> Route:
        wanted = models.route(self.name, self.settings, role, effort)
        if not self._catalogue.models:
            return wanted  # The launch will say what is wrong, and reads the route back in any case.
        name = str(wanted.model)
        model = self._catalogue.find(name)
        if model is None or wanted.effort not in model.efforts:
            raise models.not_offered(self.name, role, wanted, model.efforts if model else [], self._catalogue.listed())
        return Route(self.spelling(name), wanted.effort)

    def spelling(self, model: str) -> str:
        """The catalogue's spelling of a plain name. One that the Owner has spelled for a gateway stays as it is."""
        listed = self._catalogue.find(model)
        return listed.slug if listed and model == models.plain_name(model) else model

    def successors(self) -> dict[str, str]:
        return {model.slug: model.upgrade.model for model in self._catalogue.models if model.upgrade}

    def stock_model(self) -> str | None:
        return next(iter(self._catalogue.listed()), None)

    def require_ready(self, *, read_only: bool) -> None:
        program = self.settings.command
        readiness.require_version(_SPEC, program)
        if not os.environ.get("CODEX_API_KEY"):  # Only `codex exec` reads it.
            match app_server.ask(program, "account/read"):
                case {"account": None, "requiresOpenaiAuth": True}:
                    raise readiness.not_logged_in(_SPEC)
        readiness.require_sandbox(_SPEC, [*program, "sandbox", "-P", ":read-only", "-C", "/", "--"])

    def launch(self, launch: Launch) -> LaunchOutcome:
        attempt = Attempt(self.name, self.settings, launch)
        with attempt.running(), tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as schema_file:
            argv = [
                *self.settings.command,
                "exec",
                "--json",
                "--skip-git-repo-check",
                "--model",
                str(launch.route.model),
            ]
            argv += _overrides(_EVERY_ROLE | {"model_reasoning_effort": launch.route.effort})
            argv += _read_only(attempt) if launch.read_only else _workspace(launch, self._trusts_unasked)
            prompt = launch.prompt
            if schema := schemas.strict(launch.result_schema):
                print(json.dumps(schema), file=schema_file, flush=True)
                argv += ["--output-schema", schema_file.name]
            else:
                shape = text.fenced(json.dumps(launch.result_schema), "json")
                prompt += f"\n\nYour last message must be one bare JSON object that fits this schema:\n{shape}"
            turn = _Turn(attempt)
            try:
                turn.conclude(attempt.run([*argv, "-"], prompt, on_event=turn.follow))
            finally:
                turn.count_unfinished()
        return attempt.outcome


def _workspace(launch: Launch, trusts_unasked: bool) -> list[str]:
    """An implementer's flags. They set a profile, as `--sandbox workspace-write` leaves all under temp writable."""
    paths = dict.fromkeys([*access.cache_folders(), *launch.writable], "write")
    paths[os.path.realpath(home.path())] = "read"
    name = "mandatemarshal-role"
    settings: dict[str, object] = {"default_permissions": name, "features.hooks": True}
    if launch.checkout:
        paths[launch.checkout] = "read"
    # An explicit "untrusted" also drops the project's AGENTS.md, so only a Codex that needs it is told so.
    unlisted = "untrusted" if trusts_unasked else None
    settings |= install.trust_for_copy(launch.checkout or launch.folder, launch.folder, unlisted)
    if "PATH" in launch.variables:  # A login shell's profile would reset it.
        settings |= {"allow_login_shell": False, "shell_environment_policy.set.PATH": launch.variables["PATH"]}
    return _overrides(settings | {f"permissions.{name}": {"extends": ":workspace", "filesystem": paths}})


def _read_only(attempt: Attempt) -> list[str]:
    """Flags that shut out all that the candidate could configure, or Codex would run outside its sandbox (R4)."""
    top = os.path.realpath(attempt.launch.folder)
    settings = {
        "projects": {top: {"trust_level": "untrusted"}},
        # Even an unlisted skill is loaded when the prompt names it, and the prompt quotes the candidate.
        "skills.config": [{"path": path, "enabled": False} for path in sorted(set(_skills(top)))],
    }
    words = _overrides(_READ_ONLY | settings)
    argv = [*attempt.settings.command, *words, "mcp", "list", "--json"]
    listed = attempt.run(argv, "")
    if listed.exit_code != 0:
        raise attempt.exited(listed)
    try:
        servers = {server["name"]: {"enabled": False} for server in json.loads(listed.stdout)}
    except (ValueError, LookupError, TypeError) as error:
        raise attempt.not_isolated("its list of MCP servers cannot be read") from error
    # An `allow` rule runs its command unsandboxed, even under read-only.
    return ["--sandbox", "read-only", "--ignore-rules", *words, *_overrides({"mcp_servers": servers})]


def _skills(top: str) -> Iterator[str]:
    """The candidate's skills. Links are followed as Codex follows them, as long as they stay in the candidate."""
    seen: set[str] = set()
    level = [os.path.join(top, name, "skills") for name in (".agents", ".codex")]
    for _ in range(_SKILL_DEPTH):
        folders = {path for path in map(os.path.realpath, level) if f"{path}/".startswith(f"{top}/")} - seen
        seen |= folders
        level = [path for parent in folders for path in glob.glob(f"{glob.escape(parent)}/*", include_hidden=True)]
        yield from (text.storable(os.path.realpath(path)) for path in level if path.lower().endswith("/skill.md"))


def _overrides(settings: Mapping[str, object]) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]


def _toml(value: object) -> str:
    """The value as inline TOML."""
    import tomlkit

    holder = tomlkit.array()
    holder.append(value)
    return holder.as_string()[1:-1]


class _Turn:
    """Follows the events of one `codex exec`. They leave some commands out, so none are reported (R8)."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.message = ""
        self.failure: str | None = None
        self.completed = False
        self.error: object = None
        """The rollout's `codex_error_info`."""
        self.limits: dict[str, Any] = {}

    def follow(self, event: dict[str, Any]) -> None:
        attempt = self.attempt
        match event:
            case {"type": "thread.started", "thread_id": str(thread)}:
                attempt.outcome.thread = thread
            case {"type": "item.started", "item": {"type": "command_execution", "command": str(command)}}:
                attempt.tell("running " + re.sub(r"^\S+ -l?c ", "", command))
            case {"type": "item.started", "item": {"type": "file_change", "changes": [{"path": str(path)}, *_]}}:
                attempt.tell(f"editing {os.path.basename(path)}")
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(message)}}:
                self.message = message
            case {"type": "item.completed", "item": {"type": "error", "message": str(warning)}}:
                self._read_warning(warning)
            case {"type": "turn.failed", "error": {"message": str(failure)}}:
                self.failure = failure
            case {"type": "turn.completed", "usage": dict(used)}:
                self.completed = True
                self._count(used)

    def count_unfinished(self) -> None:
        """Take the cost of a turn that failed or was stopped from the rollout, as no event gives it."""
        for row in () if self.completed else _rollout(self.attempt.outcome.thread):
            match row:
                case {"type": "token_usage_record", "payload": {"thread_token_usage": dict(used)}}:
                    self._count(used)

    def _count(self, used: dict[str, int]) -> None:
        self.attempt.outcome.usage = Usage(
            input_tokens=used.get("input_tokens", 0),
            cached_input_tokens=used.get("cached_input_tokens", 0),
            output_tokens=used.get("output_tokens", 0),
        )

    def _read_warning(self, warning: str) -> None:
        """Raise if a warning shows a wrong model. Codex would exit 0, and the rollout keep the one asked for."""
        launch = self.attempt.launch
        rerouted = re.match(r"model rerouted: \S+ -> (\S+)", warning)
        if rerouted and not models.is_same(rerouted[1], launch.route.model):
            self.attempt.outcome.observed = Route(rerouted[1])
            raise self.attempt.substituted(f"{rerouted[1]} ({warning})")
        if re.match(r"Model metadata for .* not found", warning):
            offered = catalogue.read(self.attempt.settings.command).listed()
            raise models.not_offered("codex", launch.role, launch.route, [], offered)

    def _setback(self, failure: str) -> Setback | None:
        """What kind of passing failure ended the turn, if it was one."""
        details = next(iter(self.error.values()), None) if isinstance(self.error, dict) else None
        status = lookup(details, ("http_status_code",)) or 0
        if self.error == "usage_limit_exceeded":
            windows = (self.limits.get(name) or {} for name in ("primary", "secondary"))
            ends = [window.get("resets_at") or 0 for window in windows if window.get("used_percent", 0) >= 100]
            # An unpaid bill has the same code, and no wait ends that.
            return Setback("limit", max(ends, default=None)) if ends or "usage limit" in failure else None
        if status == 429 or self.error == "rate_limit_exceeded":
            return Setback("limit")
        if status == 408 or status >= 500 or (details and not status) or self.error in _OVERLOADED:
            return Setback("overload")
        return Setback("overload") if failure.startswith("stream disconnected") else None

    def conclude(self, finished: processes.Finished) -> None:
        attempt = self.attempt
        for row in _rollout(attempt.outcome.thread):
            self._read_row(row)
        if self.failure:
            raise attempt.failed(self.failure, self._setback(self.failure))
        if finished.exit_code != 0 or not self.completed:
            raise attempt.exited(finished)
        attempt.accept(text.storable(self.message).encode())
        if attempt.outcome.observed is None:
            raise attempt.unobserved(f"it left no record of this session under {_SPEC.folder()}")

    def _read_row(self, row: dict[str, Any] | None) -> None:
        attempt = self.attempt
        match row:
            case {"type": "turn_context", "payload": dict(context)}:
                used = Route(context.get("model"), context.get("effort"))
                attempt.observe(used, same_model=used.model == attempt.launch.route.model)
                sandbox = context.get("sandbox_policy", {}).get("type")
                if sandbox != "read-only" and (attempt.launch.read_only or sandbox != "workspace-write"):
                    raise attempt.not_isolated(f"its sandbox was {sandbox}")
            case {"type": "event_msg", "payload": {"type": "token_count", "rate_limits": dict(limits)}}:
                self.limits = limits
            case {"type": "event_msg", "payload": {"type": "task_complete", "error": dict(error)}}:
                self.error = error.get("codex_error_info")
            case {"type": "response_item", "payload": {"output": str(said) | [*_, {"text": str(said)}]}}:
                attempt.outcome.denied += re.findall(r"\A(?:Script error:\n)?(patch rejected: .*)", said)
            case {"type": "response_item", "payload": {"role": "user", "content": [{"text": str(said)}, *_]}}:
                top = os.path.realpath(attempt.launch.folder)
                if attempt.launch.read_only and said.startswith("<skill>") and f"<path>{top}/" in said:
                    raise attempt.not_isolated("it loaded a skill from the change under review")


def _rollout(thread: str | None) -> Iterator[dict[str, Any] | None]:
    top = glob.escape(_SPEC.folder())
    for path in glob.glob(f"{top}/sessions/*/*/*/rollout-*-{glob.escape(str(thread))}.jsonl"):
        with open(path, "rb") as rows:
            yield from map(json_object, rows)
