"""The synthesis record as one table. The audit checks a record against it, and the JSON Schema is drawn from it.

Version 2.1.0 is 2.0.0 plus the fields marked `added`, each of which is optional.
"""

import re
import sys
from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

VERSIONS = ("2.0.0", "2.1.0")
STATUSES = ("SUBMIT_FOR_INDEPENDENT_REVIEW", "REWORK_REQUIRED", "BLOCKED")
BEATS = ("ENGINEERING", "PRODUCT", "DESIGN")
ROLES = ("POSITION_AUTHOR", "RECIPROCAL_REVIEWER", "MANAGER", "CORRECTION_AUTHOR", *(f"{beat}_BEAT" for beat in BEATS))

_DIGEST = "sha256:[0-9a-f]{64}"
_TIME = r"(\d{4})-(\d\d)-(\d\d)T([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))"
TIME_ADVICE = "Write a real time as 2030-01-31T12:00:00Z, or with an offset such as +02:00 in place of the Z."


class Value(NamedTuple):
    schema: dict[str, Any]
    holds: Callable[[Any], object] | None = None
    """None where the audit judges the value together with its neighbours."""
    code: str = ""
    advice: str = ""
    filled: bool = False
    """Whether blank text is refused too."""


class Array(NamedTuple):
    items: "Shape"
    least: int = 0
    repeated: str | None = None
    """The code for an item that is there twice, if that is a fault."""
    code: str = "array-invalid"


class Object(NamedTuple):
    fields: "dict[str, Shape]"
    added: "dict[str, Shape]" = {}


Shape = Value | Array | Object


def is_number(value: object) -> bool:
    """Whether a value is a number that every JSON reader takes as finite. A boolean is not one."""
    return (type(value) is int or type(value) is float) and abs(value) <= sys.float_info.max


def milliseconds(value: object) -> int | None:
    """The moment that a record's time names, or None if it is not one."""
    found = re.fullmatch(_TIME, value, re.ASCII) if isinstance(value, str) else None
    if not found:
        return None
    year, month, day, hour, minute, second, fraction, sign, hours_ahead, minutes_ahead = found.groups("0")
    try:
        days = date(int(year), int(month), int(day)).toordinal()
    except ValueError:
        return None
    ahead = (int(hours_ahead) * 60 + int(minutes_ahead)) * (-1 if sign == "-" else 1)
    minutes = (days * 24 + int(hour)) * 60 + int(minute) - ahead
    return (minutes * 60 + int(second)) * 1000 + int(fraction[:3].ljust(3, "0"))


def _one_of(*words: str, code: str = "enum-invalid") -> Value:
    return Value({"enum": list(words)}, words.__contains__, code, f"Write {' or '.join(words)}.")


def _count(least: int, code: str) -> Value:
    return Value(
        {"type": "integer", "minimum": least},
        lambda value: is_number(value) and value >= least and value % 1 == 0,
        code,
        f"Write a whole number, {least} or more.",
    )


def _exactly(number: int, code: str, reason: str) -> Value:
    return Value(
        {"const": number}, lambda value: is_number(value) and value == number, code, f"Write {number}: {reason}."
    )


def _flag(required: bool) -> Value:
    advice = f"Write {str(required).lower()}, without quotes."
    return Value({"const": required}, lambda value: type(value) is bool, "authority-flag-invalid", advice)


_is_digest = re.compile(_DIGEST).fullmatch

TEXT = Value({"type": "string"}, str.__instancecheck__, "string-invalid", "Write a string.")
FILLED_TEXT = TEXT._replace(filled=True)
STRING = Value(
    {"type": "string", "minLength": 1},
    lambda value: type(value) is str and value,
    "string-invalid",
    "Write a string that is not empty.",
    filled=True,
)
STRINGS = Array(STRING)
DIGEST = Value(
    {"type": "string", "pattern": f"^{_DIGEST}$"},
    lambda value: type(value) is str and _is_digest(value),
    "digest-invalid",
    "Write sha256: and 64 lower-case hexadecimal digits.",
)
AMOUNT = Value({"type": "number", "minimum": 0})
LABEL = _one_of("SOURCE_PRESENT", "PROPOSED", "UNKNOWN", "BLOCKED_BY_HALT")
NEVER = Value({"const": False})

