"""The types that runs, conventions and hosts share. A role is named for its job, never for a model (R11)."""

from typing import TYPE_CHECKING, Annotated, Literal, get_args

import msgspec

from mandatemarshal.base import host_specs

Lane = Literal["routine-implementer", "complex-implementer"]
Role = Literal["parent", "packet-planner", "routine-implementer", "complex-implementer", "fresh-reviewer", "seat"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
if TYPE_CHECKING:
    HostName = str
else:  # So that a document which names any other host is refused.
    HostName = Literal[(*host_specs.NAMES, host_specs.COMMAND)]

Trust = Literal["observed", "witnessed", "reported"]
"""How we know a fact (T2): we ran or launched it, a host's hook showed it, or someone said so."""

Filled = Annotated[str, msgspec.Meta(min_length=1)]
"""Text that must not be blank."""


class Record(msgspec.Struct, rename="camel", omit_defaults=True):
    """Anything stored or printed: camelCase keys, with unset ones left out."""


class Document(Record, forbid_unknown_fields=True):
    """A record that someone writes by hand, where an unknown key is a typing error."""


class Route(Document):
    """A model and its effort. What is not known stays unset."""

    model: str | None = None
    effort: str | None = None


class Usage(Record):
    """What a launch cost, as far as its host says. `input_tokens` includes the cached ones."""

    seconds: float = 0
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Usage(*(round(ours + theirs, 6) for ours, theirs in pairs))


class Hold(Record):
    """Why something cannot go on for now, and what would let it."""

    code: str
    message: str
    retry_at: str | None = None
    """A stamp, if waiting until then would let it go on."""


class Denial(Record):
    """Something that a sandbox kept from a command."""

    kind: Literal["start", "write", "network", "server"]
    subject: str = ""
    """The path that it tried to write, or the address that it tried to reach, where the output names one."""
