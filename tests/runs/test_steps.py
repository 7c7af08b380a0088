"""A run taken one step at a time, as a Parent does."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mandatemarshal import inbox
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import drafting, issuing
from mandatemarshal.runs import escalation, events, packet, steps, storage
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.receipt import receipt
from mandatemarshal.runs.run import Run
from mandatemarshal.runs.verify import verification
from mandatemarshal.worktree.project import locate
from tests.support import packets
from tests.support.machine import Machine


def opened(ledger, folder="."):
    return RunHandle(ledger, storage.ensure(ledger, locate(str(folder)))[0])


@pytest.fixture
def handle(ledger):
    return opened(ledger)


def as_owner(step, handle, *arguments, **options):
    handle.actor = "owner"
    try:
        step(handle, *arguments, **options)
    finally:
        handle.actor = "parent"


def refused(code):
    return pytest.raises(Refusal, match=f"^(RUN_RECEIPT_)?{code}:")


def reviewed(handle, verdict, thread="r1"):
    steps.advance(handle, "parent-verified")
    steps.advance(handle, "reviewer-started", thread)
    steps.advance(handle, "review-verdict", verdict=verdict)


def test_the_bare_flow_has_seven_events_and_completes_as_reported(machine):
    run = machine.json("run", "ensure")["receipt"]["runId"]
    machine.json("run", "advance", run, "implementer-started", "--thread", "i1")
    machine.write({"src/app.py": "value = 2\n"})
    for step in ("parent-verified", "reviewer-started --thread r1", "review-verdict --verdict PASS", "run-completed"):
        machine.json("run", "advance", run, *step.split())
    history = machine.json("run", "history", run)
    assert [event["type"] for event in history["events"]] == [
        *("run-started", "implementer-started", "candidate-observed", "parent-verified"),
        *("reviewer-started", "review-verdict", "run-completed"),
    ]
    done = history["receipt"]
    assert (done["status"], done["assurance"], done["eventCount"]) == ("completed", "reported", 7)
    assert done["candidateId"] == done["parentVerifiedCandidateId"] == done["freshPassCandidateId"]
    assert "next" not in done and None not in done.values()
    assert "+value = 2" in machine.json("run", "diff", run[12:20])["files"][0]["patch"]
    assert machine.json("run", "list") == {"schemaVersion": 1, "runs": [done]}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("finished",), "TRANSITION_INVALID"),
        (("implementer-started",), "THREAD_REQUIRED"),
        (("implementer-started", " "), "FIELD_EMPTY"),
        (("reviewer-started", "r1"), "PARENT_VERIFICATION_REQUIRED"),
        (("review-verdict",), "VERDICT_REQUIRED"),
        (("review-verdict", None, "pass"), "VERDICT_INVALID"),
        (("review-verdict", None, "PASS"), "REVIEWER_REQUIRED"),
        (("review-verdict", None, "ESCALATE"), "REVIEWER_REQUIRED"),
        (("parent-verified", None, None, "sha256:other"), "CANDIDATE_MISMATCH"),
        (("correction-started",), "FIX_REQUIRED"),
        (("run-completed",), "FRESH_PASS_REQUIRED"),
    ],
)
def test_a_step_out_of_turn_is_refused_by_name(handle, arguments, code):
    with refused(code):
        steps.advance(handle, *arguments)


def test_a_review_is_answered_once(handle):
    reviewed(handle, "PASS")
    with refused("REVIEWER_REQUIRED"):
        steps.advance(handle, "review-verdict", verdict="FIX")


def test_undoing_a_late_edit_does_not_bring_the_pass_back(machine, handle):
    reviewed(handle, "PASS")
    machine.write({"late.txt": "late"})
    handle.observe()
    machine.sh("rm late.txt")
    with refused("FRESH_PASS_REQUIRED"):
        steps.advance(handle, "run-completed")


@pytest.mark.parametrize("change", ["packet", "contract", "base"])
def test_new_terms_void_a_pass(machine, ledger, change):
    machine.sh("git commit -q --allow-empty -m root; echo 2 > docs/guide.md; git commit -qam two")
    machine.sh(
        "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main; echo 3 > src/app.py"
    )
    handle = opened(ledger)
    reviewed(handle, "PASS")
    if change == "packet":
        steps.attach(handle, packet.from_document(packets.packet()), "parent")
    elif change == "contract":
        issuing.issue(ledger, drafting.draft("contract", "Keep it small")._replace(project=str(machine.repo)))
    else:
        machine.sh("git push -qf origin HEAD~1:main")
    with refused("FRESH_PASS_REQUIRED"):
        steps.advance(handle, "run-completed")


def test_a_mandate_set_after_the_pass_still_stops_completion(machine, ledger, handle):
    machine.write({"src/app.py": "value = 2\n"})
    reviewed(handle, "PASS")
    issuing.issue(ledger, drafting.draft("mandate", "Hands off", protect=["src/"]))
    with refused("CONTRACT_CONFLICT"):
        steps.advance(handle, "run-completed")
    assert handle.run.phase == "escalated"


def test_the_parent_is_not_its_own_reviewer(handle, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "root")
    with refused("REVIEWER_NOT_FRESH"):
        reviewed(handle, "PASS", "root")


def test_a_correction_may_be_announced_after_the_edit(machine, handle):
    reviewed(handle, "FIX")
    machine.write({"src/app.py": "value = 2\n"})
    handle.observe()
    steps.advance(handle, "correction-started")
    assert receipt(handle.run).status == "active"


def test_a_fix_follows_its_bytes_into_a_linked_worktree_until_overruled(machine, ledger, handle):
    machine.sh("git worktree add -q ../linked; echo 2 | tee src/app.py ../linked/src/app.py")
    reviewed(handle, "FIX")
    other = opened(ledger, machine.root / "linked")
    with refused("CORRECTION_REQUIRED"):
        reviewed(other, "PASS", "r2")
    with refused("OWNER_ONLY"):
        steps.rule_on(handle, "F1", "It is fine.", overruled=True)
    as_owner(steps.rule_on, handle, "f1", "It is fine.", overruled=True)
    reviewed(other, "PASS", "r2")
    assert other.run.findings[0].overruled == "It is fine."


def test_fix_rounds_survive_an_agents_abort_but_not_the_owners(machine, ledger):
    for number in range(6):
        handle = opened(ledger)
        machine.write({"src/app.py": f"value = {number}0\n"})
        reviewed(handle, "FIX", f"r{number}")
        if number < 5:
            steps.advance(handle, "run-aborted")
    assert (handle.run.phase, handle.run.fix_rounds) == ("escalated", 5)
    as_owner(steps.resolve, handle, "abort", "Start again.")
    assert opened(ledger).run.fix_rounds == 0


def test_an_escalation_waits_in_the_inbox_while_safe_work_goes_on(ledger, handle):
    steps.escalate(handle, escalation.from_document(packets.escalation()))
    steps.advance(handle, "implementer-started", "i1")
    (item,) = inbox.waiting(ledger)
    assert item.summary == "May drafts have a table?" and "Option Add it: One table." in item.details
    for step in ("run-aborted", "run-completed"):
        with refused("OWNER_DECISION_PENDING"):
            steps.advance(handle, step)
    as_owner(steps.resolve, handle, "continue", "Yes.")
    assert inbox.waiting(ledger) == [] and handle.run.phase == "working"
    with refused("NOT_ESCALATED"):
        as_owner(steps.resolve, handle, "abort", "No.")


def test_an_escalation_needs_an_investigation_and_an_option():
    for lacking in ({"options": []}, {"investigation": {"checked": [], "simultaneouslySatisfiable": "no"}}):
        with refused("ESCALATION_INVALID"):
            escalation.from_document(packets.escalation() | lacking)


def test_a_second_implementer_does_not_launder_the_firsts_stray_write(machine, handle):
    steps.attach(handle, packet.from_document(packets.packet()), "parent")
    machine.write({"docs/mine.md": "The Parent's."})
    steps.advance(handle, "implementer-started", "i1")
    machine.write({"stray.txt": "stray"})
    steps.advance(handle, "implementer-started", "i2")
    with pytest.raises(Refusal, match=r"PATH_NOT_OWNED: The packet does not own stray\.txt\."):
        steps.advance(handle, "parent-verified")


def test_a_passing_check_runs_once_for_the_same_bytes(machine, handle):
    steps.attach(handle, packet.from_document(packets.packet(check=f"echo ran >> {machine.temp}/count")), "parent")
    assert receipt(handle.run).next.split()[2] == "verify"
    for edit in (":", "git commit -q --allow-empty -m same", "echo 2 > src/app.py"):
        machine.sh(edit)
        handle.observe()
        assert verification.verify(handle)
    assert (machine.temp / "count").read_text().count("ran") == 2


def test_evidence_for_a_candidate_that_another_process_replaced_is_refused(machine, ledger, handle):
    handle.observe()
    machine.write({"src/app.py": "value = 2\n"})
    opened(ledger).observe()
    with refused("CANDIDATE_MISMATCH"):
        steps.accept(handle, "parent")


def test_a_run_whose_worktree_is_gone_can_still_be_read_and_aborted(machine):
    machine.sh("git worktree add -q ../linked")
    run = machine.json("run", "start", machine.root / "linked")["runId"]
    shutil.rmtree(machine.root / "linked")
    assert "PROJECT_NOT_FOUND" in machine.refusal("run", "capture", run)
    assert machine.json("run", "abort", run)["status"] == "aborted"


def test_racing_sessions_share_one_run(machine):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: machine.json("run", "ensure"), range(6)))
    assert len({reply["receipt"]["runId"] for reply in replies}) == sum(reply["created"] for reply in replies) == 1
    assert "ACTIVE_EXISTS" in machine.refusal("run", "start")


def test_a_packet_as_windows_saves_it_is_the_same_packet(machine):
    clean = packets.packet()
    text = json.dumps(clean, indent=1).replace("allowedPaths", "allowed_paths").replace("routine-impl", "Routine-Impl")
    for encoding in ("utf-8-sig", "utf-16"):
        (machine.root / "packet.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert packet.read(str(machine.root / "packet.json")) == packet.from_document(clean)


ACTIONS = [
    *("edit 1", "edit 2", "edit 3", "commit", "implementer-started", "parent-verified", "reviewer-started", "again"),
    *("PASS", "FIX", "ESCALATE", "correction-started", "run-completed", "run-aborted", "continue", "overrule"),
]
TOWARD_COMPLETION = ["parent-verified", "reviewer-started", "PASS", "run-completed"]


def test_no_sequence_of_events_and_edits_completes_without_a_fresh_pass(tmp_path_factory, monkeypatch):
    completions = []

    # Random actions rarely line up, so they are woven into attempts at the straight path.
    @settings(max_examples=20)
    @given(st.lists(st.lists(st.sampled_from(ACTIONS), max_size=2), min_size=8, max_size=8))
    def holds(detours):
        machine = Machine(tmp_path_factory.mktemp("walk"))
        for name, value in machine.env.items():
            monkeypatch.setenv(name, value)
        actions = [
            action for detour, step in zip(detours, TOWARD_COMPLETION * 2, strict=True) for action in (*detour, step)
        ]
        with Ledger() as ledger:
            completions.append(walk(machine, ledger, actions))

    holds()
    assert sum(completions) >= 5


def walk(machine, ledger, actions):
    """Try each action, keeping an account of its own of which bytes were passed and which were rejected."""
    opened_on, passed, rejected, used, completed = None, None, set(), set(), 0
    for number, action in enumerate(actions):
        handle, now = opened(ledger, machine.repo), machine.read("src/app.py")
        thread = min(used, default="t") if action == "again" else f"t{number}"
        try:
            if action.startswith("edit"):
                machine.write({"src/app.py": action})
            elif action == "commit":
                machine.sh("git commit -qam step --allow-empty")
            elif action == "continue":
                handle.record(events.EscalationResolved("continue", "Go on.", by="owner"))
            elif action == "overrule" and handle.run.standing_fix:
                fix = handle.run.standing_fix
                handle.record(events.FindingRuledOn(fix.findings[0].id, True, "Wrong.", by="owner"))
                rejected.discard(handle.store.read(fix.content, "src/app.py").decode())
            elif action in ("PASS", "FIX", "ESCALATE"):
                steps.advance(handle, "review-verdict", verdict=action)
                assert opened_on == now
                opened_on, passed = None, now if action == "PASS" else None
                rejected |= {now} if action == "FIX" else set()
            elif action in ("reviewer-started", "again"):
                steps.advance(handle, "reviewer-started", thread)
                assert thread not in used and now not in rejected
                opened_on, passed, used = now, None, used | {thread}
            elif action != "overrule":
                steps.advance(handle, action, thread)
                used |= {thread} if action == "implementer-started" else set()
        except Refusal:
            continue
        if handle.run.phase == "completed":
            assert passed == now and now not in rejected
            completed += 1
        if not handle.run.live:
            opened_on = passed = None
        assert replayed(ledger, handle.run) == storage.load(ledger, handle.run.id)
    return completed


def replayed(ledger, run):
    names = ("id", "worktree", "project", "version", "started_at", "agent")
    fresh = Run(**{name: getattr(run, name) for name in names})
    for at, event in storage.history(ledger, run.id):
        events.apply(fresh, event, at)
    return fresh


def test_a_replaced_reviewers_fix_still_counts(handle):
    steps.advance(handle, "parent-verified")
    for thread in ("r1", "r2"):
        steps.advance(handle, "reviewer-started", thread)
    steps.advance(handle, "review-verdict", "r1", "FIX")
    with refused("REVIEWER_REQUIRED"):
        steps.advance(handle, "review-verdict", "r2", "PASS")
