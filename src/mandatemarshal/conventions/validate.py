"""Reads what a seat hands in, and refuses whatever its role may not say. Nothing is changed here."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from mandatemarshal.base import documents, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions.artifacts import (
    Artifact,
    Beat,
    Claim,
    Correction,
    Extraction,
    Position,
    Review,
    Submission,
)
from mandatemarshal.conventions.convention import Convention, Task
from mandatemarshal.conventions.wording import is_blank

INVALID = "CONVENTION_ARTIFACT_INVALID"
SIZE_LIMIT = 100_000


def read(convention: Convention, task: Task, document: object) -> Artifact:
    try:
        cleaned = _cleaned(document)
        if len(json.dumps(cleaned, ensure_ascii=False)) > SIZE_LIMIT:
            raise Refusal(INVALID, f"{task.id} is over the limit of {SIZE_LIMIT:,} characters", "Shorten it.")
        artifact = documents.convert(cleaned, task.kind, task.id, INVALID)
    except RecursionError as error:
        raise Refusal(INVALID, f"{task.id} is nested too deeply") from error
    if faults := list(_faults(convention, artifact)):
        raise Refusal(INVALID, f"{task.id}: {'; '.join(faults[:10])}", "Put that right.")
    return artifact


def dissent_in(task: Task, document: object) -> str:
    """The dissent in what was handed in, however wrong the rest of it is. Empty if there is none."""
    if not isinstance(document, dict) or not issubclass(task.kind, Review | Correction | Beat):
        return ""
    said = (words for key, words in document.items() if documents.folded(str(key)) in ("dissent", "retaineddissent"))
    return next((_cleaned(words[:SIZE_LIMIT]) for words in said if isinstance(words, str) and not is_blank(words)), "")


def quoted(document: object) -> str | None:
    """A refused answer as it is stored: JSON without secrets, cut to the limit. None if there is nothing to quote."""
    if not document or documents.is_too_deep(document):
        return None
    return text.opening(text.storable(json.dumps(_cleaned(document), ensure_ascii=False, default=str)), SIZE_LIMIT)


def statement(words: str, what: str) -> str:
    """Free text as it is stored."""
    if is_blank(words) or len(words) > SIZE_LIMIT:
        raise Refusal("CONVENTION_TEXT_INVALID", f"{what} is blank, or over {SIZE_LIMIT:,} characters")
    return str(_cleaned(words))


def _cleaned(value: Any) -> Any:
    """A value without its secrets (T5), and with invisible text made empty so that it counts as missing."""
    if isinstance(value, str):
        return "" if is_blank(value) else text.redact(text.storable(value)).strip()
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    return [_cleaned(item) for item in value] if isinstance(value, list) else value


def _faults(convention: Convention, artifact: Artifact) -> Iterator[str]:
    files = set(convention.round.packet.files)
    sealed = {task.id for task in convention.sealed_round().tasks}
    citable = files | sealed | {task.id for task in (convention.revised.tasks if convention.revised else ())}
    positions = {task.id for task, _ in convention.round.done(Position)}
    if isinstance(artifact, Beat | Submission):
        for index, claim in enumerate(artifact.claims):
            yield from (f"claims[{index}] {fault}" for fault in _claim_faults(claim, files))
    match artifact:
        case Extraction():
            named = [side.position for conflict in artifact.conflicts for side in conflict.sides]
            yield from _unknown("a conflict's position", named, positions)
            yield from _unknown("a ticket's target", [ticket.target for ticket in artifact.tickets], sealed)
        case Correction():
            if artifact.disposition == "REJECT_WITH_EVIDENCE" and not _cites(artifact.evidence_refs, citable):
                yield "a rejection must cite a packet file or a sealed artifact in evidenceRefs"
            if artifact.truth_label == "SOURCE_PRESENT" and not _cites(artifact.evidence_refs, files):
                yield "SOURCE_PRESENT must cite a packet file in evidenceRefs"
        case Submission():
            yield from _unknown("drawsOn", artifact.draws_on, positions)
            answered = [response.dissent_id for response in artifact.responses]
            yield from _unknown("dissentId", answered, {item.id for item in convention.dissent})
            if len(set(answered)) < len(answered):
                yield "a dissent has two responses"
            for response in artifact.responses:
                if response.status == "REJECTED_WITH_EVIDENCE" and not _cites(response.evidence_refs, citable):
                    yield f"rejecting {response.dissent_id} must cite a packet file or a sealed artifact"


def _claim_faults(claim: Claim, files: set[str]) -> Iterator[str]:
    """What is wrong with a claim's label. Nothing is run here, so a claim about run time is BLOCKED_BY_HALT (S5)."""
    halted = claim.truth_label == "BLOCKED_BY_HALT"
    if (claim.about == "runtime" or claim.missing_dynamic_evidence) and not halted:
        yield "needs evidence from a running system, so its label must be BLOCKED_BY_HALT"
    if halted and not claim.missing_dynamic_evidence:
        yield "must say in missingDynamicEvidence what would have to be run"
    if claim.truth_label == "SOURCE_PRESENT" and not _cites(claim.evidence_refs, files):
        yield "is SOURCE_PRESENT, so it must cite a packet file in evidenceRefs"


def _cites(references: Sequence[str], known: set[str]) -> bool:
    """Whether one of them starts with a known name, which a line number or a remark may follow."""
    names = [reference[:1000].removeprefix("./") for reference in references]
    return any(name[: end.start()] in known for name in names for end in re.finditer(r"[:#,\s]|$", name))


def _unknown(field: str, given: Sequence[str], known: set[str]) -> Iterator[str]:
    for name in given:
        if name not in known:
            yield f"{field} is {name[:40]!r}, but must be one of: {text.listed(sorted(known), 30) or 'none'}"


def schema(task: Task) -> dict[str, Any]:
    """A plain JSON Schema for the task's artifact, with an object at its root."""
    (root,), parts = msgspec.json.schema_components([task.kind])
    top: dict[str, Any] = parts.pop(root["$ref"].rpartition("/")[2])
    return top | {"$defs": parts} if parts else top
