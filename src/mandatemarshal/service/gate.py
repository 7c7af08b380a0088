"""Asking whether a commit may leave the machine, attesting it, and the Owner's ways past the gate."""

from typing import NamedTuple

from mandatemarshal.gate import coverage, decision, exemptions, notes
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.decision import Coverage as Coverage
from mandatemarshal.gate.exemptions import Allowance, Waiver
from mandatemarshal.gate.statement import Statement
from mandatemarshal.ledger.database import StoredEvent
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.git import resolve


class Attested(NamedTuple):
    commit: str
    how: str | None
    ref: str
    """Where the note is kept."""
    statement: Statement


class Exemptions(NamedTuple):
    allowances: list[Allowance]
    waivers: list[Waiver]


def check(
    caller: Caller, revision: str = "HEAD", since: str | None = None, signers: str | None = None, to: str | None = None
) -> Coverage:
    """Return whether reviews cover a commit. One that was rebased is carried, which may run its checks.

    `to` asks that for one target branch.
    With a file of allowed `signers`, the answer goes by their attestations and not by the ledger.
    """
    if signers is not None:
        from mandatemarshal.gate import attestation

        return attestation.verify(caller.ledger, caller.project(), revision, since, signers, to)[0]
    return _decide(caller, revision, since, to).answer()


def summarize(
    caller: Caller, revision: str = "HEAD", since: str | None = None, signers: str | None = None, to: str | None = None
) -> tuple[Coverage, str]:
    """Return what `check` does, and a summary in Markdown for a pull request."""
    from mandatemarshal.gate import attestation, summary

    if signers is not None:
        answer, steps = attestation.verify(caller.ledger, caller.project(), revision, since, signers, to)
        return answer, summary.markdown(answer, steps)
    decided = _decide(caller, revision, since, to)
    answer = decided.answer()
    return answer, summary.pull_request(decided) + summary.markdown(answer, attestation.steps(decided))


def commit_named(caller: Caller, revision: str) -> str:
    """Return the id of the commit that a revision names now."""
    return decision.commit_of(caller.project(), revision)


def attest(caller: Caller, key: str, revision: str = "HEAD", since: str | None = None) -> Attested:
    """Sign what covers a commit into git notes, as the Owner."""
    from mandatemarshal.gate import attestation

    caller.require_owner("attest a commit")
    decided = _decide(caller, revision, since)
    return Attested(decided.span.head, decided.how, notes.REF, attestation.attest(decided, key))


def allow(caller: Caller, pattern: str) -> Allowance:
    """Let the branches that match a pattern take unreviewed pushes, as the Owner."""
    caller.require_owner("allow unreviewed pushes")
    return exemptions.allow(caller.ledger, caller.workplace(), pattern)


def waive(caller: Caller, revision: str, note: str) -> Waiver:
    """Let one commit go out without a review, as the Owner."""
    caller.require_owner("waive a review")
    return exemptions.waive(caller.ledger, caller.workplace(), commit_named(caller, revision), note)


def withdraw(caller: Caller, name: str) -> None:
    """End the allowance with this pattern, or the waiver of this commit, as the Owner."""
    caller.require_owner("withdraw an allowance or a waiver")
    project = caller.workplace()
    exemptions.withdraw(caller.ledger, project, name, resolve(project, f"{name}^{{commit}}"))


def list_exemptions(caller: Caller) -> Exemptions:
    """Return the project's allowances and waivers."""
    project = caller.project()
    return Exemptions(exemptions.allowances(caller.ledger, project), exemptions.waivers(caller.ledger, project))


def log(caller: Caller) -> list[StoredEvent]:
    """Return every PASS, carry, allowance and waiver in the project, and all that went out unreviewed."""
    return caller.ledger.history(coverage.stream(caller.project()))


def _decide(caller: Caller, revision: str, since: str | None, to: str | None = None) -> decision.GateDecision:
    caller.require_write_access()
    checking: Checking = "confined" if caller.sandboxed else "as-caller"
    return decision.check(caller.ledger, caller.workplace(), revision, since, checking=checking, to=to)
