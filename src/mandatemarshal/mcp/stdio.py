"""Serves one session over standard input and output."""

import os
import signal
import time
from contextlib import suppress
from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourceUpdated

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.mcp import conventions, jobs, mandates, queue, runs
from mandatemarshal.mcp.resources import MANDATES
from mandatemarshal.mcp.server import Context, Door
from mandatemarshal.service import mandates as service
from mandatemarshal.service import team
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import Rule

TOOLS = (*mandates.TOOLS, *runs.TOOLS, *queue.TOOLS, *conventions.TOOLS)


def serve(agent: str | None, *, for_owner: bool) -> None:
    """Serve until the client closes our input. With `for_owner`, a valid token sets and revokes mandates unasked."""
    for_owner = for_owner and identity.marker() is None
    # Codex passes on no marker. With one, nothing below can take this process or its children for the Owner (T3).
    os.environ.setdefault("AI_AGENT", "mcp")
    if not for_owner:
        os.environ.pop(identity.TOKEN, None)
    # A thread that is blocked on our input would hold up an orderly exit. The ledger and the jobs need none.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.default_int_handler:
            signal.signal(ending, signal.SIG_DFL)
    caller = Caller.in_sandbox(os.getcwd(), agent)
    door = Door(TOOLS, lambda _: caller._replace(owner=for_owner and identity.has_owner_token()))
    try:
        with team.following():  # Hooks read the copy of a team's mandates that this keeps fresh.
            anyio.run(_serve, door)
    finally:
        jobs.stop_all()


async def _serve(door: Door) -> None:
    async with stdio_server() as (requests, answers), anyio.create_task_group() as tasks:
        subscriptions = _Subscriptions(tasks)
        server = door.server(
            on_subscribe_resource=subscriptions.subscribe,
            on_unsubscribe_resource=subscriptions.unsubscribe,
            on_subscriptions_listen=subscriptions.listen,
        )
        await server.run(requests, answers, server.create_initialization_options())
        tasks.cancel_scope.cancel()


class _Subscriptions:
    """Tells a subscriber that the mandates have changed, in either generation of the protocol."""

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._bus = InMemorySubscriptionBus()
        self._listen = ListenHandler(self._bus)
        self._session: ServerSession | None = None
        self._watching = False

    async def subscribe(self, context: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        if params.uri == MANDATES:
            self._session = context.session
            await self._begin()
        return types.EmptyResult()

    async def unsubscribe(self, _: Context, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        if params.uri == MANDATES:
            self._session = None
        return types.EmptyResult()

    async def listen(self, context: Context, params: types.SubscriptionsListenRequestParams) -> Any:
        if MANDATES in (params.notifications.resource_subscriptions or ()):
            await self._begin()
        return await self._listen(context, params)

    async def _begin(self) -> None:
        """Start watching the ledger, at the first subscription. Most clients never subscribe."""
        if not self._watching:
            self._watching = True
            await self._tasks.start(self._watch)

    async def _watch(self, task_status: TaskStatus[None]) -> None:
        known = await anyio.to_thread.run_sync(_active, None)
        task_status.started()
        while True:
            now = await anyio.to_thread.run_sync(_active, known, abandon_on_cancel=True)
            if now != known:
                known = now
                await self._bus.publish(ResourceUpdated(MANDATES))
                if self._session:
                    await self._session.send_resource_updated(MANDATES)


def _active(known: list[Rule] | None) -> list[Rule]:
    """Return the active mandates, queue, once they differ from `known`. A ledger that cannot be read is no news."""
    with suppress(Refusal):
        found = service.known(Caller()) if known is None else service.wait(Caller(), 60, since=known)
        if found is not None:
            return found
    time.sleep(1)
    return known or []
