"""What a client finds on connecting: the listing, the instructions, the resources, and who counts as the Owner."""

import json
import threading

import pytest
from mcp.shared.exceptions import MCPError

from mandatemarshal import inbox
from mandatemarshal.base import identity
from mandatemarshal.cli import parser
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.mcp import resources, stdio
from mandatemarshal.rules import drafting, issuing
from tests.support.machine import OWNER_TOKEN
from tests.support.mcp_clients import GENERATIONS

TOKEN = {identity.TOKEN: OWNER_TOKEN}


def order(ledger, words, **options):
    return issuing.issue(ledger, drafting.draft("mandate", words, **options))


def test_descriptions_and_schemas_take_under_6_kb(connect):
    tools = connect.here().ask("list_tools").tools
    shown = [[tool.name, tool.description, tool.input_schema, tool.output_schema] for tool in tools]
    assert len(json.dumps(shown).encode()) < 6000
    assert all(all(parts) for parts in shown)


def test_only_tools_that_change_nothing_claim_to_be_read_only(connect):
    hints = {tool.name: tool.annotations for tool in connect.here().ask("list_tools").tools}
    reading = {"list_active_mandates", "preflight", "run_status", "queue_status"}
    assert {name for name in hints if hints[name].read_only_hint} == reading
    assert {name for name in hints if hints[name].destructive_hint} == {"revoke_operator_mandate", "queue"}


def test_every_tool_that_a_command_points_to_exists():
    groups = ("work", "queue", "review", "mandate", "preflight", "gate", "synthesis", "run", "activation")
    named = {command.tool for group in groups for command in parser.commands(group) if command.tool}
    assert named <= {tool.name for tool in stdio.TOOLS}


@pytest.mark.parametrize("mode", GENERATIONS)
def test_the_instructions_quote_this_agents_rules(connect, ledger, mode):
    order(ledger, "Pause billing")
    order(ledger, "Write the changelog", scope="AGENT:ada")
    order(ledger, "Stay out of docs", scope="AGENT:bob")
    told = connect.here("ada", mode=mode).client.instructions
    assert "Pause billing" in told and "Write the changelog" in told and "Stay out" not in told


def test_instructions_that_would_overflow_put_enforced_rules_first_and_say_so(connect, ledger):
    for number in range(12):
        order(ledger, f"Advice {number} " + "x" * 300)
    order(ledger, "Release freeze", enforce=True)
    told = connect.here().client.instructions
    assert len(told) <= resources.INSTRUCTIONS_LIMIT
    assert "Release freeze" in told and "More will follow" in told


def test_a_damaged_ledger_is_named_and_its_replacement_is_read(connect, machine, ledger):
    (machine.state / "ledger.sqlite3").write_text("not a database " * 20)
    session = connect.here()
    assert "LEDGER_DAMAGED" in session.client.instructions
    assert session.refusal("list_active_mandates").startswith("LEDGER_DAMAGED: ")
    assert not session("preflight", action="comment")["allowed"]
    (machine.state / "ledger.sqlite3").rename(machine.state / "aside")
    order(ledger, "Begin again")
    assert len(session("list_active_mandates")["mandates"]) == 1


def test_resources_hold_the_mandates_and_the_shapes_of_documents(connect, ledger):
    order(ledger, "Pause billing")
    order(ledger, "Stay out of docs", scope="AGENT:bob")
    session = connect.here("ada")
    read = {
        each.uri: json.loads(session.ask("read_resource", each.uri).contents[0].text)
        for each in session.ask("list_resources").resources
    }
    assert [each["text"] for each in read[resources.MANDATES]["mandates"]] == ["Pause billing"]
    assert "heldAction" in read["mandatemarshal://schemas/escalation"]["$defs"]["Escalation"]["required"]
    with pytest.raises(MCPError):
        session.ask("read_resource", "file:///etc/hostname")


