"""The proxy. Its server here is mostly `cat`, so whatever was passed on comes back."""

import json
import signal
import subprocess
from contextlib import contextmanager

import pytest

from mandatemarshal.base import clock, identity
from mandatemarshal.rules import drafting, issuing, waivers
from mandatemarshal.worktree.project import locate
from tests.support.machine import OWNER_TOKEN, PROGRAM


def order(ledger, words, **options):
    return issuing.issue(ledger, drafting.draft("mandate", words, **options))


def call(tool, number=1, **params):
    request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": tool, **params}}
    return json.dumps(request).encode() + b"\n"


def start(machine, *server, flags=()):
    environment = machine.env | {identity.TOKEN: OWNER_TOKEN}
    pipe = subprocess.PIPE
    return subprocess.Popen([PROGRAM, "mcp", "proxy", *flags, "--", *server], env=environment, stdin=pipe, stdout=pipe)


@contextmanager
def proxied(machine, *flags):
    def exchange(line):
        proxy.stdin.write(line)
        proxy.stdin.flush()
        return proxy.stdout.readline()

    with start(machine, "cat", flags=flags) as proxy:
        yield exchange


def objection(line):
    result = json.loads(line)["result"]
    assert result["isError"]
    return result["content"][0]["text"]


def test_everything_else_passes_byte_for_byte(machine, ledger):
    order(ledger, "Release freeze", enforce=True)
    stream = b"".join(
        [
            b'{ "jsonrpc":"2.0",  "id": 1.50, "method":"tools/list" }\r\n',
            b"\n",
            b"not JSON, \xff\xfe nor UTF-8\n",
            call("get_issue", arguments={"body": "x" * 20_000_000}),
            b'[ {"id":1,"method":"ping"} , 7, ' + call("search_code").strip() + b"]\n",
            b'{"id":2,"result":{"action":"accept"}}\n',
            b'{"method":"tools/call","params":[]}\n',
            b"no last line break",
        ]
    )
    proxy = start(machine, "cat")
    assert (proxy.communicate(stream)[0] == stream, proxy.returncode) == (True, 0)


@pytest.mark.parametrize("tool", ["create_issue", "create_pull_request", "manage_issue_comment"])
def test_advice_is_shown_before_a_public_call_and_the_retry_goes_through(machine, ledger, tool):
    with proxied(machine, "--agent", "ada") as exchange:
        assert exchange(call(tool)) == call(tool)
        order(ledger, "Mention the ticket", scope="AGENT:ada")
        order(ledger, "Stay out of docs", scope="AGENT:bob", enforce=True)
        words = objection(exchange(call(tool)))
        assert "Mention the ticket" in words and "Stay out" not in words
        assert exchange(call(tool)) == call(tool)


def test_an_enforced_rule_blocks_every_try_but_a_waived_one(machine, ledger):
    rule = order(ledger, "Show the tests", require_body=["Tests:"])
    bare, proper = (call("create_pull_request", arguments={"body": body}) for body in ("Trust me", "Tests: 3 passed"))
    with proxied(machine) as exchange:
        assert all("Show the tests" in objection(exchange(bare)) for _ in range(2))
        assert exchange(proper) == proper
        waivers.grant(ledger, rule.id, locate("."), clock.stamp(4e9))
        assert exchange(bare) == bare
        assert "Show the tests" in objection(exchange(bare.replace(b"tools/call", b"tools\\u002fcall")))


def test_only_the_stopped_members_leave_a_batch(machine, ledger):
    order(ledger, "Release freeze", enforce=True)
    kept = b'{ "id": 7, "method": "ping", "params": {"n": 1.0e2} }'
    with proxied(machine) as exchange:
        (answer,) = json.loads(exchange(b"[" + call("create_issue", "a").strip() + b" ,\t" + kept + b"]\n"))
        assert answer["id"] == "a" and answer["result"]["isError"]
        assert exchange(b"") == b"[" + kept + b"]\n"


def test_an_answer_is_in_the_generation_of_its_request(machine, ledger):
    order(ledger, "Release freeze", enforce=True)
    modern = call("create_issue", _meta={"io.modelcontextprotocol/protocolVersion": "2026-07-28"})
    with proxied(machine) as exchange:
        assert json.loads(exchange(modern))["result"]["resultType"] == "complete"
        assert "resultType" not in json.loads(exchange(call("create_issue")))["result"]


def test_what_cannot_be_judged_does_not_go_out(machine):
    (machine.state / "ledger.sqlite3").write_text("not a database " * 20)
    with proxied(machine) as exchange:
        assert "LEDGER_DAMAGED" in objection(exchange(call("create_issue")))
        assert exchange(call("get_issue")) == call("get_issue")
        nested = call("create_issue", arguments="*").replace(b'"*"', b"[" * 100_000 + b"]" * 100_000)
        assert json.loads(exchange(nested))["error"]["code"] == -32700


def test_it_ends_as_its_server_does_and_keeps_the_token_from_it(machine):
    with start(machine, "sh", "-c", f"printf 'token: %s' \"${identity.TOKEN}\"; exit 7") as proxy:
        assert (proxy.stdout.read(), proxy.wait()) == (b"token: ", 7)


def test_the_servers_own_options_are_left_alone(machine):
    done = machine.run("mcp", "proxy", "--agent", "ada", "--", "echo", "--json", "--", "--agent", "-h")
    assert done.stdout == "--json -- --agent -h\n"


def test_a_signal_reaches_the_server(machine):
    with start(machine, "sh", "-c", "echo ready; exec sleep 100") as proxy:
        proxy.stdout.readline()
        proxy.terminate()
        assert proxy.wait(30) == 128 + signal.SIGTERM


def test_a_server_that_cannot_start_is_named(machine):
    assert machine.refusal("mcp", "proxy", "--", "no-such-server").startswith("SERVER_UNAVAILABLE: no-such-server")


def test_a_denied_command_is_stopped_as_a_hook_would_stop_it(machine, ledger):
    order(ledger, "No applying", deny_commands=["terraform apply"])
    apply, plan = (call("execute_command", arguments={"command": f"terraform {verb}"}) for verb in ("apply", "plan"))
    with proxied(machine) as exchange:
        assert "No applying" in objection(exchange(apply)) and exchange(plan) == plan


def test_advice_comes_back_with_the_answer_to_each_public_call(machine, ledger):
    order(ledger, "Mention the ticket")
    answer = b'{"id": 1, "result": {"content": [{"type": "text", "text": "Created"}]}}\n'
    with proxied(machine) as exchange:
        objection(exchange(call("create_issue")))
        for _ in range(2):
            exchange(call("create_issue"))
            created, advice = json.loads(exchange(answer))["result"]["content"]
            assert created["text"] == "Created" and "Mention the ticket" in advice["text"]
        assert exchange(answer) == answer
