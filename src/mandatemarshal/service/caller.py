"""Who is asking, from where, and how far they reach. Every use case takes a `Caller`.

Commands that never open the ledger import this too, so it imports the rest only when it is used.
"""

import os
from collections.abc import Callable

from mandatemarshal.base import home, identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import TYPE_CHECKING, NamedTuple
from mandatemarshal.base.paths import holds

if TYPE_CHECKING:
    from mandatemarshal.base.records import Route
    from mandatemarshal.hosts.retrying import Wait
    from mandatemarshal.ledger.database import Ledger
    from mandatemarshal.runs.events import Event
    from mandatemarshal.runs.run import Run
    from mandatemarshal.runs.table import Actor
    from mandatemarshal.runs.updates import Update
    from mandatemarshal.worktree.project import Project


class Progress(NamedTuple):
    """How a door hears of a long job while it runs."""

    on_event: "Callable[[Run, Event], None] | None" = None
    on_activity: Callable[[str], None] | None = None
    """Told what slow thing is happening now."""
    on_wait: "Callable[[Wait | None], None] | None" = None
    """Told when a launch begins to wait for its host, and given None when that wait ends."""
    on_update: "Callable[[Update], None] | None" = None
    """Told of each task of a queue, whose runs are in other processes."""


class HostTurn(NamedTuple):
    """What the host says about the agent's turn that makes this call. The model has no say in it."""

    thread: str | None = None
    root: str | None = None
    """The session's first thread, which is the Parent's."""
    route: "Route | None" = None
    read_only: bool = False
    host: str = ""
    """The host in whose format this was said."""


class Caller(NamedTuple):
    folder: str = "."
    """Where the caller works. Relative paths, and the run called `.`, are found from here."""
    owner: bool = False
    agent: str | None = None
    """The agent's name, if the door was given one."""
    host: str | None = None
    sandbox: str | None = None
    """The session's folder, when the caller is in a host's sandbox and we run outside it, as the MCP server does.

    Then nothing is changed outside that folder, and no check runs unconfined (T4).
    """
    remote: bool = False
    """Whether the caller is on another machine."""
    turn: HostTurn = HostTurn()
    progress: Progress = Progress()

    @staticmethod
    def here() -> "Caller":
        """Return whoever started this process."""
        return Caller(owner=identity.is_owner())

    @staticmethod
    def in_sandbox(folder: str, agent: str | None = None) -> "Caller":
        """Return an agent whose session was started in this folder, which is a real path."""
        return Caller(folder, agent=agent, sandbox=folder)

    def at(self, path: "str | os.PathLike[str] | None") -> "Caller":
        """Return the same caller, working in another folder. It reaches no further than before."""
        if path is None:
            return self
        if "\0" in os.fspath(path):
            raise Refusal("ARGUMENT_INVALID", "the path holds a NUL character")
        return self._replace(folder=os.path.join(self.folder, path))

    @property
    def sandboxed(self) -> bool:
        return self.sandbox is not None

    @property
    def actor(self) -> "Actor":
        """The caller as a run's events name it."""
        return "owner" if self.owner else "parent"

    @property
    def ledger(self) -> "Ledger":
        """The running thread's connection, which stays open until `close`."""
        from mandatemarshal.ledger import connections

        return connections.current()

    def close(self) -> None:
        """Close the running thread's connection. A door that lives in another's process calls this after each use."""
        from mandatemarshal.ledger import connections

        connections.close()

    def require_owner(self, action: str) -> None:
        """Refuse anyone but the Owner (T3). `action` completes "only the Owner may"."""
        if not self.owner:
            raise identity.owner_only(action)

    def require_write_access(self) -> None:
        """Refuse a read-only session, before anything that may write in the worktree, as a check can (T4)."""
        if self.turn.read_only:
            cause = "this session is read-only, and this tool may write in the worktree"
            raise Refusal("SESSION_READ_ONLY", cause, "Ask the Owner for a session that may write there.")

    def agent_name(self, project: "Project | None") -> str | None:
        """Return the name by which mandates address this caller in a project."""
        from mandatemarshal.rules import agents

        return agents.agent_name(self.ledger, project, self.agent, self.host)

    def project(self) -> "Project":
        """Return the project around the caller's folder, for a use case that only reads."""
        from mandatemarshal.rules.following import follow
        from mandatemarshal.worktree.project import locate

        project = locate(self.folder)
        try:
            follow(self.ledger, project)
        except Refusal as refusal:
            if not refusal.code.startswith("LEDGER_"):  # Each use case has its own answer to an unreadable ledger.
                raise
        return project

    def workplace(self) -> "Project":
        """Return that project for a use case that changes or runs something.

        A sandboxed caller reaches only its session's own project, or one inside the session's folder.
        """
        from mandatemarshal.worktree.project import locate

        project = self.project()
        if self.sandbox is None:
            return project
        own = locate(self.sandbox)
        user, state = os.path.realpath(os.path.expanduser("~")), os.path.realpath(home.path())
        if self.sandbox in (user, "/"):  # A client with no folder of its own starts its servers in one of these.
            raise _out_of_reach(f"{self.sandbox} is not this session's project")
        if holds(project.top, user) or holds(state, project.top):
            raise _out_of_reach(f"{project.top} is not this session's project")
        if project.top != own.top and not holds(self.sandbox, project.top):
            raise _out_of_reach(f"{project.top} is outside {self.sandbox}, where this session works")
        # An agent can write a `.git` file that makes a folder of its own pass for a worktree of any project.
        if project.root != own.root and not holds(self.sandbox, project.root):
            raise _out_of_reach(f"{project.top} belongs to {project.root}, which is not this session's project")
        return project


def _out_of_reach(cause: str) -> Refusal:
    return Refusal("PATH_OUT_OF_REACH", cause, "Ask the Owner to start a session in the project itself.")
