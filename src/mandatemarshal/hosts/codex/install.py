"""Codex's settings: hooks in `hooks.json`, and their trust and the MCP server in `config.toml`."""

import hashlib
import json
import os
import re
import shlex
from collections import ChainMap
from collections.abc import Iterator, Mapping

import tomlkit

from mandatemarshal.base import identity
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Route
from mandatemarshal.hosts.codex import app_server
from mandatemarshal.hosts.models import Agent
from mandatemarshal.hosts.settings import entries, files, json_text, toml_text
from mandatemarshal.hosts.settings.entries import NAME, Entry, Obstacle, Placed, Registration
from mandatemarshal.hosts.settings.files import lookup
from mandatemarshal.worktree.project import at

_NEVER = 7 * 86400
"""Seconds. Codex runs the tool once its hook has timed out, so the guard ends itself first, and that denies."""

REGISTRATIONS = tuple(it._replace(timeout=_NEVER) if it.fails_closed else it for it in entries.ON_EVERY_HOST)
SERVERS = "mcp_servers"
START_WITHOUT_MODEL = (
    *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-c", f"model_provider={NAME}"),
    *("-c", f'model_providers.{NAME}={{name = "none", base_url = "none", env_key = "MANDATEMARSHAL_NO_KEY"}}'),
    *("-c", f"model_providers.{NAME}.stream_max_retries=0", "-c", "notify=[]", "-"),
)
"""The turn fails for want of a key, after the hooks have run and before any connection is made."""
MARKETPLACE = ".agents/plugins/marketplace.json"
PLUGIN_STEPS = (
    f"codex plugin marketplace add {{folder}} && codex plugin add {NAME}@{NAME}\n"
    "Codex then asks you to trust the hooks. It takes no role profiles from a plugin."
)

_SPEC = SPECS["codex"]
_FORWARDED = (
    *(entries.HOME_VARIABLE, identity.ROLE, "MANDATEMARSHAL_RUN", "MANDATEMARSHAL_AGENT"),
    *(name for spec in SPECS.values() for name in (spec.folder_variable, *spec.login_variables)),
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "VIRTUAL_ENV"),
)
"""Codex starts a server with almost no environment. A reviewer that ours launches must still reach its model."""

_OR_BLOCK = ["/bin/sh", "-c", '"$@" || { echo "The MandateMarshal hook failed." >&2; exit 2; }', "sh"]
"""Runs the words after it, and denies the call if they fail, whatever the user's shell is.

`"onFailure": "block"` would do that too, but Codex 0.172 and older hash such a handler otherwise, and so skip it.
"""

_SPARE_EVENTS, _SPARE_PLACES = ("SessionStart", "PreToolUse"), 3
"""These hooks are also trusted so many places further down, to run on when other tools put entries above them."""

_STATE = ("trusted_hash", "enabled")
"""What Codex keeps about a hook. Any other key in that table is the user's, such as one appended to the file."""

_TOOL_TIMEOUT = 3600
"""Seconds. A tool may be waiting for the Owner's confirmation."""


def hooks_file() -> str:
    return os.path.join(_SPEC.folder(), "hooks.json")


def servers_file() -> str:
    return os.path.join(_SPEC.folder(), "config.toml")


def edited(texts: Mapping[str, str], *, installing: bool) -> dict[str, str]:
    """Both files with our entries, or without. No folder is made writable and no command is let out of the sandbox."""
    hooks, settings = (files.parse(path, texts[path]) for path in (hooks_file(), servers_file()))
    ours = entries.groups("codex", REGISTRATIONS, _handler, entries.placed(hooks_file(), hooks)) if installing else {}
    changed = entries.with_hooks(hooks_file(), hooks, ours)
    tables: dict[toml_text.Key, object] = {}
    earlier = entries.our_server(servers_file(), settings, SERVERS, claiming=installing)
    if installing or earlier:
        tables[SERVERS, NAME] = _server(settings, earlier) if installing else None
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


def _handler(argv: list[str], wanted: Registration) -> Entry:
    words = [*_OR_BLOCK, *argv] if wanted.fails_closed else argv
    return {"type": "command", "command": shlex.join(words), "timeout": wanted.timeout}