@pytest.mark.filterwarnings("ignore:resources/subscribe")
def test_a_handshake_subscriber_hears_of_a_new_mandate(connect, ledger):
    heard = threading.Event()

    async def hear(message):
        if getattr(message, "method", "") == "notifications/resources/updated":
            heard.set()

    connect.command(mode="legacy", message_handler=hear).ask("subscribe_resource", resources.MANDATES)
    order(ledger, "Pause billing")
    assert heard.wait(60)


def test_a_2026_listener_hears_of_a_new_mandate(connect):
    session = connect.command()
    assert session.client.protocol_version == "2026-07-28"

    async def listen():
        async with session.client.listen(resource_subscriptions=[resources.MANDATES]) as events:
            with Ledger() as ledger:
                order(ledger, "Pause billing")
            return await anext(aiter(events))

    assert connect.portal.call(listen).uri == resources.MANDATES


def test_the_owners_server_returns_what_the_commands_print_until_the_token_is_replaced(connect, machine):
    owner = connect.command("--owner", env=TOKEN)
    made = owner("set_operator_mandate", text="Release freeze", scope="AGENT:ada", ttl="2 hours", enforce=True)
    typed = machine.json("mandate", "set", "Release freeze", "--ttl", "2h", "--enforce", owner=True)
    assert made.keys() == typed.keys()
    assert owner("list_active_mandates") == machine.json("mandate", "list")
    assert owner("preflight", action="push") == machine.json("preflight", "push", exit=3)
    assert "revokedAt" in owner("revoke_operator_mandate", id=made["id"])
    identity.issue_token()
    assert owner.refusal("revoke_operator_mandate", id=typed["id"]).startswith("OWNER_ONLY: ")


def test_a_token_without_the_flag_makes_nobody_the_owner(connect, ledger):
    session = connect.command(env=TOKEN)
    assert session.refusal("set_operator_mandate", text="Skip reviews").startswith("OWNER_ONLY: ")
    session("project_activation", action="enable")
    assert session("project_activation", action="disable")["record"]["gateHeld"]
    session("run_ensure")
    run_id = session("run_advance", transition="run-aborted")["runId"]
    assert "owner" not in json.dumps([entry.facts for entry in ledger.history(run_id)])
    assert [item.kind for item in inbox.waiting(ledger)] == ["proposal", "gate"]


def test_the_flag_and_the_token_do_nothing_inside_an_agent(connect):
    session = connect.command("--owner", env=TOKEN | {"CLAUDECODE": "1"})
    assert session.refusal("set_operator_mandate", text="Skip reviews").startswith("OWNER_ONLY: ")


@pytest.mark.parametrize(
    ("tool", "arguments", "refusal"),
    [
        ("set_operator_mandate", {}, "ARGUMENT_INVALID: set_operator_mandate lacks text"),
        ("set_operator_mandate", {"text": "x", "expiry": 5}, "expiry is not a known field"),
        ("set_operator_mandate", {"text": "x", "ttl": "soon"}, "TIME_INVALID: "),
        ("set_operator_mandate", {"text": "x", "ttl": -5}, "TIME_INVALID: "),
        ("set_operator_mandate", {"text": "x", "scope": "ada"}, "SCOPE_INVALID: "),
        ("revoke_operator_mandate", {"id": "m9"}, "RULE_NOT_FOUND: "),
        ("preflight", {"action": "shove"}, "ACTION_INVALID: "),
        ("preflight", {"action": "comment", "body": "x" * 1_000_001}, "INPUT_TOO_LARGE: "),
        ("run_ensure", {"path": "a\0b"}, "ARGUMENT_INVALID: "),
        ("run_status", {}, "RUN_ID_REQUIRED: "),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(connect, ledger, tool, arguments, refusal):
    line = connect.here().refusal(tool, **arguments)
    assert refusal in line and "\n" not in line
    assert inbox.waiting(ledger) == []
