"""Conventions, for participants. It is one tool, since most sessions never need it and all of them are shown it."""

import os
from typing import Any, Literal, TypeVar

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.conventions import opening, oversight, overview, participation, storage
from mandatemarshal.conventions.table import Verdict
from mandatemarshal.mcp.tool import tool
from mandatemarshal.runs import storage as runs
from mandatemarshal.service.caller import Caller

T = TypeVar("T")


class Move(Document):
    action: Literal["open", "status", "brief", "submit", "dissent", "withdraw", "reseal", "decide"]
    credential: str | None = None
    id: str | None = None
    text: str | None = None
    paths: list[str] = []
    criteria: list[str] = []
    artifact: dict[str, Any] | None = None
    spent: dict[str, Any] = {}
    verdict: Verdict | None = None
    tickets: list[str] = []


@tool("adds", phase="string")
def synthesis(caller: Caller, given: Move) -> object:
    """Design conventions. open(text, criteria, paths | id of an escalated run), status(id). With a credential:
    brief, submit(artifact), dissent(text), withdraw(id), reseal(paths), decide(verdict, text)."""
    ledger = caller.ledger
    credential = given.credential or os.environ.get(identity.CREDENTIAL, "")  # None would mean the Owner (S5).
    paths = [os.path.join(caller.folder, path) for path in given.paths]

    def subject() -> str:
        return given.id or storage.holder(ledger, credential)[0]

    match given.action:
        case "open":
            project = caller.at(runs.load(ledger, given.id).worktree if given.id else None).workplace()
            motion = opening.Motion(given.text, paths, criteria=given.criteria, run_id=given.id)
            return overview.describe(opening.open_convention(ledger, project, motion))
        case "status":
            return overview.describe(storage.load(ledger, subject() if credential else given.id))
        case "brief":
            return participation.brief(ledger, credential)
        case "submit":
            spent = opening.amounts([f"{unit}={amount}" for unit, amount in given.spent.items()])
            return participation.submit(ledger, credential, _required(given.artifact, "artifact"), spent)
        case "dissent":
            return participation.dissent(ledger, credential, _required(given.text, "text"))
        case "withdraw":
            return participation.withdraw(ledger, credential, _required(given.id, "id"))
        case "reseal":
            convention = storage.load(ledger, subject())
            caller.at(convention.worktree).workplace()
            return overview.describe(oversight.reseal(ledger, convention.id, paths, credential))
        case "decide":
            verdict = _required(given.verdict, "verdict")
            return overview.describe(
                oversight.decide(ledger, subject(), verdict, credential, given.text, given.tickets)
            )


def _required(value: T | None, name: str) -> T:
    if value is None:
        raise Refusal("ARGUMENT_INVALID", f"this action needs `{name}`", "Add it.")
    return value


TOOLS = (synthesis,)