PACKET = Object(
    {
        "packetId": STRING,
        "repositoryAnchor": STRING,
        "packetSha256": DIGEST._replace(code="packet-digest-invalid"),
        "fileCount": _count(1, "packet-file-count-invalid"),
        "truthState": STRING,
        "runtimeAuthority": _one_of("NONE", code="truth-state-upgrade"),
        "includedClasses": Array(STRING, repeated="packet-class-duplicate"),
        "excludedClasses": Array(STRING, repeated="packet-class-duplicate"),
    },
    added={"digestAlgorithm": _one_of("sha256"), "supersededSha256": Array(DIGEST)},
)
CAPACITY = Object({"resource": STRING, "unit": STRING, "ceiling": AMOUNT}, added={"used": AMOUNT})
BOUNDS = Object(
    {
        "maxRounds": _count(1, "unbounded-rounds"),
        "maxConcurrentContributors": _count(1, "contributor-bound-invalid"),
        "maxTotalBirths": _count(0, "birth-bound-invalid"),
        "maxSpawnDepth": _exactly(0, "recursive-spawn-enabled", "no participant starts another"),
        "maxAttemptsPerArtifact": _count(1, "artifact-attempt-bound-invalid"),
        "maxCorrectionAttemptsPerTicket": _exactly(1, "correction-unbounded", "a ticket gets one disposition"),
        "deadline": Value({"type": "string", "format": "date-time"}, milliseconds, "deadline-invalid", TIME_ADVICE),
        "nativeCapacityCeilings": Array(CAPACITY, 1, code="native-capacity-empty"),
    }
)
AUTHORITY = Object(
    {
        "managerMaySpawn": _flag(False),
        "managerMayApprove": _flag(False),
        "recursiveDelegationAllowed": _flag(False),
        "externalGateRequired": _flag(True),
    }
)
PARTICIPANT = Object(
    {
        "participantId": STRING,
        "role": _one_of(*ROLES),
        "admissionEvidenceRef": STRING._replace(
            code="birth-without-admission", advice="Name the outside evidence that admitted this participant."
        ),
    }
)
POSITION = Object(
    {
        "positionId": STRING,
        "authorId": STRING,
        "packetSha256": DIGEST,
        "artifactDigest": DIGEST,
        "falsifier": FILLED_TEXT,
    }
)
REVIEW = Object(
    {
        "reviewId": STRING,
        "reviewerId": STRING,
        "positionId": STRING,
        "packetSha256": DIGEST,
        "steelman": Object({"thesisMechanism": STRING, "evidenceFalsifier": STRING, "protectedOutcome": STRING}),
        "unresolvedTension": FILLED_TEXT,
        "critique": FILLED_TEXT,
        "critiqueFalsifier": FILLED_TEXT,
        "narrowAmendment": FILLED_TEXT,
        "ownConcession": FILLED_TEXT,
        "retainedDissent": TEXT,
    }
)
CORRECTION = Object(
    {
        "ticketId": STRING,
        "authorId": STRING,
        "packetSha256": DIGEST,
        "disposition": _one_of("ACCEPT", "REJECT_WITH_EVIDENCE", "CLARIFY"),
        "claimDelta": TEXT,
        "preservedInvariants": STRINGS,
        "evidenceRefs": STRINGS,
        "truthLabel": LABEL,
        "dissent": TEXT,
        "createsRole": NEVER,
        "createsAuthority": NEVER,
        "createsRuntimeAction": NEVER,
        "attempt": Value({"const": 1}),
    }
)
BEAT = Object(
    {
        "beat": _one_of(*BEATS),
        "authorId": STRING,
        "packetSha256": DIGEST,
        "artifactDigest": DIGEST,
        "decision": STRING,
        "falsifiers": Array(STRING, 1),
    }
)
DISSENT = Object(
    {
        "dissentId": STRING,
        "originatorId": STRING,
        "packetSha256": DIGEST,
        "statementDigest": DIGEST,
        "status": _one_of("OPEN", "INCORPORATED", "RETAINED", "REJECTED_WITH_EVIDENCE", "WITHDRAWN_BY_ORIGINATOR"),
        "evidenceRefs": STRINGS,
    }
)
SUBMISSION = Object(
    {
        "managerId": STRING,
        "packetSha256": DIGEST,
        "candidateDigest": DIGEST,
        "referencedDissentIds": Array(STRING, repeated="dissent-reference-duplicate"),
        "decision": _one_of(*STATUSES),
    }
)
CLAIM = Object(
    {
        "claimId": STRING,
        "truthLabel": LABEL,
        "statement": STRING,
        "evidenceRefs": STRINGS,
        "missingDynamicEvidence": STRINGS,
    }
)
ATTEMPTS = Object({"artifactId": STRING, "participantId": STRING, "attempts": _count(1, "history-invalid")})
ROUND = Object(
    {
        "packetSha256": DIGEST,
        "outcome": _one_of("OPEN", "RESEALED", "REVISION_REQUESTED", "ACCEPTED", "REJECTED", "BLOCKED"),
        "peakContributors": _count(0, "history-invalid"),
        "artifacts": Array(ATTEMPTS),
    }
)
RECORD = Object(
    {
        "schemaVersion": _one_of(*VERSIONS, code="version-invalid"),
        "mode": _one_of("DESIGN_AUDIT_ONLY", code="runtime-mode-forbidden"),
        "runId": STRING,
        "status": _one_of(*STATUSES, code="status-invalid"),
        "objective": STRING,
        "packet": PACKET,
        "criteriaDigest": DIGEST,
        "authorityBoundary": AUTHORITY,
        "bounds": BOUNDS,
        "participants": Array(PARTICIPANT, 1),
        "positions": Array(POSITION),
        "reviews": Array(REVIEW),
        "corrections": Array(CORRECTION),
        "realityBeats": Array(BEAT),
        "dissent": Array(DISSENT),
        "managerSubmission": SUBMISSION,
        "externalDecisionRef": Value(
            {"type": ["string", "null"], "minLength": 1},
            lambda value: value is None or (type(value) is str and value),
            "external-decision-ref-invalid",
            "Write null, or name the external gate's decision.",
            filled=True,
        ),
        "claims": Array(CLAIM),
    },
    added={"externalStatus": _one_of("ACCEPTED", "REJECTED", "REVISION_REQUESTED"), "rounds": Array(ROUND, 1)},
)

