"""Finds a host's code by its name. Each module is imported when it is first needed, so a hook pays for none.

A host's folder holds:

- `spec.json`: the fields of `HostSpec`
- `models.toml`: the fields of `models.Table`
- `spawning.md`: what the skill tells a Parent about starting a subagent
- `launch.py`: `adapter(settings)`, which returns an `Adapter`
- `hooks.py` and `install.py`: the members of `Hooks` and `Install` below
"""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, cast

from mandatemarshal.base import host_specs
from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.records import Route
from mandatemarshal.hosts.launch import Adapter
from mandatemarshal.hosts.models import Agent
from mandatemarshal.hosts.settings.entries import Entry, Obstacle, Registration


class Hooks(Protocol):
    """What only this host's code can tell about one of its sessions. `dialect.py` reads all that hosts share."""

    def effort(self, transcript: str) -> str | None:
        """The effort of the latest turn, for a host whose payloads leave it out."""

    def version(self, transcript: str) -> str:
        """The version of the program that runs a session, or nothing. Editors bundle programs of their own."""

    def forks_context(self, arguments: Mapping[str, Any]) -> bool:
        """Whether a subagent that is started with these arguments sees its Parent's conversation."""

    def can_wake(self) -> bool:
        """Whether a hook may wait in the background, to wake this session later."""

    def mcp_turn(self, meta: Mapping[str, Any]) -> dict[str, object]:
        """What an MCP request's `_meta` says of its `thread`, `root` thread, `model`, `effort` and `sandbox`."""


class Install(Protocol):
    """One host's settings. `setup/` reads, compares and writes the files; `top` is a project's top folder."""

    REGISTRATIONS: tuple[Registration, ...]
    SERVERS: str
    """The key under which `servers_file` lists MCP servers."""
    START_WITHOUT_MODEL: tuple[str, ...]
    """Arguments with which the host runs its SessionStart hooks and exits."""
    MARKETPLACE: str
    """The path of a plugin marketplace's index."""
    PLUGIN_STEPS: str
    """How the Owner installs the plugin, with `{folder}` for the marketplace."""

    def hooks_file(self) -> str: ...

    def servers_file(self) -> str: ...

    def edited(self, texts: Mapping[str, str], *, installing: bool) -> dict[str, str]:
        """The text of both files, by path, with our entries or without them."""

    def blocks_on_failure(self, handler: Entry) -> bool:
        """Whether a call is denied when this handler cannot answer."""

    def profile(self, agent: Agent, description: str, instructions: str) -> tuple[str, str]:
        """A subagent's file: its path below the host's folder, and its text."""

    def plugin(self, about: Entry, kit: Mapping[str, str]) -> tuple[Entry, dict[str, Entry | str]]:
        """The marketplace's index, and the plugin's files by path. `kit` holds the skills and profiles."""

    def has_plugin(self) -> bool: ...

    def obstacles(self, top: str) -> Iterator[Obstacle]:
        """What the settings files show would keep our hooks from running."""

    def reported_obstacles(self, program: list[str], top: str) -> Iterator[Obstacle]:
        """What the host's own program says would keep them from running."""

    def session_route(self, top: str) -> Route:
        """The route on which a session starts, as far as the settings choose it."""

    def sandbox(self, top: str) -> tuple[str | None, list[str]]:
        """How to turn the host's sandbox on, if it is off, and the further folders that it lets commands write."""


def adapter(host: str, settings: HostSettings) -> Adapter:
    module = host if host == host_specs.COMMAND else f"{host}.launch"
    return cast(Adapter, _load(module).adapter(settings))


def hooks(host: str) -> Hooks:
    return cast(Hooks, _load(f"{host}.hooks"))


def install(host: str) -> Install:
    return cast(Install, _load(f"{host}.install"))


def _load(module: str) -> Any:
    return importlib.import_module(f"{__package__}.{module}")
