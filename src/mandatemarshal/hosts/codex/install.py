"""Codex's settings: hooks in `hooks.json`, and their trust and the MCP server in `config.toml`."""

import hashlib
import json
import os
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping

from mandatemarshal.base import identity
from mandatemarshal.base.records import Route
from mandatemarshal.hosts import dialect
from mandatemarshal.hosts.install import entries, files, json_text, toml_text
from mandatemarshal.hosts.install.entries import NAME, Entry, Placed
from mandatemarshal.hosts.install.toml_text import lookup

SERVERS = "mcp_servers"

_FORWARDED = (
    *(entries.HOME_VARIABLE, identity.ROLE, "MANDATEMARSHAL_RUN", "MANDATEMARSHAL_AGENT"),
    *("CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL", "CODEX_CA_CERTIFICATE"),
    *(
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
    ),
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "VIRTUAL_ENV"),
)
"""Codex starts a server with almost no environment. A reviewer that ours launches must still reach its model."""

_STATE = ("trusted_hash", "enabled")
"""What Codex keeps about a hook. Any other key in that table is the user's, such as one appended to the file."""

_TOOL_TIMEOUT = 3600
"""Seconds. A tool may be waiting for the Owner's confirmation."""


def folder() -> str:
    return dialect.folder("codex")


def hooks_file() -> str:
    return os.path.join(folder(), "hooks.json")


def servers_file() -> str:
    return os.path.join(folder(), "config.toml")


def edited(texts: Mapping[str, str], *, installing: bool) -> dict[str, str]:
    """Both files with our entries, or without. No folder is made writable and no command is let out of the sandbox."""
    hooks, settings = (files.parse(path, texts[path]) for path in (hooks_file(), servers_file()))
    ours = entries.groups("codex", entries.placed(hooks_file(), hooks)) if installing else {}
    changed = entries.with_hooks(hooks_file(), hooks, ours)
    tables: dict[toml_text.Key, object] = {}
    earlier = entries.our_server(servers_file(), settings, SERVERS, claiming=installing)
    if installing or earlier:
        tables[SERVERS, NAME] = server(settings, earlier) if installing else None
    states = files.section(servers_file(), settings, "hooks", "state")
    for key, state in _trust(states, hooks, changed).items():
        kept = {name: lookup(state, (name,)) for name in _STATE}
        if files.section(servers_file(), settings, "hooks", "state", key).keys() - kept.keys():
            tables |= {("hooks", "state", key, name): value for name, value in kept.items()}
        else:
            tables["hooks", "state", key] = {name: value for name, value in kept.items() if value is not None} or None
    rewritten = toml_text.rewrite(texts[servers_file()], tables)
    if earlier and not installing:  # Codex does not start with a server that has no command.
        rewritten = toml_text.with_comment(rewritten, "From an MCP server that was uninstalled:", _added_to(earlier))
    written = json_text.rewrite(texts[hooks_file()], changed)
    return {
        hooks_file(): written.removeprefix("\ufeff") if installing else written,  # Codex ignores a file that has one.
        servers_file(): rewritten,
    }


def server(settings: Entry, earlier: Entry | None = None) -> Entry:
    """Unless it is `required`, Codex begins a session without waiting for its tools. None is approved in advance."""
    names = [*_FORWARDED, *(earlier or {}).get("env_vars", [])]
    for provider in files.section(servers_file(), settings, "model_providers").values():
        names += [lookup(provider, ("env_key",)), *(lookup(provider, ("env_http_headers",)) or {}).values()]
    usual = {"required": True, "startup_timeout_sec": 30, "tool_timeout_sec": _TOOL_TIMEOUT}
    forwarded = [name for position, name in enumerate(names) if name and name not in names[:position]]
    made = entries.server(earlier)
    return made | {key: made.get(key, value) for key, value in usual.items()} | {"env_vars": forwarded}


def _added_to(earlier: Entry) -> Entry:
    """The keys in our server's table that we never write."""
    variables = entries.with_value(earlier.get("env", {}), entries.HOME_VARIABLE, None)
    added = {name: earlier[name] for name in earlier if name not in server({})}
    return entries.with_value(added, "env", variables)


def has_plugin() -> bool:
    plugins = files.section(servers_file(), files.load(servers_file()), "plugins")
    return any(name.startswith(f"{NAME}@") and lookup(it, ("enabled",)) is not False for name, it in plugins.items())


