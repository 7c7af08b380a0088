"""A question or a finding follows its change into and out of a workspace, whatever else changes around it (R5, R6)."""

import json

import pytest

from tests.support.machine import builds, judges

PENDING = "RUN_RECEIPT_OWNER_DECISION_PENDING"
WORK = ("work", "Raise the value", "--own", "src/")


@pytest.fixture(autouse=True)
def activated(machine):
    machine.sh("mandatemarshal activation enable")


def applied_beside_an_edit(machine, verdict, decision=None, edit="echo $$ >> src/app.py"):
    """Have `work` stop at this verdict, and bring its change into a checkout that has moved on."""
    machine.cast(implementer=[builds(edit)], reviewer=[judges(verdict)])
    run = machine.json(*WORK, "--max-fixes", 1, exit=3)["runId"]
    if decision:
        machine.json("run", "resolve", run, "--decision", decision, "--note", "Not this way.", owner=True)
    machine.cast(reviewer=[judges("PASS")])
    machine.sh("echo more >> docs/guide.md")
    machine.json("run", "apply", run)
    return run


@pytest.mark.parametrize("verdict", ["ESCALATE", "FIX"])
def test_an_applied_change_waits_for_the_owner(machine, verdict):
    applied_beside_an_edit(machine, verdict)
    assert machine.refusal("review").startswith(PENDING)
    machine.sh("echo '# Edited.' >> src/app.py")
    assert machine.refusal("review").startswith(PENDING)
    machine.sh("git checkout -q src")
    assert machine.json("review")["status"] == "completed"


@pytest.mark.parametrize("edit", ["sed -i 's/^/    /' src/app.py", "chmod +x src/app.py", "touch src/py.typed"])
def test_so_does_one_that_changes_no_word(machine, edit):
    applied_beside_an_edit(machine, "ESCALATE", edit=edit)
    assert machine.refusal("review").startswith(PENDING)


@pytest.mark.parametrize("decision", ["fix", "abort"])
def test_one_that_the_owner_refused_goes_back_to_the_owner_once(machine, decision):
    applied_beside_an_edit(machine, "ESCALATE", decision)
    assert machine.json("review", exit=3)["status"] == "escalated"
    machine.json("run", "resolve", ".", "--decision", "continue", "--note", "After all.", owner=True)
    assert machine.json("review")["status"] == "completed"
    assert "Not this way." in machine.requests("reviewer")[-1]["prompt"]
    machine.sh("echo again >> docs/guide.md")
    assert machine.json("review")["status"] == "completed"


def test_work_does_not_start_from_edits_that_wait_for_the_owner(machine):
    machine.cast(implementer=[builds("touch src/new.py")], reviewer=[judges("ESCALATE"), judges("PASS")])
    machine.sh("echo more >> docs/guide.md")
    machine.json("review", exit=3)
    assert machine.refusal(*WORK).startswith(PENDING) and len(machine.json("run", "list")["runs"]) == 1
    assert machine.json(*WORK, "--branch", "apart")["status"] == "completed"


def test_nor_from_an_applied_change_that_does(machine):
    applied_beside_an_edit(machine, "ESCALATE")
    assert machine.refusal("work", "Add a file", "--own", "src/new.py").startswith(PENDING)


def test_work_may_put_right_an_applied_change_that_the_owner_refused(machine):
    applied_beside_an_edit(machine, "ESCALATE", "abort")
    machine.cast(implementer=[builds("echo 'value = 2' > src/app.py")], reviewer=[judges("PASS")])
    assert machine.json("work", "Do it the other way", "--own", "src/")["status"] == "completed"
    assert "Not this way." in machine.requests("reviewer")[-1]["prompt"]


def test_work_that_leaves_it_as_it_was_goes_back_to_the_owner_once(machine):
    applied_beside_an_edit(machine, "ESCALATE", "abort")
    machine.cast(implementer=[builds("echo a > src/new.py")], reviewer=[judges("PASS")])
    held = machine.json("work", "Add a file", "--own", "src/new.py", exit=3)
    assert held["status"] == "escalated"
    machine.json("run", "resolve", held["runId"], "--decision", "continue", "--note", "After all.", owner=True)
    assert machine.json("run", "resume", held["runId"])["status"] == "completed"


def test_putting_it_right_on_a_branch_does_not_clear_the_checkout(machine):
    applied_beside_an_edit(machine, "ESCALATE", "abort")
    machine.sh("git commit -qam applied")
    machine.cast(implementer=[builds("echo 'value = 2' > src/app.py")], reviewer=[judges("PASS")])
    machine.json("work", "Do it the other way", "--own", "src/", "--branch", "apart")
    assert machine.json("review", exit=3)["status"] == "escalated"


@pytest.mark.parametrize(("edit", "is_kept"), [(":", True), ("git checkout -q src", False)])
def test_an_applied_change_is_followed_only_while_its_lines_are_there(machine, edit, is_kept):
    machine.json("run", "abort", applied_beside_an_edit(machine, "ESCALATE"), owner=True)
    machine.sh(f"{edit}; echo '# Edited.' >> src/app.py")
    assert (machine.json("review").get("objective") == "Raise the value") == is_kept


def test_an_empty_file_in_common_is_no_copy(machine):
    machine.cast(implementer=[builds("touch src/__init__.py; echo a > src/a.py")], reviewer=[judges("ESCALATE")])
    machine.json(*WORK, exit=3)
    machine.cast(reviewer=[judges("PASS")])
    machine.sh("touch src/__init__.py; echo b > src/b.py")
    assert machine.json("review")["status"] == "completed"


def reviewed_while_work_builds(machine, verdict):
    """Return the receipts of a review that ends in this verdict, and of the `work` that was building meanwhile."""
    started, asked = machine.temp / "started", machine.temp / "asked"
    slow = builds(f"touch {started} src/new.py; until test -e {asked}; do sleep 0.1; done")
    machine.cast(implementer=[slow], reviewer=[judges(verdict, "It leaks."), judges("PASS")])
    machine.sh("echo more >> docs/guide.md")
    working = machine.start(*WORK)
    machine.sh(f"timeout 20 sh -c 'until test -e {started}; do sleep 0.1; done'")
    reviewed = machine.json("review", exit=3)
    asked.touch()
    return reviewed, json.loads(working.communicate()[0])


def test_work_takes_over_a_finding_that_was_made_while_it_built(machine):
    assert reviewed_while_work_builds(machine, "FIX")[1]["status"] == "completed"
    assert "It leaks." in machine.requests("reviewer")[-1]["prompt"]


def test_work_waits_for_a_question_that_was_asked_while_it_built(machine):
    asking, held = reviewed_while_work_builds(machine, "ESCALATE")
    assert held["hold"]["code"] == PENDING
    machine.json("run", "resolve", asking["runId"], "--decision", "continue", "--note", "Fine.", owner=True)
    assert machine.json("run", "resume", held["runId"])["status"] == "completed"


def test_work_takes_over_the_findings_on_what_it_starts_from(machine):
    machine.cast(implementer=[builds("touch src/new.py")], reviewer=[judges("FIX", "It leaks."), judges("PASS")])
    machine.sh("echo more >> docs/guide.md")
    machine.json("review", "Extend the guide", exit=3)
    assert machine.json(*WORK)["objective"] == "Raise the value"
    assert "It leaks." in machine.requests("reviewer")[-1]["prompt"]
