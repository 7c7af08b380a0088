"""The audit's rules about who did what: roles, reviews, corrections, beats, dissent and claims (S2, S4)."""

from collections.abc import Iterator

from mandatemarshal.conventions.reading import Reading, Rows, entries, says_something, string, strings
from mandatemarshal.conventions.record_format import BEATS, FULL_PANEL, is_number
from mandatemarshal.conventions.shape import AuditFinding, blank_text
from mandatemarshal.conventions.wording import WHITE_SPACE, folded

_CITE = "Cite the evidence in evidenceRefs"


def identities(record: Reading) -> Iterator[AuditFinding]:
    for kind, rows in (
        ("participant", record.participants),
        ("position", record.positions),
        ("review", record.reviews),
        ("correction", record.corrections),
        ("reality-beat", record.beats),
        ("dissent", record.dissent),
        ("claim", record.claims),
    ):
        for index, name in rows.ids.items():
            if name and rows.first[name] != index:
                advice = f"Keep one entry for each {rows.id_field}; {rows.at(rows.first[name])} has this one."
                yield AuditFinding(f"{kind}-duplicate", rows.at(index, rows.id_field), advice)
    for kind, rows in (("participant", record.participants), ("correction", record.corrections)):
        spelled: dict[str, str] = {}
        for index, name in rows.ids.items():
            if spelled.setdefault(folded(name), name) != name:
                advice = "Choose an id that differs from the others by more than letter case or white space."
                yield AuditFinding(f"{kind}-lookalike", rows.at(index, rows.id_field), advice)
    written: dict[str, tuple[Rows, int]] = {}
    for rows in (record.positions, record.beats):
        for index, digest in rows.column("artifactDigest").items():
            if digest in written:
                advice = f"Give this author's own work; {Rows.at(*written[digest])} has the same digest."
                yield AuditFinding("artifact-not-independent", rows.at(index, "artifactDigest"), advice)
            else:
                written[digest] = rows, index


def phases(record: Reading) -> Iterator[AuditFinding]:
    for rows, least in zip((record.positions, record.reviews, record.beats), FULL_PANEL.values(), strict=True):
        if rows.size < least and record.has_ended(rows):
            advice = f"Give at least {least}. Only a BLOCKED or REWORK_REQUIRED record may end before this phase does."
            yield AuditFinding("array-invalid", rows.path, advice)


def positions(record: Reading) -> Iterator[AuditFinding]:
    rows = record.positions
    yield from _in_role(record, rows, "authorId", "POSITION_AUTHOR", "position-role-invalid")
    if len(set(rows.registered("authorId").values())) < 2 and (rows.size > 1 or record.has_ended(rows)):
        yield AuditFinding(
            "position-authors-not-distinct", rows.path, "Give positions by at least two different authors."
        )


def reviews(record: Reading) -> Iterator[AuditFinding]:
    rows = record.reviews
    authors = record.positions.registered("authorId")
    reviewers, targets = rows.column("reviewerId"), rows.column("positionId")
    for index, review in rows:
        reviewer, target = reviewers.get(index, ""), targets.get(index, "")
        if target not in authors:
            yield AuditFinding(
                "reciprocal-review-target-missing", rows.at(index, "positionId"), "Name one of the positions."
            )
        if record.roles.get(reviewer) != "RECIPROCAL_REVIEWER" or authors.get(target) == reviewer:
            advice = "Name a RECIPROCAL_REVIEWER who did not write this position."
            yield AuditFinding("reciprocal-review-not-independent", rows.at(index, "reviewerId"), advice)
        if type(steelman := review.get("steelman")) is dict:
            for part in steelman.values():
                if type(part) is not str or not (part[:1].isalnum() or part.strip(WHITE_SPACE)):
                    advice = "State the position's thesis, evidence and protected outcome before criticising it."
                    yield AuditFinding("steelmanning-incomplete", rows.at(index, "steelman"), advice)
                    break
    if record.has_ended(rows):
        for name in authors.keys() - targets.values():
            yield AuditFinding("reciprocal-review-missing", f"$.positions.{name}", "Add a review of this position.")


def corrections(record: Reading) -> Iterator[AuditFinding]:
    rows = record.corrections
    yield from _in_role(record, rows, "authorId", "CORRECTION_AUTHOR", "correction-role-invalid")
    for index, correction in rows:
        flags = [correction.get(f"creates{what}") for what in ("Role", "Authority", "RuntimeAction")]
        attempt = correction.get("attempt")
        if any(flag is not False for flag in flags) or not (is_number(attempt) and attempt == 1):
            advice = "Set the three creates flags to false and attempt to 1: a correction answers one ticket, once."
            yield AuditFinding("correction-broadens-scope", rows.at(index), advice)
        disposition = correction.get("disposition")
        if disposition == "ACCEPT" and not says_something(correction.get("claimDelta")):
            yield blank_text(rows.at(index, "claimDelta"))
        if not entries(correction.get("evidenceRefs")):
            if disposition == "REJECT_WITH_EVIDENCE":
                yield AuditFinding("rejection-without-evidence", rows.at(index), f"{_CITE}.")
            if correction.get("truthLabel") == "SOURCE_PRESENT":
                yield AuditFinding("correction-without-source", rows.at(index), f"{_CITE}, or label it PROPOSED.")


