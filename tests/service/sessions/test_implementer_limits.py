"""An implementer stays in its own checkout and on its branch, and the project's rules reach its workspace."""

import json

import pytest

from tests.support import packets
from tests.support.machine import builds
from tests.support.sessions import Session

MOVES = [
    "git reset HEAD~1",
    "git -C . reset -q --soft old --",
    "git checkout old",
    "git checkout -b mine",
    "git switch old",
    "git branch -f old HEAD",
    "git update-ref refs/heads/main old",
    "git merge --ff-only old",
    "git pull",
]
STAYS = ["git reset", "git reset HEAD", "git reset old -- src/app.py", "git checkout src/app.py", "git branch -a"]


@pytest.fixture(params=["launched", "a subagent"])
def implementer(request, machine, monkeypatch):
    """Its session, with `own` for where it works and `other` for another checkout of the project."""
    machine.sh("git branch old; git commit -qm more --allow-empty; git worktree add -q ../second")
    machine.json("activation", "enable")
    if request.param == "launched":
        machine.cast(implementer=[{"exit": 1}])
        held = machine.json("work", "Set it", "--own", "src/", exit=3)
        monkeypatch.setenv("MANDATEMARSHAL_ROLE", "routine-implementer")
        monkeypatch.setenv("MANDATEMARSHAL_RUN", held["runId"])
        session = Session(machine, cwd=held["workspace"])
        session.other = machine.repo
    else:
        machine.json("run", "ensure")
        machine.json("run", "packet", ".", "-", stdin=json.dumps(packets.packet()))
        session = Session(machine).subagent("builder", "mandatemarshal-routine-implementer")
        session.told("SubagentStart")
        session.other = machine.root / "second"
    return session


def test_it_keeps_to_its_checkout_its_packet_and_its_branch(implementer, machine):
    other = implementer.other
    for line in (f"echo 2 > {other}/src/app.py", f"rm -rf {other}", f"git -C {other} stash", f"touch {other}/build/x"):
        assert "another checkout" in implementer.denial(line), line
    assert [line for line in MOVES if "moves the branch" not in implementer.denial(line)] == []
    assert [line for line in (*STAYS, f"cp {other}/src/app.py src/ {machine.temp}") if implementer.denial(line)] == []
    assert "does not own" in implementer.denial("echo 2 > docs/guide.md")
    implementer.fields["cwd"] = str(other)
    assert "another checkout" in implementer.denial("echo 2 > src/app.py")


def test_a_workspace_has_its_checkouts_rules_and_no_run_of_its_own(machine):
    machine.write({"mandatemarshal.toml": '[[contract]]\ntext = "From the file"\nprotect = ["docs/"]\n'})
    machine.sh("git add -A; git commit -qm rule")
    machine.json("activation", "enable")
    machine.json("agent", "name", "ada", owner=True)
    machine.json("mandate", "set", "For Ada", "--scope", "AGENT:ada", "--deny-command", "make", owner=True)
    machine.cast(implementer=[builds("echo 2 > docs/guide.md")])
    held = machine.json("work", "Set it", "--own", ".", exit=3)
    session = Session(machine, cwd=held["workspace"])
    assert "From the file" in session.denial("rm docs/guide.md") and "For Ada" in session.denial("make")
    assert not session.denial("echo 2 > src/app.py") and len(machine.json("run", "list")["runs"]) == 1
    assert machine.json("run", "show", ".", cwd=held["workspace"])["runId"] == held["runId"]
    assert "is a workspace" in machine.refusal("run", "ensure", cwd=held["workspace"])
