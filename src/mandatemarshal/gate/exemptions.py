"""The Owner's ways past the gate, and the record of their use (G5). Neither ever counts as a review."""

import fnmatch
import json

from mandatemarshal.base import identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Record
from mandatemarshal.gate.coverage import key, stream
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import Project

USUAL_TARGETS = ("main", "master", "trunk", "develop")
"""The names that always mean a target, in the order in which one is taken for the default branch."""


class Allowance(Record):
    """Branches that take unreviewed pushes."""

    pattern: str
    at: str


class Waiver(Record):
    """The Owner's permission for one commit, with its history, to go out unreviewed."""

    commit: str
    note: str
    at: str


class Use(Record):
    """Something unreviewed that was let through."""

    action: str
    commit: str | None = None
    allowance: str | None = None
    """The pattern that let it through; unset if a waiver did."""


Outcome = Hold | list[Use]
"""Why something is held, or else the exemptions that it uses."""


def allow(ledger: Ledger, project: Project, pattern: str) -> Allowance:
    pattern = pattern.strip().removeprefix("refs/heads/")
    if not pattern or pattern in USUAL_TARGETS or any(character in pattern for character in " \t\n:\\"):
        cause = f"{pattern!r} is not a pattern for work-in-progress branches"
        raise Refusal("PATTERN_INVALID", cause, "Write it as 'wip/*'. For one push to the target, use `gate waive`.")
    with ledger.write() as tx:
        tx.execute("INSERT OR REPLACE INTO gate_allowances VALUES (?, ?, ?)", key(project), pattern, tx.at)
        tx.append(stream(project), "allowed", {"allowance": pattern, "by": identity.owner_name()})
        return Allowance(pattern, tx.at)


def waive(ledger: Ledger, project: Project, commit: str, note: str) -> Waiver:
    note = text.redact(note.strip())
    if not note:
        raise Refusal("GATE_NOTE_REQUIRED", "the note is blank", "Say why this goes out unreviewed.")
    with ledger.write() as tx:
        tx.execute("INSERT OR REPLACE INTO gate_waivers VALUES (?, ?, ?, ?)", key(project), commit, note, tx.at)
        tx.append(stream(project), "waived", {"commit": commit, "note": note, "by": identity.owner_name()})
        return Waiver(commit, note, tx.at)


def withdraw(ledger: Ledger, project: Project, name: str, commit: str | None) -> None:
    """End the allowance with this pattern, or else the waiver of `commit`."""
    pattern = name.strip().removeprefix("refs/heads/")
    with ledger.write() as tx:
        if tx.execute(
            "DELETE FROM gate_allowances WHERE project = ? AND pattern = ? RETURNING 1", key(project), pattern
        ):
            ended = {"allowance": pattern}
        elif tx.execute(
            "DELETE FROM gate_waivers WHERE project = ? AND commit_id = ? RETURNING 1", key(project), commit
        ):
            ended = {"commit": str(commit)}
        else:
            cause = f"{name!r} is neither an allowance nor a waived commit in this project"
            raise Refusal("GATE_EXEMPTION_NOT_FOUND", cause, "See `mandatemarshal gate list`.")
        tx.append(stream(project), "withdrawn", {**ended, "by": identity.owner_name()})


def allowances(ledger: Ledger, project: Project) -> list[Allowance]:
    sql = "SELECT pattern, at FROM gate_allowances WHERE project = ? ORDER BY rowid"
    return [Allowance(*row) for row in ledger.rows(sql, key(project))]


def waivers(ledger: Ledger, project: Project) -> list[Waiver]:
    sql = "SELECT commit_id, note, at FROM gate_waivers WHERE project = ? ORDER BY rowid"
    return [Waiver(*row) for row in ledger.rows(sql, key(project))]


def allowance_for(ledger: Ledger, project: Project, branch: str) -> str | None:
    """The allowance that matches a branch's name. `pushes.allowance_for` says whether it applies at a destination."""
    patterns = () if branch in USUAL_TARGETS else (allowance.pattern for allowance in allowances(ledger, project))
    return next((pattern for pattern in patterns if fnmatch.fnmatchcase(branch, pattern)), None)


def is_waived(ledger: Ledger, project: Project, commit: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM gate_waivers WHERE project = ? AND commit_id = ?", key(project), commit))


def record_uses(ledger: Ledger, project: Project, uses: list[Use]) -> None:
    """Put uses on record. A push is seen by the host's hook and then by git's, and is recorded once."""
    facts = [{"action": text.storable(use.action), "commit": use.commit, "allowance": use.allowance} for use in uses]
    facts = [{name: value for name, value in fact.items() if value} for fact in facts]
    latest = "SELECT facts FROM events WHERE stream = ? ORDER BY sequence DESC LIMIT ?"
    recorded = [json.loads(fact) for (fact,) in ledger.rows(latest, stream(project), len(facts))]
    if new := [fact for fact in facts if "commit" not in fact or fact not in recorded]:
        with ledger.write() as tx:
            for fact in new:
                tx.append(stream(project), "used", fact)
