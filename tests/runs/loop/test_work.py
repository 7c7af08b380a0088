"""The driven loop on the `command` host, with real processes."""

import json
import re
import signal
import time

import pytest

from mandatemarshal import inbox
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import drafting, issuing
from mandatemarshal.runs import events, storage
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.verify import user_edits
from mandatemarshal.service import work as service
from mandatemarshal.service.caller import Caller
from tests.support import packets
from tests.support.machine import ADD_SUBMODULE, builds, judges

SET = "echo 'value = 2' > src/app.py"
CHECK = "grep -q 'value = 2' src/app.py"
PASS = [judges("PASS")]


@pytest.fixture
def work(ledger):
    def call(*checks, max_fixes=None, here=False, **fields):
        given = {"packet": packets.packet(**fields), "checks": checks, "max_fixes": max_fixes, "here": here}
        return service.work(Caller.here(), service.WorkRequest("Set the value to 2", **given))

    return call


@pytest.fixture
def resume(ledger):
    def call(*owners_events):
        handle = RunHandle(ledger, storage.load(ledger, None))
        handle.record(*owners_events)
        return service.resume(Caller.here(), handle.run.id)

    return call


CONTINUE = events.EscalationResolved("continue", "Carry on, this once.", by="owner")


def parts(machine):
    return [request["role"].split("-")[-1] for request in machine.requests()]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_failed_check_a_stray_write_and_a_fix_each_go_back(machine, work):
    attempts = [
        "echo 'value = 9' > src/app.py",
        f"{SET}; touch notes.txt",
        "rm notes.txt",
        "echo '# empty' >> src/app.py",
    ]
    machine.cast(
        implementer=[builds(shell, summary="My reasoning.") for shell in attempts], reviewer=[judges("FIX"), *PASS]
    )
    done = work(f"{CHECK} || {{ echo wrong value; exit 4; }}")
    assert (done.status, done.assurance, done.fix_rounds) == ("completed", "observed", 3)
    assert parts(machine) == ["implementer"] * 3 + ["reviewer", "implementer", "reviewer"]
    told = [json.dumps(request["findings"]) for request in machine.requests("implementer")]
    assert "exited 4" in told[1] and "wrong value" in told[1] and "notes.txt" in told[2] and "empty case" in told[3]
    assert "exited 4" not in told[2] and "notes.txt" not in told[3]
    last = machine.requests("reviewer")[1]["prompt"]
    assert "The empty case is not handled." in last and "What changed since the last review" in last
    assert "My reasoning." not in last
    assert [(result.exit_code, result.sandbox) for result in done.checks] == [(0, "bubblewrap")]


def test_a_planner_writes_the_packet_but_cannot_delegate_commits(machine):
    planned = packets.packet(check=CHECK, lane="complex-implementer", delegatedGitOperations=["commit"])
    machine.cast(planner=[{"answer": planned}], implementer=[builds(SET)], reviewer=PASS)
    done = machine.json("work", "Set the value to 2", "--check", "true")
    planner, implementer, _ = machine.requests()
    assert planner["folder"] != str(machine.repo) and implementer["role"] == "complex-implementer"
    assert implementer["packet"]["executionContract"] == {}
    assert [check["command"] for check in done["checks"]] == ["true", CHECK]


def test_an_incomplete_plan_never_reaches_an_implementer(machine):
    machine.cast(planner=[{"answer": packets.packet(owns=())}], implementer=[builds(SET)])
    assert machine.json("work", "Set it", exit=3)["hold"]["code"] == "RUN_RECEIPT_PACKET_INCOMPLETE"
    assert parts(machine) == ["planner"]


def test_a_blocked_routine_implementer_is_reclassified_and_a_blocked_complex_one_escalates(
    machine, ledger, work, resume
):
    stuck = {"answer": {"status": "blocked", "gaps": ["The lock order is unclear."]}}
    machine.cast(implementer=[stuck, stuck, builds(SET)], reviewer=PASS)
    held = work()
    assert held.status == "escalated" and "lock order" in held.hold.message
    (changed,) = [entry for entry in ledger.history(held.run_id) if entry.type == "LaneReclassified"]
    assert changed.facts["reason"].startswith("routine-worker-blocked")
    assert resume(CONTINUE).status == "completed"
    assert [request["role"] for request in machine.requests("implementer")][1:] == ["complex-implementer"] * 2
    assert "Carry on, this once." in machine.requests("implementer")[2]["prompt"]


