"""Lists the keys of every stored record. Field names are the ledger's keys, so renaming one loses what it held.

Run it once, when a new format is released: python -m tests.ledger.stored_keys
"""

import json
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import inspect as types

from mandatemarshal import inbox
from mandatemarshal.conventions import artifacts
from mandatemarshal.conventions.convention import Convention
from mandatemarshal.gate import coverage, statement
from mandatemarshal.ledger.database import VERSION
from mandatemarshal.queue.records import Queue, QueuedTask
from mandatemarshal.rules.rule import Rule
from mandatemarshal.runs import events
from mandatemarshal.runs.run import Run
from mandatemarshal.setup.footprint import Footprint

_ARTIFACTS = (*get_args(artifacts.Artifact), *artifacts.Beat.__subclasses__())
RECORDS = {
    "run": Run,
    "pass": coverage.Pass,
    "carry": coverage.Carry,
    "inbox item": inbox.Item,
    "queue": Queue,
    "queued task": QueuedTask,
    "convention": Convention,
    "footprint": Footprint,
    "statement": statement.Statement,
    "envelope": statement.Envelope,
    **{f"event {kind.__struct_config__.tag}": kind for kind in events.Event.__subclasses__()},
    **{f"artifact {kind.__name__}": kind for kind in _ARTIFACTS},
}
REQUIRED = "required"


def present():
    """Each key's path, with the values that it takes and the default that its absence stands for."""
    found = {}
    for name, default in (dict.fromkeys(Rule._fields, REQUIRED) | Rule._field_defaults).items():
        found[f"rule.{name}"] = [[], default if default == REQUIRED else json.dumps(default)]
    for name, record in RECORDS.items():
        _describe(types.type_info(record), name, found)
    return found


def _describe(kind, path, found):
    """Add the keys below `path` to `found`, and return what may be stored at `path` itself."""
    match kind:
        case types.Metadata():
            return _describe(kind.type, path, found)
        case types.UnionType():
            return sorted({value for member in kind.types for value in _describe(member, path, found)})
        case types.LiteralType():
            return sorted(map(repr, kind.values))
        case types.StructType() | types.NamedTupleType():
            for field in kind.fields:
                key = f"{path}.{field.encode_name}"
                found[key] = [_describe(field.type, key, found), _default(field)]
            return ["object"]
        case types.CollectionType():
            return [f"list of {value}" for value in _describe(kind.item_type, path, found)]
        case types.DictType():
            return [f"map of {value}" for value in _describe(kind.value_type, path, found)]
    return [type(kind).__name__.removesuffix("Type").lower()]


def _default(field):
    if field.required:
        return REQUIRED
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return msgspec.json.encode(value).decode()


if __name__ == "__main__":
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(shape)}" for key, shape in sorted(present().items()))
    (Path(__file__).with_name("formats") / f"{VERSION}.keys.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
