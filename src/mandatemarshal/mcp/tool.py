"""How a tool is declared. Its listing sits in every session's context, so each byte of it has to be useful."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

import msgspec

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.service.caller import Caller

Effect = Literal["reads", "adds", "ends"]
"""`adds` only appends to the ledger or works inside the worktree. `ends` takes away something that others rely on."""

_ANNOTATIONS: dict[Effect, dict[str, bool]] = {
    "reads": {"readOnlyHint": True, "openWorldHint": False},
    "adds": {"destructiveHint": False, "openWorldHint": False},
    "ends": {"destructiveHint": True, "openWorldHint": False},
}
_NOISE = ("title", "default", "additionalProperties", "minLength")
_SYNONYMS = {
    **dict.fromkeys(("run", "runId", "run_id", "mandateId", "mandate_id"), "id"),
    **dict.fromkeys(("project", "projectPath", "project_path", "cwd"), "path"),
}
"""Results name these things so, and a model passes them back under the name that it read."""

Unlisted = Annotated[str | None, msgspec.Meta(extra_json_schema={"unlisted": True})]
"""An argument that is understood, but too seldom needed to be worth its place in the listing."""

Handler = Callable[[Caller, Any], object]


class OwnerStep(NamedTuple):
    """What a tool returns when only the Owner may do what was asked (T3)."""

    action: str
    """For a refusal: `set a mandate`."""
    question: str
    """Exactly what the person is asked to confirm."""
    perform: Callable[[], object]
    propose: Callable[[], object]
    """Leaves the request in the inbox."""


class Tool(NamedTuple):
    handler: Handler
    """Its name and docstring are the tool's, and the record that it takes second gives the input schema."""
    arguments: type[msgspec.Struct]
    effect: Effect
    returns: Mapping[str, str]
    """The main keys of its result, with their JSON types."""

    @property
    def name(self) -> str:
        return self.handler.__name__

    def listing(self) -> dict[str, Any]:
        typed = {key: {"type": kind} for key, kind in self.returns.items()}
        return {
            "name": self.name,
            "description": " ".join((self.handler.__doc__ or "").split()),
            "inputSchema": _terse(msgspec.json.schema(self.arguments)["$defs"][self.arguments.__name__]),
            "outputSchema": {"type": "object", "properties": typed},
            "annotations": _ANNOTATIONS[self.effect],
        }

    def call(self, caller: Caller, given: Mapping[str, Any]) -> object:
        if len(msgspec.json.encode(given)) > documents.SIZE_LIMIT:
            raise Refusal("INPUT_TOO_LARGE", f"the arguments are over the limit of {documents.SIZE_LIMIT:,} bytes")
        named = {key if _SYNONYMS.get(key) in given else _SYNONYMS.get(key, key): item for key, item in given.items()}
        return self.handler(caller, documents.convert(named, self.arguments, self.name, "ARGUMENT_INVALID"))


def tool(effect: Effect, /, **returns: str) -> Callable[[Handler], Tool]:
    return lambda handler: Tool(handler, get_type_hints(handler)["given"], effect, returns)


def _terse(schema: dict[str, Any]) -> dict[str, Any]:
    """Strip a schema of what a model has no use for. An argument that may be null becomes simply optional."""
    kept = {key: value for key, value in schema.items() if key not in _NOISE and value != []}
    if choices := [_terse(choice) for choice in kept.pop("anyOf", ()) if choice != {"type": "null"}]:
        kept |= choices[0] if len(choices) == 1 else {"type": [choice["type"] for choice in choices]}
    if "properties" in kept:
        kept["properties"] = {
            name: _terse(field) for name, field in kept["properties"].items() if "unlisted" not in field
        }
    return kept
