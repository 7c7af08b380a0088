"""The audit's rules about a record's frame: its packet, authority, bounds and external gate (S1, S3, S5)."""

from collections.abc import Iterator
from typing import Any

from mandatemarshal.conventions.reading import Reading, Rows, fields, string, strings
from mandatemarshal.conventions.record_format import STATUSES, TIME_ADVICE, is_number, milliseconds
from mandatemarshal.conventions.shape import AuditFinding
from mandatemarshal.conventions.wording import WHITE_SPACE, folded

_FINAL = ("ACCEPTED", "REJECTED")


def packet(record: Reading) -> Iterator[AuditFinding]:
    digest = string(record.packet.get("packetSha256"))
    superseded = set(strings(record.packet.get("supersededSha256"))) if record.extended else set()
    advice = "Redo this on the sealed packet, and give that packet's digest."
    for rows in (record.positions, record.reviews, record.corrections, record.beats, record.dissent):
        # Dissent outlives the packet on which it was raised (S4). Everything else is redone.
        allowed = {digest, *superseded} if rows is record.dissent else {digest}
        bound = rows.column("packetSha256")
        for index in rows.objects:
            if bound.get(index) not in allowed:
                yield AuditFinding("packet-digest-mismatch", rows.at(index, "packetSha256"), advice)
    if record.submission.get("packetSha256") != digest:
        yield AuditFinding("packet-digest-mismatch", "$.managerSubmission.packetSha256", advice)
    if digest in superseded:
        yield AuditFinding(
            "packet-superseded", "$.packet.supersededSha256", "List earlier digests only, not the packet's."
        )
    included = set(strings(record.packet.get("includedClasses")))
    for name in strings(record.packet.get("excludedClasses")):
        if name in included:
            yield AuditFinding("packet-class-conflict", "$.packet.excludedClasses", f"Include {name!r} or exclude it.")


def authority(record: Reading) -> Iterator[AuditFinding]:
    path = "$.authorityBoundary"
    flags = fields(record.root.get("authorityBoundary"))
    if flags.get("managerMaySpawn") is True or flags.get("recursiveDelegationAllowed") is True:
        advice = "Set managerMaySpawn and recursiveDelegationAllowed to false: a manager starts nobody."
        yield AuditFinding("manager-runtime-spawn-authority", path, advice)
    if flags.get("managerMayApprove") is True or flags.get("externalGateRequired") is not True:
        advice = "Set managerMayApprove to false and externalGateRequired to true: someone else decides."
        yield AuditFinding("manager-self-approval", path, advice)
    inside = {*map(folded, record.roles), folded(string(record.submission.get("candidateDigest")))} - {""}
    advice = "Point to evidence from outside the convention; this names a participant or the candidate."
    for index, evidence in record.participants.column("admissionEvidenceRef").items():
        if folded(evidence) in inside:
            yield AuditFinding("admission-not-external", record.participants.at(index, "admissionEvidenceRef"), advice)
    if folded(string(record.root.get("externalDecisionRef"))) in inside:
        yield AuditFinding("external-decision-not-external", "$.externalDecisionRef", advice)


def bounds(record: Reading) -> Iterator[AuditFinding]:
    if _over(record.participants.size, record.bounds.get("maxTotalBirths")):
        advice = f"There are {record.participants.size} participants. Admit no more than maxTotalBirths."
        yield AuditFinding("birth-bound-exceeded", "$.participants", advice)
    seen = set()
    for index, item in record.capacity:
        path = record.capacity.at(index)
        if not all(is_number(amount) and amount >= 0 for amount in (item.get("ceiling", -1), item.get("used", 0))):
            yield AuditFinding("native-capacity-invalid", path, "Give each amount as a number, 0 or more.")
        if _over(item.get("used"), item.get("ceiling")) and record.outcome != "BLOCKED":
            yield AuditFinding(
                "native-capacity-exceeded", path, "Close the record as BLOCKED: this ceiling was passed."
            )
        key = tuple(string(item.get(name)).strip(WHITE_SPACE) for name in ("resource", "unit"))
        if key in seen:
            yield AuditFinding("native-capacity-duplicate", path, "Give one ceiling for this resource in this unit.")
        seen.add(key)


def deadline(record: Reading, clock: str) -> Iterator[AuditFinding]:
    now, limit = milliseconds(clock), milliseconds(record.bounds.get("deadline"))
    decided = record.extended and record.root.get("externalStatus") in _FINAL
    if now is None:
        yield AuditFinding("fixture-clock-invalid", "$.fixtureEvaluationClock", TIME_ADVICE)
    elif limit is not None and limit <= now and record.outcome != "BLOCKED" and not decided:
        advice = "Close the record as BLOCKED: its deadline is not after the clock."
        yield AuditFinding("deadline-not-after-fixture-clock", "$.bounds.deadline", advice)


