"""Turns activation on and off. Anyone may do either, but only the Owner's `disable` lifts the gate (T3)."""

import json
import os

from mandatemarshal import inbox
from mandatemarshal.base import home, identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import activation, start_commit
from mandatemarshal.rules.activation import GATE_HELD, Record
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import Project, locate, project_id


def project_at(path: str) -> Project:
    """The project at a path, even if its folder has gone: it can still be asked about and disabled."""
    if os.path.isdir(path):
        return locate(path)
    gone = os.path.realpath(path)
    return Project(gone, gone, None, None)


def enable(ledger: Ledger, project: Project) -> Record:
    identity.refuse_role("change activation")
    start_commit.remember(ledger, project)
    with ledger.write() as tx:
        inbox.settle(tx, "gate", text.storable(project.root))
        return _write(tx, project, _earlier(project), "activation-enabled", {"enabled": True})


def disable(ledger: Ledger, project: Project, *, by_owner: bool) -> Record:
    identity.refuse_role("change activation")
    root = text.storable(project.root)
    with ledger.write() as tx:
        earlier = _earlier(project) if by_owner else activation.read(project) or {}
        changes: Record = {"enabled": False, "disabledAt": tx.at}
        was_gated = earlier.get("enabled") or earlier.get(GATE_HELD)
        if by_owner:
            inbox.settle(tx, "gate", root)
            start_commit.forget(tx, project)
        elif was_gated:
            changes[GATE_HELD] = True
            inbox.post(tx, _confirmation(root))
        return _write(tx, project, earlier, "activation-disabled", changes)


def inherit(tx: Transaction, project: Project, earlier_id: str) -> None:
    """Give a project the activation that it had under another path's id. That never lowers a gate that it has."""
    try:
        earlier = json.loads(files.read(home.path("projects", f"{earlier_id}.json")) or "null")
    except ValueError:
        earlier = {GATE_HELD: True}
    own = _earlier(project)
    if not isinstance(earlier, dict) or own.get("enabled") or own.get(GATE_HELD):
        return
    changes: Record = {"enabled": earlier.get("enabled") is True}
    if earlier.get(GATE_HELD):
        changes[GATE_HELD] = True
        inbox.post(tx, _confirmation(text.storable(project.root)))
    _write(tx, project, earlier, "activation-inherited", changes)


def _earlier(project: Project) -> Record:
    """What to carry over into the new file. A damaged one is taken to have had the gate up."""
    try:
        return activation.read(project) or {}
    except Refusal:
        return {GATE_HELD: True}


def _write(tx: Transaction, project: Project, earlier: Record, event: str, changes: Record) -> Record:
    kept = {key: value for key, value in earlier.items() if key not in ("disabledAt", GATE_HELD)}
    record = kept | {
        "schemaVersion": 1,
        "projectId": project_id(project.root),
        "projectPath": project.root,
        "projectName": os.path.basename(project.root),
        "activationSource": "explicit-user",
        "activatedAt": earlier.get("activatedAt", tx.at),
        "updatedAt": tx.at,
        **changes,
    }
    tx.append(f"project:{text.storable(project.root)}", event, changes)
    home.folder("projects")
    home.replace_file(activation.file_of(project.root), json.dumps(record, indent=2).encode() + b"\n")
    return record


def _confirmation(root: str) -> inbox.Item:
    answers = [
        inbox.Answer("l", "lift the gate too", ["activation", "disable", root]),
        inbox.Answer("e", "enable the project again", ["activation", "enable", root]),
    ]
    summary = f"An agent disabled {root}. Pushes still need a review until you confirm."
    return inbox.Item("gate", root, summary, answers, project=root)
