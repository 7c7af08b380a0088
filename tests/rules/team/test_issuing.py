"""A mandate set on one machine binds the others, and the database decides who may write."""

import json

import psycopg
import pytest

from mandatemarshal.rules import storage
from tests.support.sessions import Session, mandate


def test_a_mandate_set_on_one_machine_blocks_the_very_next_push_on_another(team, machine):
    machine.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git")
    machine.json("install", "git", owner=True)
    freeze = team.operator.json("mandate", "set", "Release freeze", "--team", "--deny-action", "push", owner=True)
    said = machine.sh("! CLAUDECODE=1 git push origin main 2>&1")
    assert "Release freeze" in said and freeze["id"] in said and not machine.sh("git ls-remote origin")
    team.revoke(freeze["id"])
    machine.sh("CLAUDECODE=1 git push -q origin main")


def test_it_is_the_same_record_under_an_id_that_no_local_rule_has(team, ledger):
    checks = ["--deny-command", "say 'a b'", "--protect", "db/", "--require-body", "^Tested", "--deny-action", "push"]
    options = ["Don't; %s {x} 凍結", "--scope", "AGENT:ada", "--branch", "release/*", *checks]
    team.json(team.follower, "mandate", "set", *options)
    shared = team.set(*options)
    assert team.listed() == ["m1", shared] and shared.startswith("t-")
    local, copied = storage.active(ledger)
    assert copied._replace(id="m1", source=None, issued_at=local.issued_at) == local


def test_a_session_is_told_at_its_start_and_of_the_revocation(team, machine):
    advice, session = team.set("Use pnpm"), Session(machine)
    assert "Use pnpm" in session.told()
    team.revoke(advice)
    assert f"[{advice}] was revoked" in session.told_at("npm publish")
    events = team.json(machine, "mandate", "history", advice)["events"]
    assert [(each["type"], each.get("by")) for each in events] == [
        ("rule-issued", None),
        ("rule-revoked", team.role("operator")),
    ]


def test_the_owner_of_a_machine_can_waive_one_action(team, machine):
    freeze, session = team.set("Freeze", "--deny-action", "push"), Session(machine)
    assert "Freeze" in session.denial("git push")
    team.json(machine, "mandate", "waive", freeze)
    assert [bool(session.denial("git push")) for _ in range(2)] == [False, True]


def test_ended_mandates_are_listed_even_where_they_were_never_seen(team):
    ended = team.set("Freeze")
    assert team.revoke(ended) == team.revoke(ended.upper())
    assert (team.listed(), team.listed("--all")) == ([], [ended])
    assert team.refusal(team.operator, "mandate", "revoke", "t-00000000").startswith("RULE_NOT_FOUND")


def test_the_reader_cannot_write_even_in_sql(team):
    freeze = team.set("Freeze", "--enforce")
    assert team.refusal(team.follower, "mandate", "revoke", freeze).startswith("TEAM_FORBIDDEN")
    assert team.refusal(team.follower, "mandate", "set", "Mine", "--team").startswith("TEAM_FORBIDDEN")
    for statement in (
        f"INSERT INTO mandatemarshal.revocations (id) VALUES ('{freeze}')",
        "UPDATE mandatemarshal.mandates SET expires_at = now()",
        "DELETE FROM mandatemarshal.mandates",
        "UPDATE mandatemarshal.team SET stale_after = '1 year'",
        "DROP SCHEMA mandatemarshal CASCADE",
        f"SET ROLE {team.role('operator')}",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            team.sql(statement, role="reader")
    assert team.listed() == [freeze]


def test_nobody_rewrites_history(team):
    freeze = team.set("Freeze")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        team.sql("INSERT INTO mandatemarshal.revocations (id, written_by) VALUES (%s, 'bob')", freeze, role="operator")
    team.revoke(freeze)
    for statement in ("DELETE FROM", "TRUNCATE"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            team.sql(f"{statement} mandatemarshal.revocations", role="operator")
        with pytest.raises(psycopg.errors.RaiseException):
            team.sql(f"{statement} mandatemarshal.revocations")
    assert team.sql("SELECT id, written_by FROM mandatemarshal.revocations") == [(freeze, team.role("operator"))]


def test_a_record_that_cannot_be_read_blocks_public_actions_only_if_it_is_enforced(team, machine):
    def write(number, enforce, record):
        insert = "INSERT INTO mandatemarshal.mandates (id, enforce, record, issued_at) VALUES (%s, %s, %s, now())"
        team.sql(insert, f"t-{number:08}", enforce, record, role="operator")

    valid = {"text": "Fine", "author": "ada"}
    faults = {"denyActions": ["shove"]}, {"require_body": ["("]}, {"check_commands": ["true"]}, {"text": 3}
    more = {"text": "x" * 7000}, {"scope": "ada?"}, {"remote": "HTTPS://X"}, {"text": "\ud800"}
    records = ["{", "[]", "[" * 60_000, *(json.dumps(valid | fault) for fault in (*faults, *more))]
    for number, record in enumerate(records):
        write(number, False, record)
    report = team.json(machine, "preflight", "push")
    assert [each.get("unreadable") for each in report["mandates"]] == [True] * len(records)
    write(99, True, "{")
    assert "cannot be read" in Session(machine).denial("git push") and not Session(machine).denial("ls")
    team.revoke("t-00000099")
    assert team.json(machine, "preflight", "push")["allowed"]


def test_a_server_that_was_emptied_takes_no_mandate_away_and_is_given_them_back(team, machine):
    kept, doomed, ended = (team.set(words, "--deny-action", "push") for words in ("Kept", "Doomed", "Ended"))
    team.revoke(ended)
    assert team.listed() == [kept, doomed]
    team.sql("DROP SCHEMA mandatemarshal CASCADE")
    assert "TEAM_NOT_FOUND" in team.json(machine, "preflight", "push", exit=3)["warning"]
    team.create()
    assert team.listed() == team.json(machine, "team", "status")["lost"] == [kept, doomed]
    team.revoke(doomed)
    assert team.listed() == [kept]
    assert [each["id"] for each in team.json(team.operator, "team", "restore")["restored"]] == [kept, ended]
    assert "lost" not in team.json(machine, "team", "status")
    team.json(machine, "team", "leave")
    team.json(machine, "team", "join", team.url("reader"))
    assert team.listed() == [kept]


def test_an_older_backup_brings_no_revoked_mandate_back(team, machine):
    ended = team.set("Freeze")
    team.revoke(ended)
    assert team.listed("--all") == [ended]
    team.sql("SET session_replication_role = replica; DELETE FROM mandatemarshal.revocations")
    assert team.listed() == [] and team.json(machine, "team", "status")["lost"] == [ended]


def test_leaving_ends_the_teams_mandates_and_no_others(team, machine):
    local, shared = mandate("Local").id, team.set("Shared")
    assert team.listed() == [local, shared]
    assert team.json(machine, "team", "leave")["ended"] == [shared]
    assert team.listed() == [local] and team.json(machine, "team", "status") == {"joined": False}
    for words in (["team", "leave"], ["team", "waive"], ["mandate", "set", "x", "--team"]):
        assert team.refusal(machine, *words).startswith("TEAM_NOT_JOINED")


def test_the_mcp_tools_read_the_server_first(team, connect):
    session = connect.here()
    assert session("list_active_mandates") == {"mandates": []}
    freeze = team.set("Freeze", "--deny-action", "push")
    assert [each["id"] for each in session("list_active_mandates")["mandates"]] == [freeze]
    team.revoke(freeze)
    assert session("preflight", action="push")["allowed"]