@pytest.mark.parametrize("turn", [builds(), {"answer": {"status": "partial"}}])
def test_an_implementer_that_gets_nowhere_is_bounded(machine, work, resume, turn):
    machine.cast(implementer=[builds(SET), turn], reviewer=[judges("FIX")])
    assert work(max_fixes=2).hold.code == events.ROUNDS_EXHAUSTED
    assert parts(machine) == ["implementer", "reviewer", "implementer", "implementer"]
    assert resume(CONTINUE).fix_rounds == 4 and len(machine.requests("implementer")) == 5


def test_only_the_owner_raises_the_bound(work):
    with pytest.raises(Refusal, match="OWNER_ONLY"):
        work(max_fixes=50)


def test_an_implementers_dispute_waits_for_the_owner(machine, ledger, work, resume):
    disputes = [{"findingId": "F1", "evidence": "No caller passes nothing."}]
    machine.cast(implementer=[builds(SET), builds(disputes=disputes)], reviewer=[judges("FIX"), *PASS])
    assert work().hold.code == "RUN_RECEIPT_FINDINGS_DISPUTED"
    assert [item.kind for item in inbox.waiting(ledger)] == ["dispute"]
    assert resume(events.FindingRuledOn("F1", True, "It cannot be empty.", by="owner")).status == "completed"
    assert "It cannot be empty." in machine.requests("reviewer")[1]["prompt"] and not inbox.waiting(ledger)


@pytest.mark.parametrize(
    "turn",
    [
        {"answer": {"verdict": "pass", "reason": "", "findings": []}},
        {"answer": {"verdict": "PASS"}},
        {"answer": {"verdict": "PASS", "reason": "", "findings": [{"severity": "critical"}]}},
        {"answer": judges("PASS")["answer"] | {"candidateId": "sha256:another"}},
        judges("PASS", exit=1),
    ],
)
def test_a_reviewer_that_answers_nonsense_gave_no_verdict(machine, work, resume, turn):
    machine.cast(implementer=[builds(SET)], reviewer=[turn, *PASS])
    held = work()
    assert held.hold and (held.latest_verdict, held.fix_rounds) == (None, 0)
    assert resume().status == "completed" and parts(machine) == ["implementer", "reviewer", "reviewer"]


def test_an_edit_during_the_review_voids_a_pass_and_is_not_blamed(machine, work, resume):
    machine.cast(
        implementer=[builds(SET)], reviewer=[judges("PASS", shell=f"echo late >> {machine.repo}/docs/guide.md"), *PASS]
    )
    held = work(here=True)
    assert held.hold.code == "RUN_RECEIPT_CHANGED_DURING_REVIEW" and not held.fresh_pass_candidate_id
    assert resume().status == "completed" and "+late" in machine.requests("reviewer")[1]["diff"]


def test_an_edit_during_the_review_does_not_shake_off_a_fix(machine):
    machine.sh(SET)
    machine.cast(reviewer=[judges("FIX", shell=f"touch {machine.repo}/late"), *PASS])
    machine.json("review", exit=3)
    machine.sh("rm late")
    assert "CORRECTION_REQUIRED" in machine.refusal("review")


@pytest.mark.parametrize("operation", ["git commit -qam mine", "git tag v1", "git switch -qc other"])
def test_an_undelegated_git_operation_escalates_and_stands_if_the_owner_says_so(machine, work, resume, operation):
    machine.cast(implementer=[builds(f"{SET}; {operation}")], reviewer=PASS)
    assert work().hold.code == "RUN_RECEIPT_GIT_OPERATION_NOT_DELEGATED"
    done = resume(CONTINUE)
    assert done.status == "completed" and parts(machine) == ["implementer", "reviewer"]
    assert {fact.field: fact.result for fact in done.evidence}["delegatedGitOperations"] == "waived"


