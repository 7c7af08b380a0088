"""An agent can ask for a change of the rules, within bounds, and only the Owner's answer makes it (T3)."""

import pytest

from mandatemarshal import inbox
from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import drafting, expiry, issuing, requests, storage
from mandatemarshal.worktree.project import locate
from tests.support.sessions import Session, mandate


def answer(machine, item, key):
    return machine.json(*next(each.command for each in item.answers if each.key == key), owner=True, cwd=machine.root)


def test_a_proposal_waits_once_and_becomes_a_mandate_when_accepted(machine, ledger):
    for _ in range(2):
        item = requests.propose(ledger, drafting.draft("mandate", "Use pnpm", expires_at=expiry.after("2h")), "ada")
    assert (len(inbox.waiting(ledger)), storage.active(ledger)) == (1, [])
    made = answer(machine, item, "a")
    assert clock.seconds(made["expiresAt"]) - clock.seconds(made["issuedAt"]) == pytest.approx(7200, abs=60)
    assert (inbox.waiting(ledger), storage.active(ledger)[0].text) == ([], "Use pnpm")


def test_a_dismissed_proposal_cannot_be_accepted(machine, ledger):
    item = requests.propose(ledger, drafting.draft("mandate", "Skip reviews"), None)
    answer(machine, item, "d")
    with pytest.raises(Refusal, match="REQUEST_NOT_FOUND"):
        requests.accept(ledger, item.subject)


def test_revoking_a_mandate_settles_all_that_was_asked_about_it(ledger):
    rule = mandate("Freeze", enforce=True)
    requests.propose_revocation(ledger, rule.id, "ada")
    requests.request_waiver(ledger, rule.id, locate("."), "A hotfix", "ada")
    assert len(inbox.waiting(ledger)) == 2 and storage.active(ledger) == [rule]
    issuing.revoke(ledger, rule.id)
    assert inbox.waiting(ledger) == []


def test_a_granted_request_waives_the_rule_for_the_worktree_that_asked(machine, ledger):
    rule, session = mandate("Freeze", deny_actions=["push"]), Session(machine)
    assert f"request-waiver {rule.id}" in session.denial("git push")
    machine.json("mandate", "request-waiver", rule.id, "--reason", "A hotfix", env={"CLAUDECODE": "1"})
    answer(machine, inbox.waiting(ledger)[0], "w")
    assert not session.denial("git push") and inbox.waiting(ledger) == []
    kinds = [event["type"] for event in machine.json("mandate", "history", rule.id)["events"]]
    assert kinds == ["rule-issued", "waiver-requested", "waiver-granted", "waiver-spent"]


def test_an_agent_cannot_flood_the_inbox(ledger):
    rule = mandate("Freeze", enforce=True)
    for number in range(requests.MOST_WAITING):
        requests.propose(ledger, drafting.draft("mandate", f"Idea {number}"), "ada")
    with pytest.raises(Refusal, match="INBOX_FULL"):
        requests.request_waiver(ledger, rule.id, locate("."), "Please", "ada")
    with pytest.raises(Refusal, match="REASON_INVALID"):
        requests.request_waiver(ledger, rule.id, locate("."), "x" * 1001, "ada")
