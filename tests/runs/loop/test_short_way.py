"""One `review` in a session: the checks that it finds, the packet that it implies, and what it tells its caller."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import receipts
from mandatemarshal.runs import storage
from mandatemarshal.service import review as service
from mandatemarshal.service import run_views, runs, work
from mandatemarshal.service.caller import Caller
from tests.support.machine import judges

AGENT = Caller()


@pytest.fixture(autouse=True)
def passing(machine, ledger):
    machine.cast(reviewer=[judges("PASS")])


def with_target(machine, recipe):
    machine.write({"Makefile": f"test:\n\t@{recipe}\n"})
    machine.sh("git add -A; git commit -qm tests; echo 'value = 2' > src/app.py")


def test_a_found_check_holds_the_change_that_breaks_it_even_once_it_is_deleted(machine):
    with_target(machine, "grep 'value = 1' src/app.py || { printf '  the value moved\\n'; false; }")
    held = service.review(AGENT, "Raise the value")
    assert "the value moved" in run_views.brief(held)["hold"]["output"]
    assert "|   the value moved" in receipts.words(held) and ": held" in receipts.words(held)
    machine.sh("rm Makefile")
    assert "make test" in service.review(AGENT).hold.message and not machine.requests()


@pytest.mark.parametrize("recipe", ["false", "no-such-program", "date +%N > docs/guide.md"])
def test_a_found_check_that_never_worked_is_left_out(machine, recipe):
    with_target(machine, recipe)
    done = service.review(AGENT)
    assert (done.status, done.checks) == ("completed", []) and "`make test`" in done.note


def test_a_found_check_that_the_change_mends_counts_and_is_in_the_implied_packet(machine, ledger):
    with_target(machine, "grep 'value = 2' src/app.py")
    packet = storage.load(ledger, service.review(AGENT, "Raise the value").run_id).packet
    assert (packet.objective.outcome, packet.verification[0].target) == ("Raise the value", "make test")
    assert packet.unowned(["src/app.py", "Makefile"]) == ["Makefile"]


def test_no_check_is_looked_for_when_one_is_given(machine):
    with_target(machine, "grep 'value = 1' src/app.py")
    assert [result.command for result in service.review(AGENT, None, ["true"]).checks] == ["true"]


def test_nothing_leads_to_a_review_of_no_change(machine):
    opened = runs.ensure(AGENT).receipt
    assert opened.next is None and runs.advance(AGENT, ".", "parent-verified").next is None
    machine.write({"src/app.py": "value = 2\n"})
    assert service.review(AGENT, None, ["grep 1 src/app.py"]).next is None
    machine.sh("git checkout -q .")
    with pytest.raises(Refusal, match="NOTHING_TO_REVIEW"):
        work.resume(AGENT, ".")
    assert not machine.requests()


def test_a_change_that_is_undone_after_a_fix_costs_no_review(machine):
    machine.cast(reviewer=[judges("FIX")])
    machine.write({"src/app.py": "value = 2\n"})
    service.review(AGENT)
    machine.sh("git checkout -q .")
    with pytest.raises(Refusal, match=r"NOTHING_TO_REVIEW.*run abort"):
        service.review(AGENT)
    assert len(machine.requests()) == 1 and "next" not in machine.json("run", "capture", ".")


def test_only_the_owner_is_told_to_answer(machine):
    machine.cast(reviewer=[judges("ESCALATE")])
    machine.write({"src/app.py": "value = 2\n"})
    told = machine.json("review", "Raise the value", "--brief", exit=3)
    assert set(told) == {"runId", "status", "latestVerdict", "findings", "hold"}
    assert " resolve " in machine.json("run", "show", ".", "--brief", owner=True)["next"]
    assert any("\nF1 blocking" in line.words for _, line in run_views.history(AGENT, ".").lines)
