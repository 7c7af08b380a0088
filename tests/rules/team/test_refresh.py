"""What a machine does when the server is away, its own clock is wrong, or it cannot write or lacks the driver."""

import json
import socket
import subprocess
import sys
import time

import pytest

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.hooks import entry
from mandatemarshal.rules import elapsed, storage
from mandatemarshal.rules.team import server
from tests.support.sessions import Session

DAY = 86400


def installed_hook(machine, command, under=()):
    """Its answer, and the modules that it imported."""
    payload = Session(machine).payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    argv = [*under, sys.executable, "-I", "-S", "-X", "importtime", entry.__file__, "claude"]
    done = subprocess.run(argv, env=machine.env, input=payload, capture_output=True, text=True, check=True)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_only_a_public_action_makes_the_installed_hook_read_the_server(team, machine):
    machine.sh("git remote add origin git@example.com:acme/app.git")
    team.set("Keep", "--deny-command", "terraform apply", "--project", "https://example.com/acme/app")
    assert installed_hook(machine, "terraform apply")[0] == ""
    answer, imported = installed_hook(machine, "git push")
    assert "Keep" in answer and "psycopg" in imported
    answer, imported = installed_hook(machine, "terraform apply")
    assert '"deny"' in answer and not imported & {"psycopg", "socket", "subprocess", "msgspec"}


def test_a_read_only_home_still_gets_the_servers_answer(team, machine, ledger):
    old = team.set("Old freeze", "--deny-action", "push")
    assert team.listed() == [old]
    team.revoke(old)
    new = team.set("New freeze", "--deny-action", "push")
    sandbox = ("bwrap", "--dev-bind", "/", "/", "--ro-bind", machine.state, machine.state)
    answer, _ = installed_hook(machine, "git push", under=sandbox)
    assert '"deny"' in answer and new in answer and old not in answer
    assert [rule.id for rule in storage.active(ledger)] == [old]


def test_without_the_server_known_rules_apply_until_the_copy_is_stale(team, machine, pass_time):
    team.create("--stale-after", "1h")
    team.set("No releases", "--deny-action", "publish")
    session = Session(machine)
    session.told()
    team.shut_out()
    pass_time(3000)
    assert "No releases" in session.denial("npm publish") and not session.denial("git push")
    assert "TEAM_UNREACHABLE" in team.json(machine, "mandate", "list")["warning"]
    assert "TEAM_UNREACHABLE" in session.told()
    assert "TEAM_UNREACHABLE" in session.told_at("git push") and not session.told_at("ls")
    pass_time(700)
    assert "TEAM_STALE" in session.denial("git push") and not session.denial("git commit -m x")
    assert "TEAM_STALE" in team.json(machine, "team", "status", exit=3)["hold"]
    team.let_in()
    assert not session.denial("git push")


def test_the_owner_waives_a_stale_copy_for_a_while_but_not_its_rules(team, machine, ledger, pass_time):
    team.set("No releases", "--deny-action", "publish")
    session = Session(machine)
    session.told()
    team.shut_out()
    pass_time(DAY)
    assert "Only the Owner" in session.denial("mandatemarshal team waive")
    team.json(machine, "team", "waive", "--ttl", "10m", "--note", "Moving house")
    assert not session.denial("git push") and "No releases" in session.denial("npm publish")
    assert ledger.history("team")[-1].facts["note"] == "Moving house"
    pass_time(601, wall=0)
    assert "TEAM_STALE" in session.denial("git push")


@pytest.mark.parametrize("how", ["clock set back meanwhile", "switched off meanwhile"])
def test_a_copy_ages_whichever_clock_misses_it(team, machine, pass_time, how):
    team.shut_out()
    pass_time(DAY, wall=0) if how.startswith("clock") else pass_time(-elapsed.now().uptime, wall=DAY)
    assert "TEAM_STALE" in Session(machine).denial("git push")


@pytest.mark.parametrize("wrong_by", [-DAY, DAY])
def test_expiry_follows_the_servers_clock(team, machine, ledger, monkeypatch, pass_time, wrong_by):
    true_time, stamp = time.time, clock.stamp
    monkeypatch.setattr(time, "time", lambda: true_time() + wrong_by)
    monkeypatch.setattr(clock, "stamp", lambda seconds=None: stamp(time.time() if seconds is None else seconds))
    freeze = team.set("Freeze", "--ttl", "1h")
    assert team.listed() == [freeze]
    assert 3000 < clock.seconds(storage.find(ledger, freeze).expires_at) - true_time() <= 3600
    assert 3000 < team.json(machine, "status")["mandates"][0]["secondsLeft"] <= 3600
    pass_time(60, wall=9 * DAY)
    assert [storage.state(rule) for rule in storage.active(ledger)] == ["active"]
    pass_time(3600, wall=-20 * DAY)
    assert storage.active(ledger) == [] and storage.state(storage.find(ledger, freeze)) == "expired"
    assert team.listed() == [freeze]  # On the server that hour has not passed.


def test_a_server_that_accepts_and_says_nothing_is_given_up_on(team, machine, ledger, monkeypatch):
    monkeypatch.setattr(server, "READ_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with ledger.write() as tx:
            tx.execute("UPDATE team SET address = json_set(address, '$.port', ?)", str(silent.getsockname()[1]))
        assert "did not answer within 0.2 s" in team.json(machine, "preflight", "push")["warning"]


def test_a_query_that_hangs_is_given_up_on(team):
    with server.Server(server.parse(team.url("reader")), 60) as connected:
        connected.allow(0.1)
        with pytest.raises(Refusal, match=r"did not answer within 0\.1 s"):
            connected.ask("SELECT pg_sleep(600)")


def test_without_the_driver_public_actions_hold_at_once(team, machine):
    (machine.temp / "psycopg.py").write_text("raise ImportError")
    bare = {"env": {"PYTHONPATH": str(machine.temp)}}
    assert "mandatemarshal[team]" in machine.json("preflight", "push", exit=3, **bare)["reason"]
    assert machine.json("preflight", "commit", **bare)["allowed"]
    assert machine.refusal("team", "join", team.url("reader"), owner=True, **bare).startswith("TEAM_DRIVER_MISSING")
    machine.json("team", "leave", owner=True, **bare)
    assert machine.json("preflight", "push", **bare)["allowed"]


def test_a_database_of_a_newer_version_holds_public_actions_at_once(team, machine):
    team.sql("UPDATE mandatemarshal.team SET format = 2")
    assert "TEAM_UNREADABLE" in Session(machine).denial("git push")
    assert team.refusal(machine, "team", "create", team.url()).startswith("TEAM_UNREADABLE")


def test_a_damaged_row_of_the_copy_is_mended_from_the_server(team, machine, ledger):
    team.set("Freeze", "--deny-action", "push")
    team.listed()
    with ledger.write() as tx:
        tx.execute("UPDATE team_mandates SET record = 'x'")
    assert [(rule.unreadable, rule.enforce) for rule in storage.active(ledger)] == [(True, True)]
    assert "Freeze" in json.dumps(team.json(machine, "preflight", "push", exit=3))
