"""Sets and removes whole tables in a TOML file, leaving every comment beside what it describes.

tomlkit counts the comments above a table as the end of the table before. It would part them from their table when it
adds ours, and delete them with ours. So a table with a header is edited as lines, and the result is checked.
"""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit

from mandatemarshal.hosts.settings.files import lookup

Key = tuple[str, ...]
Table = dict[str, Any]

_BOM = "\ufeff"


def rewrite(text: str, tables: Mapping[Key, Any]) -> str:
    """Set each of these tables or single values in valid TOML text, or remove it for None."""
    body = text.removeprefix(_BOM)
    for key, table in tables.items():
        if lookup(tomllib.loads(body), key) == table:
            continue
        edited = _by_lines(body, key, table)
        body = edited if _changed_only(edited, body, key, table) else _in_place(body, key, table)
    return _BOM * text.startswith(_BOM) + body


def with_comment(text: str, heading: str, table: Table) -> str:
    """Append a table to the text as comments, unless it is empty."""
    if not table:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = [heading, *filter(None, tomlkit.dumps(table).split("\n"))]
    return text + "".join(f"{newline}# {line}" for line in lines) + newline


def _by_lines(text: str, key: Key, table: Table | None) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    written = "" if table is None else tomlkit.dumps(_nested(key, table)).replace("\n", newline)
    kept = ""
    for section in re.split(r"(?m)^(?=[ \t]*\[)", text):
        if _header(section)[: len(key)] != key:
            kept += section
            continue
        if not written and kept.endswith(newline * 2):
            kept = kept.removesuffix(newline)
        lines = section.splitlines(keepends=True)
        last = max(number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
        comments = [line for line in lines[:last] if line.lstrip().startswith("#")]
        kept, written = "".join([kept, *comments, written, *lines[last + 1 :]]), ""
    if written and kept:
        kept += newline if kept.endswith("\n") else newline * 2
    return kept + written


def _header(section: str) -> Key:
    names = []
    with suppress(ValueError):
        level = tomllib.loads(section.partition("\n")[0].strip()) if section.lstrip(" \t").startswith("[") else {}
        while isinstance(level, dict) and level:
            ((name, level),) = level.items()
            names.append(name)
    return tuple(names)


def _nested(key: Key, table: Table) -> Table:
    return {key[0]: _nested(key[1:], table)} if key else table


def _changed_only(edited: str, text: str, key: Key, table: Table | None) -> bool:
    try:
        document = tomllib.loads(edited)
    except ValueError:
        return False
    return bool(lookup(document, key) == table) and _without(document, key) == _without(tomllib.loads(text), key)


def _without(document: Table, key: Key) -> Table:
    rest = _without(document.get(key[0], {}), key[1:]) if key[1:] else None
    return {name: value for name, value in document.items() if name != key[0]} | ({key[0]: rest} if rest else {})


def _in_place(text: str, key: Key, table: Table | None) -> str:
    """Edit through tomlkit, for a single value or a table that is inline or spelled with dotted keys."""
    document = tomlkit.parse(text)
    parent: Any = document
    for name in key[:-1]:
        parent = parent.setdefault(name, {})
    if table is None:
        del parent[key[-1]]
    else:
        parent[key[-1]] = table
    return tomlkit.dumps(document)