def history(record: Reading) -> Iterator[AuditFinding]:
    """Check what only version 2.1.0 records: that the bounds were kept, and what the gate decided."""
    if not record.extended:
        return
    if "externalStatus" in record.root and not record.root.get("externalDecisionRef"):
        yield AuditFinding(
            "external-status-unsupported", "$.externalStatus", "Name the decision in externalDecisionRef."
        )
    if record.root.get("externalStatus") == "ACCEPTED" and record.status != STATUSES[0]:
        yield AuditFinding(
            "external-status-unsupported", "$.externalStatus", "Only a submitted candidate can be accepted."
        )
    rounds = Rows("$.rounds", record.root.get("rounds"))
    if _over(rounds.size, record.bounds.get("maxRounds")):
        yield AuditFinding("round-bound-exceeded", rounds.path, "Hold no more rounds than maxRounds.")
    sealed = {string(record.packet.get("packetSha256")), *strings(record.packet.get("supersededSha256"))}
    beats = set(record.beats.column("authorId").values())
    for index, held in rounds:
        if string(held.get("packetSha256")) not in sealed:
            advice = "Give the packet's digest, or one that it supersedes."
            yield AuditFinding("history-invalid", rounds.at(index, "packetSha256"), advice)
        if _over(held.get("peakContributors"), record.bounds.get("maxConcurrentContributors")):
            advice = "Let no more work at once than maxConcurrentContributors."
            yield AuditFinding("contributor-bound-exceeded", rounds.at(index, "peakContributors"), advice)
        artifacts = Rows(rounds.at(index, "artifacts"), held.get("artifacts"), "artifactId")
        for place, artifact in artifacts:
            if string(artifact.get("participantId")) not in record.roles:
                yield AuditFinding("history-invalid", artifacts.at(place, "participantId"), "Name a participant.")
            if _over(artifact.get("attempts"), record.bounds.get("maxAttemptsPerArtifact")):
                advice = "Allow no more attempts than maxAttemptsPerArtifact."
                yield AuditFinding("artifact-attempt-bound-exceeded", artifacts.at(place, "attempts"), advice)
        if index == rounds.size - 1:
            yield from _last_round(record, rounds, index)
            yield from _writers(artifacts, _authors(record), barred=set())
        else:
            if held.get("outcome") not in ("RESEALED", "REVISION_REQUESTED"):
                advice = "Only a reseal or a revision leads to another round."
                yield AuditFinding("history-invalid", rounds.at(index, "outcome"), advice)
            yield from _writers(artifacts, {}, barred=beats)


def _last_round(record: Reading, rounds: Rows, index: int) -> Iterator[AuditFinding]:
    """Check that the last entry of `rounds` agrees with the rest of the record, which shows that round in full."""
    held = rounds.objects[index]
    outcome, external = held.get("outcome"), record.root.get("externalStatus")
    if outcome != external and (outcome in _FINAL or external in _FINAL):
        yield AuditFinding("history-invalid", rounds.at(index, "outcome"), "Make this agree with externalStatus.")
    elif outcome == "BLOCKED" and record.status != "BLOCKED":
        yield AuditFinding("history-invalid", rounds.at(index, "outcome"), "Make this agree with the record's status.")
    if held.get("packetSha256") in strings(record.packet.get("supersededSha256")):
        yield AuditFinding(
            "history-invalid", rounds.at(index, "packetSha256"), "Redo the last round on the sealed packet."
        )


def _authors(record: Reading) -> dict[str, str]:
    """The author of each of the last round's artifacts, by the artifact's id."""
    authors = record.positions.registered("authorId") | record.reviews.registered("reviewerId")
    return authors | record.corrections.registered("authorId")


def _writers(artifacts: Rows, authors: dict[str, str], barred: set[str]) -> Iterator[AuditFinding]:
    for place, name in artifacts.ids.items():
        writer = artifacts.objects[place].get("participantId")
        if artifacts.first.get(name, place) != place:
            yield AuditFinding(
                "history-invalid", artifacts.at(place), "List each artifact once, with all its attempts."
            )
        elif authors.get(name, writer) != writer:
            yield AuditFinding("history-invalid", artifacts.at(place, "participantId"), f"Name {name}'s own author.")
        elif string(writer) in barred:
            advice = "A beat of the last round has done nothing in an earlier one."
            yield AuditFinding("reality-beat-not-fresh", artifacts.at(place, "participantId"), advice)


def _over(amount: Any, limit: Any) -> bool:
    return is_number(amount) and is_number(limit) and bool(amount > limit)
