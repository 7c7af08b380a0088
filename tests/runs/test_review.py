"""How a reviewer's answer counts (R5)."""

from mandatemarshal.runs.review import Judgement, Remark
from tests.support.machine import judges


def test_a_pass_with_a_blocking_finding_is_a_fix(machine):
    turn = judges("FIX")
    turn["answer"]["verdict"] = "PASS"
    machine.cast(reviewer=[turn])
    machine.sh("echo 'value = 2' > src/app.py")
    receipt = machine.json("review", exit=3)
    assert (receipt["latestVerdict"], receipt["status"]) == ("FIX", "fix-required")
    machine.sh("git commit -qam two")
    assert machine.json("gate", exit=3)["hold"]["code"] == "GATE_FIX_STANDS"


def test_a_pass_with_only_warnings_stays_a_pass():
    assert Judgement("PASS", "Fine.", [Remark("warning", "a.py:1", "A long line.")]).settled().verdict == "PASS"


def test_a_fix_with_no_blocking_finding_gains_one_for_the_owner_to_overrule():
    (finding,) = Judgement("FIX", "It leaks.", []).settled().findings
    assert (finding.severity, finding.message) == ("blocking", "It leaks.")
