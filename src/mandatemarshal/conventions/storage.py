"""Conventions in the ledger, their members' credentials, and the Owner's inbox item for each."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from mandatemarshal import inbox
from mandatemarshal.base import clock, identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import moves, table
from mandatemarshal.conventions.artifacts import Submission
from mandatemarshal.conventions.convention import Convention
from mandatemarshal.inbox import Answer, Item
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.worktree.project import locate


def load(ledger: Ledger, convention_id: str | None) -> Convention:
    """A convention as it stands at this moment. With no id, or `.`, the newest one of the project that we are in."""
    if convention_id in (None, "."):
        found = of_project(ledger, locate(os.getcwd()).root, limit=1)
    else:
        found = _select(ledger, "id = ?", str(convention_id).strip().lower())
    if not found:
        cause = f"there is no convention {convention_id or 'in this project'}"
        raise Refusal("CONVENTION_NOT_FOUND", cause, "See `mandatemarshal synthesis list`.")
    return found[0]


def of_project(ledger: Ledger, root: str, limit: int = -1) -> list[Convention]:
    """A project's conventions, newest first."""
    return _select(ledger, "project = ? ORDER BY rowid DESC LIMIT ?", root, limit)


def at_work(ledger: Ledger) -> list[Convention]:
    """The conventions, in any project, that have a panel and do not yet wait for their decision."""
    where = "json_extract(state, '$.charter.bounds.deadline') > ? AND json_array_length(state, '$.members')"
    return [found for found in _select(ledger, where, clock.stamp()) if found.phase in table.WORKERS]


@contextmanager
def changing(ledger: Ledger, convention_id: str | None) -> Iterator[Convention]:
    """Load, let the caller make moves, and store. What a refusal cost (an attempt, the convention) is stored too."""
    known = load(ledger, None).id if convention_id in (None, ".") else convention_id
    refused = None
    with ledger.write() as tx:
        convention = load(ledger, known)
        try:
            yield convention
        except Refusal as refusal:
            refused = refusal
        store(tx, convention)
    if refused:
        raise refused


def store(tx: Transaction, convention: Convention) -> None:
    moves.enforce(convention, tx.at)
    if not convention.unstored:
        return
    for event, facts in convention.unstored:
        tx.append(convention.id, event, msgspec.to_builtins(facts))
    convention.unstored = []
    sql = "INSERT INTO conventions VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET state = ?3"
    tx.execute(sql, convention.id, convention.project, msgspec.json.encode(convention).decode())
    if item := _waiting(convention):
        inbox.post(tx, item)
    else:
        inbox.settle(tx, "convention", convention.id)


def issue_credential(ledger: Ledger, convention_id: str, name: str) -> str:
    credential = identity.new_secret("mmc")
    with ledger.write() as tx:
        row = identity.fingerprint(credential), convention_id, name
        tx.execute("INSERT OR REPLACE INTO credentials VALUES (?, ?, ?)", *row)
        tx.append(convention_id, "credential-issued", {"to": name})
    return credential


def holder(ledger: Ledger, credential: str) -> tuple[str, str]:
    """The convention and the member that a credential was issued for."""
    identity.refuse_role("use a credential", "CONVENTION_NOT_ADMITTED")
    sql = "SELECT convention, member FROM credentials WHERE fingerprint = ?"
    for convention_id, name in ledger.rows(sql, identity.fingerprint(credential)):
        return convention_id, name
    cause = "that credential is not a current one" if credential else "no credential was given"
    raise Refusal("CONVENTION_NOT_ADMITTED", cause, "Only the Owner admits a participant, and hands them one.")


def _select(ledger: Ledger, where: str, *values: object) -> list[Convention]:
    rows = ledger.rows(f"SELECT state FROM conventions WHERE {where}", *values)
    found = [msgspec.json.decode(state, type=Convention) for (state,) in rows]
    for convention in found:
        moves.enforce(convention, clock.stamp())  # A deadline passes whether or not anyone writes.
    return found


def _waiting(convention: Convention) -> Item | None:
    def item(summary: str, answers: list[Answer], details: list[str]) -> Item:
        until = convention.charter.bounds.deadline
        return Item("convention", convention.id, summary, answers, details, convention.worktree, until=until)

    objective = convention.charter.objective
    resume, decide = ["synthesis", "convene", "--resume", convention.id], ["synthesis", "decide", convention.id]
    if convention.phase == "decision" and (submission := convention.round.only(Submission)):
        answers = [Answer("x", "reject", [*decide, "reject", "--note="])]
        if len(convention.rounds) < convention.charter.bounds.rounds:
            then = resume if convention.is_convened else []
            answers.insert(0, Answer("r", "ask for another round", [*decide, "revise", "--note="], then))
        if submission.status == "SUBMIT_FOR_INDEPENDENT_REVIEW":
            answers.insert(0, Answer("a", "accept", [*decide, "accept", "--note="]))
        details = [f"Candidate: {submission.rule}"]
        details += [
            f"Dissent {each.id} ({each.originator}): {text.opening(each.statement, 1000)}"
            for each in convention.dissent
            if not each.withdrawn
        ]
        details.append(f"In full: mandatemarshal synthesis report {convention.id}")
        return item(f"Decide: {objective}", answers, details)
    if convention.live and not convention.members and convention.proposed:
        answers = [Answer("c", "fill the seats with launches", resume), Answer("x", "close it", [*decide, "block"])]
        details = [f"Criterion: {criterion}" for criterion in convention.charter.criteria]
        details.append(f"Packet: {text.listed(convention.round.packet.files)}")
        details.append(f"At most {convention.charter.bounds.ceilings['turns']:g} launches")
        return item(f"Admit a panel: {objective}", answers, details)
    return None
