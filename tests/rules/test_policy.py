"""`mandatemarshal.toml` is read whole or refused, and from the base, by runs and hooks alike (M6)."""

import subprocess

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate.review_base import find_base
from mandatemarshal.rules import policy, start_commit
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store
from tests.support.sessions import Session

FILE = """prepare = ["fmt ."]
[[check]]
command = "pytest -q"
paths = ["src/"]
[[contract]]
text = "The schema is frozen"
protect = ["schema/"]
"""


@pytest.fixture
def session(machine, ledger):
    machine.write({"mandatemarshal.toml": FILE})
    machine.sh("git add -A; git commit -qm policy")
    start_commit.remember(ledger, locate("."))
    return Session(machine)


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("\n", "\r\n").replace("protect", "Protect").encode(),
    ],
)
def test_however_it_was_saved_it_gives_the_same_rules(saved):
    assert policy.parse(saved) == policy.parse(FILE.encode())


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("protect", "protects"),
        ("[[contract]]", "[[contracts]]"),
        ("[[contract]]", "[contract]"),
        ('["schema/"]', '"schema/"'),
        ("schema/", "../schema/"),
        ("src/", "# src"),
        ('text = "The schema is frozen"', ""),
        ("[[contract]]\n", ""),
        ("protect = [", 'deny_action = ["psuh"]\nprotect = ['),
    ],
)
def test_a_typing_error_refuses_the_whole_file(right, wrong):
    with pytest.raises(Refusal, match=r"POLICY_INVALID: mandatemarshal\.toml"):
        policy.parse(FILE.replace(right, wrong).encode())


def test_hooks_show_and_enforce_its_contracts_without_running_git_again(session, monkeypatch):
    assert "The schema is frozen" in session.told()
    monkeypatch.delattr(subprocess, "Popen")
    assert "The schema is frozen" in session.write("schema/v2.sql")


def test_a_change_cannot_loosen_it(machine, session):
    session.told()
    machine.sh("git rm -q mandatemarshal.toml; git commit -qm loosen")
    assert session.write("schema/v2.sql")
    assert "other contracts" in machine.json("contract", "list")["note"]


def test_an_activated_project_keeps_it_even_if_no_hook_ever_saw_the_file(machine, session):
    machine.json("activation", "enable")
    machine.sh("rm mandatemarshal.toml")
    assert "The schema is frozen" in session.told()


def test_its_contracts_can_be_waived(machine, session):
    (contract,) = machine.json("contract", "list")["contracts"]
    machine.json("mandate", "waive", contract["id"], owner=True)
    assert not session.write("schema/v2.sql") and session.write("schema/v3.sql")


def test_a_broken_file_in_the_base_keeps_the_known_contracts_and_stops_public_actions(machine):
    session = Session(machine)
    for content in (FILE, FILE.replace("protect", "protcet")):
        machine.write({"mandatemarshal.toml": content})
        machine.sh("git add -A; git commit -qm policy")
        session.told()
    assert "protcet" in session.denial("gh issue create -t x -b y")
    assert session.write("schema/v2.sql") and not session.write("src/app.py")


@pytest.mark.parametrize("has_remote", [False, True])
def test_the_refusal_of_a_broken_base_names_a_way_forward_that_works(machine, ledger, has_remote):
    def judged_by():
        store = Store(locate("."))
        return policy.load(store, find_base(ledger, store, git.resolve(store.project, "HEAD")).tree)

    machine.sh("echo 'prepar = []' > mandatemarshal.toml; git add -A; git commit -qm broken")
    if has_remote:
        machine.sh("git init -q --bare ../up.git; git remote add origin ../up.git; git push -qu origin HEAD:main")
    start_commit.remember(ledger, locate("."))
    machine.write({"mandatemarshal.toml": FILE})
    machine.sh("git commit -qam mend")
    machine.json("activation", "disable")
    with pytest.raises(Refusal, match=r"prepar is not .* pushes it to the target branch.*activation disable"):
        judged_by()
    if has_remote:
        machine.sh("git push -q origin HEAD:main")
    else:
        machine.json("activation", "disable", owner=True)
        start_commit.remember(ledger, locate("."))  # As the next run does.
    assert judged_by().contracts
