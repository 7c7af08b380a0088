"""The audit: one change to the published example gives the finding that names it."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mandatemarshal.conventions import audit, record_format

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "examples/convention/record.json").read_text()
CLOCK = "2027-01-01T00:00:00Z"
OTHER = "sha256:" + "f" * 64
GONE = object()


def changed(changes):
    """The example with a value at each dotted path. `@path` copies another value, and `+` appends."""
    record = json.loads(EXAMPLE)

    def at(path):
        value = record
        for key in filter(None, path.split(".")):
            value = value[int(key) if key.isdigit() else key]
        return value

    for path, value in changes.items():
        parent, _, key = path.rpartition(".")
        given = json.loads(json.dumps(at(value[1:]))) if str(value).startswith("@") else value
        if key == "+":
            at(parent).append(given)
        elif value is GONE:
            del at(parent)[int(key) if key.isdigit() else key]
        else:
            at(parent)[int(key) if key.isdigit() else key] = given
    return record


def codes(changes, clock=CLOCK):
    return {finding.code for finding in audit.audit(changed(changes), clock)}


OLDER = {"schemaVersion": "2.0.0"} | dict.fromkeys(
    [
        "rounds",
        "externalStatus",
        "packet.digestAlgorithm",
        "packet.supersededSha256",
        "bounds.nativeCapacityCeilings.0.used",
    ],
    GONE,
)
CLOSED = OLDER | {"status": "BLOCKED", "managerSubmission.decision": "BLOCKED"}
FAULTS = [
    ("shape-invalid", {"reviews.0.steelman": []}),
    ("required-field-missing", {"objective": GONE}),
    ("unknown-field", {"schemaVersion": "2.0.0"}),
    ("string-invalid", {"runId": ""}),
    ("enum-invalid", {"claims.0.truthLabel": "TRUE"}),
    ("digest-invalid", {"criteriaDigest": OTHER + "\n"}),
    ("array-invalid", {"realityBeats.0.falsifiers": []}),
    ("version-invalid", {"schemaVersion": 2}),
    ("runtime-mode-forbidden", {"mode": "LIVE"}),
    ("status-invalid", {"status": "ACCEPTED"}),
    ("external-decision-ref-invalid", {"externalDecisionRef": 0}),
    ("packet-digest-invalid", {"packet.packetSha256": "abc"}),
    ("packet-file-count-invalid", {"packet.fileCount": True}),
    ("packet-class-duplicate", {"packet.includedClasses.+": "@packet.includedClasses.0"}),
    ("packet-class-conflict", {"packet.excludedClasses.+": "@packet.includedClasses.0"}),
    ("packet-superseded", {"packet.supersededSha256.+": "@packet.packetSha256"}),
    ("packet-digest-mismatch", {"packet.supersededSha256.+": OTHER, "positions.0.packetSha256": OTHER}),
    ("truth-state-upgrade", {"packet.runtimeAuthority": "SOME"}),
    ("truth-state-upgrade", {"claims.0.evidenceRefs": []}),
    ("authority-flag-invalid", {"authorityBoundary.managerMaySpawn": 0}),
    ("manager-runtime-spawn-authority", {"authorityBoundary.recursiveDelegationAllowed": True}),
    ("manager-self-approval", {"authorityBoundary.externalGateRequired": False}),
    ("unbounded-rounds", {"bounds.maxRounds": 2.5}),
    ("unbounded-rounds", {"bounds.maxRounds": 10**400}),
    ("contributor-bound-invalid", {"bounds.maxConcurrentContributors": 0}),
    ("birth-bound-invalid", {"bounds.maxTotalBirths": -1}),
    ("birth-bound-exceeded", {"bounds.maxTotalBirths": 8}),
    ("recursive-spawn-enabled", {"bounds.maxSpawnDepth": 1}),
    ("artifact-attempt-bound-invalid", {"bounds.maxAttemptsPerArtifact": "2"}),
    ("correction-unbounded", {"bounds.maxCorrectionAttemptsPerTicket": 2}),
    ("deadline-invalid", {"bounds.deadline": "2031-02-29T00:00:00Z"}),
    ("deadline-not-after-fixture-clock", OLDER | {"bounds.deadline": "2027-01-01T01:00:00.0009+01:00"}),
    ("deadline-not-after-fixture-clock", OLDER | {"status": "BLOCKED", "bounds.deadline": CLOCK}),
    ("native-capacity-empty", {"bounds.nativeCapacityCeilings": []}),
    ("native-capacity-invalid", {"bounds.nativeCapacityCeilings.0.ceiling": -1}),
    ("native-capacity-exceeded", {"bounds.nativeCapacityCeilings.0.ceiling": 1}),
    ("native-capacity-duplicate", {"bounds.nativeCapacityCeilings.+": "@bounds.nativeCapacityCeilings.0"}),
    *((f"{kind}-duplicate", {f"{kind}s.+": f"@{kind}s.0"}) for kind in ("participant", "position", "review", "claim")),
    ("correction-duplicate", {"corrections.+": "@corrections.0"}),
    ("dissent-duplicate", {"dissent.+": "@dissent.0"}),
    ("participant-lookalike", {"participants.1.participantId": " MANAGER-1"}),
    ("correction-lookalike", {"corrections.+": "@corrections.0", "corrections.1.ticketId": "t1"}),
    ("birth-without-admission", {"participants.0.admissionEvidenceRef": ""}),
    ("admission-not-external", {"participants.1.admissionEvidenceRef": "@managerSubmission.candidateDigest"}),
    ("external-decision-not-external", {"externalDecisionRef": "Manager-1"}),
    ("external-status-unsupported", {"externalDecisionRef": None}),
    ("manager-count-invalid", {"participants.1.role": "MANAGER"}),
    ("position-role-invalid", {"positions.0.authorId": "manager-1"}),
    ("position-authors-not-distinct", {"positions.0.authorId": "@positions.1.authorId"}),
    ("artifact-not-independent", {"realityBeats.2.artifactDigest": "@realityBeats.0.artifactDigest"}),
    ("steelmanning-incomplete", {"reviews.0.steelman.protectedOutcome": "\ufeff"}),
    ("blank-text", {"reviews.0.narrowAmendment": "\u3164\u200d\u2065\U000e0fff"}),
    ("blank-text", {"corrections.0.claimDelta": ""}),
    ("reciprocal-review-target-missing", {"reviews.0.positionId": "P9"}),
    ("reciprocal-review-not-independent", {"reviews.0.reviewerId": "author-1"}),
    ("reciprocal-review-missing", CLOSED | {"reviews.1": GONE}),
    ("correction-broadens-scope", {"corrections.0.attempt": 2}),
    ("correction-role-invalid", {"corrections.0.authorId": "author-1"}),
    ("correction-without-source", {"corrections.0.truthLabel": "SOURCE_PRESENT", "corrections.0.evidenceRefs": []}),
    ("rejection-without-evidence", {"dissent.0.status": "REJECTED_WITH_EVIDENCE", "dissent.0.evidenceRefs": []}),
    ("reality-beat-duplicate", {"realityBeats.0.beat": "DESIGN"}),
    ("reality-beat-not-fresh", {"realityBeats.0.authorId": "corrector-1"}),
    ("reality-beat-role-invalid", {"realityBeats.0.authorId": "nobody"}),
    ("reality-beat-author-duplicate", {"realityBeats.0.authorId": "design-1"}),
    ("reality-beat-missing", {"realityBeats.0": GONE}),
    ("dissent-originator-missing", {"dissent.0.originatorId": "nobody"}),
    ("dissent-not-recorded", {"dissent.0.evidenceRefs": []}),
    ("dissent-not-recorded", OLDER | {"dissent": []}),
    ("dissent-not-durable", {"managerSubmission.referencedDissentIds": []}),
    ("dissent-reference-invalid", {"managerSubmission.referencedDissentIds.+": "D9"}),
    ("dissent-reference-duplicate", {"managerSubmission.referencedDissentIds.+": "D1"}),
    ("manager-submission-role-invalid", {"managerSubmission.managerId": "author-1"}),
    ("submission-status-mismatch", {"managerSubmission.decision": "BLOCKED"}),
    ("blocked-claim-promoted", {"claims.1.missingDynamicEvidence": []}),
    ("dynamic-claim-upgraded", {"claims.0.missingDynamicEvidence": ["A load test"]}),
    ("round-bound-exceeded", {"rounds.+": "@rounds.0", "bounds.maxRounds": 1}),
    ("contributor-bound-exceeded", {"rounds.0.peakContributors": 4}),
    ("artifact-attempt-bound-exceeded", {"rounds.0.artifacts.0.attempts": 3}),
    ("history-invalid", {"rounds.0.packetSha256": OTHER}),
    ("history-invalid", {"rounds.0.packetSha256": OTHER, "packet.supersededSha256.+": OTHER}),
    ("history-invalid", {"rounds.0.outcome": "REJECTED"}),
    ("history-invalid", {"rounds.0.outcome": "BLOCKED", "externalStatus": GONE}),
    ("history-invalid", {"rounds.+": "@rounds.0"}),
    ("history-invalid", {"rounds.0.artifacts.+": "@rounds.0.artifacts.0"}),
    ("history-invalid", {"rounds.0.artifacts.0.participantId": "manager-1"}),
    ("reality-beat-not-fresh", {"rounds.+": "@rounds.0", "rounds.0.outcome": "RESEALED"}),
]


@pytest.mark.parametrize(("code", "changes"), FAULTS, ids=[code for code, _ in FAULTS])
def test_each_fault_has_its_code(code, changes):
    assert code in codes(changes)


@pytest.mark.parametrize(
    "changes",
    [
        OLDER,
        {"bounds.maxRounds": 3.0, "objective": "設計"},
        {"packet.excludedClasses.+": "Project Files"},
        CLOSED | {"bounds.deadline": "1999-01-01T00:00:00Z"},
        CLOSED | {"realityBeats.2": GONE},
        CLOSED | {"realityBeats": [], "corrections": [], "reviews": [], "positions.1": GONE},
    ],
)
def test_a_sound_record_is_valid_even_if_it_closed_early_or_late(changes):
    assert codes(changes) == set()


def test_a_bad_clock_is_a_finding():
    assert codes({}, "2027-01-01") == {"fixture-clock-invalid"}


def paths(value, at=""):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield f"{at}{key}"
        yield from paths(inner, f"{at}{key}.")


@given(st.sampled_from(list(paths(json.loads(EXAMPLE)))), st.sampled_from([[[]], {"x": {}}, [{"x": []}], -1.5]))
def test_any_wrong_type_is_a_finding_with_a_message(path, value):
    findings = audit.audit(changed({path: value}), CLOCK)
    assert findings and all(finding.message and finding.path.startswith("$") for finding in findings)


def test_the_published_schema_is_the_real_one():
    assert json.loads((ROOT / "schemas/synthesis-record.schema.json").read_text()) == record_format.json_schema()


def test_the_digest_is_checked_against_real_files(tmp_path):
    assert audit.audit(changed({}), folder=str(ROOT / "examples/convention/packet")) == []
    (tmp_path / "load.md").write_text("Other evidence.")
    assert [finding.code for finding in audit.audit(changed({}), folder=str(tmp_path))] == ["packet-files-mismatch"]


@pytest.mark.parametrize(
    ("content", "cause"), [('{"mode": 1, "mode": 2}', "'mode'"), ("[NaN]", "NaN"), ("[" * 9999, "deep")]
)
def test_an_unreadable_record_exits_2(machine, content, cause):
    done = machine.run("synthesis", "audit", "-", stdin=content)
    assert (done.returncode, done.stdout) == (2, "") and cause in json.loads(done.stderr)["error"]


def test_a_record_saved_on_windows_is_valid_and_the_unjudged_deadline_is_said(machine):
    machine.write({"record.json": EXAMPLE.replace("\n", "\r\n").encode("utf-16")})
    assert "deadline was not judged" in machine.json("synthesis", "audit", "record.json")["notes"][0]
