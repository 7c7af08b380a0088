"""The one interface behind which every host plays a role."""

from collections.abc import Callable
from typing import Any, Protocol

import msgspec

from mandatemarshal.base.records import Effort, Hold, HostName, Role, Route, Usage


class Launch(msgspec.Struct, kw_only=True):
    """One role, played once, in a context of its own."""

    role: Role
    subject: str
    """The id of the run or convention."""
    route: Route
    prompt: str
    result_schema: dict[str, Any]
    """A plain JSON Schema for the answer. A host that needs a stricter dialect derives it."""
    folder: str
    read_only: bool
    """If so, `folder` is a frozen copy: nothing may be written, and no agent configuration is loaded from it (R4)."""
    readable: list[str] = []
    """Folders outside `folder` that the prompt points into."""
    request: dict[str, Any] = {}
    """What the prompt says, as data, for the `command` host."""
    inherit: tuple[int, ...] = ()
    """Descriptors that the child keeps open, so that a lock lasts as long as it does (R10)."""
    on_activity: Callable[[str], None] | None = None
    """Told in a few words what the agent is doing."""


class Outcome(msgspec.Struct, kw_only=True):
    """What came of a launch: an answer or a hold, never both."""

    answer: dict[str, Any] | None = None
    """One JSON object, not yet checked against the schema."""
    hold: Hold | None = None
    observed: Route | None = None
    """The route that the host was seen to use. Never a copy of the requested one (T2)."""
    thread: str | None = None
    usage: Usage = msgspec.field(default_factory=Usage)
    commands: list[str] | None = None
    """Every shell command line that the agent ran, or None where the host cannot show them all (R8)."""
    log: str = ""
    """What the host printed, for the trace."""


class Host(Protocol):
    @property
    def name(self) -> HostName: ...

    def route(self, role: Role, effort: Effort) -> Route:
        """The route to ask for, given the authority effort. Refuses a route that this host cannot give exactly."""

    def launch(self, launch: Launch) -> Outcome:
        """Play the role to its end. Any failure, timeout or substitution comes back as a hold (R7, R11)."""


class Adapter(Host, Protocol):
    """What a host's `launch.py` provides."""
