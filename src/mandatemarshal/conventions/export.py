"""A convention as a synthesis record: version 2.0.0 where that loses nothing, else 2.1.0."""

from typing import Any

import msgspec

from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import sealing
from mandatemarshal.conventions.artifacts import Beat, Correction, Position, Review, Submission
from mandatemarshal.conventions.convention import Convention, Dissent, Round, Task
from mandatemarshal.conventions.record_format import ROLES
from mandatemarshal.conventions.table import SEATS

Json = dict[str, Any]

_ROLES: dict[str, str] = dict(zip(SEATS, ROLES, strict=True))
_EXTERNAL = {"accept": "ACCEPTED", "reject": "REJECTED", "revise": "REVISION_REQUESTED"}


def record(convention: Convention) -> Json:
    """The convention as a record. One that is still at work is REWORK_REQUIRED, with its sealed phases only."""
    manager = next((member.name for member in convention.members if member.role == "manager"), None)
    if manager is None:
        raise Refusal("CONVENTION_NOT_SEATED", "a record names its manager, and none was admitted")
    held, charter = convention.sealed_round(), convention.charter
    bound = {"packetSha256": held.packet.digest}
    submitted = held.done(Submission)
    status = "BLOCKED" if convention.phase == "blocked" else submitted[0][1].status if submitted else "REWORK_REQUIRED"
    made = {
        "schemaVersion": "2.0.0",
        "mode": "DESIGN_AUDIT_ONLY",
        "runId": convention.id,
        "status": status,
        "objective": charter.objective,
        "packet": {
            "packetId": f"{convention.id}/packet/{len(convention.superseded) + 1}",
            "repositoryAnchor": held.packet.anchor,
            **bound,
            "fileCount": len(held.packet.files),
            "truthState": "T0_STATIC",
            "runtimeAuthority": "NONE",
            "includedClasses": ["project files", *(["escalation"] if charter.run_id else [])],
            "excludedClasses": ["ignored files in folders", "symbolic links", "runtime evidence"],
        },
        "criteriaDigest": sealing.digest(charter.criteria),
        "authorityBoundary": {
            "managerMaySpawn": False,
            "managerMayApprove": False,
            "recursiveDelegationAllowed": False,
            "externalGateRequired": True,
        },
        "bounds": _bounds(convention),
        "participants": [
            {
                "participantId": member.name,
                "role": _ROLES[member.role],
                "admissionEvidenceRef": f"mandatemarshal:{convention.id}/admission/{member.name}",
            }
            for member in convention.participants
        ],
        "positions": [
            {"positionId": task.id, **_signed(task), **bound, "falsifier": position.falsifier}
            for task, position in held.done(Position)
        ],
        "reviews": [
            {"reviewId": task.id, "reviewerId": task.holder, "positionId": task.subject, **bound}
            | msgspec.to_builtins(review)
            | {"retainedDissent": review.retained_dissent}
            for task, review in held.done(Review)
        ],
        "corrections": [
            {"ticketId": task.id, "authorId": task.holder, **bound}
            | msgspec.to_builtins(correction)
            | {"dissent": correction.dissent, "attempt": 1}
            | dict.fromkeys(("createsRole", "createsAuthority", "createsRuntimeAction"), False)
            for task, correction in held.done(Correction)
        ],
        "realityBeats": [
            {"beat": task.role.upper(), **_signed(task), **bound}
            | {"decision": beat.decision, "falsifiers": beat.falsifiers}
            for task, beat in held.done(Beat)
        ],
        "dissent": [_dissent(convention, item) for item in convention.dissent],
        "managerSubmission": {
            "managerId": manager,
            **bound,
            "candidateDigest": submitted[0][0].digest if submitted else sealing.digest(None),
            "referencedDissentIds": [item.id for item in convention.dissent],  # S4: all of it, whatever was answered.
            "decision": status,
        },
        "externalDecisionRef": held.decision.reference if held.decision else None,
        "claims": [
            {
                "claimId": name,
                "truthLabel": claim.truth_label,
                "statement": claim.statement,
                "evidenceRefs": claim.evidence_refs,
                "missingDynamicEvidence": claim.missing_dynamic_evidence,
            }
            for name, claim in held.claims().items()
        ],
    }
    repeated = len(convention.rounds) > 1 or any(task.attempts > 1 for task in convention.round.tasks)
    if repeated or convention.superseded or held.decision or not submitted:
        _extend(made, convention)
    return made


def _extend(made: Json, convention: Convention) -> None:
    made["schemaVersion"] = "2.1.0"
    made["packet"] |= {"digestAlgorithm": "sha256", "supersededSha256": convention.superseded}
    for item, unit in zip(made["bounds"]["nativeCapacityCeilings"], convention.charter.bounds.ceilings, strict=True):
        item["used"] = convention.spent.get(unit, 0)
    if (decision := convention.round.decision) and decision.verdict in _EXTERNAL:
        made["externalStatus"] = _EXTERNAL[decision.verdict]
    made["rounds"] = [
        {
            "packetSha256": held.packet.digest,
            "outcome": _outcome(convention, held),
            "peakContributors": held.peak,
            "artifacts": [
                {"artifactId": task.id, "participantId": task.holder, "attempts": task.attempts}
                for task in held.tasks
                if task.holder
            ],
        }
        for held in convention.rounds
    ]


def _outcome(convention: Convention, held: Round) -> str:
    if held is convention.round:
        return "OPEN" if convention.live else convention.phase.upper()
    return "REVISION_REQUESTED" if held.decision else "RESEALED"


def _signed(task: Task) -> Json:
    return {"authorId": task.holder, "artifactDigest": task.digest}


def _bounds(convention: Convention) -> Json:
    bounds = convention.charter.bounds
    ceilings = [(*name.rpartition(":")[::2], ceiling) for name, ceiling in bounds.ceilings.items()]
    return {
        "maxRounds": bounds.rounds,
        "maxConcurrentContributors": bounds.concurrent,
        "maxTotalBirths": bounds.births,
        "maxSpawnDepth": 0,
        "maxAttemptsPerArtifact": bounds.attempts,
        "maxCorrectionAttemptsPerTicket": 1,
        "deadline": bounds.deadline,
        "nativeCapacityCeilings": [
            {"resource": resource or "seats", "unit": unit, "ceiling": ceiling} for resource, unit, ceiling in ceilings
        ],
    }


def _dissent(convention: Convention, item: Dissent) -> Json:
    response = convention.response(item)
    return {
        "dissentId": item.id,
        "originatorId": item.originator,
        "packetSha256": item.packet,
        "statementDigest": sealing.digest(item.statement),
        "status": convention.status_of(item),
        "evidenceRefs": [*filter(None, [item.source]), *(response.evidence_refs if response else [])],
    }
