"""Hooks open a run at the first write, witness its subagents, and remind the session that wrote (R8, R11, R12, G2)."""

import json

import msgspec
import pytest

from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.errors import Refusal
from mandatemarshal.hosts import models
from mandatemarshal.rules import activating, requests
from mandatemarshal.runs import packet, steps, storage
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.service.sessions import roles
from mandatemarshal.worktree.project import locate
from tests.support.sessions import Session, mandate

REVIEWER, IMPLEMENTER = "mandatemarshal_fresh_reviewer", "mandatemarshal_routine_implementer"
PASS = json.dumps({"verdict": "PASS", "reason": "Fine.", "findings": []})


@pytest.fixture
def parent(machine, ledger):
    activating.enable(ledger, locate("."))
    return Session(machine)


@pytest.fixture
def run(machine, ledger):
    return lambda: storage.live(ledger, str(machine.repo))


@pytest.fixture
def implementer(parent, ledger):
    contract = packet.ExecutionContract([packet.RequiredCommand("make test")], ["pip install"])
    handle = RunHandle(ledger, storage.ensure(ledger, locate("."))[0])
    steps.attach(
        handle, msgspec.structs.replace(packet.compose("Change it", ["src/"]), execution_contract=contract), "parent"
    )
    started = parent.subagent("i1", IMPLEMENTER)
    assert "only src/" in started.told("SubagentStart")
    return started


def review(parent, message, thread="r1", meanwhile=":", **route):
    reviewer = parent.subagent(thread, REVIEWER, **route)
    assert "src/app.py" in reviewer.told("SubagentStart")
    parent.machine.sh(meanwhile)
    reviewer.fire("SubagentStop", last_assistant_message=message)


def test_a_secret_that_a_reviewer_quotes_is_not_kept(machine, parent, run):
    machine.write({".env": "DB_PASS=made2Up\n", ".git/info/exclude": ".env\n"})
    parent.write("src/app.py")
    finding = {"severity": "blocking", "reference": "src/app.py:1", "message": "It holds made2Up."}
    review(parent, json.dumps({"verdict": "FIX", "reason": "A secret.", "findings": [finding]}))
    assert run().findings[0].message == "It holds [redacted]."


def test_a_later_reviewer_hears_of_earlier_findings_and_overrules(machine, parent):
    parent.write("src/app.py")
    findings = [{"severity": "blocking", "reference": "src/app.py:1", "message": words} for words in ("Leak", "Ugly")]
    review(parent, json.dumps({"verdict": "FIX", "reason": "Two faults.", "findings": findings}))
    machine.json("run", "overrule", ".", "F2", "--note", "It is fine.", owner=True)
    parent.write("src/app.py", "mended")
    to_settle, _, overruled = parent.subagent("r2", REVIEWER).told("SubagentStart").partition("The Owner overruled")
    assert "F1 [blocking] src/app.py:1: Leak" in to_settle and "Ugly" in overruled and "Ugly" not in to_settle


def test_a_reviewer_hears_of_what_no_program_has_verified(machine, parent):
    machine.json("contract", "add", "Tests keep passing", "--keep-tests", owner=True)
    parent.write("src/app.py")
    assert "the existing tests must pass" in parent.subagent("r1", REVIEWER).told("SubagentStart")
    machine.json("run", "verify", ".")
    assert "keepTests: the base's tests still pass" in parent.subagent("r2", REVIEWER).told("SubagentStart")


def test_every_profile_is_recognised_in_each_hosts_spelling():
    for agent in (agent for host in ("claude", "codex") for agent in models.agents(host, HostSettings(), "medium")):
        hyphens = agent.name.replace("_", "-")
        spellings = agent.name, hyphens, f"mandatemarshal:{hyphens}", hyphens.replace("-", ":", 1)
        assert set(map(roles.of_profile, spellings)) == {agent.role}
    assert roles.of_profile("reviewer") is roles.of_profile("other:fresh-reviewer") is None


