"""Changes a JSON file's content and leaves the spelling of everything else as its owner had it."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


class _Member(NamedTuple):
    key: str | None
    value: Any
    gap: str
    """What separates it from the member or bracket before it."""
    label: str
    """The key and its colon, as written."""
    start: int
    end: int


def rewrite(text: str, document: dict[str, Any]) -> str:
    """Change valid JSON text as little as possible, so that it holds `document`."""
    start = _skip(text, 0)
    old, end = _DECODER.raw_decode(text, start)
    indented = re.search(r"\n([ \t]+)\S", text)
    newline = "\r\n" if "\r\n" in text else "\n"
    whole = _Member(None, old, "", "", start, end)
    return text[:start] + _respell(text, whole, document, newline, indented[1] if indented else "  ") + text[end:]


def _respell(text: str, old: _Member, new: Any, margin: str, indent: str) -> str:
    """The text of one changed value. `margin` begins a line at its depth, and is empty if it is on one line."""
    if old.value == new:
        return text[old.start : old.end]
    if not (old.value and new and isinstance(new, dict | list) and type(old.value) is type(new)):
        return _dump(new, margin, indent)
    members = _members(text, old)
    opening, closing = members[0].gap, text[members[-1].end : old.end]
    margin = opening[opening.find("\r" if "\r" in opening else "\n") :] if "\n" in opening else ""
    by_key = {member.key: member for member in members}
    pieces: list[str] = []
    for key, value in new.items() if isinstance(new, dict) else ((None, item) for item in new):
        found = next((it for it in members if it.value == value), None) if key is None else by_key.get(key)
        gap = opening if not pieces else found.gap if found and "," in found.gap else f",{margin or ' '}"
        if found:
            pieces.append(gap + found.label + _respell(text, found, value, margin, indent))
        else:
            pieces.append(gap + ("" if key is None else f"{json.dumps(key)}: ") + _dump(value, margin, indent))
    return text[old.start] + "".join(pieces) + closing


def _members(text: str, container: _Member) -> list[_Member]:
    members, end = [], container.start + 1
    for _ in container.value:
        first = start = _skip(text, end)
        gap, key = text[end:first], None
        if isinstance(container.value, dict):
            key, after = _DECODER.raw_decode(text, first)
            start = _skip(text, after)
        value, end = _DECODER.raw_decode(text, start)
        members.append(_Member(key, value, gap, text[first:start], start, end))
    return members


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _dump(value: object, margin: str, indent: str) -> str:
    return json.dumps(value, indent=indent if margin else None, ensure_ascii=False).replace("\n", margin)
