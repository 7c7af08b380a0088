"""`review --commit`: exactly that commit is judged, and nothing that holds the work around it is left behind."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import storage
from mandatemarshal.service import review as service
from mandatemarshal.service import runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.project import locate
from tests.support.machine import judges
from tests.support.sessions import mandate

AGENT, OWNER = Caller(), Caller(owner=True)
LEAK = "It leaks the key."


@pytest.fixture(autouse=True)
def edited(machine, ledger):
    machine.sh("mandatemarshal activation enable")
    machine.cast(reviewer=[judges("PASS")])
    machine.write({"src/app.py": "value = 2\n", "notes.txt": "scratch\n"})


def of_commit(machine, objective=None, checks=(), edit=":"):
    machine.sh(f"{edit}; git commit -qm more src")
    return service.review(AGENT, objective, checks, commit="HEAD")


def answer(machine, made, decision):
    machine.json("run", "resolve", made.run_id, "--decision", decision, "--note", "So be it.", owner=True)


def test_a_commit_takes_over_the_findings_and_objective_and_sees_no_scratch_file(machine):
    machine.cast(reviewer=[judges("FIX", LEAK), judges("PASS")])
    service.review(AGENT, "Raise the value")
    assert of_commit(machine).status == "completed" and machine.json("gate")["covered"]
    prompt = machine.requests()[1]["prompt"]
    assert f"F1 [blocking] src/app.py:1: {LEAK}" in prompt and "Raise the value" in prompt and "scratch" not in prompt
    assert service.review(AGENT, commit="HEAD").covered and len(machine.requests()) == 2


def test_an_inherited_finding_that_is_not_settled_is_a_fix(machine):
    unsettled = judges("PASS")
    unsettled["answer"]["earlier"] = [{"findingId": "F1", "settled": False}]
    machine.cast(reviewer=[judges("FIX", LEAK), unsettled])
    service.review(AGENT)
    held = of_commit(machine)
    assert (held.status, held.findings[0].message, held.next) == ("fix-required", LEAK, None)
    assert machine.json("gate", exit=3)["hold"]["code"] == "GATE_FIX_STANDS"


def test_the_bytes_that_got_a_fix_get_no_second_reviewer_as_a_commit(machine):
    machine.cast(reviewer=[judges("FIX"), judges("PASS")])
    service.review(AGENT)
    machine.sh("git add -A; git commit -qm all; echo later > other.txt")
    with pytest.raises(Refusal, match="CORRECTION_REQUIRED"):
        service.review(AGENT, commit="HEAD")
    assert len(machine.requests()) == 1


@pytest.mark.parametrize("first", ["worktree", "commit"])
def test_a_reviewers_escalation_holds_the_worktree_and_its_commits_alike(machine, ledger, first):
    machine.cast(reviewer=[judges("ESCALATE"), judges("PASS")])
    machine.sh("git commit -qm two src")
    asked, other = (None, "HEAD") if first == "worktree" else ("HEAD", None)
    held = service.review(AGENT, commit=asked)
    machine.sh("echo 3 > src/app.py; git commit -qm three src")
    for commit in (other, "HEAD"):
        with pytest.raises(Refusal, match="OWNER_DECISION_PENDING"):
            service.review(AGENT, commit=commit)
    assert len(machine.requests()) == len(storage.all_live(ledger)) == 1
    answer(machine, held, "abort")
    service.review(AGENT, commit=other)
    assert "The Owner did not allow this" in machine.requests()[1]["prompt"]


def test_new_commits_and_aborts_do_not_reset_the_rounds_or_pile_runs_up(machine, ledger):
    machine.cast(reviewer=[judges("FIX", LEAK)])
    service.review(AGENT)
    assert of_commit(machine).fix_rounds == 2
    third = of_commit(machine, edit="echo 3 > src/app.py")
    assert (third.fix_rounds, len(storage.all_live(ledger))) == (3, 2)
    assert service.review(AGENT).fix_rounds == 4 and len(storage.all_live(ledger)) == 1
    runs.abort(AGENT, storage.live(ledger, locate(".").top).id)
    runs.abort(AGENT, of_commit(machine, edit="echo 4 > src/app.py").run_id)
    assert of_commit(machine, edit="echo 5 > src/app.py").hold.code == "RUN_RECEIPT_FIX_ROUNDS_EXHAUSTED"
    with pytest.raises(Refusal, match="OWNER_DECISION_PENDING"):
        of_commit(machine, edit="echo 6 > src/app.py")


@pytest.mark.parametrize("check", ["grep -q 3 src/app.py", "test -e notes.txt"], ids=["failed", "passed with scratch"])
def test_the_owners_check_cannot_be_dropped(machine, check):
    service.review(OWNER, "Raise the value", [check])
    assert check in of_commit(machine, "Something else", ["true"]).hold.message
    assert check in service.review(AGENT, None, ["true"], commit="HEAD").hold.message


def test_a_contract_holds_its_own_commit_and_lets_a_safe_one_go(machine):
    mandate("The guide is frozen", "contract", project=locate("."), protect=["docs/"])
    machine.write({"docs/guide.md": "Changed.\n"})
    assert service.review(AGENT).status == "escalated"
    assert of_commit(machine).status == "completed"
    machine.sh("git commit -qm guide docs")
    assert service.review(AGENT, commit="HEAD").hold.code == "RUN_RECEIPT_CONTRACT_CONFLICT"
    assert len(machine.requests()) == 1


@pytest.mark.parametrize(("edit", "status"), [(":", "completed"), ("echo more >> docs/guide.md", "escalated")])
def test_the_owners_yes_covers_the_commit_of_those_very_bytes(machine, edit, status):
    mandate("The guide is frozen", "contract", project=locate("."), protect=["docs/"])
    machine.write({"docs/guide.md": "Changed.\n"})
    answer(machine, service.review(AGENT), "continue")
    assert service.review(AGENT).status == "completed"
    assert of_commit(machine, edit=f"{edit}; git commit -qm guide docs").status == status
    assert machine.run("gate").returncode == (0 if status == "completed" else 3)


def test_a_commit_that_is_the_whole_worktree_ends_the_open_run(machine, ledger):
    opened = runs.ensure(AGENT).receipt
    assert of_commit(machine, edit="rm notes.txt").run_id == opened.run_id and not storage.all_live(ledger)


@pytest.mark.parametrize(("commit", "code"), [("HEAD", "NOTHING_TO_REVIEW"), ("--all", "NOT_FOUND"), ("", "NOT_FOUND")])
def test_what_is_no_change_opens_no_run(ledger, commit, code):
    with pytest.raises(Refusal, match=code):
        service.review(AGENT, commit=commit)
    assert not storage.all_live(ledger)


def test_an_abort_and_an_unrelated_review_do_not_shake_a_finding_off(machine):
    machine.cast(reviewer=[judges("FIX", LEAK), judges("PASS")])
    runs.abort(AGENT, service.review(AGENT).run_id)
    machine.sh("echo more >> docs/guide.md; git commit -qm guide docs")
    service.review(AGENT, commit="HEAD")
    of_commit(machine)
    assert [LEAK in request["prompt"] for request in machine.requests()] == [False, False, True]


def test_the_queues_review_of_its_start_waits_for_an_escalation_too(machine):
    machine.cast(reviewer=[judges("ESCALATE"), judges("PASS")])
    service.review(AGENT)
    machine.sh("git commit -qm two src; mandatemarshal queue add 'Write more' --own docs/")
    assert "OWNER_DECISION_PENDING" in "".join(machine.start("queue", "run").communicate())
    assert len(machine.requests()) == 1 and not machine.json("gate", exit=3)["covered"]


@pytest.mark.parametrize("commit", ["HEAD", None])
def test_aborts_do_not_shake_the_owners_check_off(machine, commit):
    runs.abort(AGENT, service.review(OWNER, "Raise the value", ["false"]).run_id)
    machine.sh("git commit -qm two src; mandatemarshal run ensure")
    machine.sh("mandatemarshal run capture .; mandatemarshal run abort .")
    assert "`false` exited 1" in service.review(AGENT, commit=commit).hold.message


@pytest.mark.parametrize("is_aborted", [False, True])
def test_the_owners_check_follows_a_commit_into_another_worktree(machine, is_aborted):
    machine.sh("git switch -qc topic; git commit -qm two src; git worktree add -q --detach ../other main")
    held = service.review(OWNER, "Raise the value", ["false"])
    machine.sh("echo 'value = 3' > src/app.py; git commit -qm three src")
    if is_aborted:
        runs.abort(AGENT, held.run_id)
    assert "`false` exited 1" in service.review(AGENT.at("../other"), commit="topic").hold.message


@pytest.mark.parametrize("commit", ["HEAD", None])
def test_an_escalation_holds_a_copy_in_another_worktree_and_no_other_work_there(machine, commit):
    machine.cast(reviewer=[judges("ESCALATE"), judges("PASS")])
    service.review(AGENT)
    machine.sh("git worktree add -q ../other; cd ../other; printf 'value  = 2\\n\\n' > src/app.py; git commit -qam two")
    with pytest.raises(Refusal, match="OWNER_DECISION_PENDING"):
        service.review(AGENT.at("../other"), commit=commit)
    machine.sh("cd ../other; echo 'value = 7' > src/app.py; git commit -qa --amend -m seven")
    assert service.review(AGENT.at("../other"), commit=commit).status == "completed"
