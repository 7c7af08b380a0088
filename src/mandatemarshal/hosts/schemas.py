"""Turns a result schema into the dialects that the models' APIs accept."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

_STRICT_KEYWORDS = {"type", "description", "enum", "anyOf", "items", "properties", "minItems", "maxItems"}
"""The keywords that strict mode takes. Others can be dropped, as the answer is checked against the full schema."""
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def inlined(schema: Schema) -> Schema:
    """A schema that is not recursive, with each reference spelled out. The APIs want an object at its root."""

    def spell_out(node: Schema) -> Schema:
        node = {key: value for key, value in node.items() if key != "$defs"}
        if reference := node.pop("$ref", None):
            node = schema["$defs"][reference.removeprefix("#/$defs/")] | node
        return _with_parts(node, spell_out)

    return spell_out(schema)


def strict(schema: Schema) -> Schema | None:
    """The schema for OpenAI's strict mode, where every key is required and an optional one may be null.

    None if the schema has a free-form part, which that mode cannot express.
    """
    free_form = []

    def tighten(node: Schema) -> Schema:
        tight = _with_parts({key: value for key, value in node.items() if key in _STRICT_KEYWORDS}, tighten)
        if "enum" in tight and "type" not in tight:
            kinds = sorted({_TYPES[type(value)] for value in tight["enum"]})
            tight["type"] = kinds[0] if len(kinds) == 1 else kinds
        if "properties" in tight:
            for name, part in tight["properties"].items():
                if name not in node.get("required", ()):
                    tight["properties"][name] = _nullable(part)
            return tight | {"required": list(tight["properties"]), "additionalProperties": False}
        if not ("anyOf" in tight or tight.get("items")) and tight.get("type") in (None, "object", "array"):
            free_form.append(node)
        return tight

    tightened = tighten(inlined(schema))
    return None if free_form else tightened


def _with_parts(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    parts: Schema = {key: [change(part) for part in node[key]] for key in ("anyOf", "prefixItems") if key in node}
    parts |= {key: change(node[key]) for key in ("items", "additionalProperties") if isinstance(node.get(key), dict)}
    if "properties" in node:
        parts["properties"] = {name: change(part) for name, part in node["properties"].items()}
    return node | parts


def _nullable(node: Schema) -> Schema:
    null = {"type": "null"}
    if "anyOf" not in node:
        return {"anyOf": [node, null]}
    return node if null in node["anyOf"] else node | {"anyOf": [*node["anyOf"], null]}
