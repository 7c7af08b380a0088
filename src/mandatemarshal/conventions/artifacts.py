"""What each seat hands in. The records are closed, so nobody has a field with which to step outside their role."""

from typing import Annotated, Literal

from msgspec import Meta

from mandatemarshal.base.records import Document, Filled
from mandatemarshal.conventions.table import Seat

Label = Literal["SOURCE_PRESENT", "PROPOSED", "UNKNOWN", "BLOCKED_BY_HALT"]
Some = Annotated[list[Filled], Meta(min_length=1)]


class Claim(Document):
    statement: Filled
    about: Literal["source", "runtime"]
    truth_label: Label
    evidence_refs: list[Filled] = []
    missing_dynamic_evidence: list[Filled] = []


class Position(Document):
    proposal: Filled
    invariants: Some
    evidence: Some
    falsifier: Filled


class Steelman(Document):
    thesis_mechanism: Filled
    evidence_falsifier: Filled
    protected_outcome: Filled


class Review(Document):
    steelman: Steelman
    unresolved_tension: Filled
    critique: Filled
    critique_falsifier: Filled
    narrow_amendment: Filled
    own_concession: Filled
    retained_dissent: str = ""


class Side(Document):
    position: Filled
    stance: Filled


class Conflict(Document):
    topic: Filled
    sides: Annotated[list[Side], Meta(min_length=1)]


class Ticket(Document):
    target: Filled
    request: Filled


class RoleProposal(Document):
    """A wish for another participant. It admits nobody (S5)."""

    role: Seat
    reason: Filled


class Extraction(Document):
    consensus: Filled
    conflicts: list[Conflict]
    tickets: Annotated[list[Ticket], Meta(max_length=8)]
    role_proposals: Annotated[list[RoleProposal], Meta(max_length=3)] = []


class Correction(Document):
    disposition: Literal["ACCEPT", "REJECT_WITH_EVIDENCE", "CLARIFY"]
    claim_delta: Filled
    preserved_invariants: list[Filled]
    evidence_refs: list[Filled]
    truth_label: Label
    dissent: str = ""


class Beat(Document, kw_only=True):
    decision: Filled
    falsifiers: Some
    claims: list[Claim] = []
    dissent: str = ""


class EngineeringBeat(Beat):
    buildability: Filled
    dependencies: Filled
    owners: Filled
    tests: Filled
    impossibilities: Filled


class ProductBeat(Beat):
    first_safe_job: Filled
    exclusions: Filled
    hypotheses: Filled
    user_harms: Filled


class DesignBeat(Beat):
    journeys: Filled
    authority_distinctions: Filled
    accessibility: Filled
    comprehension: Filled


class Response(Document):
    """The manager's answer to a dissent. It stands beside the dissent, never in its place (S4)."""

    dissent_id: Filled
    status: Literal["INCORPORATED", "RETAINED", "REJECTED_WITH_EVIDENCE"]
    reason: Filled
    evidence_refs: list[Filled] = []


class Submission(Document):
    status: Literal["SUBMIT_FOR_INDEPENDENT_REVIEW", "REWORK_REQUIRED", "BLOCKED"]
    rule: Annotated[str, Meta(min_length=1, max_length=1000)]
    """The candidate in a sentence or two, fit to become a contract."""
    candidate: Filled
    draws_on: Some
    claims: list[Claim] = []
    responses: list[Response] = []


Artifact = Position | Review | Extraction | Correction | Beat | Submission
