"""Whatever lives long keeps the copy fresh, and needs no help after the server has been away."""

import json
import threading

import pytest

from mandatemarshal.base import home
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import doorbell, storage, watch
from mandatemarshal.rules.team import follower, refresh
from tests.support.mcp_clients import eventually
from tests.support.sessions import Session


@pytest.fixture(autouse=True)
def only_notifications(monkeypatch):
    monkeypatch.setattr(follower, "_HEARTBEAT", 3600)
    monkeypatch.setattr(follower, "_RETRY", 0.05)


def write(team, number):
    """Straight into the database. `team.set` would change this process's home under the follower's thread."""
    insert = "INSERT INTO mandatemarshal.mandates (id, enforce, record, issued_at) VALUES (%s, false, %s, now())"
    team.sql(insert, rule_id := f"t-{number:08}", '{"text": "Freeze", "author": "ada"}', role="operator")
    return rule_id


def copied(ledger):
    return [rule.id for rule in storage.active(ledger)]


def connections(team):
    return team.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = %s", team.role("reader"))[0][0]


def test_a_killed_server_loses_nothing_and_followers_catch_up_unaided(team, ledger):
    team.sql(f"ALTER ROLE {team.role('operator')} SET synchronous_commit = off")
    kept, ended = team.set("Kept"), team.set("Ended")
    assert team.listed() == [kept, ended]
    team.revoke(ended)
    last = team.set("Last")
    team.postgres.kill()
    with follower.following():
        team.postgres.start()
        eventually(lambda: copied(ledger) == [kept, last])
        team.postgres.kill()
        team.postgres.start()
        later = write(team, 1)
        eventually(lambda: copied(ledger) == [kept, last, later])


def test_a_change_just_after_the_first_reading_is_not_missed(team, ledger, monkeypatch):
    fetch, written = refresh.fetch, []

    def fetch_and_change(ledger, server):
        snapshot = fetch(ledger, server)
        if not written:
            written.append(write(team, 1))
            server.ask("SELECT 1")  # The notification comes with this answer, while nobody waits for one.
        return snapshot

    monkeypatch.setattr(refresh, "fetch", fetch_and_change)
    with follower.following():
        eventually(lambda: copied(ledger) == ["t-00000001"])


def test_one_home_needs_one_connection_and_the_next_follower_takes_over(team, ledger):
    first = follower.following()
    first.__enter__().wait()
    with follower.following(), follower.following():
        written = [write(team, 1)]
        eventually(lambda: copied(ledger) == written and connections(team) == 1)
        first.__exit__(None, None, None)
        written.append(write(team, 2))
        eventually(lambda: copied(ledger) == written)
    eventually(lambda: connections(team) == 0)


def test_a_waiter_that_cannot_write_still_wakes(team, ledger, monkeypatch):
    def read_only(_, **__):
        raise home.read_only()

    monkeypatch.setattr(Ledger, "write", read_only)
    written = write(team, 1)
    assert [rule.id for rule in watch.wait(ledger, 60, known=[])] == [written]


def test_mandate_wait_wakes_for_another_machines_mandate(team, machine):
    waiter = machine.start("mandate", "wait", "--timeout", "60")
    eventually(lambda: connections(team) == 1 and (machine.state / "team.lock").exists())
    freeze = team.set("Freeze")
    stdout, stderr = waiter.communicate()
    assert ([each["id"] for each in json.loads(stdout)["mandates"]], stderr) == ([freeze], "")


@pytest.mark.parametrize("words", [("status", "--watch"), ("mcp",), ("mcp", "--http", "127.0.0.1:0")])
def test_what_lives_long_follows(team, machine, ledger, words):
    process = machine.start(*words, owner="--http" in words)
    try:
        eventually(lambda: connections(team) == 1 and (machine.state / "team.lock").exists())
        freeze = team.set("Freeze")
        eventually(lambda: copied(ledger) == [freeze])
    finally:
        process.kill()
        process.communicate()


def test_a_public_action_has_the_follower_read_the_server_and_loads_no_driver(team, machine, monkeypatch):
    team.sql("ALTER TABLE mandatemarshal.mandates DISABLE TRIGGER announce")
    monkeypatch.setattr(doorbell, "WAIT_SECONDS", 60)
    session = Session(machine)
    with follower.following() as has_read, monkeypatch.context() as patch:
        has_read.wait()
        patch.setattr("mandatemarshal.rules.team.refresh_copy", None)
        write(team, 1)
        assert "Freeze" in session.denial("npm publish"), "it was never announced"
    eventually(lambda: connections(team) == 0)
    write(team, 2)
    assert "t-00000002" in session.denial("npm publish")


def test_a_mandate_that_is_copied_while_the_hook_judges_binds_that_call(team, machine, monkeypatch):
    monkeypatch.setattr(doorbell, "WAIT_SECONDS", 60)
    fetch, is_answered, has_judged = refresh.fetch, doorbell.is_answered, threading.Event()
    with follower.following() as has_read:
        has_read.wait()
        monkeypatch.setattr("mandatemarshal.rules.team.refresh_copy", None)
        monkeypatch.setattr(refresh, "fetch", lambda *given: has_judged.wait(60) and fetch(*given))
        monkeypatch.setattr(doorbell, "is_answered", lambda asked: has_judged.set() or is_answered(asked))
        write(team, 1)
        assert "Freeze" in Session(machine).denial("npm publish")


def test_a_follower_that_does_not_answer_vouches_for_nothing(team, machine, monkeypatch):
    monkeypatch.setattr(doorbell, "WAIT_SECONDS", 0.02)
    write(team, 1)
    with doorbell.listening():
        assert "Freeze" in Session(machine).denial("npm publish")