def beats(record: Reading) -> Iterator[AuditFinding]:
    rows = record.beats
    involved = {
        *record.positions.column("authorId").values(),
        *record.reviews.column("reviewerId").values(),
        *record.corrections.column("authorId").values(),
        *(name for name, role in record.roles.items() if role == "MANAGER"),
    }
    seen = set()
    for index, beat in rows:
        path, author, kind = rows.at(index, "authorId"), string(beat.get("authorId")), beat.get("beat")
        if author in involved:
            yield AuditFinding(
                "reality-beat-not-fresh", path, "Name someone who has done nothing else in the convention."
            )
        if record.roles.get(author) != (f"{kind}_BEAT" if kind in BEATS else None):
            yield AuditFinding(
                "reality-beat-role-invalid", path, "Name the participant who was admitted for this beat."
            )
        if author in seen:
            yield AuditFinding("reality-beat-author-duplicate", path, "Name a different person for each beat.")
        seen.add(author)
    if rows.size >= len(BEATS) or record.has_ended(rows):
        for kind in set(BEATS) - rows.first.keys():
            yield AuditFinding("reality-beat-missing", f"{rows.path}.{kind}", f"Add the {kind} beat.")


def dissent(record: Reading) -> Iterator[AuditFinding]:
    rows = record.dissent
    for index, item in rows:
        if string(item.get("originatorId")) not in record.roles:
            yield AuditFinding("dissent-originator-missing", rows.at(index, "originatorId"), "Name a participant.")
        if item.get("status") == "REJECTED_WITH_EVIDENCE" and not entries(item.get("evidenceRefs")):
            yield AuditFinding("rejection-without-evidence", rows.at(index), f"{_CITE}, or mark the dissent RETAINED.")
    if rows.size and not record.extended:
        return
    links = {(string(item.get("originatorId")), ref) for _, item in rows for ref in strings(item.get("evidenceRefs"))}
    for source, author, field in (
        (record.reviews, "reviewerId", "retainedDissent"),
        (record.corrections, "authorId", "dissent"),
    ):
        for index, item in source:
            if says_something(item.get(field)) and (string(item.get(author)), source.ids.get(index)) not in links:
                advice = f"Add an entry to $.dissent from this {author}, with this {source.id_field} in evidenceRefs."
                yield AuditFinding("dissent-not-recorded", source.at(index, field), advice)


def submission(record: Reading) -> Iterator[AuditFinding]:
    path, made = "$.managerSubmission", record.submission
    if list(record.roles.values()).count("MANAGER") != 1:
        yield AuditFinding("manager-count-invalid", "$.participants", "List exactly one MANAGER.")
    if record.roles.get(string(made.get("managerId"))) != "MANAGER":
        yield AuditFinding("manager-submission-role-invalid", f"{path}.managerId", "Name the MANAGER.")
    if made.get("decision") != record.status:
        yield AuditFinding("submission-status-mismatch", f"{path}.decision", "Make this and $.status the same.")
    path += ".referencedDissentIds"
    cited = list(map(string, entries(made.get("referencedDissentIds"))))
    statuses = record.dissent.registered("status")
    for name in statuses.keys() - cited:
        if statuses[name] in ("OPEN", "RETAINED"):
            yield AuditFinding("dissent-not-durable", path, f"Add {name!r}: that dissent still stands.")
    for name in cited:
        if name not in statuses:
            yield AuditFinding("dissent-reference-invalid", path, f"Remove {name!r}, or add it to $.dissent.")


def claims(record: Reading) -> Iterator[AuditFinding]:
    for index, claim in record.claims:
        path, label = record.claims.at(index), claim.get("truthLabel")
        lacks_a_run = entries(claim.get("missingDynamicEvidence"))
        if label == "SOURCE_PRESENT" and not entries(claim.get("evidenceRefs")):
            yield AuditFinding("truth-state-upgrade", path, f"{_CITE}, or label it PROPOSED.")
        if label == "SOURCE_PRESENT" and lacks_a_run:
            yield AuditFinding(
                "dynamic-claim-upgraded", path, "Label it BLOCKED_BY_HALT while dynamic evidence is missing."
            )
        if label == "BLOCKED_BY_HALT" and not lacks_a_run:
            yield AuditFinding(
                "blocked-claim-promoted", path, "Say in missingDynamicEvidence what would have to be run."
            )


def _in_role(record: Reading, rows: Rows, field: str, role: str, code: str) -> Iterator[AuditFinding]:
    names = rows.column(field)
    for index in rows.objects:
        if record.roles.get(names.get(index, "")) != role:
            yield AuditFinding(code, rows.at(index, field), f"Name a participant whose role is {role}.")
