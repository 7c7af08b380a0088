"""A convention's participants, through the `synthesis` tool."""

import pytest

from mandatemarshal import inbox
from mandatemarshal.conventions import oversight
from mandatemarshal.conventions.convention import Admission

POSITION = {
    "proposal": "Use SQLite.",
    "invariants": ["One file holds everything."],
    "evidence": ["docs/guide.md"],
    "falsifier": "Two machines have to write at once.",
}


@pytest.fixture
def session(connect):
    return connect.here()


@pytest.fixture
def credentials(session, ledger):
    opened = session("synthesis", action="open", text="Postgres or SQLite?", paths=["docs"])
    assert [item.subject for item in inbox.waiting(ledger)] == [opened["convention"]]
    members = {"ada": "author", "bob": "author", "max": "manager", "gil": "gate"}
    return {
        name: oversight.admit(ledger, opened["convention"], Admission(name, role))[1] for name, role in members.items()
    }


def test_authors_answer_their_briefs_without_seeing_each_other(session, credentials):
    for name, phase in (("ada", "positions"), ("bob", "reviews")):
        brief = session("synthesis", action="brief", credential=credentials[name])
        assert (brief["participant"], brief["sealed"]) == (name, [])
        artifact = POSITION | {"proposal": f"Use what {name} likes."}
        assert session("synthesis", action="submit", credential=credentials[name], artifact=artifact)["phase"] == phase


def test_only_its_originator_withdraws_a_dissent(session, credentials):
    raised = session("synthesis", action="dissent", credential=credentials["ada"], text="Backups are ignored.")
    assert session.refusal("synthesis", action="withdraw", credential=credentials["bob"], id=raised["id"])
    assert session("synthesis", action="withdraw", credential=credentials["ada"], id=raised["id"])["withdrawn"]


def test_only_the_gates_credential_reseals_or_decides(session, credentials):
    before = session("synthesis", action="status")
    for move in ({"action": "decide", "verdict": "block"}, {"action": "reseal", "paths": ["src"]}):
        assert "NOT_ADMITTED" in session.refusal("synthesis", id=before["convention"], **move)
        assert "ROLE_FORBIDDEN" in session.refusal("synthesis", credential=credentials["max"], **move)
    assert session("synthesis", action="reseal", credential=credentials["gil"], paths=["src"])["fileCount"] == 2
    closed = session("synthesis", action="decide", credential=credentials["gil"], verdict="block", text="Not now.")
    assert closed["phase"] == "blocked"


def test_no_file_outside_the_project_gets_into_a_packet(session, machine):
    machine.sh("ln -s ~/.gitconfig link")
    for path in ("link", "../home/.gitconfig", str(machine.home)):
        assert session.refusal("synthesis", action="open", text="What?", paths=[path]).startswith("PACKET_OUTSIDE: ")
