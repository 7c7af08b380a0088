"""Reads the JSON and TOML that people and agents hand us into typed records."""

import functools
import json
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as types

from mandatemarshal.base.errors import Refusal

T = TypeVar("T")

SIZE_LIMIT = 1_000_000
"""Bytes in a packet, an escalation or a settings file."""
DEPTH_LIMIT = 64

_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}\.){{{DEPTH_LIMIT}}}"
"""`tomllib` needs memory by the square of a dotted key's length, so such a key is looked for first."""


def read(source: str, limit: int = SIZE_LIMIT) -> bytes:
    """Return the bytes of a file, or of standard input for `-`."""
    if source == "-":
        content = sys.stdin.buffer.read(limit + 1)
    else:
        with open(source, "rb") as file:
            content = file.read(limit + 1)
    if len(content) > limit:
        raise Refusal("INPUT_TOO_LARGE", f"{source} is over the limit of {limit:,} bytes")
    return content


def decode(content: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, -16 or -32, with or without a byte order mark."""
    return content.decode(json.detect_encoding(content), errors)


def parse(content: bytes, name: str, code: str) -> dict[str, Any]:
    """Parse a JSON object or a TOML document. `name` says in a refusal where it came from."""
    try:
        text = re.sub(r"\r(?!\n)", "\n", decode(content))
        is_json = name.lower().endswith(".json") or text.lstrip().startswith("{")
        if not is_json and re.search(_DEEP_KEY, text):
            raise RecursionError
        document = json.loads(text, object_pairs_hook=without_repeats) if is_json else tomllib.loads(text)
        if is_too_deep(document):
            raise RecursionError
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refusal(code, f"{name} is not UTF-8 at line {line}", "Save it as UTF-8.") from error
    except RecursionError as error:
        raise Refusal(code, f"{name} is nested too deeply: the limit is {DEPTH_LIMIT} levels") from error
    except ValueError as error:
        raise Refusal(code, f"{name} cannot be read: {error}") from error
    if not isinstance(document, dict):
        raise Refusal(code, f"{name} must hold one object")
    return document


def is_too_deep(document: object) -> bool:
    """Whether lists and objects are nested more than `DEPTH_LIMIT` deep."""
    level = [document]
    for _ in range(DEPTH_LIMIT):
        inside = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
    return bool(level)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object from its pairs, refusing a key given twice, since readers disagree on which one counts."""
    document = dict(pairs)
    if len(document) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return document


def convert(document: object, record: type[T], name: str, code: str, *, incomplete: str | None = None) -> T:
    """Build a record, whatever the letter case of its keys and fixed words.

    Every missing or blank field is named at once, under the code `incomplete` if there is one.
    """
    missing: list[str] = []
    try:
        respelled = _respell(document, _shape(record), "", missing)
        if missing:
            raise Refusal(incomplete or code, f"{name} lacks {', '.join(missing)}", "Add what is missing.")
        return msgspec.convert(respelled, record, strict=False)
    except ValueError as error:
        raise Refusal(code, f"{name}: {error}") from error


_shape: Callable[[Any], types.Type] = functools.cache(types.type_info)


def with_text(record: T, rewrite: Callable[[str], str]) -> T:
    """Return the same record with every string in it rewritten."""
    return msgspec.convert(map_text(msgspec.to_builtins(record), rewrite), type(record))


def map_text(value: object, rewrite: Callable[[str], str]) -> Any:
    """Return plain data with every string rewritten, and the keys whose value is null left out."""
    match value:
        case dict():
            return {rewrite(key): map_text(item, rewrite) for key, item in value.items() if item is not None}
        case list():
            return [map_text(item, rewrite) for item in value]
        case str():
            return rewrite(value)
    return value


def _respell(value: object, expected: types.Type, at: str, missing: list[str]) -> object:
    """Spell keys and fixed words as the record does, and add the path of each blank field to `missing`."""
    match expected, value:
        case (types.Metadata(type=inner), _) | (types.UnionType(types=(inner, types.NoneType())), _):
            return None if value is None else _respell(value, inner, at, missing)
        case types.StructType(), dict():
            return _respell_fields(value, expected, at, missing)
        case types.DictType(key_type=keys, value_type=values), dict():
            pairs = ((key, _respell(item, values, f"{at}.{key}", missing)) for key, item in value.items())
            return without_repeats([(str(_respell(key, keys, at, missing)), item) for key, item in pairs])
        case types.ListType(item_type=items, min_length=least), list():
            if least and not value:
                missing.append(at)
            return [_respell(item, items, f"{at}[{index}]", missing) for index, item in enumerate(value)]
        case types.ListType() | types.UnionType(types=(types.ListType(), types.BoolType())), str() if folded(
            value
        ) not in ("true", "false"):
            raise ValueError(f'{at} is one string, but must be a list, like ["first", "second"]')
        case types.FloatType(), str() if not re.fullmatch(r"[\d.eE+-]+", value):
            raise ValueError(f"{at} is {value[:40]!r}, but must be a plain number, with no unit")
        case types.LiteralType(values=words), str():
            known = {folded(str(word)): word for word in words}
            if folded(value) not in known:
                raise ValueError(f"{at} is {value!r}, but must be one of {', '.join(map(str, words))}")
            return known[folded(value)]
        case types.LiteralType(), float() if value.is_integer():
            return int(value)
        case types.StrType(min_length=int()), str() if not value.strip():
            missing.append(at)
    return value


def _respell_fields(given: dict[str, Any], record: types.StructType, at: str, missing: list[str]) -> dict[str, Any]:
    fields = {folded(field.encode_name): field for field in record.fields}
    prefix = f"{at}." if at else ""
    pairs = []
    for key, value in given.items():
        if field := fields.get(folded(key)):
            if value is not None:
                pairs.append((field.encode_name, _respell(value, field.type, prefix + field.encode_name, missing)))
        elif record.forbid_unknown_fields:
            known = ", ".join(field.encode_name for field in record.fields)
            raise ValueError(f"{prefix}{key} is not a known field; the fields here are {known}")
    respelled = without_repeats(pairs)
    missing += [prefix + f.encode_name for f in record.fields if f.required and f.encode_name not in respelled]
    return respelled


def folded(word: str) -> str:
    """Return a key or a fixed word without its letter case, `_` and `-`, for comparing."""
    return word.strip().lower().replace("_", "").replace("-", "")
