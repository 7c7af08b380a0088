"""Creating and joining a team, with passwords that go nowhere."""

import subprocess
from urllib.parse import quote

import pytest

from mandatemarshal import api
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import replica
from mandatemarshal.rules.team import server, variables
from tests.support.postgres import PASSWORD
from tests.support.sessions import Session


def holds_password(machine):
    files = [path for folder in (machine.state, machine.temp) for path in folder.rglob("*") if path.is_file()]
    return any(PASSWORD.encode() in path.read_bytes() for path in files)


def test_creating_again_keeps_the_mandates_and_the_limit(team, machine):
    freeze = team.set("Freeze")
    assert team.create("--stale-after", "2h")["staleAfterSeconds"] == team.create()["staleAfterSeconds"] == 7200
    assert team.listed() == [freeze]
    assert [team.json(each, "team", "status")["mayWrite"] for each in (team.operator, machine)] == [True, False]


def test_a_reader_that_could_write_is_refused(team, machine):
    team.sql(f"GRANT {team.role('operator')} TO {team.role('reader')}")
    assert "could write mandates" in team.refusal(machine, "team", "create", team.url())


def test_a_password_in_the_url_stays_out_of_the_ledger_and_the_output(team, machine):
    for action, role in (("create", "admin"), ("join", "reader")):
        code, *printed = team.run(machine, "team", action, team.url(role, PASSWORD))
        assert code == 0 and PASSWORD not in str(printed)
    assert not holds_password(machine)


def test_a_password_that_only_the_url_has_goes_to_the_password_file(team, machine):
    file, others = machine.home / ".pgpass", "# mine\n*:*:*:*:for-another-server"
    file.write_text(others)
    for password in ("first", r"a:b\c@d/é"):
        team.sql(f"ALTER ROLE {team.role('reader')} PASSWORD '{password}'")
        joined = team.json(machine, "team", "join", team.url("reader", quote(password, safe="")))
        assert joined["reachable"] and str(file) in joined["note"]
    assert file.read_text().partition("\n")[2] == others and file.stat().st_mode & 0o777 == 0o600
    assert [team.set("Freeze")] == [rule.id for rule in api.mandates()]


def test_a_wrong_password_and_one_from_the_environment_are_written_nowhere(team, machine, monkeypatch):
    (machine.home / ".pgpass").unlink()
    said = team.refusal(machine, "team", "join", team.url("reader", "mistyped"))
    assert "~/.pgpass" in said and "mistyped" not in said
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert team.json(machine, "team", "join", team.url("admin"))["mayWrite"]
    assert not holds_password(machine) and not (machine.home / ".pgpass").exists()


def test_what_the_environment_supplied_at_joining_is_remembered(team, machine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PGPORT", str(team.postgres.port))
        patch.setenv("PGUSER", team.role("reader"))
        patch.setenv("PGPASSFILE", str((machine.home / ".pgpass").rename(machine.home / "passwords")))
        team.json(machine, "team", "join", f"host=127.0.0.1 dbname={team.database}")
    assert team.json(machine, "team", "status")["reachable"]


def test_a_sessions_variables_for_another_database_are_ignored(team, machine, monkeypatch):
    stray = {
        "PGPASSWORD": "for-the-dev-database",
        "PGPASSFILE": "/nonexistent",
        "PGSERVICE": "dev",
        "PGSSLMODE": "require",
        "PGREQUIRESSL": "1",
        "PGHOSTADDR": "nonsense,twice",
        "PGOPTIONS": "-c nonsense=1",
        "PGTZ": "Nowhere",
    }
    freeze = team.set("Freeze", "--deny-action", "push")
    with monkeypatch.context() as patch:
        for name, value in stray.items():
            patch.setenv(name, value)
        assert freeze in Session(machine).denial("git push")
        assert team.json(machine, "team", "status")["reachable"]


def test_the_variables_come_back_once_the_last_connection_is_made(monkeypatch):
    def seen():
        return subprocess.check_output(["sh", "-c", "echo $PGSERVICE $PGSERVICEFILE"], text=True).strip()

    monkeypatch.setenv("PGSERVICE", "dev")
    with variables.only({"PGSERVICEFILE": "ours"}):
        with variables.only({"PGSERVICEFILE": "ours"}):
            pass
        assert seen() == "ours"
    assert seen() == "dev"


def test_pgpassword_serves_only_a_machine_that_needed_it_to_join(team, machine, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert "note" not in team.json(machine, "team", "join", team.url("reader"))
    (machine.home / ".pgpass").unlink()
    assert not team.json(machine, "team", "status")["reachable"]
    assert "PGPASSWORD" in team.json(machine, "team", "join", team.url("reader"))["note"]
    assert team.json(machine, "team", "status")["reachable"] and not holds_password(machine)
    monkeypatch.setenv("PGPASSWORD", "for-the-dev-database")
    assert team.json(machine, "team", "join", team.url("reader", PASSWORD))["reachable"]


def test_a_service_and_options_from_joining_are_remembered(team, machine, monkeypatch, ledger):
    (machine.home / ".pgpass").unlink()
    (machine.home / "services").write_text(f"[team]\npassword={PASSWORD}\n")
    with monkeypatch.context() as patch:
        patch.setenv("PGSERVICE", "team")
        patch.setenv("PGSERVICEFILE", str(machine.home / "services"))
        patch.setenv("PGOPTIONS", "-c work_mem=5MB")
        team.json(machine, "team", "join", team.url("reader"))
    address = replica.joined(ledger).address
    with server.Server(address, 60) as connected:
        assert connected.ask("SHOW work_mem") == [("5MB",)]
    assert "hostaddr" not in address and not holds_password(machine)


def test_a_failed_join_changes_nothing(team, machine):
    before = team.json(machine, "team", "status")["server"]
    elsewhere = team.postgres.url("admin", "postgres")
    assert team.refusal(machine, "team", "join", elsewhere).startswith("TEAM_NOT_FOUND")
    assert team.json(machine, "team", "status")["server"] == before


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hunter2",
        "mysql://ada:hunter2@127.0.0.1/db",
        "postgresql://ada:p@hunter2@127.0.0.1/db",
        "postgresql://ada:hunter2/x@127.0.0.1/db",
        "postgresql://ada:12/hunter2@127.0.0.1/db",
        "postgresql://ada:hunter2%zz@127.0.0.1/db",
        "postgresql://ada:hunter2%ff@127.0.0.1/db",
        "postgresql://ada:hunter2@[::1/db",
        "host=127.0.0.1 password=my hunter2",
    ],
)
def test_a_url_that_cannot_be_read_is_not_quoted(url):
    with pytest.raises(Refusal, match="TEAM_URL_INVALID") as caught:
        server.parse(url)
    assert "hunter2" not in str(caught.value) and caught.value.__context__ is None
