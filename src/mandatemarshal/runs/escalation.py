"""Escalations: an investigated conflict, with options, which only the Owner answers (R6)."""

from collections.abc import Sequence
from typing import Literal

from mandatemarshal.base import documents, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document, Filled, Record

INVALID = "RUN_RECEIPT_ESCALATION_INVALID"
BLOCKED = "RUN_RECEIPT_IMPLEMENTER_BLOCKED"
Decision = Literal["continue", "fix", "abort"]
Source = Literal["parent", "reviewer"]


class Conflict(Document):
    existing_rule: Filled
    new_requirement: Filled
    why_conflict: Filled


class Investigation(Document):
    checked: list[Filled]
    simultaneously_satisfiable: Literal["yes", "no", "uncertain"]


class Option(Document):
    name: Filled
    description: Filled
    preserves_owner_contract: bool
    reversibility: Literal["reversible", "partial", "irreversible"]
    benefits: list[str] | str = []
    risks: list[str] | str = []


class Escalation(Document):
    schema_version: Literal[1]
    source: Source
    conflict: Conflict
    investigation: Investigation
    options: list[Option]
    decision_required: Filled
    held_action: Filled
    recommendation: str | None = None
    safe_work_may_continue: list[str] = []


class Question(Record):
    """An escalation in a run, and the Owner's answer once there is one."""

    code: str
    escalation: Escalation
    waives: list[str] = []
    """The breaches that `continue` excuses, for this run only."""
    candidate_id: str | None = None
    decision: Decision | None = None
    note: str | None = None


def read(source: str) -> Escalation:
    name = "the escalation" if source == "-" else source
    return from_document(documents.parse(documents.read(source), name, INVALID))


def from_document(document: object) -> Escalation:
    given = documents.convert(document, Escalation, "the escalation", INVALID)
    escalation = documents.with_text(given, lambda words: text.without_tokens(text.storable(words)))
    if not escalation.investigation.checked:
        raise Refusal(INVALID, "investigation.checked is empty", "Investigate first, and list what you checked.")
    if not escalation.options and escalation.investigation.simultaneously_satisfiable != "yes":
        raise Refusal(INVALID, "options is empty", "Give the Owner at least one way forward.")
    return escalation


def ask(
    code: str,
    conflict: Conflict,
    *,
    checked: Sequence[str],
    if_continued: str,
    waives: Sequence[str] = (),
    source: Source = "parent",
) -> Question:
    """Return the question for a conflict that we found ourselves."""
    options = [
        Option("continue", if_continued, preserves_owner_contract=not waives, reversibility="reversible"),
        Option("abort", "End the run. The files stay as they are.", True, "reversible"),
    ]
    why = conflict.why_conflict.rstrip(".")
    stop = "" if why.endswith(("?", "!")) else "."
    escalation = Escalation(
        schema_version=1,
        source=source,
        conflict=conflict,
        investigation=Investigation(list(checked), "no" if waives else "uncertain"),
        options=options,
        decision_required=f"{why}{stop} How should the run go on?",
        held_action="Review and completion of this run",
    )
    return Question(code, escalation, list(waives))