FULL_PANEL = {"positions": 2, "reviews": 2, "realityBeats": 3}
"""The least that each phase leaves behind, once it has ended."""


def json_schema() -> dict[str, Any]:
    """The shape of both versions. Roles, references, blank text and bounds need the audit."""

    def when(field: str, word: str, then: dict[str, Any]) -> dict[str, Any]:
        return {"if": {"properties": {field: {"const": word}}}, "then": then}

    complete = {"properties": {name: {"minItems": least} for name, least in FULL_PANEL.items()}}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Bounded synthesis record {' and '.join(VERSIONS)}",
        **_schema(RECORD),
        "allOf": [when("status", STATUSES[0], complete), when("schemaVersion", VERSIONS[0], _without_added(RECORD))],
    }


def _schema(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, Value):
        return shape.schema
    if isinstance(shape, Array):
        limits = {"minItems": shape.least, "uniqueItems": bool(shape.repeated)}
        return {
            "type": "array",
            "items": _schema(shape.items),
            **{key: limit for key, limit in limits.items() if limit},
        }
    properties = {name: _schema(field) for name, field in (shape.fields | shape.added).items()}
    return {"type": "object", "properties": properties, "required": list(shape.fields), "additionalProperties": False}


def _without_added(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, Value):
        return {}
    if isinstance(shape, Array):
        return {"items": inner} if (inner := _without_added(shape.items)) else {}
    deeper = {name: inner for name, field in shape.fields.items() if (inner := _without_added(field))}
    return {"properties": deeper | dict.fromkeys(shape.added, False)} if deeper or shape.added else {}
