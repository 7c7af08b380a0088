"""Who counts as the Owner."""

import json

import pytest

from mandatemarshal.base import identity
from tests.support.terminal import Terminal


def test_a_person_at_a_terminal_gets_a_token_that_replaces_the_last(machine):
    terminal = Terminal(machine, "owner", "token", "--json")
    assert terminal.finish() == 0
    token = json.loads(terminal.screen)["token"]
    assert "is not the current token" in machine.refusal("owner", "token", owner=True)
    assert token not in (machine.state / "owner-token.sha256").read_text()
    assert machine.json("owner", "token", env={identity.TOKEN: token})["token"] != token


@pytest.mark.parametrize("marker", identity.MARKERS)
def test_an_agent_is_never_the_owner_even_with_the_token(machine, monkeypatch, marker):
    monkeypatch.setenv(identity.TOKEN, identity.issue_token())
    assert identity.is_owner() and identity.TOKEN not in identity.child_environment()
    monkeypatch.setenv(marker, "")
    assert not identity.is_owner()


def test_an_agent_at_a_terminal_is_refused(machine):
    terminal = Terminal(machine, "owner", "token", env={"CLAUDECODE": "1"})
    assert terminal.finish() == 1 and terminal.screen.startswith("OWNER_ONLY")
