"""An attestation's content: an in-toto Statement, and the DSSE envelope that carries its signature."""

import msgspec

from mandatemarshal.base.records import Document, Record, Route, Trust
from mandatemarshal.gate.coverage import How

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:mandatemarshal:coverage:v1"
PAYLOAD_TYPE = "application/vnd.in-toto+json"


class Digest(Document):
    git_tree: str


class Subject(Document):
    digest: Digest


class Reviewer(Document):
    host: str
    requested: Route
    observed: Route | None = None


class Review(Document):
    """One PASS, on the trees that its reviewer saw."""

    run_id: str
    at: str
    base_tree: str
    tree: str
    assurance: Trust
    reviewer: Reviewer
    rules: list[str]
    checks: list[str]
    signals: list[str] = []
    """Only their kinds: a note is published, and tests' names may not be meant to be."""


class Step(Document):
    """One link in the chain from the base to the subject."""

    base_tree: str
    tree: str
    how: How
    reviews: list[Review] = []
    checks: list[str] = []
    """What passed again after a carry."""
    note: str | None = None
    """The Owner's reason for a waiver."""


class Predicate(Document):
    base_tree: str
    steps: list[Step]
    intermediate: list[str]
    """Ids of the blobs that the commits hold, beyond those of the base and the subject (G3)."""


class Statement(Document):
    type: str = msgspec.field(name="_type")
    subject: list[Subject]
    predicate_type: str
    predicate: Predicate


class Signature(Document):
    sig: bytes
    """The output of `ssh-keygen -Y sign`."""


class Envelope(Document):
    payload_type: str
    payload: bytes
    signatures: list[Signature]


class Attestation(Record):
    statement: Statement
    envelope: Envelope


def about(tree: str, coverage: Predicate) -> Statement:
    return Statement(STATEMENT_TYPE, [Subject(Digest(tree))], PREDICATE_TYPE, coverage)


def signed_bytes(payload: bytes) -> bytes:
    """What DSSE signs, which binds the payload to its type."""
    return b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def read(line: bytes) -> Attestation | None:
    """One line of a note, if it is an attestation of ours. Its signature is not checked."""
    try:
        envelope = msgspec.json.decode(line, type=Envelope)
        statement = msgspec.json.decode(envelope.payload, type=Statement)
    except ValueError:
        return None
    kinds = envelope.payload_type, statement.type, statement.predicate_type
    return Attestation(statement, envelope) if kinds == (PAYLOAD_TYPE, STATEMENT_TYPE, PREDICATE_TYPE) else None