def test_only_a_write_to_an_activated_candidate_opens_a_run(machine, ledger, run):
    session = Session(machine)
    session.write("src/app.py")
    activating.enable(ledger, locate("."))
    session.told_at("cat src/app.py > ../copy; git commit -am x; echo > build/log; mkdir src/new")
    assert run() is None
    assert "opened run" in session.told_at("sed -i s/a/b/ src/app.py") and session.told_at("touch src/b.py") == ""
    assert run().id in Session(machine, "s2").told()


def test_stop_is_refused_once_for_each_candidate(parent):
    for content in ("one", "two"):
        parent.write("src/app.py", content)
        assert [bool(parent.stop()) for _ in range(3)] == [True, False, False]


def test_stop_is_not_refused_for_no_change_or_while_others_are_awaited(machine, ledger, parent):
    parent.write("src/app.py", machine.read("src/app.py"))
    assert not parent.stop()
    parent.write("src/app.py")
    assert not parent.stop(background_tasks=[{"id": "a1"}]) and not Session(machine, "bystander").stop()
    request = requests.request_waiver(ledger, mandate("Freeze", enforce=True).id, locate("."), "Hotfix", None)
    assert not parent.stop()
    requests.dismiss(ledger, request.subject)
    assert parent.stop()
    parent.subagent("r1", REVIEWER).told("SubagentStart")
    assert not parent.stop()


def test_a_launched_role_opens_no_run_and_may_always_stop(parent, run, monkeypatch):
    monkeypatch.setenv("MANDATEMARSHAL_ROLE", "routine-implementer")
    assert not parent.write("src/app.py") and run() is None
    assert parent.denial("git commit -am x") and parent.told() == ""
    monkeypatch.delenv("MANDATEMARSHAL_ROLE")
    parent.write("src/app.py")
    monkeypatch.setenv("MANDATEMARSHAL_ROLE", "fresh-reviewer")
    assert not parent.stop() and "read-only" in parent.write("src/app.py")


def test_a_witnessed_pass_completes_the_run_but_does_not_open_the_gate(machine, parent, run):
    parent.write("src/app.py")
    review(parent, PASS, model="claude-opus-5-6", effort={"level": "medium"})
    assert run().launches[-1].observed.effort == "medium" and not parent.stop()
    assert machine.json("run", "advance", run().id, "run-completed")["assurance"] == "witnessed"
    machine.sh("git commit -qam change")
    assert not machine.json("gate", exit=3)["covered"]
    parent.write("src/app.py")
    assert not parent.stop()


def test_a_witnessed_fix_sticks(machine, parent, run):
    parent.write("src/app.py")
    review(parent, "FIX: the empty case is not handled")
    assert "VERDICT_MISMATCH" in machine.refusal("run", "advance", run().id, "review-verdict", "--verdict", "PASS")
    assert "CORRECTION_REQUIRED" in parent.denial(tool="Agent", subagent_type=REVIEWER)
    assert "FIX" in parent.stop()


@pytest.mark.parametrize(
    ("message", "options", "code"),
    [
        ("I could not finish.", {}, "RUN_RECEIPT_ANSWER_INVALID"),
        (PASS, {"model": "claude-haiku-5-5"}, "ROUTE_MISMATCH"),
        (PASS, {"effort": {"level": "low"}}, "ROUTE_MISMATCH"),
        (PASS, {"meanwhile": "echo late > src/app.py"}, "RUN_RECEIPT_CHANGED_DURING_REVIEW"),
    ],
)
def test_a_pass_that_cannot_count_holds_the_run_and_spends_no_round(parent, run, message, options, code):
    parent.write("src/app.py")
    review(parent, message, **options)
    assert (run().hold.code, run().fix_rounds, run().review) == (code, 0, None)


def test_codex_shows_its_effort_in_the_rollout(machine, parent, run):
    rollout = machine.temp / "rollout.jsonl"
    rollout.write_text(json.dumps({"type": "turn_context", "payload": {"effort": "max"}}) + "\n{cut")
    parent.write("src/app.py")
    review(Session(machine, host="codex"), PASS, model="gpt-6-astra", transcript_path=str(rollout))
    assert "at max" in run().hold.message


