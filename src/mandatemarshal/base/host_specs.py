"""The registry of hosts, and the plain facts about each, read from its `hosts/NAME/spec.json`.

A spec is data, so every layer can read it without importing a host's code. It is JSON because hooks read it before
each tool call, and have that parser loaded already.
"""

import json
import os

from mandatemarshal.base.fast_typing import NamedTuple

NAMES = ("codex", "claude")
"""Each is a folder in `hosts/`. The order of preference is fixed, so a caller has no say in who reviews it (T3)."""

COMMAND = "command"
"""The Owner's own program. It can play roles, but has no spec, hooks or settings."""


class HostSpec(NamedTuple):
    name: str
    """Of its folder in `hosts/`, of its program, and in `config.toml`."""
    title: str
    least_version: str
    """The oldest version that we launch roles on. `scripts/install-hosts` installs it for the tests."""
    login_command: str
    folder_name: str
    """Of its settings folder, in the user's home folder and in a project."""
    folder_variable: str
    """The variable that moves the user's settings folder."""
    settings_files: list[str]
    """The files in that folder through which our hooks are installed, or could be switched off."""
    other_project_settings: list[str]
    """What else it reads from a project, and may run outside its sandbox."""
    markers: list[str]
    """Variables that it sets for its agent's commands. They show that the caller is not the Owner."""
    session_variables: list[str]
    """Further variables that describe one session, and so are kept from a role that we launch."""
    login_variables: list[str]
    """Variables with which it reaches its model."""
    project_variables: list[str]
    """Variables in which it tells a hook the project's folder."""
    mcp_client: str
    """The name that it gives itself to an MCP server."""
    spawn_tools: list[str]
    """How the name of each tool that starts a subagent ends. A host may put a namespace before it."""
    spawn_profile_argument: str
    spawn_effort_argument: str
    context_limit: int
    """How many bytes of a hook's answer reach the model uncut, in `context_encoding`."""
    context_encoding: str

    def folder(self) -> str:
        """Where it keeps the user's settings and login."""
        return os.path.abspath(os.environ.get(self.folder_variable) or os.path.expanduser(f"~/{self.folder_name}"))


def path(host: str, name: str) -> str:
    """The path of a data file in a host's folder."""
    return os.path.join(os.path.dirname(os.path.dirname(__file__)), "hosts", host, name)


def _read(host: str) -> HostSpec:
    with open(path(host, "spec.json"), "rb") as file:
        return HostSpec(host, **json.load(file))


SPECS = {name: _read(name) for name in sorted(NAMES)}
