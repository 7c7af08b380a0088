"""The run tools: a whole run, the limits of a caller's reach, and long jobs."""

import json
import signal

import pytest

from mandatemarshal import inbox
from mandatemarshal.runs import storage
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.project import locate
from tests.support.machine import judges
from tests.support.mcp_clients import PACKET, eventually

ESCALATION = {
    "schemaVersion": 1,
    "source": "parent",
    "conflict": {"existingRule": "Frozen", "newRequirement": "A column", "whyConflict": "It needs a migration"},
    "investigation": {"checked": ["the schema"], "simultaneouslySatisfiable": "yes"},
    "options": [],
    "decisionRequired": "May it change?",
    "heldAction": "The migration",
}


def codex_turn(thread="root", **about):
    turn = {"model": "gpt-6-astra", "reasoning_effort": "medium", "sandbox_mode": "workspace-write"} | about
    return {"threadId": thread, "sessionId": "root", "x-codex-turn-metadata": turn}


def checking(command):
    return PACKET | {"verification": [{"kind": "command", "target": command, "success": "exit 0"}]}


def test_a_parent_takes_a_run_through_a_fix_to_completion(connect, machine, ledger):
    machine.cast(reviewer=[judges("FIX"), judges("PASS")])
    session = connect.here()
    run_id = session("run_ensure")["receipt"]["runId"]
    assert "lacks routing" in session.refusal("run_packet", packet={"schemaVersion": 1})
    session("run_packet", packet=PACKET)
    machine.write({"src/app.py": "value = 2\n"})
    assert session("run_verify", wait=50)["checks"][0]["sandbox"] != "none"
    assert session("run_review", wait=50)["latestVerdict"] == "FIX"
    assert session.refusal("run_review", wait=50).startswith("RUN_RECEIPT_CORRECTION_REQUIRED: ")
    session("run_dispute", finding="F1", evidence="It is never empty.")
    assert [item.kind for item in inbox.waiting(ledger)] == ["dispute"]
    machine.write({"src/app.py": "value = 2 or 0\n"})
    assert session("run_review", id=run_id, wait=50)["assurance"] == "observed"
    assert session("run_advance", transition="run-completed")["status"] == "completed"
    assert session("run_status") == machine.json("run", "show", run_id)


def test_changes_with_no_run_are_reviewed_in_one_call(connect, machine):
    machine.cast(reviewer=[judges("PASS")])
    machine.write({"src/app.py": "value = 2\n"})
    done = connect.here()("run_review", checks=["true"], wait=50)
    assert (done["status"], done["checks"][0]["command"]) == ("completed", "true")


def test_the_gate_carries_a_review_over_a_rebase_once_its_checks_pass_again(connect, machine):
    machine.cast(reviewer=[judges("PASS")])
    machine.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
    machine.sh("git switch -qc topic; echo 'value = 2' > src/app.py; git commit -qam change")
    session = connect.here()
    session("run_review", checks=["true"], wait=50)
    machine.sh("git switch -q main; echo more > docs/guide.md; git commit -qam docs; git push -q origin main")
    machine.sh("git rebase -q main topic")
    assert session("gate", wait=0) == {"running": True, "activity": "Looking at the worktree", "next": "gate"}
    answer = session("gate", wait=50)
    assert answer["how"] == "carried" and answer == machine.json("gate")
    assert session("run_review", wait=50) == machine.json("review") and len(machine.requests()) == 1


def test_an_escalated_run_cannot_be_aborted_by_its_parent(connect):
    session = connect.here()
    session("run_ensure")
    assert session("run_escalate", escalation=ESCALATION)["status"] == "escalated"
    assert "OWNER_DECISION_PENDING" in session.refusal("run_advance", transition="run-aborted")


def test_wiped_edits_are_restored(connect, machine):
    machine.write({"src/app.py": "value = 1\nmine = True\n"})
    session = connect.here()
    session("run_ensure")
    session("run_packet", packet=PACKET)
    session("run_advance", transition="implementer-started", thread="t1")
    machine.sh("git checkout -q src/app.py")
    assert session("run_restore")["restored"] == ["src/app.py"]
    assert "mine" in machine.read("src/app.py")


