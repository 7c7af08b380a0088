"""The tools for rules, and the Owner's confirmation in both generations of the protocol."""

import time

import mcp_types as types
import pytest

from mandatemarshal import inbox
from mandatemarshal.base import clock
from mandatemarshal.rules import drafting, issuing, requests, storage
from tests.support.mcp_clients import GENERATIONS


def person(answer, asked=None):
    async def elicit(_, question):
        if asked is not None:
            asked.append(question)
        return answer(question)

    return elicit


def confirms(_):
    return types.ElicitResult(action="accept", content={"confirm": True})


@pytest.mark.parametrize("mode", GENERATIONS)
def test_the_owner_sees_the_exact_order_and_confirms_it(connect, ledger, mode):
    asked = []
    session = connect.here(mode=mode, elicitation_callback=person(confirms, asked))
    made = session("set_operator_mandate", text="No pushes\x1b[2K today", ttl="3600", denyActions=["push"])
    assert "No pushes\\x1b[2K today (enforced: denies push;" in asked[0].message
    assert asked[0].requested_schema["required"] == ["confirm"] and "default" not in str(asked[0].requested_schema)
    assert clock.seconds(made["expiresAt"]) - time.time() == pytest.approx(3600, abs=120)
    session("revoke_operator_mandate", id=made["id"])
    assert "No pushes" in asked[1].message
    assert storage.mandates(ledger) == [] and inbox.waiting(ledger) == []


@pytest.mark.parametrize("mode", GENERATIONS)
@pytest.mark.parametrize(
    "answer",
    [
        lambda _: types.ElicitResult(action="accept"),
        lambda _: types.ElicitResult(action="accept", content={}),
        lambda _: types.ElicitResult(action="accept", content={"confirm": False}),
        lambda _: types.ElicitResult(action="accept", content={"confirm": "false"}),
        lambda _: types.ElicitResult(action="decline", content={"confirm": True}),
        lambda _: types.ElicitResult(action="cancel"),
    ],
)
def test_any_other_answer_leaves_only_a_proposal(connect, ledger, mode, answer):
    session = connect.here("ada", mode=mode, elicitation_callback=person(answer))
    assert session.refusal("set_operator_mandate", text="Skip reviews").startswith("OWNER_ONLY: ")
    assert storage.mandates(ledger) == []
    assert [item.summary for item in inbox.waiting(ledger)] == ["The agent ada proposes a mandate: Skip reviews"]


def test_an_answer_counts_once_and_only_for_the_call_that_was_shown(connect, ledger):
    session = connect.here(elicitation_callback=person(confirms))

    def call(words, **retry):
        send = session.client.session.call_tool
        return connect.portal.call(
            lambda: send("set_operator_mandate", {"text": words}, allow_input_required=True, **retry)
        )

    def answer_to(asked):
        answer = confirms(asked.input_requests["owner"].params)
        return {"input_responses": {"owner": answer}, "request_state": asked.request_state}

    assert call("Skip reviews", **answer_to(call("Pause billing"))).is_error
    confirmed = answer_to(call("Pause billing"))
    assert not call("Pause billing", **confirmed).is_error
    assert call("Pause billing", **confirmed).is_error
    assert [rule.text for rule in storage.mandates(ledger)] == ["Pause billing"]


def test_a_client_that_cannot_ask_gets_its_revocation_proposed(connect, ledger):
    rule = issuing.issue(ledger, drafting.draft("mandate", "Release freeze"))
    assert "inbox" in connect.here().refusal("revoke_operator_mandate", id=rule.id)
    assert storage.mandates(ledger) == [rule]
    assert [item.subject for item in inbox.waiting(ledger)] == [rule.id]


def test_a_full_inbox_is_still_an_owner_only_refusal(connect, monkeypatch):
    monkeypatch.setattr(requests, "MOST_WAITING", 0)
    refusal = connect.here().refusal("set_operator_mandate", text="Skip reviews")
    assert refusal.startswith("OWNER_ONLY: ") and "No proposal was left" in refusal


def test_a_listing_follows_every_change_and_expiry(connect, ledger, monkeypatch):
    session = connect.here(elicitation_callback=person(confirms))

    def listed(**scope):
        return [each["text"] for each in session("list_active_mandates", **scope)["mandates"]]

    assert listed() == []
    lasting = issuing.issue(ledger, drafting.draft("mandate", "Lasting", scope="AGENT:bob"))
    assert (listed(), listed(scope="AGENT:ada")) == (["Lasting"], [])
    session("set_operator_mandate", text="Brief", ttl=3600)
    assert listed() == ["Lasting", "Brief"]
    issuing.revoke(ledger, lasting.id)
    assert listed() == ["Brief"]
    later = clock.stamp(time.time() + 3601)
    monkeypatch.setattr(clock, "stamp", lambda: later)
    assert listed() == []


def test_preflight_blocks_and_a_waiver_can_be_asked_for(connect, ledger):
    rule = issuing.issue(ledger, drafting.draft("mandate", "Show the tests", require_body=["Tests:"]))
    session = connect.here("ada")
    assert session("preflight", action="pr.create", body="Tests: 3 passed")["allowed"]
    assert session("preflight", action="pr.create", body="Trust me")["violations"][0]["id"] == rule.id
    session("request_waiver", id=rule.id, reason="It only changes a comment.")
    assert [item.kind for item in inbox.waiting(ledger)] == ["waiver-request"]
    assert not session("preflight", action="pr.create")["allowed"]


@pytest.mark.parametrize("mode", GENERATIONS)
def test_an_unnamed_agent_goes_by_its_hosts_name(connect, ledger, mode):
    issuing.issue(ledger, drafting.draft("mandate", "Codex rests", scope="AGENT:codex", enforce=True))
    session = connect.here(mode=mode, client_info=types.Implementation(name="codex-mcp-client", version="1"))
    assert "Codex rests" in session.client.instructions
    assert not session("preflight", action="comment")["allowed"]
    assert connect.here(mode=mode)("preflight", action="comment")["allowed"]
