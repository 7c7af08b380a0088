"""The Owner says yes once: a waiver of protected paths, and the answers that a session hears."""

import pytest

from mandatemarshal.rules import activating, path_waivers, requests, waivers
from mandatemarshal.worktree.project import locate
from tests.support.machine import judges
from tests.support.sessions import Session, mandate

LATER, PAST = "2999-01-01T00:00:00.000Z", "2001-01-01T00:00:00.000Z"


@pytest.fixture
def rule(machine, ledger):
    activating.enable(ledger, locate("."))
    machine.cast(reviewer=[judges("PASS")])
    return mandate("Frozen", kind="contract", project=locate("."), protect=["docs/"], deny_actions=["publish"]).id


@pytest.fixture
def session(machine, rule):
    started = Session(machine)
    started.told()
    return started


def test_one_waiver_takes_the_denied_path_through_review_and_the_gate(machine, ledger, rule, session):
    assert session.write("docs/guide.md")
    item = requests.request_waiver(ledger, rule, locate("."), "A typo", None)
    assert "docs/guide.md" in item.summary
    assert session.write("docs/later.md"), "denied after the request, so the Owner never saw it"
    assert machine.json("mandate", "waive", rule, owner=True)["paths"] == ["docs/guide.md"]
    assert f"waived {rule} for docs/guide.md" in session.told("UserPromptSubmit")
    assert session.told("UserPromptSubmit") == ""

    assert not session.write("docs/guide.md") and not session.write("docs/guide.md", "again\n")
    assert "it changes docs/later.md." in session.denial("touch docs/guide.md docs/later.md")
    assert session.denial("npm publish")
    first = machine.json("review")
    assert first["status"] == "completed" and machine.json("review")["runId"] == first["runId"]
    machine.sh("git commit -qam typo")
    assert machine.json("gate")["covered"]
    assert session.write("docs/guide.md"), "the waiver ended with its run"
    assert "waived" not in Session(machine, "s2").told()


def test_review_escalates_only_the_path_that_was_not_waived(machine, ledger, rule, session):
    session.write("docs/guide.md")
    waivers.grant(ledger, rule, locate("."), LATER)
    machine.write({"docs/guide.md": "2\n", "docs/other.md": "2\n"})
    assert machine.json("review", exit=3)["status"] == "escalated"
    (item,) = machine.json("inbox")["items"]
    assert "docs/other.md" in item["summary"] and "docs/guide.md" not in item["summary"]


def test_a_waiver_expires_only_while_it_is_unused(ledger, rule, session, monkeypatch):
    session.write("docs/guide.md")
    waivers.grant(ledger, rule, locate("."), PAST)
    assert session.write("docs/guide.md")
    waivers.grant(ledger, rule, locate("."), LATER)
    assert not session.write("docs/guide.md")
    monkeypatch.setattr(path_waivers.clock, "stamp", lambda *_: "3000-01-01T00:00:00.000Z")
    assert not session.write("docs/guide.md")


def test_a_waiver_after_a_denied_action_is_for_that_action(ledger, rule, session):
    assert session.write("docs/guide.md") and session.denial("npm publish")
    requests.request_waiver(ledger, rule, locate("."), "The release", None)
    assert waivers.grant(ledger, rule, locate("."), LATER).paths == []
    assert "for one action" in session.told("UserPromptSubmit")
    assert not session.denial("npm publish") and session.denial("npm publish")


def test_the_session_hears_a_no_and_its_subagents_do_not(ledger, rule, session):
    session.write("docs/guide.md")
    requests.dismiss(ledger, requests.request_waiver(ledger, rule, locate("."), "A typo", None).subject)
    assert "declined" not in session.subagent("a1", "explorer").told("SubagentStart")
    assert f"declined to waive {rule}" in session.told_at("ls") and session.write("docs/guide.md")


@pytest.mark.parametrize("decision", ["continue", "abort"])
def test_the_session_hears_the_answer_to_an_escalation(machine, session, decision):
    machine.write({"docs/guide.md": "2\n"})
    machine.json("review", exit=3)
    machine.run("run", "resolve", ".", "--decision", decision, "--note", "Keep it short", owner=True)
    heard = session.told("UserPromptSubmit")
    assert f"with {decision}" in heard and "Keep it short" in heard and session.told("UserPromptSubmit") == ""
    assert bool(session.write("docs/guide.md")) == (decision == "abort") and session.write("docs/other.md")
