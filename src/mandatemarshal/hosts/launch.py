"""The one interface behind which every host plays a role."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

import msgspec

from mandatemarshal.base.config import HostSettings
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
    checkout: str | None = None
    """The user's checkout, if `folder` is a workspace. It stays read-only, and the host trusts both alike."""
    variables: dict[str, str] = {}
    """Set for the host and its agent's commands, such as a workspace's own PATH."""
    writable: list[str] = []
    """Folders outside `folder` that an implementer may write."""
    readable: list[str] = []
    """Folders outside `folder` that the prompt points into."""
    request: dict[str, Any] = {}
    """What the prompt says, as data, for the `command` host."""
    inherit: tuple[int, ...] = ()
    """Descriptors that the child keeps open, so that a lock lasts as long as it does (R10)."""
    on_activity: Callable[[str], None] | None = None
    """Told in a few words what the agent is doing."""
    over_budget: Callable[[Usage], Hold | None] = lambda _: None
    """Asked after a wait or a setback, with what this launch has cost so far, before the host is started."""
    spent: list[Usage] = []
    """The host adds what each attempt cost, so the caller knows it even if the launch is interrupted."""


class Setback(NamedTuple):
    """A failure that starting again may overcome. Overload includes a connection that was dropped."""

    kind: Literal["limit", "overload", "silence"]
    ends_at: float | None = None
    """In seconds since the epoch, if the host says."""
    said: str = ""
    """The host's own words, redacted."""


class LaunchOutcome(msgspec.Struct, kw_only=True):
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
    denied: list[str] = []
    """The edits that the host refused: each a path, or the host's reason where it names none."""
    setback: Setback | None = None
    """Set beside a hold that may pass."""
    log: str = ""
    """What the host printed, for the trace."""


class Host(Protocol):
    @property
    def name(self) -> HostName: ...

    def route(self, role: Role, effort: Effort) -> Route:
        """The route to ask for, given the authority effort. Refuses if the host cannot play the role on it."""

    def launch(self, launch: Launch) -> LaunchOutcome:
        """Play the role to its end. Any failure, timeout or substitution comes back as a hold (R7, R11)."""


class Adapter(Host, Protocol):
    """What a host's `launch.py` provides. Its `launch` starts the host once; `retrying.py` does the rest."""

    settings: HostSettings

    def require_ready(self, *, read_only: bool) -> None:
        """Refuse if the host is too old or not logged in, or the sandbox that such a role needs cannot start (E1)."""

    def spelling(self, model: str) -> str:
        """A model's name as the provider in use spells it."""

    def successors(self) -> dict[str, str]:
        """For each model that the host marks as legacy, the one that it names in its place."""

    def stock_model(self) -> str | None:
        """The model on which a session starts when no setting chooses one, if the host says."""