def obstacles(top: str) -> Iterator[tuple[str, str]]:
    """What keeps installed hooks from running in this project, each with its remedy."""
    for path, settings in _layers(top).items():
        if (enabled := lookup(settings, ("features", "hooks"))) is not None:
            if not enabled:
                yield f"features.hooks in {path} turns every hook off", "Remove that setting."
            break
    states = files.section(servers_file(), files.load(servers_file()), "hooks", "state")
    ours = [it for it in entries.placed(hooks_file(), files.load(hooks_file())) if entries.hook_command(it.handler)]
    remedy = "Run `mandatemarshal install codex`."
    if events := [it.event for it in ours if lookup(states, (_key(it), "enabled")) is False]:
        yield f"our hooks for {', '.join(events)} are disabled in {servers_file()}", remedy
    if events := [it.event for it in ours if lookup(states, (_key(it), "trusted_hash")) != _hash(it)]:
        yield f"our hooks for {', '.join(events)} are untrusted, so Codex skips them without a word", remedy


def session_route(top: str) -> Route:
    """As far as the settings choose it."""
    settings = ChainMap(*_layers(top).values())
    return Route(settings.get("model"), settings.get("model_reasoning_effort"))


def sandbox(top: str) -> tuple[str | None, list[str]]:
    """How to turn the host's own sandbox on, if it is off, and the further folders that it lets commands write."""
    layers = _layers(top)
    path = next((path for path, settings in layers.items() if "sandbox_mode" in settings), None)
    is_off = path and layers[path]["sandbox_mode"] == "danger-full-access"
    opened = [lookup(settings, ("sandbox_workspace_write", "writable_roots")) or [] for settings in layers.values()]
    settings = ChainMap(*layers.values())
    profile = lookup(dict(settings), ("permissions", settings.get("default_permissions", ""), "filesystem")) or {}
    opened.append([root for root, access in profile.items() if access == "write"])
    return f"Remove sandbox_mode from {path}." if is_off else None, [str(root) for roots in opened for root in roots]


def _layers(top: str) -> dict[str, Entry]:
    """The settings that apply here, strongest first."""
    own = files.load(servers_file())
    if lookup(own, ("projects", top, "trust_level")) != "trusted":
        return {servers_file(): own}
    path = os.path.join(top, ".codex", "config.toml")
    return {path: files.load(path), servers_file(): own}


def _trust(states: Entry, before: Entry, after: Entry) -> dict[str, Entry | None]:
    """The changes to `hooks.state`: trust for our handlers and no others.

    Codex files trust under a handler's position, so another tool's moves with its handler when ours makes room.
    """
    old, new = (list(entries.placed(hooks_file(), document)) for document in (before, after))
    ours = [it for it in old if entries.hook_command(it.handler)]
    hashes = set(map(_hash, ours))
    changes: dict[str, Entry | None] = {key: None for key in states if lookup(states, (key, "trusted_hash")) in hashes}
    changes |= {_key(it): None for it in ours}
    theirs = ([_key(it) for it in handlers if not entries.hook_command(it.handler)] for handlers in (old, new))
    moves = {source: target for source, target in zip(*theirs, strict=True) if source != target}
    arrivals = {target: None if source in changes else states.get(source) for source, target in moves.items()}
    granted = {_key(it): {"trusted_hash": _hash(it)} for it in new if entries.hook_command(it.handler)}
    return changes | dict.fromkeys(moves) | arrivals | granted


def _key(placed: Placed) -> str:
    """Codex resolves the symlinks in CODEX_HOME, but not those in its default."""
    top = os.path.realpath(folder()) if os.environ.get("CODEX_HOME") else folder()
    return f"{os.path.join(top, 'hooks.json')}:{_event(placed)}:{placed.group}:{placed.place}"


def _hash(placed: Placed) -> str:
    """As Codex computes it, so that installing needs no Codex. `probes.codex_hooks` asks the real one."""
    handler = {"async": False, "timeout": 600} | placed.handler
    named = entries.with_value({"event_name": _event(placed), "hooks": [handler]}, "matcher", placed.matcher)
    canonical = json.dumps(named, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def _event(placed: Placed) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", placed.event).lower()
