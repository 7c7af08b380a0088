"""Checks a record's shape against the format's table.

It goes a column at a time (one field of every review, say), and spells a path only where there is a finding.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mandatemarshal.conventions.record_format import RECORD, Array, Object, Shape, Value
from mandatemarshal.conventions.wording import is_blank

_ABSENT = object()

Where = Callable[[int], str]
"""The path of a column's nth value."""


class AuditFinding(NamedTuple):
    code: str
    path: str
    message: str


def blank_text(path: str) -> AuditFinding:
    return AuditFinding("blank-text", path, "Write something that can be read; this is blank or invisible.")


def check(record: object, extended: bool) -> Iterator[AuditFinding]:
    """Find where a record departs from the format. `extended` allows the fields that version 2.1.0 adds."""
    return _column(RECORD, [record], lambda _: "$", extended)


def _column(shape: Shape, values: list[Any], where: Where, extended: bool) -> Iterator[AuditFinding]:
    if isinstance(shape, Value):
        return _values(shape, values, where)
    if isinstance(shape, Array):
        return _arrays(shape, values, where, extended)
    return _objects(shape, values, where, extended)


def _values(shape: Value, values: list[Any], where: Where) -> Iterator[AuditFinding]:
    if shape.holds is None:
        return
    if set(map(type, values)) == {str}:  # Equal strings fare alike, so a sound column is judged by its distinct ones.
        distinct = set(values)
        if all(map(shape.holds, distinct)) and not (shape.filled and any(map(is_blank, distinct))):
            return
    for index, value in enumerate(values):
        if not shape.holds(value):
            yield AuditFinding(shape.code, where(index), shape.advice)
        elif shape.filled and value is not None and is_blank(value):
            yield blank_text(where(index))


def _arrays(shape: Array, values: list[Any], where: Where, extended: bool) -> Iterator[AuditFinding]:
    items: list[Any] = []
    owners: list[tuple[int, int]] = []
    for index, value in enumerate(values):
        if type(value) is not list or len(value) < shape.least:
            yield AuditFinding(
                shape.code, where(index), f"Write an array{' that is not empty' if shape.least else ''}."
            )
            continue
        owners += [(index, len(items))] * len(value)
        items += value
        if shape.repeated and len(names := [item for item in value if type(item) is str]) > len(set(names)):
            yield AuditFinding(shape.repeated, where(index), "List each entry once.")
    yield from _column(shape.items, items, lambda at: f"{where(owners[at][0])}[{at - owners[at][1]}]", extended)


def _objects(shape: Object, values: list[Any], where: Where, extended: bool) -> Iterator[AuditFinding]:
    required = shape.fields.keys()
    optional = shape.added if extended else {}
    sound = []
    for index, value in enumerate(values):
        if type(value) is not dict:
            yield AuditFinding("shape-invalid", where(index), f"Write an object with {', '.join(required)}.")
            continue
        sound.append(index)
        if value.keys() == required:
            continue
        for name in required - value.keys():
            yield AuditFinding("required-field-missing", f"{where(index)}.{name}", f"Add {name}.")
        for name in value.keys() - required - optional.keys():
            advice = "Remove it, or set schemaVersion to 2.1.0." if name in shape.added else "Remove it."
            yield AuditFinding("unknown-field", f"{where(index)}.{name}", advice)
    for name, field in (shape.fields | optional).items():
        holders = sound if name in required else [index for index in sound if name in values[index]]
        column = [values[index].get(name, _ABSENT) for index in holders]
        yield from _column(field, column, _inside(where, holders, name), extended)


def _inside(where: Where, holders: list[int], name: str) -> Where:
    return lambda at: f"{where(holders[at])}.{name}"
