"""The command line, MCP and the API are doors to the same use cases, so each scenario ends alike through all three."""

import json

import msgspec
import pytest

from mandatemarshal import api
from mandatemarshal.worktree import lock
from tests.support import packets
from tests.support.machine import builds, judges
from tests.support.mcp_clients import connect  # noqa: F401

SET = "echo 'value = 2' > src/app.py"
CHECK = "grep -q 'value = 2' src/app.py"


class CommandLine:
    def __init__(self, machine):
        self.machine = machine

    def ask(self, *words, stdin="", **options):
        done = self.machine.run(*words, stdin=stdin, **options)
        return json.loads(done.stdout) if done.stdout else {"refused": done.stderr.partition(":")[0]}

    def ensure(self):
        return self.ask("run", "ensure")["receipt"]

    def attach(self, packet):
        return self.ask("run", "packet", ".", "-", stdin=json.dumps(packet))

    def advance(self, transition):
        return self.ask("run", "advance", ".", transition)

    def verify(self):
        return self.ask("run", "verify", ".")

    def review_run(self):
        return self.ask("run", "review", ".")

    def review(self):
        return self.ask("review")

    def gate(self):
        return self.ask("gate")

    def preflight(self, action):
        return self.ask("preflight", action)

    def set_mandate(self, text):
        return self.ask("mandate", "set", text)

    def work(self, objective, own):
        return self.ask("work", objective, "--own", own)


class Mcp:
    def __init__(self, session):
        self.session = session

    def ask(self, tool, **arguments):
        result = self.session.ask("call_tool", tool, arguments)
        return {"refused": result.content[0].text.partition(":")[0]} if result.is_error else result.structured_content

    def ensure(self):
        return self.ask("run_ensure")["receipt"]

    def attach(self, packet):
        return self.ask("run_packet", packet=packet)

    def advance(self, transition):
        return self.ask("run_advance", transition=transition)

    def verify(self):
        return self.ask("run_verify", wait=50)

    def review(self):
        return self.ask("run_review", wait=50)

    review_run = review

    def gate(self):
        return self.ask("gate", wait=50)

    def preflight(self, action, **where):
        return self.ask("preflight", action=action, **where)

    def set_mandate(self, text):
        return self.ask("set_operator_mandate", text=text)


class Api:
    def ask(self, function, *arguments, **options):
        try:
            return msgspec.to_builtins(function(*arguments, **options))
        except api.Refusal as refusal:
            return {"refused": refusal.code}

    def ensure(self):
        return self.ask(api.ensure)

    def attach(self, packet):
        return self.ask(api.attach_packet, ".", packet)

    def advance(self, transition):
        return self.ask(api.advance, ".", transition)

    def verify(self):
        return self.ask(api.verify, ".")

    def review_run(self):
        return self.ask(api.review_run, ".")

    def review(self):
        return self.ask(api.review)

    def gate(self):
        return self.ask(api.gate)

    def preflight(self, action, path="."):
        return self.ask(lambda: {"allowed": api.preflight(action, project=path).allowed})

    def set_mandate(self, text):
        return self.ask(api.set_mandate, text)

    def work(self, objective, own):
        return self.ask(api.work, objective, own=[own])


@pytest.fixture(params=["cli", "mcp", "api"])
def door(request, machine):
    machine.cast(reviewer=[judges("PASS")])
    if request.param == "mcp":
        return Mcp(request.getfixturevalue("connect").here())
    return CommandLine(machine) if request.param == "cli" else Api()


def outcome(answer):
    """What a scenario compares: a refusal's code, or a receipt's phase and the code of its hold."""
    return answer.get("refused") or (answer["phase"], answer.get("hold", {}).get("code"))


