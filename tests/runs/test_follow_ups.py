"""Reviews come to an end: earlier findings keep their ids, and a dispute reaches the Owner."""

from mandatemarshal.runs.review import Finding, FollowUp, Judgement
from tests.support.machine import builds, judges

EDIT = "echo $$ >> src/app.py"
DISPUTE = builds(EDIT, disputes=[{"findingId": "F1", "evidence": "No caller passes nothing."}])
WORK = ("work", "Set it", "--own", "src/")


def follows_up(verdict, findings=(), **settled):
    earlier = [{"findingId": id, "settled": is_settled} for id, is_settled in settled.items()]
    return {"answer": {"verdict": verdict, "reason": "Ask @someone.", "findings": list(findings), "earlier": earlier}}


def test_a_pass_that_leaves_a_blocking_finding_unsettled_is_a_fix():
    known = [Finding("blocking", "a", "Wrong.", "F1"), Finding("blocking", "b", "Ugly.", "F2", overruled="No.")]
    said = {id: Judgement("PASS", "", [], earlier=[FollowUp(id, False)]).settled(known) for id in ("f1", "F2", "F9")}
    assert [each.verdict for each in said.values()] == ["FIX", "PASS", "PASS"]


def test_one_ruling_covers_a_finding_that_a_later_reviewer_kept(machine):
    warning = {"severity": "warning", "reference": "src/app.py:2", "message": "<b>Slow</b>"}
    reviewers = [judges("FIX"), follows_up("FIX", F1=False), follows_up("PASS", [warning])]
    machine.cast(implementer=[builds(EDIT), DISPUTE], reviewer=reviewers)
    for held in (machine.json(*WORK, exit=3), machine.json("run", "resume", ".", exit=3)):
        assert held["hold"]["code"] == "RUN_RECEIPT_FINDINGS_DISPUTED"
        assert [finding["id"] for finding in held["findings"]] == ["F1"]
    assert "No caller passes nothing." in str(machine.json("inbox"))
    machine.json("run", "overrule", ".", "F1", "--note", "It is never empty.", owner=True)
    assert machine.json("run", "resume", ".")["status"] == "completed"
    assert len(machine.requests("implementer")) == 2

    machine.sh("git commit -qam change")
    body = machine.run("gate", "--markdown").stdout
    for words in ("Ask `@someone`.", r"- `src/app.py:2`: \<b\>Slow\</b\>", "**The Owner:** It is never empty."):
        assert words in body


def test_an_overrule_covers_the_same_words_under_another_id(machine):
    machine.cast(implementer=[builds(EDIT), DISPUTE], reviewer=[judges("FIX"), judges("FIX"), judges("PASS")])
    machine.json(*WORK, exit=3)
    machine.json("run", "overrule", ".", "F1", "--note", "It is never empty.", owner=True)
    assert machine.json("run", "resume", ".")["status"] == "completed"
    assert len(machine.requests("implementer")) == 2


def test_a_settled_finding_is_not_put_to_anyone_again(machine):
    other = {"severity": "blocking", "reference": "src/app.py:2", "message": "It leaks."}
    reviewers = [judges("FIX"), follows_up("FIX", [other], F1=True), judges("PASS")]
    machine.cast(implementer=[builds(EDIT), DISPUTE, builds(EDIT)], reviewer=reviewers)
    assert machine.json(*WORK)["status"] == "completed"
    last = machine.requests("reviewer")[-1]["prompt"]
    assert "F2 [blocking]" in last and "F1 [blocking]" not in last


def test_a_parent_gets_no_further_review_while_a_dispute_is_unanswered(machine):
    def advance(*steps):
        return [machine.json("run", "advance", ".", *step.split()) for step in steps][-1]

    machine.json("run", "ensure")
    for thread in ("r1", "r2"):
        machine.sh(EDIT)
        held = advance("parent-verified", f"reviewer-started --thread {thread}", "review-verdict --verdict FIX")
        machine.json("run", "dispute", ".", "F1", "--evidence", "No caller passes nothing.")
    assert held["hold"]["code"] == "RUN_RECEIPT_FINDINGS_DISPUTED"
    machine.sh(EDIT)
    advance("parent-verified")
    assert "FINDINGS_DISPUTED" in machine.refusal("run", "advance", ".", "reviewer-started", "--thread", "r3")
    machine.json("run", "uphold", ".", "F1", "--note", "One does.", owner=True)
    assert "hold" not in advance("reviewer-started --thread r3")


def test_a_dispute_follows_the_work_from_commit_to_commit_and_then_holds(machine):
    def review_next_commit():
        machine.sh(f"{EDIT}; git commit -qam more")
        return machine.run("review", "Set it", "--commit", "HEAD")

    machine.sh("mandatemarshal activation enable")
    machine.cast(reviewer=[judges("FIX"), follows_up("FIX", F1=False), judges("PASS")])
    review_next_commit()
    machine.json("run", "dispute", ".", "F1", "--evidence", "No caller passes nothing.")
    assert "FINDINGS_DISPUTED" in review_next_commit().stdout
    assert "FINDINGS_DISPUTED" in review_next_commit().stderr and len(machine.requests()) == 2
    assert str(machine.json("inbox")).count("Evidence against it") == 1
    machine.json("run", "overrule", ".", "F1", "--note", "It is never empty.", owner=True)
    assert review_next_commit().returncode == 0
