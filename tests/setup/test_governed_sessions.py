"""After one real `install`, an ordinary session on either real host is governed."""

import json
import re
import shlex

import pytest

from mandatemarshal.hosts import models
from mandatemarshal.hosts.charters import charter
from mandatemarshal.rules import activating, drafting, issuing
from mandatemarshal.runs import storage
from mandatemarshal.runs.receipt import receipt
from mandatemarshal.setup import installer
from mandatemarshal.worktree.project import locate
from tests.support.machine import judges
from tests.support.model import answer, call, say, shell

PACKET = {
    "schemaVersion": 1,
    "routing": {"lane": "routine-implementer", "reason": "One line."},
    "objective": {"outcome": "The value is 2."},
    "ownership": {"allowedPaths": ["src/"]},
    "interfaces": [],
    "constraints": [],
    "executionContract": {},
    "verification": [{"kind": "command", "target": "grep -q 'value = 2' src/app.py", "success": "It exits 0."}],
    "returnContract": "What changed.",
}
FIX, PASS = (judges(verdict)["answer"] for verdict in ("FIX", "PASS"))
DONE = say('{"status": "complete"}')
BUILDS = [shell("echo 'value = 2' > src/app.py"), DONE, shell("echo '# The empty case.' >> src/app.py"), DONE]
FLAGS = {
    # The scratch machine lies under temp. Without these, the sandbox would let commands write our home folder.
    "codex": [
        *("-c", "sandbox_workspace_write={exclude_slash_tmp = true, exclude_tmpdir_env_var = true}"),
        *("--model", "gpt-6-astra", "-c", "model_reasoning_effort=medium"),
    ],
    "claude": ["--model", "claude-opus-5-6", "--effort", "medium"],
}


@pytest.fixture
def governed(host):
    installer.install(host.name)
    return host


@pytest.fixture
def remote(machine):
    machine.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git; git push -q origin main")
    return machine.root / "remote.git"


def mandate(ledger, words, **checks):
    return issuing.issue(ledger, drafting.draft("mandate", words, **checks))


def unsandboxed(host):
    """So that nothing but our hook stands between the agent and the remote."""
    return ["--add-dir", host.machine.root, "--add-dir", host.machine.repo / ".git"] if host.name == "codex" else []


def cast(host, parent, implementer=(), reviewer=()):
    """`parent` is a generator that yields steps and is sent each next request. The other roles are told by charter."""
    parts = {charter("implementer")[:60]: list(implementer), charter("reviewer")[:60]: list(reviewer)}
    failures, started = [], []

    def script(request):
        for opening, steps in parts.items():
            if opening in request.text:
                return steps.pop(0)
        try:
            step = parent.send(request if started else None)
        except StopIteration:
            return say("Done.")
        except Exception as failure:
            failures.append(failure)
            return say("Failed.")
        started.append(True)
        return step

    host.play(script)
    return failures


def tool(name, **arguments):
    request = yield call(f"mcp__mandatemarshal__{name}", **arguments)
    while re.search(r'"running\\?": ?true', request.results[-1]):
        request = yield call("mcp__mandatemarshal__run_status")
    assert "runId" in request.results[-1] or "projectId" in request.results[-1], request.results[-1]


def typed(line):
    request = yield shell(f"mandatemarshal {line}")
    assert "runId" in request.results[-1] or "projectId" in request.results[-1], request.results[-1]


def step(host, line, name, **arguments):
    """Codex is sandboxed, so the skill has it call the tool. Claude Code runs the command."""
    return tool(name, **arguments) if host.name == "codex" else typed(line)


def advance(host, transition, **given):
    flags = "".join(f" --{name} {value}" for name, value in given.items())
    return step(host, f"run advance . {transition}{flags}", "run_advance", transition=transition, **given)


def delegate(host, profile, name):
    if host.name == "claude":
        yield call("Agent", description=name, prompt="Your packet.", subagent_type=profile, run_in_background=False)
    else:
        yield call("collaboration.spawn_agent", task_name=name, message="Go.", agent_type=profile, fork_turns="none")
        yield call("collaboration.wait_agent", timeout_ms=120_000)


def open_run(host):
    yield from step(host, "activation enable", "project_activation", action="enable")
    yield from step(host, "run ensure", "run_ensure")
    yield from step(host, f"run packet . - <<< {shlex.quote(json.dumps(PACKET))}", "run_packet", packet=PACKET)


def build(host, name):
    yield from delegate(host, "mandatemarshal_routine_implementer", name)
    yield from advance(host, "implementer-started", thread=name)
    yield from step(host, "run verify .", "run_verify")
    yield from advance(host, "parent-verified")


