"""Each session and subagent is shown its rules once, and again whenever it may have lost them (M2, M3)."""

import time

import pytest

from mandatemarshal.base import home
from mandatemarshal.guard import heartbeat
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, delivery, expiry, issuing
from mandatemarshal.service.sessions import answers
from mandatemarshal.worktree.project import locate
from tests.support.sessions import Session, mandate


def test_sessions_of_one_agent_and_their_subagents_are_each_told_once(machine, ledger):
    first, second = Session(machine), Session(machine, "s2")
    listeners = first, second, first.subagent("a1", "worker")
    rule = mandate("Use pnpm")
    assert all("Use pnpm" in listener.told_at() for listener in listeners)
    assert not any(listener.told_at() for listener in listeners)
    seen = {(each.session, each.subagent) for each in delivery.recent(ledger) if rule.id in each.shown}
    assert seen == {("s1", ""), ("s2", ""), ("s1", "a1")}


def test_a_compacted_subagent_is_told_again(machine):
    mandate("Use pnpm")
    worker = Session(machine).subagent("a1", "worker")
    assert "Use pnpm" in worker.told("SubagentStart")
    worker.fire("PreCompact")
    assert "Use pnpm" in worker.told_at()


def test_a_session_hears_once_that_a_rule_has_ended(machine, ledger, monkeypatch):
    session, revoked = Session(machine), mandate("Use pnpm")
    mandate("Brief", expires_at=expiry.after("1h"))
    session.told()
    issuing.revoke(ledger, revoked.id)
    assert "was revoked" in session.told("UserPromptSubmit")
    monkeypatch.setattr("mandatemarshal.base.clock.stamp", lambda seconds=None: "2001" if seconds else "2999")
    assert "has expired and no longer applies: Brief" in session.told_at()
    assert session.told_at() == ""


def test_moving_to_another_folder_ends_no_rule(machine):
    mandate("Here only", project=locate("."))
    Session(machine).told()
    assert Session(machine, cwd=str(machine.temp)).told_at() == ""


def test_a_name_decides_which_rules_a_session_gets(machine, ledger):
    mandate("For ada", scope="AGENT:ada")
    mandate("For codex", scope="AGENT:codex")
    assert "For codex" in (told := Session(machine, host="codex").told()) and "For ada" not in told
    agents.bind(ledger, locate("."), "ada")
    assert "For ada" in Session(machine, host="codex").told_at()


@pytest.mark.parametrize(("host", "cap", "encoding"), [("claude", 20_000, "utf-16-le"), ("codex", 10_000, "utf-8")])
def test_what_does_not_fit_follows_and_holds_public_actions_until_then(machine, host, cap, encoding):
    texts = [f"{number}番 " + "🚧" * 1400 for number in range(8)]
    for text in texts:
        mandate(text)
    session = Session(machine, host=host)
    answers = [session.told()]
    while len(answers) < 10 and (bounce := session.denial("gh issue create -t x -b y")):
        answers.append(bounce)
    assert [sum(text in answer for answer in answers) for text in texts] == [1] * 8
    assert 1 < len(answers) < 10 and all(len(answer.encode(encoding)) < cap for answer in answers)


def test_an_action_in_another_project_is_bounced_with_that_projects_rules(machine):
    machine.sh("git init -q ../other")
    mandate("Tag every push", project=locate("../other"))
    session = Session(machine)
    assert session.told() == ""
    assert "Tag every push" in session.denial("git -C ../other push") and not session.denial("git -C ../other push")


def test_a_ledger_that_cannot_be_written_still_enforces_and_bounces_only_once(machine, monkeypatch):
    mandate("Mention the ticket")
    freeze = mandate("Freeze", deny_actions=["push"])
    machine.json("mandate", "waive", freeze.id, owner=True)

    def read_only(_, **__):
        raise home.read_only()

    monkeypatch.setattr(Ledger, "write", read_only)
    session = Session(machine)
    assert "Mention the ticket" in session.denial("gh pr comment 1 -b x")
    assert not session.denial("gh pr comment 1 -b x")
    assert "cannot be written" in session.denial("git push")


def test_an_unreadable_ledger_warns_on_what_is_not_public(machine):
    (machine.state / "ledger.sqlite3").write_bytes(b"damaged" * 900)
    session = Session(machine)
    assert "LEDGER_DAMAGED" in session.told() and "LEDGER_DAMAGED" in session.told_at()
    assert "LEDGER_DAMAGED" in session.denial("npm publish") and session.denial("rm -r ~/.mandatemarshal")


def test_each_host_is_seen_running_for_itself(machine):
    before = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 5))
    Session(machine, host="codex").told()
    assert heartbeat.last_seen("codex")["SessionStart"] > before and heartbeat.last_seen("claude") == {}


def test_advice_goes_with_every_public_action_and_no_other(machine):
    mandate("Name the ticket")
    mandate("No releases", deny_actions=["release"])
    session = Session(machine)
    session.told()
    for _ in range(2):
        told = session.told_at("gh issue comment 3 -b done")
        assert "Name the ticket" in told and "No releases" not in told
    assert session.told_at("git commit -m done") == ""


def test_advice_keeps_within_the_hosts_cap(machine):
    for number in range(8):
        mandate(f"Advice {number} " + "word " * 350)
    session = Session(machine, host="codex")
    while session.told("UserPromptSubmit"):
        pass
    told = session.told_at("npm publish")
    assert len(told) <= 8000 and "Advice 7" in told and "lists the rest" in told


def test_a_new_session_does_not_wait_for_another_writer(machine, ledger, monkeypatch):
    monkeypatch.setattr(answers, "_BUSY_SECONDS", 3600)
    mandate("Name the ticket", protect=["docs/"])
    session = Session(machine)
    with ledger.write():
        assert "Name the ticket" in session.told_at("ls") and session.told_at("ls") == ""
        assert session.write("docs/guide.md")
