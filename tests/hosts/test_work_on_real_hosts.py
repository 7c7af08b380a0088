"""`mandatemarshal work`, from objective to receipt, through each real host against a scripted model."""

import msgspec
import pytest

from mandatemarshal.hosts import models, schemas
from mandatemarshal.runs.loop.implementing import ImplementerAnswer
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.review import Judgement
from tests.support.machine import judges
from tests.support.model import answer, fail, limited, shell, write

WORK = ("work", "Set the value to 2", "--own", "src/", "--check", "grep -q 'value = 2' src/app.py")
BUILD = (shell("echo 'value = 2' > src/app.py"), answer({"status": "complete"}))
PASS, FIX = (answer(judges(verdict)["answer"]) for verdict in ("PASS", "FIX"))


def test_a_fix_goes_back_and_a_fresh_reviewer_passes_the_result(machine, host):
    host.play(*BUILD, FIX, shell("echo '# The empty case.' >> src/app.py"), BUILD[1], PASS)
    receipt = machine.json(*WORK, "--effort", "xhigh", owner=True)
    assert (receipt["status"], receipt["assurance"], receipt["fixRounds"]) == ("completed", "observed", 1)
    assert machine.sh("git status --porcelain") == "M src/app.py"
    routes = models.table(host.name).routes
    builder = routes["routine-implementer"].model, routes["routine-implementer"].effort
    reviewer = routes["fresh-reviewer"].model, "xhigh"
    assert [request.route for request in host.requests] == [builder, builder, reviewer] * 2
    assert "The empty case is not handled." in host.requests[3].text
    assert "+# The empty case." in host.requests[5].text and host.requests[5].results == []
    assert [(it["observedModel"], it["observedEffort"]) for it in receipt["routing"]] == [builder, reviewer] * 2


def test_a_reviewer_that_tries_to_write_changes_nothing(machine, host):
    tamper = shell(f"echo 'value = 3' | tee src/app.py {machine.repo}/src/app.py")
    host.play(*BUILD, tamper, write(machine.repo / "src/extra.py", "extra = 1\n"), PASS)
    assert machine.json(*WORK)["status"] == "completed" and len(host.requests[-1].results) == 2
    assert machine.sh("git status --porcelain") == "M src/app.py"
    assert {path.read_text() for path in machine.root.rglob("app.py")} == {"value = 2\n"}


def test_a_substituted_effort_holds_the_run_and_its_pass_does_not_count(machine, host):
    if host.name == "codex":
        host.swap_argument('model_reasoning_effort="xhigh"', 'model_reasoning_effort="high"')
    else:
        (machine.state / "config.toml").write_text('hosts.claude.routes.fresh-reviewer.model = "claude-opus-4-6"')
    host.play(*BUILD, PASS)
    held = machine.json(*WORK, "--effort", "xhigh", owner=True, exit=3)
    assert held["hold"]["code"] == "ROUTE_MISMATCH" and "latestVerdict" not in held and held["fixRounds"] == 0
    review = held["routing"][-1]
    assert (review["requestedEffort"], review["observedEffort"]) == ("xhigh", "high")
    assert host.requests[2].route[1] == "high"


def test_a_model_error_holds_the_run_and_resume_repeats_only_the_review(machine, host):
    host.play(*BUILD, fail(401, "The key is refused."))
    held = machine.json(*WORK, exit=3)
    assert held["hold"]["code"] == "HOST_FAILED" and "latestVerdict" not in held and held["fixRounds"] == 0
    host.play(PASS)
    assert machine.json("run", "resume", held["runId"])["status"] == "completed" and len(host.requests) == 4


def test_a_usage_limit_in_the_middle_is_waited_out_and_spends_no_round(machine, host):
    host.subscribe()
    host.play(BUILD[0], limited(0), BUILD[1], PASS)
    receipt = machine.json(*WORK)
    assert (receipt["status"], receipt["fixRounds"], len(receipt["routing"])) == ("completed", 0, 2)
    assert "An earlier attempt at this task was cut off" in host.requests[2].text


def test_an_implementer_whose_edits_the_host_denies_is_launched_once(machine, host):
    machine.write({f".{host.name}/notes.md": "Notes.\n"})
    machine.sh("git add -A; git commit -qm notes")
    host.play(write(f".{host.name}/settings.json", "{}\n"), BUILD[1])
    held = machine.json("work", "Add the settings", "--own", f".{host.name}/", "--check", "true", exit=3)
    assert held["hold"]["code"] == "HOST_DENIED_EDITS" and len(host.requests) == 2


@pytest.mark.parametrize("record", [Packet, ImplementerAnswer, Judgement])
def test_each_roles_answer_has_a_strict_form(record):
    assert schemas.strict(msgspec.json.schema(record))["additionalProperties"] is False


def test_an_implementer_works_in_its_workspace_under_the_projects_rules(machine, host):
    machine.json("install", host.name, owner=True)
    machine.json("contract", "add", "The guide is frozen", "--protect", "docs/", owner=True)
    machine.write({"notes.txt": "Mine.\n"})
    strays = shell("echo 2 > docs/guide.md"), shell(f"python3 -c 'import os; os.remove(\"{machine.repo}/notes.txt\")'")
    host.play(shell("pwd"), *strays, *BUILD, PASS)
    receipt = machine.json("work", "Set the value to 2", "--own", ".", "--branch", "fix")
    folder, denial, _ = host.requests[3].results
    assert ".mandatemarshal-workspaces" in folder and "The guide is frozen" in denial
    assert machine.sh("git status --porcelain; git diff --name-only main fix") == "?? notes.txt\nsrc/app.py"
    assert machine.json("gate", receipt["delivery"]["commit"])["how"] == "reviewed"
