"""The HTTP server on loopback, and its bearer tokens."""

import http.client
import json
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from mandatemarshal import inbox
from mandatemarshal.base.errors import Refusal
from mandatemarshal.mcp import http as door
from mandatemarshal.rules import activating, drafting, issuing
from mandatemarshal.service import tokens
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.project import locate
from tests.support.mcp_clients import GENERATIONS

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})


@pytest.fixture
def url(machine):
    with machine.start("mcp", "--http", "0", owner=True) as server:
        yield server.stderr.readline().split()[1]
        server.terminate()
        assert "Traceback" not in server.communicate()[1]


def status(url, secret, body=PING, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection.request(
        "POST", "/mcp", body, usual | ({"Authorization": f"Bearer {secret}"} if secret else {}) | headers
    )
    try:
        return connection.getresponse().status
    finally:
        connection.close()


def test_a_token_speaks_for_its_agent_and_never_for_the_owner(url, connect, ledger):
    async def never_asked(*_):
        raise AssertionError

    issuing.issue(ledger, drafting.draft("mandate", "No comments", scope="AGENT:ada", deny_actions=["comment"]))
    issuing.issue(ledger, drafting.draft("mandate", "Stay out of docs", scope="AGENT:bob"))
    activating.enable(ledger, locate("."))
    headers = {"Authorization": f"Bearer {tokens.issue(Caller(owner=True), 'ada')[1]}"}
    assert url.startswith("http://127.0.0.1:")
    for mode in GENERATIONS:
        transport = streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers))
        session = connect.to(transport, mode=mode, elicitation_callback=never_asked)
        names = {tool.name for tool in session.ask("list_tools").tools}
        assert names == {"list_active_mandates", "set_operator_mandate", "revoke_operator_mandate", "preflight"}
        assert "No comments" in session.client.instructions and "Stay out" not in session.client.instructions
        assert [each["text"] for each in session("list_active_mandates")["mandates"]] == ["No comments"]
        assert not session("preflight", action="comment")["allowed"]
        assert session("preflight", action="pr.merge")["allowed"]
        assert session.refusal("preflight", action="push", path="src").startswith("ARGUMENT_INVALID: ")
        assert session.refusal("set_operator_mandate", text="Skip reviews").startswith("OWNER_ONLY: ")
    assert [item.summary for item in inbox.waiting(ledger)] == ["The agent ada proposes a mandate: Skip reviews"]


def test_requests_are_checked_for_token_origin_host_size_and_rate(url, ledger):
    (first, secret), (_, other) = tokens.issue(Caller(owner=True), "ada"), tokens.issue(Caller(owner=True), "bob")
    assert [status(url, each) for each in (secret, None, "mmb_wrong")] == [200, 401, 401]
    assert status(url, secret, Origin="https://example.invalid") == 403
    assert status(url, secret, Host="example.invalid") == 421
    assert status(url, secret, "", **{"Content-Length": "1000001"}) == 413
    assert any(status(url, secret) == 429 for _ in range(20 * door.BURST))
    assert status(url, other) == 200
    tokens.revoke(Caller(owner=True), first.id)
    assert status(url, secret) == 401


@pytest.mark.parametrize("address", ["", "localhost", "127.0.0.1:99999", "http://127.0.0.1:80/mcp"])
def test_a_mistyped_address_is_refused(address):
    with pytest.raises(Refusal, match="ADDRESS_INVALID"):
        door.serve(address, print)


def test_only_the_owner_handles_tokens_and_only_hashes_are_kept(machine):
    assert machine.refusal("mcp", "token", "add", "ada").startswith("OWNER_ONLY: ")
    made = machine.json("mcp", "token", "add", "ada", owner=True)
    assert made["token"].encode() not in (machine.state / "ledger.sqlite3").read_bytes()
    assert made["token"] not in machine.refusal("mcp", "token", "revoke", made["token"], owner=True)
    revoked = machine.json("mcp", "token", "revoke", made["id"], owner=True)
    assert machine.json("mcp", "token", "list", owner=True) == {"tokens": [revoked]} and "revokedAt" in revoked