def blocks_on_failure(handler: Entry) -> bool:
    by_shell = entries.command_of(handler)[: len(_OR_BLOCK)] == _OR_BLOCK and handler.get("timeout") == _NEVER
    return by_shell or handler.get("onFailure") == "block"


def _server(settings: Entry, earlier: Entry | None = None) -> Entry:
    """Our server's entry. It is `required`, or Codex would not wait for its tools. No tool is approved in advance."""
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
    added = {name: earlier[name] for name in earlier if name not in _server({})}
    return entries.with_value(added, "env", variables)


def profile(agent: Agent, description: str, instructions: str) -> tuple[str, str]:
    fields = {"name": agent.name, "description": description, "model": agent.route.model}
    fields["model_reasoning_effort"] = agent.route.effort
    if agent.role == "fresh-reviewer":  # An implementer gets no more than its Parent has.
        fields["sandbox_mode"] = "read-only"
    fields["developer_instructions"] = tomlkit.string(instructions, multiline=True)
    return f"agents/{agent.name}.toml", tomlkit.dumps(fields)


def plugin(about: Entry, kit: Mapping[str, str]) -> tuple[Entry, dict[str, Entry | str]]:
    index = {"name": NAME, "plugins": [{"name": NAME, "source": {"source": "local", "path": "./codex"}}]}
    return index, {
        ".codex-plugin/plugin.json": about | {"skills": "./skills/", "mcpServers": "./.mcp.json"},
        "hooks/hooks.json": {"hooks": entries.groups("codex", REGISTRATIONS, _handler)},
        ".mcp.json": {"mcpServers": {NAME: _server(files.load(servers_file()))}},
        **{path: content for path, content in kit.items() if path.startswith("skills/")},
    }


def has_plugin() -> bool:
    plugins = files.section(servers_file(), files.load(servers_file()), "plugins")
    return any(name.startswith(f"{NAME}@") and lookup(it, ("enabled",)) is not False for name, it in plugins.items())


def obstacles(top: str) -> Iterator[Obstacle]:
    for path, settings in _layers(top).items():
        if (enabled := lookup(settings, ("features", "hooks"))) is not None:
            if not enabled:
                yield Obstacle(f"features.hooks in {path} turns every hook off", "Remove that setting.")
            break
    states = files.section(servers_file(), files.load(servers_file()), "hooks", "state")
    ours = entries.our_handlers(hooks_file())
    remedy = "Run `mandatemarshal install codex`."
    if disabled := [it.event for it in ours if lookup(states, (_key(it), "enabled")) is False]:
        fault = f"our hooks for {', '.join(disabled)} are disabled in {servers_file()}"
        yield Obstacle(fault, remedy, stops_guard="PreToolUse" in disabled)
    if untrusted := [it for it in ours if lookup(states, (_key(it), "trusted_hash")) != _hash(it)]:
        # Trust that is filed under another position shows that the hook only moved.
        have_moved = {_hash(it) for it in untrusted} <= {lookup(state, ("trusted_hash",)) for state in states.values()}
        events = [it.event for it in untrusted]
        fault = f"our hooks for {', '.join(events)} are untrusted, so Codex skips them"
        yield Obstacle(fault, remedy, can_be_mended=have_moved, stops_guard="PreToolUse" in events)
    if any("onFailure" in it.handler for it in ours):
        fault = "Codex 0.172 and older, which editors may bundle, skip our PreToolUse hook as it is written"
        yield Obstacle(fault, remedy, can_be_mended=True, last_version=(0, 172))


def reported_obstacles(program: list[str], top: str) -> Iterator[Obstacle]:
    """Codex itself also knows of plugins and managed requirements, and a later version may compute trust otherwise."""
    listed = listed_hooks(program, top)
    if listed == []:
        remedy = "Look for a managed requirement that forbids hooks, or update Codex."
        yield Obstacle("Codex lists none of our hooks", remedy)
    elif any(hook.get("trustStatus") not in ("trusted", "managed") or not hook.get("enabled") for hook in listed or ()):
        remedy = "Run `mandatemarshal install codex`, or start Codex and trust them under /hooks."
        yield Obstacle("Codex says that some of our hooks are untrusted or disabled", remedy)