def test_a_check_cannot_write_outside_the_worktree(connect, machine):
    session = connect.here()
    session("run_ensure")
    session("run_packet", packet=checking("touch ~/escaped"))
    assert not session("run_verify", wait=50)["checks"][0]["passed"]
    assert not (machine.home / "escaped").exists()


def test_with_no_sandbox_no_check_runs(connect, machine, monkeypatch):
    tools = machine.root / "bin"
    machine.sh(f"mkdir {tools}; ln -s $(command -v git) {tools}")
    monkeypatch.setenv("PATH", str(tools))
    session = connect.here()
    session("run_ensure")
    session("run_packet", packet=checking("echo > ran"))
    assert session.refusal("run_verify", wait=50).startswith("SANDBOX_UNAVAILABLE: ")
    assert not (machine.repo / "ran").exists()


def test_nothing_is_changed_or_run_outside_the_sessions_folder(connect, machine, ledger):
    machine.sh("git init -q ../other; git worktree add -q ../beside; git worktree add -q build/inside")
    machine.sh("ln -s ../other link; mkdir build/posing; echo gitdir: $PWD/../other/.git/w > build/posing/.git")
    machine.sh("mkdir ../other/.git/w; echo .. > ../other/.git/w/commondir")
    session = connect.here()
    for path in ("../other", "../beside", "link", "build/posing", str(machine.home), "/"):
        assert session.refusal("run_ensure", path=path).startswith("PATH_OUT_OF_REACH: "), path
        assert session.refusal("project_activation", action="enable", path=path).startswith("PATH_OUT_OF_REACH: ")
    foreign, _ = storage.ensure(ledger, locate("../other"))
    for tool in ("run_verify", "run_review", "run_restore"):
        assert session.refusal(tool, id=foreign.id).startswith("PATH_OUT_OF_REACH: ")
        assert session.refusal(tool, path="../other").startswith("PATH_OUT_OF_REACH: ")
    assert session("run_status", id=foreign.id)["runId"] == foreign.id
    assert session("preflight", action="push", path="../beside")["allowed"]
    assert session("run_ensure", path="build/inside")["receipt"]["projectName"] == "inside"


def test_a_server_started_in_no_project_runs_nothing(connect, machine):
    session = connect.here(folder="/")
    assert session.refusal("run_ensure", path=str(machine.repo)).startswith("PATH_OUT_OF_REACH: ")
    assert session("list_active_mandates") == {"mandates": []}


def test_a_run_is_named_as_its_receipt_names_it_or_by_its_path(connect, machine):
    session = connect.here(folder=machine.root)
    run_id = session("run_ensure", projectPath=str(machine.repo))["receipt"]["runId"]
    assert session("run_status", path="repo")["runId"] == session("run_status", runId=run_id)["runId"] == run_id
    assert session.refusal("run_status", id=run_id, runId="another").startswith("ARGUMENT_INVALID: ")
    assert session("run_advance", path="repo/src", transition="run-aborted")["status"] == "aborted"


def test_a_session_in_a_subfolder_has_its_worktrees_run(connect, machine):
    session = connect.here(folder=machine.repo / "src")
    assert session("run_ensure")["receipt"]["projectPath"] == str(machine.repo)
    assert session("run_packet", packet=PACKET)["objective"] == "The value is 2."


def test_a_launched_role_changes_no_run(connect, monkeypatch):
    session = connect.here()
    session("run_ensure")
    monkeypatch.setenv("MANDATEMARSHAL_ROLE", "routine-implementer")
    calls = {
        "project_activation": {"action": "disable"},
        "run_packet": {"packet": PACKET},
        "run_advance": {"transition": "run-aborted"},
        "run_escalate": {"escalation": ESCALATION},
        "run_dispute": {"finding": "F1", "evidence": "None."},
    } | {tool: {} for tool in ("run_ensure", "run_verify", "run_review", "run_restore")}
    for tool, arguments in calls.items():
        assert session.refusal(tool, **arguments).startswith("RUN_RECEIPT_RECURSION: "), tool
    assert session("run_status")["status"] == "active"