def test_a_run_goes_step_by_step_from_a_failed_check_to_an_open_gate(machine, door):
    machine.write({"mandatemarshal.toml": """prepare = ["sed -i 's/=2/= 2/' src/app.py"]\n"""})
    machine.sh("git add -A; git commit -qm formatter")
    assert outcome(door.verify()) == "RUN_ID_REQUIRED"
    assert outcome(door.ensure()) == ("working", None)
    assert outcome(door.attach({"schemaVersion": 1})) == "RUN_RECEIPT_PACKET_INCOMPLETE"
    assert outcome(door.attach(packets.packet(check=CHECK))) == ("working", None)
    machine.write({"src/app.py": "value = 3\n"})
    assert outcome(door.verify()) == ("working", "RUN_RECEIPT_CHECK_FAILED")
    machine.write({"src/app.py": "value =2\n"})
    assert outcome(door.advance("parent-verified")) == "RUN_RECEIPT_EVIDENCE_REQUIRED"
    assert outcome(door.verify()) == ("working", None)
    assert machine.read("src/app.py") == "value = 2\n"
    assert outcome(door.advance("parent-verified")) == ("verified", None)
    assert outcome(door.advance("run-completed")) == "RUN_RECEIPT_FRESH_PASS_REQUIRED"
    assert outcome(door.review_run()) == ("passed", None)
    assert outcome(door.advance("run-completed")) == ("completed", None)
    machine.sh("git commit -qam two")
    assert door.gate()["how"] == "reviewed"


def test_prepare_cannot_be_skipped_by_a_run_that_has_no_checks(machine, door):
    machine.write({"mandatemarshal.toml": 'prepare = ["true"]\n'})
    machine.sh("git add -A; git commit -qm formatter")
    door.ensure()
    machine.sh(SET)
    assert outcome(door.advance("parent-verified")) == "RUN_RECEIPT_EVIDENCE_REQUIRED"
    door.verify()
    assert outcome(door.advance("parent-verified")) == ("verified", None)


def test_a_run_that_another_process_drives_is_not_verified(machine, door):
    before = door.ensure()["eventCount"]
    with lock.held(str(machine.repo)):
        assert outcome(door.verify()) == "RUN_RECEIPT_LOCKED"
    assert door.ensure()["eventCount"] == before


def test_a_rebased_commit_is_carried_and_not_reviewed_again(machine, door):
    machine.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
    machine.sh(f"git switch -qc topic; {SET}; git commit -qam two")
    assert outcome(door.review()) == ("completed", None)
    machine.sh("git switch -q main; echo More >> docs/guide.md; git commit -qam more; git push -q origin main")
    machine.sh("git rebase -q main topic")
    assert door.review()["how"] == "carried"
    assert len(machine.requests("reviewer")) == 1


def test_an_agent_is_bound_by_a_mandate_and_cannot_set_one(machine, door):
    assert door.set_mandate("Anything goes") == {"refused": "OWNER_ONLY"}
    assert door.preflight("release")["allowed"]
    machine.json("mandate", "set", "Freeze", "--deny-action", "release", owner=True)
    assert not door.preflight("release")["allowed"]
    assert door.preflight("relaese") == {"refused": "ACTION_INVALID"}


@pytest.mark.parametrize("door", ["mcp", "api"], indirect=True)  # The command asks about the folder that it runs in.
def test_a_folder_that_does_not_exist_gets_no_permission(door):
    assert door.preflight("push", path="missing") == {"refused": "RUN_RECEIPT_PROJECT_NOT_FOUND"}


@pytest.mark.parametrize("door", ["cli", "api"], indirect=True)  # A session is its own Parent, so `work` is no tool.
def test_a_folder_with_brackets_in_its_name_can_be_owned(machine, door):
    writes = builds("mkdir -p 'app/[slug]'; echo page > 'app/[slug]/page.tsx'")
    machine.cast(implementer=[writes], reviewer=[judges("PASS")])
    assert outcome(door.work("Add the page", "app/[slug]")) == ("completed", None)
    assert len(machine.requests()) == 2
