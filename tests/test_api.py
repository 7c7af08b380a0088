"""The Python API does the commands' jobs, for the same callers."""

import pytest

from mandatemarshal import api
from tests.support.machine import OWNER_TOKEN, builds, judges


def test_an_objective_goes_from_work_through_an_escalation_to_the_gate(machine, monkeypatch):
    machine.cast(implementer=[builds("echo 2 > src/app.py; git commit -qam two")], reviewer=[judges("PASS")])
    held = api.work("Set the value", own="src/", checks="true", here=True, project=machine.repo)
    assert [item.subject for item in api.inbox()] == [run.run_id for run in api.status().runs] == [held.run_id]
    assert not api.gate().covered
    with pytest.raises(api.Refusal, match="OWNER_ONLY"):
        api.resolve(held.run_id, "continue", "Fine.")
    monkeypatch.setenv("MANDATEMARSHAL_OWNER_TOKEN", OWNER_TOKEN)
    api.resolve(held.run_id, "continue", "Fine.")
    assert api.resume(held.run_id) == api.receipt(held.run_id) == api.review()
    assert api.gate().how == "reviewed"


def test_only_the_owner_sets_and_revokes_a_mandate(machine, monkeypatch):
    with pytest.raises(api.Refusal, match="OWNER_ONLY"):
        api.set_mandate("Freeze")
    monkeypatch.setenv("MANDATEMARSHAL_OWNER_TOKEN", OWNER_TOKEN)
    freeze = api.set_mandate("Freeze", ttl="90m", deny_actions=["push"])
    assert api.mandates() == [freeze] and not api.preflight("push").allowed
    api.revoke_mandate(freeze.id)
    assert api.preflight("push").allowed


def test_a_missing_file_is_a_refusal_too(machine):
    with pytest.raises(api.Refusal, match="FILE_UNAVAILABLE"):
        api.work("Set the value", packet="nowhere.json")
