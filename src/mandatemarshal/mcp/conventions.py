"""Conventions, for participants. It is one tool, since most sessions never need it and all of them are shown it."""

import os
from typing import Any, Literal, TypeVar

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.mcp.tool import tool
from mandatemarshal.service import conventions
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.conventions import Verdict

T = TypeVar("T")


class SynthesisInput(Document):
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
def synthesis(caller: Caller, given: SynthesisInput) -> object:
    """Design conventions. open(text, criteria, paths | id of an escalated run), status(id). With a credential:
    brief, submit(artifact), dissent(text), withdraw(id), reseal(paths), decide(verdict, text)."""
    credential = given.credential or os.environ.get(identity.CREDENTIAL, "")  # None would mean the Owner (S5).

    def subject() -> str:
        return given.id or conventions.admitted_to(caller, credential)

    match given.action:
        case "open":
            motion = conventions.Motion(given.text, given.paths, criteria=given.criteria, run_id=given.id)
            return conventions.open_convention(caller, motion)
        case "status":
            return conventions.status(caller, subject() if credential else given.id)
        case "brief":
            return conventions.brief(caller, credential)
        case "submit":
            spent = [f"{unit}={amount}" for unit, amount in given.spent.items()]
            return conventions.submit(caller, credential, _required(given.artifact, "artifact"), spent)
        case "dissent":
            return conventions.dissent(caller, credential, _required(given.text, "text"))
        case "withdraw":
            return conventions.withdraw(caller, credential, _required(given.id, "id"))
        case "reseal":
            return conventions.reseal(caller, subject(), given.paths, credential)
        case "decide":
            verdict = _required(given.verdict, "verdict")
            return conventions.decide(caller, subject(), verdict, credential, given.text, given.tickets)


def _required(value: T | None, name: str) -> T:
    if value is None:
        raise Refusal("ARGUMENT_INVALID", f"this action needs `{name}`", "Add it.")
    return value


TOOLS = (synthesis,)
