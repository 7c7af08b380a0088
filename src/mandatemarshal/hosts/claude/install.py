"""Claude Code's settings: hooks in `settings.json`, and the MCP server in `.claude.json`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Route
from mandatemarshal.hosts import dialect
from mandatemarshal.hosts.install import entries, files, json_text
from mandatemarshal.hosts.install.entries import NAME
from mandatemarshal.hosts.install.toml_text import lookup

SERVERS = "mcpServers"
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def folder() -> str:
    return dialect.folder("claude")


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


def servers_file() -> str:
    return os.path.join(folder() if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~"), ".claude.json")


def edited(texts: Mapping[str, str], *, installing: bool) -> dict[str, str]:
    """Both files with our entries, or without. No permission is granted and no sandbox setting is touched."""
    settings, state = (files.parse(path, texts[path]) for path in (hooks_file(), servers_file()))
    ours = entries.groups("claude", entries.placed(hooks_file(), settings)) if installing else {}
    settings = entries.with_hooks(hooks_file(), settings, ours)
    earlier = entries.our_server(servers_file(), state, SERVERS, claiming=installing)
    if installing or earlier:
        server = {"type": "stdio"} | entries.server(earlier) if installing else None
        state = entries.with_value(state, SERVERS, entries.with_value(state.get(SERVERS, {}), NAME, server))
    documents = {hooks_file(): settings, servers_file(): state}
    return {path: json_text.rewrite(texts[path], document) for path, document in documents.items()}


def has_plugin() -> bool:
    enabled = files.section(hooks_file(), files.load(hooks_file()), "enabledPlugins")
    return any(on and name.startswith(f"{NAME}@") for name, on in enabled.items())


def obstacles(top: str) -> Iterator[tuple[str, str]]:
    """What keeps installed hooks from running in this project, each with its remedy."""
    layers = _layers(top)
    path, disabled = _decided(layers, "disableAllHooks")
    if disabled:
        yield f"disableAllHooks in {path} turns every hook off", "Remove that setting."
    path, only_managed = _decided(layers, "allowManagedHooksOnly")
    if only_managed and os.path.dirname(path) in _MANAGED:
        yield f"{path} allows only managed hooks", "Ask whoever manages this machine to add ours there."


def session_route(top: str) -> Route:
    """As far as the settings choose it."""
    layers = _layers(top)
    return Route(*(str(value) if (value := _decided(layers, key)[1]) else None for key in ("model", "effortLevel")))


def sandbox(top: str) -> tuple[str | None, list[str]]:
    """How to turn the host's own sandbox on, if it is off, and the further folders that it lets commands write."""
    layers = _layers(top)
    opened = [lookup(settings, ("sandbox", "filesystem", "allowWrite")) or [] for settings in layers.values()]
    remedy = None if _decided(layers, "sandbox", "enabled")[1] else "Turn it on with /sandbox in Claude Code."
    return remedy, [str(path) for paths in opened for path in paths]


def _layers(top: str) -> dict[str, entries.Entry]:
    """The settings that apply here, strongest first."""
    paths = [os.path.join(managed, "managed-settings.json") for managed in _MANAGED]
    paths += [os.path.join(top, ".claude", name) for name in ("settings.local.json", "settings.json")]
    layers = {}
    for path in paths:
        with suppress(Refusal):  # Claude Code passes over such a file too.
            layers[path] = files.load(path)
    return layers | {hooks_file(): files.load(hooks_file())}


def _decided(layers: dict[str, entries.Entry], *key: str) -> tuple[str, object]:
    values = ((path, lookup(settings, key)) for path, settings in layers.items())
    return next(((path, value) for path, value in values if value is not None), ("", None))
