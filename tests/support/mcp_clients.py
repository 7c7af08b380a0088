"""The official MCP client, made synchronous, on a server in this process or on the installed command."""

import time
from contextlib import ExitStack
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from mandatemarshal.mcp import jobs, stdio
from mandatemarshal.mcp.server import Door
from mandatemarshal.service.caller import Caller
from tests.support.machine import PROGRAM

GENERATIONS = ["legacy", "auto"]
"""The client's names for the handshake protocols, and for the 2026 one where the server has it."""

PACKET = {
    "schemaVersion": 1,
    "routing": {"lane": "routine-implementer", "reason": "It is one line."},
    "objective": {"outcome": "The value is 2."},
    "ownership": {"allowedPaths": ["src/"]},
    "interfaces": [],
    "constraints": [],
    "executionContract": {},
    "verification": [{"kind": "command", "target": "grep -q 2 src/app.py", "success": "exit 0"}],
    "returnContract": "Say what changed.",
}


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def ask(self, method, *arguments, **options):
        return self.portal.call(partial(getattr(self.client, method), *arguments, **options))

    def __call__(self, tool, _meta=None, **arguments):
        """A tool's structured result."""
        result = self.ask("call_tool", tool, arguments, meta=_meta)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, _meta=None, **arguments):
        result = self.ask("call_tool", tool, arguments, meta=_meta)
        assert result.is_error, result
        return result.content[0].text


class Clients:
    def __init__(self, machine, stack):
        self.machine, self.stack = machine, stack
        self.portal = stack.enter_context(start_blocking_portal())

    def to(self, server, **options):
        client = self.stack.enter_context(self.portal.wrap_async_context_manager(Client(server, **options)))
        return Session(self.portal, client)

    def here(self, agent=None, folder=None, **options):
        """A server in this process, which spares importing the SDK again."""
        caller = Caller.in_sandbox(str(folder or self.machine.repo), agent)
        return self.to(Door(stdio.TOOLS, lambda _: caller).server(), **options)

    def command(self, *flags, env=None, **options):
        environment = self.machine.env | (env or {})
        started = StdioServerParameters(
            command=str(PROGRAM), args=["mcp", *flags], env=environment, cwd=self.machine.repo
        )
        return self.to(started, **options)


@pytest.fixture
def connect(machine):
    with ExitStack() as stack:
        stack.callback(jobs.stop_all)
        yield Clients(machine, stack)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
