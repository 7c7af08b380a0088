"""The Owner's third answer to an escalation: excuse nothing, and have an implementer try again."""

import pytest

from tests.support.machine import builds, judges

SET = "echo 'value = 2' > src/app.py"
BREAK_THE_RULE = f"{SET}; echo x > src/schema.sql"
SEND_BACK = "run", "resolve", ".", "--decision", "fix", "--note", "Leave the schema alone."


@pytest.fixture
def project(machine):
    machine.json("contract", "add", "The schema is frozen", "--protect", "src/schema.sql", owner=True)
    return machine


def escalate(project, *implementer, reviewer=("PASS",)):
    project.cast(implementer=list(implementer), reviewer=[judges(verdict) for verdict in reviewer])
    project.json("work", "Set the value to 2", "--own", "src/", exit=3)
    (item,) = project.json("inbox")["items"]
    return item


def keys(item):
    return [answer["key"] for answer in item["answers"]]


def test_the_next_implementer_gets_the_note_and_nothing_is_excused(project):
    assert "f" in keys(escalate(project, builds(BREAK_THE_RULE), builds("rm src/schema.sql")))
    project.json(*SEND_BACK, owner=True)
    done = project.json("run", "resume", ".")
    assert done["status"] == "completed" and "waived" not in [fact["result"] for fact in done["evidence"]]
    assert "Leave the schema alone." in project.requests("implementer")[1]["findings"][0]["message"]
    assert "did not allow it" in project.requests("reviewer")[0]["prompt"]


@pytest.mark.parametrize("again", [":", "echo y > src/schema.sql"])
def test_a_breach_that_stays_goes_to_the_owner_again(project, again):
    escalate(project, builds(BREAK_THE_RULE), builds(again))
    project.json(*SEND_BACK, owner=True)
    assert project.json("run", "resume", ".", exit=3)["hold"]["code"] == "RUN_RECEIPT_CONTRACT_CONFLICT"
    assert not project.requests("reviewer")
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "Very well.", owner=True)
    assert project.json("run", "resume", ".")["status"] == "completed"
    assert len(project.requests("implementer")) == 2


def test_bytes_that_were_sent_back_reach_no_other_reviewer(project):
    escalate(project, builds(SET), builds(), builds(), reviewer=("ESCALATE", "PASS"))
    project.json(*SEND_BACK, owner=True)
    assert project.json("run", "resume", ".", exit=3)["hold"]["code"] == "RUN_RECEIPT_NO_PROGRESS"
    assert len(project.requests("reviewer")) == 1


def test_a_parent_cannot_take_those_bytes_to_a_reviewer_step_by_step(project):
    project.cast(implementer=[builds(SET)], reviewer=[judges("ESCALATE"), judges("PASS")])
    project.json("work", "Set the value to 2", "--own", "src/", "--here", exit=3)
    project.json(*SEND_BACK, owner=True)
    assert "The Owner sent this change back" in project.refusal("run", "advance", ".", "parent-verified")
    project.json("run", "review", ".", exit=3)
    assert len(project.requests("reviewer")) == 1


def test_a_review_has_no_implementer_to_send_it_back_to(project):
    project.cast(reviewer=[judges("PASS")])
    project.sh(BREAK_THE_RULE)
    project.json("review", exit=3)
    assert "f" not in keys(project.json("inbox")["items"][0])
    assert project.refusal(*SEND_BACK, owner=True).startswith("RUN_RECEIPT_TRANSITION_INVALID")


def test_a_question_keeps_its_own_question_mark(project):
    asks = {"answer": {"verdict": "ESCALATE", "reason": "Is that wise?", "findings": []}}
    project.cast(implementer=[builds(SET)], reviewer=[asks])
    held = project.json("work", "Set the value to 2", "--own", "src/", exit=3)
    assert "Is that wise? How should the run go on?" in held["hold"]["message"]
