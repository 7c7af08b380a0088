"""Who is calling a tool, and how far that caller reaches.

The server runs outside its host's sandbox, with an environment that the host chose. So nothing is inferred from what
the environment lacks (T3), and nothing is changed or run outside the folder that the session was started in (T4).
"""

import os
import threading
from typing import NamedTuple

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import holds
from mandatemarshal.base.records import Route
from mandatemarshal.ledger.database import FILE_NAME, Ledger
from mandatemarshal.rules import agents
from mandatemarshal.worktree.project import Project, locate

_HOSTS = {"codex-mcp-client": "codex", "claude-code": "claude"}
_per_thread = threading.local()


class Turn(NamedTuple):
    """What Codex says about the turn that makes a call. The model has no say in it."""

    thread: str | None = None
    root: str | None = None
    """The session's first thread, which is the Parent's."""
    route: Route | None = None
    read_only: bool = False


class Caller(NamedTuple):
    folder: str
    """Where the server was started, as a real path."""
    name: str | None = None
    """From `--agent`, or the name that a bearer token is bound to."""
    host: str | None = None
    owner: bool = False
    remote: bool = False
    turn: Turn = Turn()

    @property
    def ledger(self) -> Ledger:
        """The running thread's own connection. It stays open between calls, unless its file has been replaced."""
        path = home.path(FILE_NAME)
        file = path, os.stat(path).st_ino if os.path.exists(path) else None
        if getattr(_per_thread, "file", None) != file:
            _per_thread.file, _per_thread.ledger = file, Ledger()
        ledger: Ledger = _per_thread.ledger
        return ledger

    def agent(self, project: Project) -> str | None:
        return agents.agent_name(self.ledger, project, self.name, self.host)

    def project(self, path: str | None = None) -> Project:
        """The project at a path, for a tool that only reads. The session's own commands can read as much."""
        if "\0" in (path or ""):
            raise Refusal("ARGUMENT_INVALID", "the path holds a NUL character")
        return locate(os.path.join(self.folder, path or "."))

    def workplace(self, path: str | None = None) -> Project:
        """For any other tool: the session's own project, or one that lies inside the session's folder."""
        own, project = self.project(), self.project(path)
        user, state = os.path.realpath(os.path.expanduser("~")), os.path.realpath(home.path())
        # A client with no folder of its own starts its servers in one of these two.
        if self.folder in (user, "/") or holds(project.top, user) or holds(state, project.top):
            raise _out_of_reach(f"{project.top if path else self.folder} is not this session's project")
        if project.top != own.top and not holds(self.folder, project.top):
            raise _out_of_reach(f"{project.top} is outside {self.folder}, where this session works")
        # An agent can write a `.git` file that makes a folder of its own pass for a worktree of any project.
        if project.root != own.root and not holds(self.folder, project.root):
            raise _out_of_reach(f"{project.top} belongs to {project.root}, which is not this session's project")
        return project


def _out_of_reach(cause: str) -> Refusal:
    return Refusal("PATH_OUT_OF_REACH", cause, "Ask the Owner to start a session in the project itself.")


def host_of(client: str | None) -> str | None:
    """The host behind the name that an MCP client gives itself."""
    return _HOSTS.get(client or "")


def turn_of(meta: object) -> Turn:
    """Read a request's `_meta`."""
    about = meta.get("x-codex-turn-metadata") if isinstance(meta, dict) else None
    model, effort = _text(about, "model"), _text(about, "reasoning_effort")
    route = Route(model, effort) if model else None
    return Turn(_text(meta, "threadId"), _text(meta, "sessionId"), route, _text(about, "sandbox_mode") == "read-only")


def _text(fields: object, key: str) -> str | None:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value[:200] if isinstance(value, str) else None
