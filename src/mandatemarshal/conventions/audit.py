"""Judges a synthesis record, whoever wrote it, in time linear in its size.

A valid record is consistent with itself. That proves nothing about any system at run time (S5).
"""

from collections.abc import Iterator
from itertools import islice

from mandatemarshal.conventions import audit_bounds, audit_panel, shape
from mandatemarshal.conventions.reading import Reading
from mandatemarshal.conventions.shape import AuditFinding

FINDINGS_LIMIT = 100_000

_RULES = (
    audit_bounds.packet,
    audit_bounds.authority,
    audit_bounds.bounds,
    audit_bounds.history,
    audit_panel.identities,
    audit_panel.phases,
    audit_panel.positions,
    audit_panel.reviews,
    audit_panel.corrections,
    audit_panel.beats,
    audit_panel.dissent,
    audit_panel.submission,
    audit_panel.claims,
)


def audit(document: object, clock: str | None = None, folder: str | None = None) -> list[AuditFinding]:
    """What is wrong, by code and path. The deadline is judged only by a `clock`, the digest only with a `folder`."""
    return sorted(islice(_findings(document, clock, folder), FINDINGS_LIMIT))


def _findings(document: object, clock: str | None, folder: str | None) -> Iterator[AuditFinding]:
    if not isinstance(document, dict):
        yield AuditFinding("shape-invalid", "$", "Write the record as one JSON object.")
        return
    record = Reading(document)
    yield from shape.check(document, record.extended)
    for rule in _RULES:
        yield from rule(record)
    if clock is not None:
        yield from audit_bounds.deadline(record, clock)
    if folder is not None:
        from mandatemarshal.conventions.sealing import seal

        sealed = seal(folder)
        for field, real in (("packetSha256", sealed.packet_sha256), ("fileCount", sealed.file_count)):
            if record.packet.get(field) != real:
                advice = f"The files give {real}. Give `packetFolder` of `synthesis status --json`, or reseal."
                yield AuditFinding("packet-files-mismatch", f"$.packet.{field}", advice)
