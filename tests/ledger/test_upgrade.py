"""What a released version left behind goes on working after an upgrade in place, with no new `install`."""

import json
import subprocess
import tomllib

import pytest

from mandatemarshal.runs import storage
from tests.ledger import homes
from tests.ledger.test_formats import pruned
from tests.support.machine import builds, judges

SET = "echo 'value = 2' > src/app.py"
MINE = "A guide.\nMy own uncommitted line.\n"


@pytest.fixture
def left(machine):
    def put_back(scene):
        answers = homes.put_back(machine, f"1-{scene}")
        machine.cast(implementer=[builds(SET)], reviewer=[judges("PASS")])
        return answers["history"]["runId"]

    return put_back


def completes(machine, run, *, launching):
    """The run ends with the change in the checkout, the user's own edit beside it, and both covered once committed."""
    assert machine.json("run", "resume", run)["status"] == "completed"
    assert [request["role"].split("-")[-1] for request in machine.requests()] == launching
    assert {request["folder"] for request in machine.requests("implementer")} <= {str(machine.repo)}
    assert (machine.read("src/app.py"), machine.read("docs/guide.md")) == ("value = 2\n", MINE)
    machine.sh("git commit -qam done")
    assert machine.json("gate")["how"] == "reviewed"


@pytest.mark.parametrize("name", sorted(path.stem for path in homes.FOLDER.glob("*.json")))
def test_a_run_opens_with_the_receipt_and_the_events_that_it_had(machine, ledger, name):
    then = homes.put_back(machine, name)["history"]
    assert pruned(machine.json("run", "history", "."), then) == then
    assert len(storage.history(ledger, then["runId"])) == len(then["events"])


def test_a_run_that_was_killed_while_its_implementer_worked_gets_another(machine, left):
    completes(machine, left("implementing"), launching=["implementer", "reviewer"])


def test_a_run_that_was_held_after_a_failed_check_tells_the_next_implementer_of_it(machine, left):
    completes(machine, left("check_failed"), launching=["implementer", "reviewer"])
    assert "grep -q 'value = 2' src/app.py" in json.dumps(machine.requests("implementer")[0]["findings"])


def test_repeating_the_objective_of_a_held_run_resumes_it(machine, left):
    run = left("check_failed")
    assert machine.json("work", "Set the value to 2", "--own", "src/")["runId"] == run


def test_an_edit_that_an_implementer_wiped_can_still_be_restored(machine, left):
    run = left("edits_lost")
    assert machine.json("run", "restore", run)["restored"] == ["docs/guide.md"]
    completes(machine, run, launching=["reviewer"])


def test_a_disputed_finding_stands_until_the_owner_overrules_it(machine, left):
    run = left("disputed")
    assert [item["kind"] for item in machine.json("inbox")["items"]] == ["dispute"]
    assert machine.json("run", "resume", run, exit=3)["hold"]["code"] == "RUN_RECEIPT_FINDINGS_DISPUTED"
    machine.json("run", "overrule", run, "F1", "--note", "Agreed.", owner=True)
    completes(machine, run, launching=["reviewer"])


def test_a_run_that_was_killed_under_review_gets_only_another_reviewer(machine, left):
    completes(machine, left("reviewing"), launching=["reviewer"])


def test_a_run_that_had_passed_completes_with_no_launch(machine, left):
    completes(machine, left("passed"), launching=[])


def test_a_pass_does_not_outlast_an_edit_made_after_the_upgrade(machine, left):
    run = left("passed")
    machine.write({"src/app.py": "value = 2  # Later.\n"})
    assert machine.refusal("run", "advance", run, "run-completed").startswith("RUN_RECEIPT_FRESH_PASS_REQUIRED")


def test_a_stray_write_from_before_the_upgrade_is_still_the_implementers(machine, left):
    run = left("parent_at_work")
    assert "stray.txt" in machine.json("run", "verify", run, exit=3)["hold"]["message"]
    machine.sh("rm stray.txt")
    completes(machine, run, launching=["reviewer"])


def commands_in(document):
    """Every program that a settings file has its host start, with its arguments."""
    if isinstance(document, dict) and "command" in document:
        yield [document["command"], *document["args"]] if "args" in document else ["sh", "-c", document["command"]]
    elif isinstance(document, dict | list):
        for part in document.values() if isinstance(document, dict) else document:
            yield from commands_in(part)


def installed(machine, pattern, key):
    for path in machine.home.glob(pattern):
        document = (tomllib.loads if path.suffix == ".toml" else json.loads)(path.read_text())
        yield from commands_in(document.get("hooks", {}).get(key) or document.get(key))


@pytest.mark.parametrize("pattern", [".claude/settings.json", ".codex/hooks.json", "plugin/**/*.json"])
def test_the_installed_hook_still_denies_what_a_mandate_forbids(machine, left, pattern):
    left("installed")
    call = {"session_id": "s", "cwd": str(machine.repo), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    payload = json.dumps(call | {"tool_input": {"command": "gh release create v1"}})
    hooks = list(installed(machine, pattern, "PreToolUse"))
    assert hooks
    for hook in hooks:
        answer = json.loads(subprocess.check_output(hook, input=payload, env=machine.env, text=True))
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny" and "No releases" in json.dumps(answer)


def test_the_installed_mcp_command_still_serves_the_mandates(machine, left):
    left("installed")
    found = [*installed(machine, ".claude.json", "mcpServers"), *installed(machine, ".codex/*.toml", "mcp_servers")]
    assert len(found) == 2 and found[0] == found[1]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    with subprocess.Popen(
        found[0], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=machine.env, text=True
    ) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}), file=server.stdin)
        server.stdin.flush()
        assert "No releases" in json.loads(server.stdout.readline())["result"]["instructions"]


def test_the_installed_pre_push_hook_still_holds_an_agents_unreviewed_push(machine, left):
    left("installed")
    machine.sh("git clone -q --bare . ../remote; git commit -qam mine")
    assert "mandatemarshal review" in machine.sh("! AI_AGENT=1 git push origin main 2>&1")
    machine.json("review")
    machine.sh("AI_AGENT=1 git push -q origin main")


def test_an_agent_in_a_sandbox_can_be_the_first_to_read_an_older_ledger(machine, left):
    left("installed")
    sandbox = ("bwrap", "--dev-bind", "/", "/", "--ro-bind", machine.state, machine.state, "--die-with-parent")
    assert machine.json("preflight", "release", exit=3, under=sandbox)["violations"][0]["text"] == "No releases"
    assert machine.refusal("run", "abort", ".", under=sandbox).startswith("HOME_READ_ONLY")
    with machine.start("status", "--watch", under=sandbox) as watching:
        try:
            assert len(json.loads(watching.stdout.readline())["runs"]) == 1
            machine.json("run", "abort", ".")
            assert json.loads(watching.stdout.readline())["runs"] == []
        finally:
            watching.kill()