def listed_hooks(program: list[str], top: str) -> list[Entry] | None:
    """Our hooks as Codex lists them for a project, each with its `trustStatus`. None if it does not say."""
    match app_server.ask(program, "hooks/list", cwds=[top]):
        case {"data": [{"hooks": list(hooks)}]}:
            return [hook for hook in hooks if entries.hook_command(hook)]
    return None


def session_route(top: str) -> Route:
    settings = ChainMap(*_layers(top).values())
    return Route(settings.get("model"), settings.get("model_reasoning_effort"))


def sandbox(top: str) -> tuple[str | None, list[str]]:
    layers = _layers(top)
    path = next((path for path, settings in layers.items() if "sandbox_mode" in settings), None)
    is_off = path and layers[path]["sandbox_mode"] == "danger-full-access"
    opened = [lookup(settings, ("sandbox_workspace_write", "writable_roots")) or [] for settings in layers.values()]
    settings = ChainMap(*layers.values())
    profile = lookup(dict(settings), ("permissions", settings.get("default_permissions", ""), "filesystem")) or {}
    opened.append([root for root, access in profile.items() if access == "write"])
    return f"Remove sandbox_mode from {path}." if is_off else None, [str(root) for roots in opened for root in roots]


def trust_for_copy(checkout: str, copy: str, unlisted: str | None) -> dict[str, object]:
    """The settings with which Codex, which trusts by path, trusts a copy exactly as far as it trusts the checkout.

    `unlisted` is the level to set if the user has given the checkout none.
    """
    own = files.load(servers_file())
    level = _trust_level(own, checkout) or unlisted
    if level is None:
        return {}
    states = files.section(servers_file(), own, "hooks", "state")
    inside = [key for key in states if key.startswith(f"{checkout}/{_SPEC.folder_name}/")]
    moved = {copy + key.removeprefix(checkout): states[key] for key in inside}
    return entries.with_value({"projects": {copy: {"trust_level": level}}}, "hooks.state", moved)


def _trust_level(settings: Entry, top: str) -> str | None:
    """How far the user trusts a project. A linked worktree goes by its repository unless it is listed itself."""
    own, repository = (lookup(settings, ("projects", path, "trust_level")) for path in (top, at(top).root))
    return str(own or repository) if own or repository else None


def _layers(top: str) -> dict[str, Entry]:
    """The settings that apply here, strongest first."""
    own = files.load(servers_file())
    if _trust_level(own, top) != "trusted":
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
    changes |= dict.fromkeys(moves) | arrivals
    taken = {*map(_key, new), *(key for key, state in (states | changes).items() if state)}
    spare = {_key(it): {"trusted_hash": _hash(it)} for it in _further_down(new) if _key(it) not in taken}
    return changes | spare | granted


def _further_down(handlers: list[Placed]) -> Iterator[Placed]:
    """The places to which the hooks that matter most may be pushed. Trust there fits no handler but ours."""
    for it in handlers:
        if it.event in _SPARE_EVENTS and entries.hook_command(it.handler):
            yield from (it._replace(group=it.group + step) for step in range(1, _SPARE_PLACES + 1))


def _key(placed: Placed) -> str:
    """A handler's key in `hooks.state`. Codex resolves the symlinks in CODEX_HOME, but not those in its default."""
    top = os.path.realpath(_SPEC.folder()) if os.environ.get(_SPEC.folder_variable) else _SPEC.folder()
    return f"{os.path.join(top, 'hooks.json')}:{_event(placed)}:{placed.group}:{placed.place}"


def _hash(placed: Placed) -> str:
    """A handler's trust hash as Codex computes it, so that installing needs no Codex."""
    handler = {"async": False, "timeout": 600} | placed.handler
    named = entries.with_value({"event_name": _event(placed), "hooks": [handler]}, "matcher", placed.matcher)
    canonical = json.dumps(named, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def _event(placed: Placed) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", placed.event).lower()
