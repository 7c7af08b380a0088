"""Asks the person at the host to confirm an Owner's step, by elicitation (T3).

A host may accept a form by itself, with no content or with defaults. So the one field is required and has no default.
"""

import secrets
from collections import OrderedDict
from typing import Any, NamedTuple

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from mandatemarshal.mcp.tool import OwnerStep

_KEY = "owner"
_FIELD = {"type": "boolean", "title": "I am the Owner, and this is my wish"}
_FORM = {"type": "object", "properties": {"confirm": _FIELD}, "required": ["confirm"]}
_MOST_OPEN = 32


class _Asked(NamedTuple):
    call: tuple[str, object]
    step: OwnerStep


class Confirmations:
    """Asks the Owner. Older protocols ask within the call; in the 2026 one the client retries with the answer."""

    def __init__(self) -> None:
        self._open: OrderedDict[str, _Asked] = OrderedDict()

    async def ask(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams, step: OwnerStep
    ) -> bool | types.InputRequiredResult:
        capabilities = context.session.client_capabilities
        offered = capabilities.elicitation if capabilities else None
        if offered is None or (offered.form is None and offered.url is not None):
            return False
        message = f"MandateMarshal: {step.question}"
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            try:
                return _confirms(await context.session.elicit_form(message, _FORM, context.request_id))
            except (MCPError, ValidationError):
                return False
        state = secrets.token_hex(16)
        self._open[state] = _Asked((params.name, params.arguments), step)
        if len(self._open) > _MOST_OPEN:
            self._open.popitem(last=False)
        question = types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=_FORM))
        return types.InputRequiredResult(input_requests={_KEY: question}, request_state=state)

    def answered(self, params: types.CallToolRequestParams) -> OwnerStep | None:
        """Return the step that this retry confirms. An answer counts once, and only for the call that raised it."""
        asked = self._open.pop(params.request_state or "", None)
        answer = (params.input_responses or {}).get(_KEY)
        if asked and asked.call == (params.name, params.arguments) and _confirms(answer):
            return asked.step
        return None


def _confirms(answer: object) -> bool:
    if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
        return False
    return (answer.content or {}).get("confirm") is True