def test_nor_does_one_whose_host_dropped_the_variable(connect, machine):
    session = connect.here()
    session("run_ensure")
    with lock.held(str(machine.repo)):
        assert session.refusal("run_advance", transition="run-aborted").startswith("RUN_RECEIPT_LOCKED: ")


def test_codex_shows_the_parents_route_and_its_thread_is_never_fresh(connect):
    session = connect.here()
    (parent,) = session("run_ensure", codex_turn())["receipt"]["routing"]
    assert (parent["trust"], parent["observedModel"], parent.get("failure")) == ("witnessed", "gpt-6-astra", None)
    assert len(session("run_advance", codex_turn("child", model="small"), transition="parent-verified")["routing"]) == 1
    for meta, thread in ((codex_turn(), "root"), (codex_turn("child"), " child "), (None, "root")):
        assert "NOT_FRESH" in session.refusal("run_advance", meta, transition="reviewer-started", thread=thread)
    opened = session("run_advance", codex_turn(reasoning_effort="low"), transition="reviewer-started", thread="new")
    assert opened["phase"] == "reviewing" and "at low" in opened["routing"][-1]["failure"]
    low = codex_turn(reasoning_effort="low")
    assert session.refusal("run_advance", low, transition="implementer-started", thread="i").startswith(
        "ROUTE_MISMATCH"
    )


def test_a_read_only_session_starts_no_check(connect):
    session = connect.here()
    session("run_ensure")
    assert session.refusal("run_verify", codex_turn(sandbox_mode="read-only")).startswith("SESSION_READ_ONLY: ")


def slow_review(machine):
    """Cast a reviewer that waits for a word on a pipe. Returns the file that appears when it has started."""
    machine.sh("mkfifo ../go")
    machine.cast(timeout=120, reviewer=[judges("PASS", shell=f"cd {machine.root}; touch began; read word < go")])
    machine.write({"src/app.py": "value = 2\n"})
    return machine.root / "began"


def test_a_long_job_is_polled_while_other_calls_are_answered(connect, machine):
    began, session = slow_review(machine), connect.here()
    session("run_ensure")
    assert session("run_review", wait=0)["running"]
    eventually(began.exists)
    polling = connect.portal.start_task_soon(session.client.call_tool, "run_status", {"wait": 50})
    assert "reviewer" in session("run_review", wait=0)["activity"]
    assert "`run_review` is still at work" in session.refusal("run_verify")
    assert session("list_active_mandates") == {"mandates": []} and not polling.done()
    (machine.root / "go").write_text("now\n")
    assert polling.result().structured_content["phase"] == "passed"
    assert len(machine.requests()) == 1


def test_aborting_stops_the_job(connect, machine):
    began, session = slow_review(machine), connect.here()
    session("run_review", wait=0)
    eventually(began.exists)
    assert session("run_advance", transition="run-aborted")["status"] == "aborted"
    assert not lock.is_held(str(machine.repo))
    assert "running" not in session("run_status")


@pytest.mark.parametrize("ending", [None, signal.SIGKILL])
def test_no_job_outlives_the_server(machine, ledger, ending):
    began = slow_review(machine)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with machine.start("mcp") as server:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", {"name": "run_review"})]):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.stdin)
        server.stdin.flush()
        eventually(began.exists)
        server.send_signal(ending) if ending else server.stdin.close()
        assert server.wait(30) == -(ending or 0)
    eventually(lambda: not lock.is_held(str(machine.repo)))  # The worker and the reviewer both hold it.
    assert ending or storage.load(ledger, None).hold.code == "RUN_RECEIPT_INTERRUPTED"
