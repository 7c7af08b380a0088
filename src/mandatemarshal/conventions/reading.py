"""A record that may be malformed, read so that the audit's rules need not ask what type anything has."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions.wording import is_blank

SIZE_LIMIT = 32_000_000
MARK_LIMIT = 1_000_000
"""Commas and opening brackets. Parsed, the three bytes of `{},` take fifty times as many."""

Fields = dict[str, Any]


def load(source: str) -> object:
    """The JSON in a file, or on standard input for `-`."""
    try:
        raw = documents.read(source, SIZE_LIMIT)
        if _marks(raw) > MARK_LIMIT and _marks(re.sub(rb'"(?:[^"\\]++|\\.)*+"?', b"", raw)) > MARK_LIMIT:
            raise Refusal("INPUT_TOO_LARGE", f"{source} is over the limit of {MARK_LIMIT:,} commas and brackets")
        content = documents.decode(raw)
        del raw
        return json.loads(content, object_pairs_hook=documents.without_repeats, parse_constant=_refuse_constant)
    except RecursionError as error:
        raise Refusal("RECORD_UNREADABLE", f"{source} is nested too deeply") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal("RECORD_UNREADABLE", f"{source} cannot be read: {cause}") from error


def _marks(content: bytes) -> int:
    return len(content) - len(content.translate(None, b",[{"))


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


def fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def entries(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def strings(value: object) -> list[str]:
    return [entry for entry in entries(value) if isinstance(entry, str)]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def says_something(value: object) -> bool:
    return isinstance(value, str) and not is_blank(value)


class Rows:
    """The objects in one of a record's arrays, by their index in it."""

    def __init__(self, path: str, value: object, id_field: str = "") -> None:
        self.path = path
        self.id_field = id_field
        self.size = len(entries(value))
        self.objects = {index: entry for index, entry in enumerate(entries(value)) if type(entry) is dict}
        self.ids = self.column(id_field)
        self.first = {name: index for index, name in reversed(self.ids.items()) if name}
        """Where each id is registered: at its first use."""

    def __iter__(self) -> Iterator[tuple[int, Fields]]:
        return iter(self.objects.items())

    def column(self, field: str) -> dict[int, str]:
        """The value of one field in each object where it is a string."""
        return {index: value for index, entry in self.objects.items() if type(value := entry.get(field)) is str}

    def registered(self, field: str) -> dict[str, str]:
        """The value of one field in each object, by the object's id."""
        column = self.column(field)
        return {name: column.get(index, "") for name, index in self.first.items()}

    def at(self, index: int, field: str = "") -> str:
        return f"{self.path}[{index}]{'.' if field else ''}{field}"


class Reading:
    def __init__(self, root: Fields) -> None:
        self.root = root
        self.extended = root.get("schemaVersion") == "2.1.0"
        self.status = root.get("status")
        self.packet = fields(root.get("packet"))
        self.bounds = fields(root.get("bounds"))
        self.submission = fields(root.get("managerSubmission"))
        self.outcome = self.status if self.submission.get("decision") == self.status else None
        """The status, if the submission bears it out. Only then can it excuse a missing phase or a passed bound."""
        self.capacity = Rows("$.bounds.nativeCapacityCeilings", self.bounds.get("nativeCapacityCeilings"))
        self.participants = self._rows("participants", "participantId")
        self.positions = self._rows("positions", "positionId")
        self.reviews = self._rows("reviews", "reviewId")
        self.corrections = self._rows("corrections", "ticketId")
        self.beats = self._rows("realityBeats", "beat")
        self.dissent = self._rows("dissent", "dissentId")
        self.claims = self._rows("claims", "claimId")
        self.roles = self.participants.registered("role")

    def has_ended(self, phase: Rows) -> bool:
        """Whether that phase must be whole. A record that closed early may stop anywhere, but skips nothing."""
        if self.outcome not in ("BLOCKED", "REWORK_REQUIRED"):
            return True
        order = [self.positions, self.reviews, self.corrections, self.beats]
        return any(later.size for later in order[order.index(phase) + 1 :])

    def _rows(self, name: str, id_field: str) -> Rows:
        return Rows(f"$.{name}", self.root.get(name), id_field)
