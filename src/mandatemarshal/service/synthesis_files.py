"""Auditing a synthesis record and sealing a folder. These work on files alone, so they take no `Caller`.

`synthesis audit` has a speed budget, so each function imports only what it needs.
"""

from typing import TYPE_CHECKING, NamedTuple

from mandatemarshal.base import clock

if TYPE_CHECKING:
    from mandatemarshal.conventions.sealing import Seal


class Audit(NamedTuple):
    findings: list[dict[str, str]]
    notes: list[str]
    """What the audit did not judge."""


def audit(file: str, at: str | None = None, packet: str | None = None) -> Audit:
    """Check a record: also its deadline `at` a time or `now`, and its digest against the `packet` folder, if given."""
    from mandatemarshal.conventions import audit, reading

    findings = audit.audit(reading.load(file), clock.stamp() if at == "now" else at, packet)
    caveats = (
        (at is None, "The deadline was not judged; give --clock."),
        (packet is None, "The digest was not checked against files; give --packet."),
        (len(findings) == audit.FINDINGS_LIMIT, "There may be more findings than these."),
        (not findings, "A valid record proves nothing about behaviour at run time."),
    )
    return Audit([finding._asdict() for finding in findings], [note for applies, note in caveats if applies])


def schema() -> object:
    """Return the JSON Schema of a synthesis record."""
    from mandatemarshal.conventions import record_format

    return record_format.json_schema()


def seal(folder: str) -> "Seal":
    """Return the digest of a folder's files."""
    from mandatemarshal.conventions import sealing

    return sealing.seal(folder)