def test_a_delegated_commit_is_reviewed_with_what_it_left_in_history(machine, work):
    history = "echo hunter2 > src/key; git add -A; git commit -qm one; git rm -q src/key; git commit -qam two"
    machine.cast(implementer=[builds(f"{SET}; {history}")], reviewer=PASS)
    assert work(here=True, delegatedGitOperations=["commit"]).status == "completed"
    (request,) = machine.requests("reviewer")
    assert "+hunter2" in request["prompt"] and "+hunter2" in request["diff"]


def test_an_exception_covers_that_conflict_and_that_run_only(machine, ledger, work, resume):
    issuing.issue(
        ledger,
        drafting.draft("contract", "The schema is frozen", protect=["*.sql"])._replace(project=str(machine.repo)),
    )
    machine.cast(implementer=[builds("touch src/a.sql"), builds("touch src/b.sql")], reviewer=[judges("FIX")])
    assert "src/a.sql" in work().hold.message
    again = resume(CONTINUE).hold.message
    assert "src/b.sql" in again and "src/a.sql" not in again


def test_the_execution_contract_is_enforced_or_shown_as_unchecked(machine, work):
    machine.write({"build/old.log": "There before."})
    machine.cast(
        implementer=[builds(f"{SET}; touch build/new.log src/a.bak"), builds("rm build/new.log")], reviewer=PASS
    )
    done = work(
        forbiddenArtifacts=[
            {"id": "logs", "patterns": ["*.log"], "severity": "blocking"},
            {"id": "backups", "patterns": ["*.bak"], "severity": "warning"},
        ],
        forbiddenCommands=["curl"],
        requiredCommands=[{"command": "make docs"}],
        forbiddenSideEffects=["Sending mail."],
    )
    assert (done.status, done.fix_rounds) == ("completed", 1)
    assert {fact.subject: (fact.result, fact.verified_by) for fact in done.evidence}.items() >= {
        "logs": ("passed", "mandatemarshal"),
        "backups": ("failed", "mandatemarshal"),
        "curl": ("unchecked", "nobody"),
        "make docs": ("unchecked", "nobody"),
        "Sending mail.": ("passed", "reviewer"),
    }.items()
    assert "src/a.bak" in machine.requests("reviewer")[0]["prompt"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("env A=1 CURL -s localhost", "FORBIDDEN_COMMAND"),
        ("cd src && pytest -q", "MISSING_REQUIRED_FLAG"),
        ("sh -c 'git push'", "GIT_OPERATION_NOT_DELEGATED"),
        ("rm -fr build", "FORBIDDEN_COMMAND"),
        ("echo curl; pytest --no-header", None),
    ],
)
def test_a_command_that_an_implementer_admits_to_is_judged(machine, work, line, code):
    machine.cast(implementer=[builds(SET, commands=[{"command": line}])], reviewer=PASS)
    done = work(forbiddenCommands=["curl", "rm -rf"], requiredFlags=[{"command": "pytest", "flag": "--no-header"}])
    assert (done.hold and done.hold.code) == (code and f"RUN_RECEIPT_{code}")


def commit_policy(machine, text):
    machine.write({"mandatemarshal.toml": text})
    machine.sh("git add -A; git commit -qm policy")


def test_a_change_cannot_loosen_the_policy_that_judges_it(machine, work):
    commit_policy(
        machine, '[[check]]\ncommand = "! grep -q TODO src/app.py"\n[[check]]\ncommand = "false"\npaths = ["docs/"]'
    )
    machine.cast(implementer=[builds("echo TODO > src/app.py; : > mandatemarshal.toml"), builds(SET)], reviewer=PASS)
    done = work(owns=["."])
    assert (done.status, done.fix_rounds, len(done.checks)) == ("completed", 1, 1)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("test -e missing", "CHECK_FAILS_ON_BASE"),
        ("touch .git/x", "CHECK_STOPPED_BY_SANDBOX"),
        ("absent -q", "CHECK_NOT_FOUND"),
    ],
)
def test_a_check_that_no_change_could_pass_holds_the_run_and_names_its_setting(machine, work, command, code):
    commit_policy(machine, f'[[check]]\ncommand = "{command}"')
    machine.cast(implementer=[builds(SET)])
    held = work()
    assert held.hold.code == f"RUN_RECEIPT_{code}" and "mandatemarshal.toml" in held.hold.message
    assert held.fix_rounds == 0 and not parts(machine)


