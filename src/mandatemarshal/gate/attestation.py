"""Signs a commit's coverage into git notes, and checks it on a machine that has no ledger."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, get_args

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import coverage, decision, exemptions, history, notes, signatures, statement
from mandatemarshal.gate.coverage import How
from mandatemarshal.gate.decision import Coverage, GateDecision
from mandatemarshal.gate.span import Span
from mandatemarshal.gate.statement import Envelope, Predicate, Review, Reviewer, Signature, Statement, Step
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store


class _Signed(NamedTuple):
    signer: str
    coverage: Predicate


def steps(decided: GateDecision) -> list[Step]:
    """How a covered commit came to be so."""
    span = decided.span
    if decided.how == "waived":
        note = next(
            waiver.note for waiver in exemptions.waivers(span.ledger, span.project) if waiver.commit == span.head
        )
        return [Step(span.root.tree, span.tree, "waived", note=note)]
    return [
        Step(
            link.base,
            link.tree,
            "carried" if link.carry else "reviewed",
            [_review(passed) for passed in coverage.passes(span.ledger, link.passes)],
            _commands(link.carry.checks) if link.carry else [],
        )
        for link in decided.links
    ]


def attest(decided: GateDecision, key: str) -> Statement:
    """Sign a commit's coverage into a note on the commit, and on its tree, where an amend or a squash finds it."""
    span = decided.span
    if decided.hold:
        raise Refusal(decided.hold.code, f"{span.head[:12]} cannot be attested: {decided.hold.message}")
    if not span.commits:
        cause = f"{span.head[:12]} is already part of {decided.target.name}"
        raise Refusal("ATTEST_NOTHING_NEW", cause, "Say where the change began, with --since.")
    made = statement.about(span.tree, Predicate(span.root.tree, steps(decided), sorted(_intermediate(span))))
    payload = msgspec.json.encode(made)
    signature = Signature(signatures.sign(span.project, statement.signed_bytes(payload), key))
    line = msgspec.json.encode(Envelope(statement.PAYLOAD_TYPE, payload, [signature]))
    for object_id in (span.tree, span.head):
        notes.add(span.project, object_id, line)
    with span.ledger.write() as tx:
        tx.append(coverage.stream(span.project), "attested", {"commit": span.head, "tree": span.tree})
    return made


def verify(
    ledger: Ledger, project: Project, revision: str, since: str | None, signers_file: str, to: str | None = None
) -> tuple[Coverage, list[Step]]:
    """Judge a commit by signed notes alone. No PASS or waiver in the ledger counts."""
    signers = signatures.read_signers(signers_file)
    commit = decision.commit_of(project, revision)
    against = decision.target_of(ledger, project, commit, since, to)
    span = Span(ledger, Store(project), commit, against.commit)
    answer = Coverage(False, commit, span.tree, against.name, span.root)
    met, chain = _search(span, signers)
    next_step = f"The Owner runs `mandatemarshal attest` on it and pushes {notes.REF}, which must be fetched here."
    if since is None and not span.commits:  # In CI on the target branch itself, that must not pass unchecked.
        chain = met[:1] or None
    if history.shallow_ends(project).intersection(commit.id for commit in span.commits):
        cause = f"this clone is shallow, and lacks the commits between it and {against.name}"
        answer.hold = Hold("GATE_HISTORY_SHALLOW", f"{cause}. Run `git fetch --unshallow`, or check out in full.")
    elif against.hold:
        answer.hold = against.hold
    elif chain is None:
        cause = (
            f"it is attested from another base than that with {against.name}"
            if met
            else "no allowed signer has attested its tree"
        )
        answer.hold = Hold("GATE_NOT_ATTESTED", f"{cause}. {next_step}")
    elif unseen := _intermediate(span) - _attested_blobs(span, met):
        cause = f"its history holds a version of {text.listed(span.paths(unseen))} that is not attested"
        answer.hold = Hold("GATE_HISTORY_UNSEEN", f"{cause}. Squash those commits.")
    if chain is None or answer.hold:
        return answer, []
    taken = [step for signed in chain for step in signed.coverage.steps]
    answer.covered = True
    answer.how = max((step.how for step in taken), key=get_args(How).index, default=None)
    answer.runs = [review.run_id for step in taken for review in step.reviews]
    answer.signers = sorted({signed.signer for signed in chain})
    return answer, taken


def _search(span: Span, signers: bytes) -> tuple[list[_Signed], list[_Signed] | None]:
    """Follow signed statements back from the head: all that were met, and a chain of them that starts at the base."""
    met = []
    chains: dict[str, list[_Signed]] = {span.tree: []}
    waiting = deque([span.tree])
    while waiting:
        tree = waiting.popleft()
        for signed in _signed_about(span.project, tree, signers):
            met.append(signed)
            for index, step in enumerate(signed.coverage.steps):  # A stacked branch needs only the later steps.
                if step.base_tree not in chains:
                    later = msgspec.structs.replace(signed.coverage, steps=signed.coverage.steps[index:])
                    chains[step.base_tree] = [_Signed(signed.signer, later), *chains[tree]]
                    waiting += [step.base_tree] if step.base_tree != span.root.tree else []
    return met, chains.get(span.root.tree)


def _signed_about(project: Project, tree: str, signers: bytes) -> Iterator[_Signed]:
    """The signed statements about a tree, newest first. A note can be copied, so only its signed subject counts."""
    for found in map(statement.read, reversed(notes.lines(project, tree))):
        if found and [subject.digest.git_tree for subject in found.statement.subject] == [tree]:
            message = statement.signed_bytes(found.envelope.payload)
            names = (
                signatures.signer(project, message, signature.sig, signers) for signature in found.envelope.signatures
            )
            if name := next(filter(None, names), None):
                yield _Signed(name, found.statement.predicate)


def _intermediate(span: Span) -> set[str]:
    return span.absent_from(set(span.introduced), span.root.tree, span.tree)


def _attested_blobs(span: Span, met: list[_Signed]) -> set[str]:
    blobs = {blob for signed in met for blob in signed.coverage.intermediate}
    trees = {step.tree for signed in met for step in signed.coverage.steps} - {span.tree}
    for tree in trees.intersection(commit.tree for commit in span.commits):
        blobs |= history.blobs(change.after for change in history.changes(span.project, span.root.tree, tree))
    return blobs


def _review(passed: coverage.Pass) -> Review:
    reviewer = Reviewer(passed.host, passed.requested, passed.observed)
    checks = _commands(passed.checks)
    kinds: list[str] = sorted({signal.kind for signal in passed.account.signals}) if passed.account else []
    trees = passed.base.tree, passed.tree
    return Review(passed.run_id, passed.at, *trees, "observed", reviewer, passed.rules, checks, kinds)


def _commands(checks: list[CheckSpec]) -> list[str]:
    return [text.redact(check.command) for check in checks]
