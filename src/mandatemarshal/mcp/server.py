"""The server on the SDK, for either transport: tools, instructions and resources."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import anyio.to_thread
import mcp_types as types
import msgspec
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from mandatemarshal import __version__
from mandatemarshal.base import errors, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.mcp import receipts, resources
from mandatemarshal.mcp.confirmation import Confirmations
from mandatemarshal.mcp.tool import OwnerStep, Tool
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.mcp_clients import host_of, turn_of
from mandatemarshal.service.setup import guard_alert

T = TypeVar("T")
Context = ServerRequestContext[Any]


class Door:
    """Answers requests. Anything that may block runs in a worker thread, so that no call waits for another."""

    def __init__(self, tools: Sequence[Tool], identify: Callable[[Context], Caller]) -> None:
        self._tools = {each.name: each for each in tools}
        self._listing = [types.Tool.model_validate(each.listing()) for each in tools]
        self._identify = identify
        self._confirmations = Confirmations()

    def server(self, **subscriptions: Any) -> Server[Any]:
        server: Server[Any] = Server(
            "mandatemarshal",
            version=__version__,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_read_resource=self._read_resource,
            **subscriptions,
        )
        server.middleware[:] = [self._instruct]
        return server

    def _caller(self, context: Context) -> Caller:
        said = context.params or {}
        client = context.session.client_params
        name = client.client_info.name if client else said.get("clientInfo", {}).get("name")
        return self._identify(context)._replace(host=host_of(name), turn=turn_of(said.get("_meta")))

    async def _instruct(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """Add this caller's instructions to the handshake. The SDK's own are fixed at start, and the rules change."""
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            caller = self._caller(ctx)
            alert = await _in_thread(guard_alert, caller, ctx.method == "initialize")
            if alert and alert.can_be_mended:
                # Codex never shows its model our instructions, so a session with no guard is stopped instead. It
                # shows the person this error only after falling back to `initialize`, in a new process.
                code = types.INTERNAL_ERROR if ctx.method == "initialize" else types.METHOD_NOT_FOUND
                raise MCPError(code, alert.words)
            words = await _in_thread(resources.instructions, caller)
            result["instructions"] = f"{alert.words}\n\n{words}" if alert else words
        return result

    async def _list_tools(self, _: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listing)

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in self._tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {params.name[:100]!r}.")
        try:
            outcome = await self._outcome(context, params)
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=text.one_line(str(refusal)))], is_error=True)
        return outcome if isinstance(outcome, types.InputRequiredResult) else _result(outcome)

    async def _outcome(self, context: Context, params: types.CallToolRequestParams) -> object:
        if confirmed := self._confirmations.answered(params):
            return await _in_thread(confirmed.perform)
        caller = self._caller(context)
        # The Owner's token stands in for a confirmation, and for nothing else.
        step = await _in_thread(self._tools[params.name].call, caller._replace(owner=False), params.arguments or {})
        if not isinstance(step, OwnerStep):
            return step
        answer: bool | types.InputRequiredResult = caller.owner
        # Whoever sits at another machine is not thereby the Owner. A retry has had its one answer.
        if not (answer or caller.remote or params.input_responses is not None or params.request_state):
            answer = await self._confirmations.ask(context, params, step)
        if answer is not False:
            return await _in_thread(step.perform) if answer is True else answer
        try:
            await _in_thread(step.propose)
            next_step = "Your proposal waits in the Owner's inbox. Until it is accepted, the rules are as they were."
        except Refusal as refusal:
            next_step = f"No proposal was left: {refusal.message}"
        raise Refusal("OWNER_ONLY", f"only the Owner may {step.action}, and has not confirmed this", next_step)

    async def _list_resources(self, context: Context, _: object) -> types.ListResourcesResult:
        listed = resources.offered(self._caller(context)).items()
        return types.ListResourcesResult(
            resources=[types.Resource(uri=uri, name=each.name, mime_type="application/json") for uri, each in listed]
        )

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        resource = resources.offered(self._caller(context)).get(params.uri)
        if resource is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no resource {params.uri[:200]!r}.")
        try:
            content = json.dumps(await _in_thread(resource.read))
        except Refusal as refusal:
            raise MCPError(types.INTERNAL_ERROR, text.one_line(str(refusal))) from refusal
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, mime_type="application/json", text=content)]
        )


async def _in_thread(work: Callable[..., T], *arguments: object) -> T:
    """Run blocking work in a thread. Every failure becomes a refusal, since the SDK hides the text of any other."""
    try:
        return await anyio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True)
    except Refusal:
        raise
    except OSError as error:
        raise errors.from_os_error(error) from error
    except Exception as error:
        raise Refusal("INTERNAL_ERROR", text.excerpt(repr(error), 500), "Please report this line.") from error


def _result(value: object) -> types.CallToolResult:
    """Return a tool's JSON as structured content, and again as text for clients that pass on only that."""
    try:
        encoded = msgspec.json.encode(value)
    except UnicodeEncodeError:  # A file's name need not be UTF-8.
        spelled = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        encoded = spelled.encode(errors="replace")
    whole, brief = receipts.presented(msgspec.json.decode(encoded))
    words = msgspec.json.encode(brief).decode()
    return types.CallToolResult(content=[types.TextContent(text=words)], structured_content=whole)