def test_prepare_runs_before_the_review_and_launders_no_stray_write(machine, work):
    commit_policy(machine, """prepare = ["sed -i 's/A guide/The guide/' docs/*.md"]""")
    machine.cast(
        implementer=[builds(f"{SET}; cp docs/guide.md docs/stray.md"), builds("rm docs/stray.md")], reviewer=PASS
    )
    assert work().fix_rounds == 1
    assert "+The guide." in machine.requests("reviewer")[0]["diff"]


def test_a_check_that_changes_the_candidate_proves_nothing_about_it(machine, work):
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert work("echo more >> src/app.py").hold.code == "RUN_RECEIPT_CHECK_CHANGED_WORKTREE"
    assert work("touch src/settles").status == "completed"


@pytest.mark.parametrize("wipe", ["git checkout -q .; git clean -qfd", "git stash -qu"])
def test_wiped_earlier_edits_hold_the_run_and_come_back(machine, ledger, work, resume, wipe):
    machine.write({"docs/guide.md": "A guide.\nMine.\n", "draft.txt": "Mine too.\n"})
    machine.cast(implementer=[builds(f"{wipe}; {SET}")], reviewer=PASS)
    held = work(here=True)
    assert held.hold.code == user_edits.LOST and " restore " in held.next
    assert resume().hold.code == user_edits.LOST
    assert "OWNER_ONLY" in machine.refusal("run", "restore", ".", "--discard")
    machine.sh("git stash clear; git gc -q --prune=now")
    assert machine.json("run", "restore", ".")["restored"] == ["docs/guide.md", "draft.txt"]
    assert resume().status == "completed" and parts(machine) == ["implementer", "reviewer"]
    assert "Mine." in machine.read("docs/guide.md") and machine.read("src/app.py") == "value = 2\n"


def test_an_edit_made_while_the_run_was_held_is_watched_too(machine, work, resume):
    machine.cast(implementer=[{"shell": SET, "exit": 1}, builds("git checkout -q docs")], reviewer=PASS)
    assert work(here=True).hold
    machine.write({"docs/guide.md": "Mine.\n"})
    assert resume().hold.code == user_edits.LOST
    assert machine.json("run", "restore", ".", "--discard", owner=True)["discarded"] == ["docs/guide.md"]
    assert resume().status == "completed"