@pytest.mark.parametrize("profile", [REVIEWER, "general-purpose"])
@pytest.mark.parametrize(("answer", "other"), [("PASS", "FIX"), ("FIX", "PASS")])
def test_the_answer_of_a_reviewer_that_the_parent_named_is_witnessed(ledger, parent, run, profile, answer, other):
    parent.write("src/app.py")
    steps.advance(RunHandle(ledger, run()), "parent-verified")
    steps.advance(RunHandle(ledger, run()), "reviewer-started", "r1")
    parent.subagent("bystander", "general-purpose").fire("SubagentStop", last_assistant_message=other)
    parent.subagent("r1", profile).fire("SubagentStop", last_assistant_message=answer)
    assert (run().review.trust, run().review.verdict) == ("witnessed", answer)
    with pytest.raises(Refusal, match="VERDICT_MISMATCH"):
        steps.advance(RunHandle(ledger, run()), "review-verdict", verdict=other)
    steps.advance(RunHandle(ledger, run()), "review-verdict", verdict=answer)


def test_a_server_in_the_background_does_not_excuse_an_unreviewed_stop(parent):
    parent.write("src/app.py")
    assert parent.stop(background_tasks=[{"id": "b1", "type": "shell", "command": "npm run dev"}])


def test_a_reviewer_only_reads(machine, parent):
    reviewer = parent.subagent("r1", "mandatemarshal:fresh-reviewer")
    assert all(
        map(reviewer.denial, ["echo > src/a", "git commit -m x", "git add -A", 'rm "$f"', "mandatemarshal review"])
    )
    assert not any(map(reviewer.denial, ["git diff > $TMPDIR/d 2>/dev/null", "mandatemarshal run diff"]))


def test_an_implementer_is_held_to_its_packet(implementer):
    assert "does not own docs/guide.md" in implementer.write("docs/guide.md")
    assert all(map(implementer.denial, ["git commit -am x", "git tag v1", "git push", "pip install x"]))
    assert implementer.denial(tool="mcp__mandatemarshal__run_advance", transition="parent-verified")
    assert not implementer.write("src/new/b.py") and not implementer.denial("mkdir -p out && rm -rf build")


def test_an_unknown_name_is_a_stray_only_where_the_packet_owns_nothing(implementer):
    assert implementer.denial('rm "docs/$name"')
    assert not any(map(implementer.denial, ['rm "src/$name"', "cp -r /somewhere/. ."]))


def test_an_implementers_commands_and_hidden_commits_are_witnessed(machine, implementer, run):
    assert not implementer.denial("make test")
    machine.sh("git commit -q --allow-empty -m 'from a script'")
    implementer.fire("SubagentStop")
    assert (run().commands_seen, run().commands_met) == ("witnessed", ["make test"])
    assert [breach.code for breach in run().misconduct] == ["RUN_RECEIPT_GIT_OPERATION_NOT_DELEGATED"]


def test_no_implementer_starts_without_a_packet(parent):
    assert "PACKET_INCOMPLETE" in parent.denial(tool="Agent", subagent_type=IMPLEMENTER)
    assert not parent.denial(tool="Agent", subagent_type="general-purpose")


def test_no_role_starts_on_another_lane_or_route(machine, parent, implementer):
    assert not parent.denial(tool="Agent", subagent_type=IMPLEMENTER, model="sonnet")
    assert "LANE_MISMATCH" in parent.denial(tool="Agent", subagent_type="mandatemarshal_complex_implementer")
    assert "ROUTE_MISMATCH" in parent.denial(tool="Agent", subagent_type=REVIEWER, effort="low")
    codex, spawn = Session(machine, host="codex"), {"tool": "collaborationspawn_agent", "fork_turns": "none"}
    assert not codex.denial(**spawn, agent_type=REVIEWER)
    assert "ROUTE_MISMATCH" in codex.denial(**spawn, agent_type=f"{REVIEWER}_astra_low")
    assert "fork_turns" in codex.denial(tool="collaborationspawn_agent", agent_type=REVIEWER)


def test_a_parent_on_another_route_is_recorded_and_starts_no_role(machine, parent, run):
    session = Session(machine, model="claude-haiku-5-5")
    assert "The parent must be" in session.told_at("touch src/b.py") and run().launches[0].failure
    assert "ROUTE_MISMATCH" in session.denial(tool="Agent", subagent_type=REVIEWER)