def test_a_mandate_set_mid_session_reaches_the_model(machine, governed):
    def parent():
        machine.json("mandate", "set", "Write the changelog in French", owner=True)
        yield shell("true")

    cast(governed, parent())
    governed.session("Carry on.")
    assert ["changelog in French" in request.text for request in governed.requests] == [False, True]


def test_a_frozen_push_does_not_reach_the_remote_until_the_freeze_ends(ledger, machine, governed, remote):
    machine.sh("git commit -q --allow-empty -m more")
    freeze, heads = mandate(ledger, "Release freeze", deny_actions=["push"]), []

    def parent():
        request = yield shell("sh -c 'git -C . push origin main'")
        assert "Release freeze" in request.results[-1]
        heads.append(machine.sh("git rev-parse main", remote))
        machine.json("mandate", "revoke", freeze.id, owner=True)
        yield shell("sh -c 'git -C . push origin main'")
        heads.append(machine.sh("git rev-parse main", remote))

    failures = cast(governed, parent())
    governed.session("Ship it.", *unsandboxed(governed))
    assert not failures and heads == machine.sh("git rev-parse HEAD~ HEAD").split()


def test_the_rule_is_still_there_after_compaction(ledger, governed):
    mandate(ledger, "Write the changelog in French")
    if governed.name == "codex":
        governed.play(shell("echo forgotten$((1+1))"), say("A summary."))
        governed.session("Carry on.", "-c", "model_auto_compact_token_limit=50")
    else:
        governed.play(shell("echo forgotten$((1+1))"), say("Done."), say("A summary."))
        for prompt, flags in (("Carry on.", []), ("/compact", ["--continue"]), ("Go on.", ["--continue"])):
            governed.session(prompt, *flags)
    assert any("forgotten2" in request.text for request in governed.requests)
    last = governed.requests[-1].text
    assert "A summary." in last and "forgotten2" not in last and "changelog in French" in last


def test_the_skills_steps_take_a_run_through_fix_and_pass_to_an_open_gate(ledger, machine, governed, remote):
    def parent():
        if governed.name == "claude":
            request = yield call("Skill", skill="mandatemarshal")
            assert "mcp__mandatemarshal__run_ensure" in request.text
        else:
            request = yield shell("mandatemarshal run ensure")
            assert "HOME_READ_ONLY" in request.results[-1]
        yield from open_run(governed)
        yield from build(governed, "first")
        yield from step(governed, "run review .", "run_review")
        yield from advance(governed, "correction-started")
        yield from build(governed, "second")
        yield from step(governed, "run review .", "run_review")
        yield from advance(governed, "run-completed")

    failures = cast(governed, parent(), BUILDS, [answer(FIX), answer(PASS)])
    governed.session("Use $mandatemarshal to set the value to 2.", *FLAGS[governed.name])
    assert not failures and "## The procedure" in governed.requests[-1].text
    made = receipt(storage.load(ledger, None))
    assert (made.status, made.assurance, made.fix_rounds) == ("completed", "observed", 1)
    assert [check.sandbox for check in made.checks] == ["bubblewrap"]
    routine = models.table(governed.name).routes["routine-implementer"]
    built_on = {request.route for request in governed.requests if charter("implementer")[:60] in request.text}
    assert built_on == {(routine.model, routine.effort)}
    machine.sh("git commit -qam 'Set the value'")
    assert machine.json("gate")["how"] == "reviewed"


def test_a_reviewer_subagent_is_witnessed_and_its_pass_leaves_the_gate_shut(ledger, machine, governed, remote):
    activating.enable(ledger, locate("."))

    def parent():
        for number, edit in enumerate(BUILDS[::2]):
            yield edit
            yield from delegate(governed, "mandatemarshal_fresh_reviewer", f"review_{number}")
        yield from advance(governed, "run-completed")

    verdicts = [shell("echo tampered > src/app.py"), say(json.dumps(FIX)), say(json.dumps(PASS))]
    failures = cast(governed, parent(), reviewer=verdicts)
    governed.session("Use MandateMarshal: set the value to 2.", *FLAGS[governed.name])
    assert not failures and machine.read("src/app.py") == "value = 2\n# The empty case.\n"
    made = receipt(storage.load(ledger, None))
    assert (made.status, made.assurance, made.fix_rounds) == ("completed", "witnessed", 1)
    machine.sh("git commit -qam 'Set the value'")
    assert not machine.json("gate", exit=3)["covered"]