def test_a_folder_without_git_is_reviewed_from_where_the_work_began(machine, work):
    machine.sh("rm -rf .git")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert work(CHECK).status == "completed"
    assert "guide" not in machine.requests("reviewer")[0]["diff"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_engine_leaves_no_implementer_and_never_blames_a_later_edit(machine, resume, ending):
    machine.cast(
        implementer=[builds(f"touch {machine.temp}/began; sleep 60; touch src/orphan"), builds(SET)], reviewer=PASS
    )
    engine = machine.start("work", "Set it", "--own", "src/", "--here")
    wait_for((machine.temp / "began").exists)
    engine.send_signal(ending)
    printed, progress = engine.communicate()
    complaint = re.sub(r"(?m)^\d\d:\d\d:\d\d .*\n", "", progress)
    machine.write({"docs/guide.md": "Mine.\n"})
    if ending == signal.SIGKILL:
        assert resume().status == "escalated"
    else:
        assert (engine.returncode, complaint, json.loads(printed)["hold"]["code"]) == (3, "", "RUN_RECEIPT_INTERRUPTED")
    done = resume(CONTINUE) if ending == signal.SIGKILL else resume()
    assert (done.status, done.fix_rounds, machine.read("docs/guide.md")) == ("completed", 0, "Mine.\n")


def test_two_engines_never_share_a_worktree(machine):
    machine.cast(
        implementer=[builds(f"while [ ! -e {machine.temp}/go ]; do sleep 0.05; done; {SET}")], reviewer=PASS, timeout=90
    )
    first = machine.start("work", "Set it", "--own", "src/")
    wait_for(machine.requests)
    assert "RUN_RECEIPT_LOCKED" in machine.refusal("run", "resume", ".")
    (machine.temp / "go").touch()
    assert json.loads(first.communicate()[0])["status"] == "completed" and len(machine.requests()) == 2


def test_another_objective_does_not_take_over_an_unfinished_run(machine, work):
    machine.cast(implementer=[{"exit": 1}])
    work(here=True)
    assert "ACTIVE_EXISTS" in machine.refusal("work", "Something else", "--own", "docs/", "--here")


def test_a_budget_holds_the_run_before_the_next_launch(machine, work, resume):
    machine.cast("[budget.day]\nminutes = 0.0001", implementer=[builds(f"sleep 0.1; {SET}")], reviewer=PASS)
    assert "budget.day.minutes" in work().hold.message and parts(machine) == ["implementer"]
    machine.cast(implementer=[], reviewer=PASS)
    assert resume().status == "completed"


def test_a_dry_run_starts_nothing(machine, ledger):
    machine.write({"docs/guide.md": "Changed.\n"})
    machine.cast()
    expected = machine.json("work", "Set it", "--own", "src/", "--check", CHECK, "--dry-run")
    assert list(expected["routes"]) == ["routine-implementer", "fresh-reviewer"] and expected["review"]["files"] == 1
    assert not any(storage.newest_first(ledger)) and not machine.requests()


def test_with_no_host_there_is_one_line_and_no_run(machine, ledger):
    assert machine.refusal("work", "Set it", "--own", "src/").startswith("HOST_UNAVAILABLE")
    assert not any(storage.newest_first(ledger))


def test_what_checks_and_agents_print_of_a_secret_is_not_stored(machine, work):
    secret = "ghp_" + "a1" * 18
    machine.write({"src/token": secret})
    machine.cast(implementer=[builds(SET, summary=f"I used {secret}")], reviewer=[judges("FIX", f"It holds {secret}")])
    work("cat src/token", max_fixes=0)
    stored = [machine.state / "ledger.sqlite3", *(path for path in machine.temp.rglob("*") if path.is_file())]
    assert len(stored) > 2 and not any(secret.encode() in path.read_bytes() for path in stored)


def test_to_the_owners_task_an_agent_can_only_add(machine):
    machine.cast(implementer=[{"shell": "echo 9 > src/app.py", "exit": 1}, builds(SET)], reviewer=PASS)
    machine.json("work", "Set it", "--own", "src/", "--check", CHECK, "--here", owner=True, exit=3)
    assert "OWNER_ONLY" in machine.refusal("work", "Set it", "--own", ".")
    held = machine.json("review", "--check", "true", "--objective", "Anything", exit=3)
    assert held["objective"] == "Set it" and [check["command"] for check in held["checks"]] == [CHECK, "true"]
    assert machine.json("run", "resume", ".")["status"] == "completed"


def test_a_commit_by_an_implementer_that_then_fails_cannot_be_aborted_away(machine, work):
    aside = "git switch -qc aside; git commit -qam mine; git switch -q main"
    machine.cast(implementer=[{"shell": f"{SET}; {aside}", "exit": 1}])
    assert work().status == "escalated"
    assert "OWNER_DECISION_PENDING" in machine.refusal("run", "abort", ".")


def test_the_owner_can_excuse_a_stray_write(machine, work, resume):
    machine.cast(implementer=[builds(f"{SET}; touch setup.cfg")], reviewer=PASS)
    assert "setup.cfg" in work(max_fixes=0).hold.message
    assert resume(CONTINUE).status == "completed" and parts(machine) == ["implementer", "reviewer"]


@pytest.mark.parametrize(("earlier_edit", "status"), [("value = 5\n", "completed"), ("value = 1\nmine()\n", "active")])
def test_an_owned_line_may_be_rewritten_but_an_addition_may_not_be_dropped(machine, work, earlier_edit, status):
    machine.write({"src/app.py": earlier_edit})
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert work(here=True).status == status


def test_a_submodule_is_owned_and_protected_like_a_folder(machine, ledger, work):
    machine.sh(f"{ADD_SUBMODULE}; git commit -qm lib")
    machine.cast(implementer=[builds("echo 2 > lib/src/app.py")], reviewer=PASS)
    assert work(owns=["lib/src/app.py"]).status == "completed"
    issuing.issue(ledger, drafting.draft("mandate", "Leave it", protect=["lib/"]))
    machine.sh("git -C lib commit -qam two")
    assert machine.json("review", exit=3)["hold"]["code"] == "RUN_RECEIPT_CONTRACT_CONFLICT"


def test_a_credential_in_the_objective_is_blanked_and_one_in_a_check_is_refused(machine):
    secret = "ghp_" + "a1" * 18
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert machine.refusal("work", "Set it", "--own", "src/", "--check", f"login {secret}").startswith("CHECK_INVALID")
    machine.json("work", f"Stop using {secret}", "--own", "src/")
    assert secret.encode() not in (machine.state / "ledger.sqlite3").read_bytes()


@pytest.mark.parametrize(
    "edited", ["value = 1\nif (hours.of(work)) {\n  keep(them)\n}\n", "value = 0\n" + "hours.of(work)\n" * 9]
)
def test_a_shared_brace_or_one_replaced_line_hides_no_lost_edit(machine, work, edited):
    machine.write({"src/app.py": edited})
    machine.cast(implementer=[builds("printf 'value = 2\\n}\\n' > src/app.py")], reviewer=PASS)
    assert work(here=True).hold.code == user_edits.LOST


def test_edits_that_were_undone_as_strays_can_be_brought_back(machine, ledger, work):
    saved_meanwhile = builds(f"{SET}; echo mine >> docs/guide.md; echo mine > docs/new.md")
    machine.cast(implementer=[saved_meanwhile, builds("git checkout -q docs; rm docs/new.md")], reviewer=PASS)
    assert work(here=True).stray_paths == ["docs/guide.md", "docs/new.md"]
    machine.json("run", "restore", ".")
    assert (machine.read("docs/guide.md"), machine.read("docs/new.md")) == ("A guide.\nmine\n", "mine\n")


@pytest.mark.parametrize("needs", ["echo > build/out", "test -e lib/src/app.py"])
def test_a_check_that_needs_more_than_a_copy_has_is_not_said_to_fail_on_the_base(machine, work, needs):
    machine.write({"mandatemarshal.toml": f"[[check]]\ncommand = '{needs} && ! grep BUG src/app.py'", "build/out": ""})
    machine.sh(f"{ADD_SUBMODULE}; git add -A; git commit -qm check")
    machine.cast(implementer=[builds("echo BUG > src/app.py"), builds(SET)], reviewer=PASS)
    assert (done := work()).status == "completed" and done.fix_rounds == 1


def test_filling_in_a_stub_is_no_loss(machine, work):
    machine.write({"src/app.py": f"value = 1\ndef parse(text):\n    raise NotImplementedError('{'To do. ' * 30}')\n"})
    machine.cast(implementer=[builds("sed -i 's/raise.*/return text/' src/app.py")], reviewer=PASS)
    assert work(here=True).status == "completed"


def test_what_a_parent_undid_as_a_stray_can_be_brought_back(machine):
    machine.json("run", "ensure")
    machine.json("run", "packet", ".", "-", stdin=json.dumps(packets.packet()))
    machine.write({"docs/new.md": "mine\n"})
    assert machine.json("run", "verify", ".", exit=3)["strayPaths"] == ["docs/new.md"]
    machine.sh("rm docs/new.md; mandatemarshal run restore .")
    assert machine.read("docs/new.md") == "mine\n"
