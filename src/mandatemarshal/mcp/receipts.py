"""A receipt as a tool returns it: `next` names a tool, and the text that a model reads is the brief form."""

from typing import Any

import msgspec

from mandatemarshal.service import run_views

_TOOLS = {
    "review": "run_review",
    "resume": "run_review",
    "verify": "run_verify",
    "advance": "run_advance",
    "restore": "run_restore",
    "show": "run_status",
}
"""The tool for each command that a receipt's `next` can name. The Owner's commands have none."""


def presented(result: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a tool's result for programs, and for a model. They differ only if it is a receipt, or holds one."""
    if _is_receipt(result.get("receipt")):
        whole, brief = presented(result["receipt"])
        return result | {"receipt": whole}, result | {"receipt": brief}
    if not _is_receipt(result):
        return result, result
    whole = {key: value for key, value in result.items() if key != "next"} | _next_call(result)
    made = msgspec.convert(whole, run_views.Receipt)
    added = {key: value for key, value in whole.items() if key not in run_views.Receipt.__struct_encode_fields__}
    return whole, run_views.brief(made) | added


def _is_receipt(value: object) -> bool:
    return isinstance(value, dict) and {"runId", "phase", "projectId"} <= value.keys()


def _next_call(receipt: dict[str, Any]) -> dict[str, Any]:
    """Return `next` as a tool's name, with the arguments to give it."""
    match receipt.get("next", "").split():
        case [tool]:
            return {"next": tool}
        case [_, "review", *_]:
            return {"next": _TOOLS["review"], "nextArguments": {"objective": "OBJECTIVE"}}
        case [_, "run", "advance", run_id, transition, *_]:
            return {"next": _TOOLS["advance"], "nextArguments": {"id": run_id, "transition": transition}}
        case [_, "run", "resume", _] if "workspace" in receipt:  # No tool launches an implementer.
            return {}
        case [_, "run", action, run_id] if action in _TOOLS:
            return {"next": _TOOLS[action], "nextArguments": {"id": run_id}}
    return {}
