"""Claude Code's settings: hooks in `settings.json`, and the MCP server in `.claude.json`."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Route
from mandatemarshal.hosts.dialect import WAKE_TIMEOUT
from mandatemarshal.hosts.models import Agent
from mandatemarshal.hosts.settings import entries, files, json_text
from mandatemarshal.hosts.settings.entries import NAME, Entry, Obstacle, Registration
from mandatemarshal.hosts.settings.files import lookup

REGISTRATIONS = (
    *entries.ON_EVERY_HOST,
    Registration("SessionEnd", 10),
    Registration("SessionStart", WAKE_TIMEOUT, wakes=True),
    Registration("Stop", WAKE_TIMEOUT, wakes=True),
)
SERVERS = "mcpServers"
START_WITHOUT_MODEL = ("--init-only",)
MARKETPLACE = ".claude-plugin/marketplace.json"
PLUGIN_STEPS = f"claude plugin marketplace add {{folder}} && claude plugin install {NAME}@{NAME}"

_SPEC = SPECS["claude"]
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def hooks_file() -> str:
    return os.path.join(_SPEC.folder(), "settings.json")


def servers_file() -> str:
    is_moved = os.environ.get(_SPEC.folder_variable)
    return os.path.join(_SPEC.folder() if is_moved else os.path.expanduser("~"), ".claude.json")


def edited(texts: Mapping[str, str], *, installing: bool) -> dict[str, str]:
    """Both files with our entries, or without. No permission is granted and no sandbox setting is touched."""
    settings, state = (files.parse(path, texts[path]) for path in (hooks_file(), servers_file()))
    ours = (
        entries.groups("claude", REGISTRATIONS, _handler, entries.placed(hooks_file(), settings)) if installing else {}
    )
    settings = entries.with_hooks(hooks_file(), settings, ours)
    earlier = entries.our_server(servers_file(), state, SERVERS, claiming=installing)
    if installing or earlier:
        server = {"type": "stdio"} | entries.server(earlier) if installing else None
        state = entries.with_value(state, SERVERS, entries.with_value(state.get(SERVERS, {}), NAME, server))
    documents = {hooks_file(): settings, servers_file(): state}
    return {path: json_text.rewrite(texts[path], document) for path, document in documents.items()}


def _handler(argv: list[str], wanted: Registration) -> Entry:
    handler = {"type": "command", "command": argv[0], "args": argv[1:], "timeout": wanted.timeout}
    if wanted.fails_closed:
        handler["onFailure"] = "block"
    if wanted.wakes:
        handler["asyncRewake"] = True
    return handler


def blocks_on_failure(handler: Entry) -> bool:
    return handler.get("onFailure") == "block"


def profile(agent: Agent, description: str, instructions: str) -> tuple[str, str]:
    fields = {"name": agent.name, "description": description, "model": agent.route.model, "effort": agent.route.effort}
    fields |= {"tools": "Read, Grep, Glob"} if agent.role == "fresh-reviewer" else {"disallowedTools": "Agent"}
    front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return f"agents/{agent.name}.md", f"---\n{front}---\n\n{instructions}"


def plugin(about: Entry, kit: Mapping[str, str]) -> tuple[Entry, dict[str, Entry | str]]:
    listed = [{"name": NAME, "source": "./claude"}]
    index = {"name": NAME, "owner": about["author"], "description": about["description"], "plugins": listed}
    return index, {
        ".claude-plugin/plugin.json": about,
        "hooks/hooks.json": {"hooks": entries.groups("claude", REGISTRATIONS, _handler)},
        ".mcp.json": {"mcpServers": {NAME: entries.server()}},
        **kit,
    }


def has_plugin() -> bool:
    enabled = files.section(hooks_file(), files.load(hooks_file()), "enabledPlugins")
    return any(on and name.startswith(f"{NAME}@") for name, on in enabled.items())


def obstacles(top: str) -> Iterator[Obstacle]:
    layers = _layers(top)
    path, disabled = _decided(layers, "disableAllHooks")
    if disabled:
        yield Obstacle(f"disableAllHooks in {path} turns every hook off", "Remove that setting.")
    path, only_managed = _decided(layers, "allowManagedHooksOnly")
    if only_managed and os.path.dirname(path) in _MANAGED:
        yield Obstacle(f"{path} allows only managed hooks", "Ask whoever manages this machine to add ours there.")


def reported_obstacles(program: list[str], top: str) -> Iterator[Obstacle]:
    """None: it has no command that lists its hooks."""
    return iter(())


def session_route(top: str) -> Route:
    layers = _layers(top)
    return Route(*(str(value) if (value := _decided(layers, key)[1]) else None for key in ("model", "effortLevel")))


def sandbox(top: str) -> tuple[str | None, list[str]]:
    layers = _layers(top)
    opened = [lookup(settings, ("sandbox", "filesystem", "allowWrite")) or [] for settings in layers.values()]
    remedy = None if _decided(layers, "sandbox", "enabled")[1] else "Turn it on with /sandbox in Claude Code."
    return remedy, [str(path) for paths in opened for path in paths]


def _layers(top: str) -> dict[str, Entry]:
    """The settings that apply here, strongest first."""
    paths = [os.path.join(managed, "managed-settings.json") for managed in _MANAGED]
    paths += [os.path.join(top, ".claude", name) for name in ("settings.local.json", "settings.json")]
    layers = {}
    for path in paths:
        with suppress(Refusal):  # Claude Code passes over such a file too.
            layers[path] = files.load(path)
    return layers | {hooks_file(): files.load(hooks_file())}


def _decided(layers: dict[str, Entry], *key: str) -> tuple[str, object]:
    """The strongest file that sets a key, and its value there."""
    values = ((path, lookup(settings, key)) for path, settings in layers.items())
    return next(((path, value) for path, value in values if value is not None), ("", None))
