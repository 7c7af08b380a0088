"""What a session is told without calling a tool: the server's instructions, and its resources."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import msgspec

from mandatemarshal.base import procedure, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.mcp import mandates
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.documents import DOCUMENTS
from mandatemarshal.service.mandates import own_scope
from mandatemarshal.service.orders import in_words

MANDATES = "mandatemarshal://mandates"
INSTRUCTIONS_LIMIT = 2000
"""Characters. Instructions stay in a session's context for good, and a host may cut long ones."""

_ON_RULES = "Orders can change at any time: call `preflight` before each public action, and read what it returns."
_ON_RUNS = (
    f"{procedure.PROCEDURE} Packets are only for work that you delegate."
    " Where a receipt or refusal names `mandatemarshal run X`, call the tool run_X."
)


class Resource(NamedTuple):
    name: str
    read: Callable[[], object]


def offered(caller: Caller) -> dict[str, Resource]:
    found = {MANDATES: Resource("Active mandates", lambda: mandates.listing(caller, own_scope(caller)))}
    for name, record in () if caller.remote else DOCUMENTS.items():
        found[f"mandatemarshal://schemas/{name}"] = Resource(f"{name} schema", partial(msgspec.json.schema, record))
    return found


def instructions(caller: Caller) -> str:
    """Return the rules in force for this caller, as many as fit, and how the tools go together."""
    guidance = _ON_RULES if caller.remote else f"{_ON_RULES}\n{_ON_RUNS}"
    room = INSTRUCTIONS_LIMIT - len(guidance) - 2
    try:
        orders = in_words(caller, room)
        if orders is None:
            orders = "The Owner has standing orders that are too long to quote here. Call `list_active_mandates` now."
    except Refusal as refusal:
        orders = f"The Owner's rules cannot be read, so nothing public may go out. {text.one_line(str(refusal))}"[:room]
    return f"{orders}\n\n{guidance}".strip()
