"""Runs that work apart from the checkout, from their start to their delivery (W1, W4, W5, E1)."""

import json
import os
import shutil
import signal

import pytest

from mandatemarshal import api
from mandatemarshal.runs import events, opening, storage
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.packet import from_document
from mandatemarshal.runs.run import Breach, Destination, Task
from mandatemarshal.service import run_views
from mandatemarshal.service import work as service
from mandatemarshal.service.caller import Caller
from mandatemarshal.workspaces import merging
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store
from tests.runs.loop.test_work import PASS, SET, parts, wait_for
from tests.support import packets
from tests.support.machine import ADD_SUBMODULE, builds, judges

WORK = ("work", "Set the value to 2", "--own", "src/")
FAILS = {"shell": SET, "exit": 1}


def work(objective="Set the value to 2", **options):
    return api.work(objective, own=["src/"], **options)


def test_the_pass_covers_what_is_delivered_with_the_edits_that_were_there(machine):
    machine.write({"docs/guide.md": "Mine.\n", "notes.txt": "Mine too.\n"})
    machine.cast(implementer=[builds(f"git reset -q --hard; git clean -qfdx; {SET}")], reviewer=PASS)
    done = work()
    assert (done.delivery.to, done.workspace) == ("checkout", None) and "docs/guide.md" in done.started_from
    assert machine.sh("git status --porcelain") == "M docs/guide.md\n M src/app.py\n?? notes.txt"
    assert api.review().run_id == done.run_id
    machine.sh("git add -A; git commit -qm all")
    assert api.gate().how == "reviewed"


def test_restore_undoes_a_delivery_exactly_and_apply_does_it_again(machine):
    machine.sh(r"git config core.autocrlf input; printf 'value = 0\r\n' > src/app.py; chmod 600 src/app.py")
    machine.cast(implementer=[builds(f"{SET}; touch src/new.py")], reviewer=PASS)
    done = work()
    (backup,) = machine.json("run", "restore", ".", "--list")["backups"]
    assert api.restore(".", ["src/new.py"]) == ["src/new.py"] and api.restore() == ["src/app.py"]
    assert (machine.repo / "src/app.py").read_bytes() == b"value = 0\r\n"
    assert machine.sh("stat -c '%n %a' src/*") == "src/app.py 600"
    assert "NOTHING_TO_RESTORE" in machine.refusal("run", "restore", ".")
    assert api.apply(done.run_id) == api.restore(backup=backup["id"]) == ["src/app.py", "src/new.py"]


def test_an_edit_that_was_rewritten_in_the_checkout_comes_back_exactly(machine):
    mine = b"value = 1\r\n" + b"".join(b"mine_%d()\r\n" % number for number in range(9))
    machine.write({"src/app.py": mine})
    machine.sh("git config core.autocrlf input")
    machine.cast(implementer=[builds("sed -i '$d' src/app.py")], reviewer=PASS)
    assert work(here=True).status == "completed"
    assert api.restore() == ["src/app.py"] and (machine.repo / "src/app.py").read_bytes() == mine


@pytest.mark.parametrize(("meanwhile", "why"), [("echo 7 > src/app.py", "clashes"), ("git switch -qc other", "other")])
def test_a_change_that_no_longer_fits_goes_to_a_branch_without_untracked_files(machine, meanwhile, why):
    machine.write({"docs/guide.md": "Mine.\n", "private.txt": "Mine.\n"})
    machine.cast(implementer=[builds(f"{SET}; touch src/new.py; cd {machine.repo}; {meanwhile}")], reviewer=PASS)
    done = machine.json(*WORK, exit=3)
    assert done["status"] == "completed" and why in done["hold"]["message"] and "private.txt" in done["hold"]["message"]
    changed = machine.sh(f"git diff --name-only main {done['delivery']['branch']}")
    assert (
        changed.split() == ["docs/guide.md", "src/app.py", "src/new.py"] and not (machine.repo / "src/new.py").exists()
    )


def test_a_branch_that_appears_meanwhile_is_not_moved(machine):
    machine.cast(implementer=[builds(f"{SET}; git -C {machine.repo} branch fix")], reviewer=PASS)
    delivery = work(branch="fix").delivery
    assert machine.sh("git rev-parse fix") == machine.sh("git rev-parse main") and delivery.branch != "fix"
    assert api.gate(delivery.branch).how == "reviewed"


def test_a_branch_starts_where_it_is_told_whatever_the_checkout_is_doing(machine):
    machine.json("activation", "enable")
    machine.sh("git branch old; git switch -qc side; echo 8 > src/app.py; git commit -qam 8; git switch -q main")
    machine.sh("echo 9 > src/app.py; git commit -qam 9; ! git merge -q side")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    done = work(branch="fix", start="old")
    assert machine.sh("git rev-parse fix~") == machine.sh("git rev-parse old") == done.base_commit
    assert api.gate("fix").how == "reviewed"


def test_delegated_commits_are_delivered_as_one_and_what_they_held_stays_behind(machine):
    history = "echo hunter2 > src/key; git add -A; git commit -qm one; git rm -q src/key; git commit -qam two"
    machine.cast(implementer=[builds(f"{SET}; {history}")], reviewer=PASS)
    words = "work", "--packet", "-", "--branch", "fix"
    assert "--here" in machine.refusal(*words, stdin=json.dumps(packets.packet(delegatedGitOperations=["tag"])))
    machine.json(*words, stdin=json.dumps(packets.packet(delegatedGitOperations=["commit"])))
    assert machine.sh("git rev-list --count main..fix") == "1"
    assert "hunter2" not in machine.sh("git cat-file --batch-all-objects --batch | tr -cd '[:alnum:]'")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--branch", "main"), "BRANCH_EXISTS"),
        (("--branch", "x", "--from", "nowhere"), "nowhere"),
        (("--from", "main"), "--branch"),
        (("--branch", "x", "--here"), "--here"),
        (("--file", "issue.md"), "two objectives"),
    ],
)
def test_what_could_not_be_delivered_is_refused_before_a_run_is_opened(machine, ledger, words, cause):
    machine.cast()
    assert cause in machine.refusal(*WORK, *words) and not storage.all_live(ledger)


def test_a_commit_that_cannot_be_made_holds_the_run_and_costs_no_launch(machine):
    machine.sh("git config commit.gpgsign true; git config gpg.program false")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    held = work(branch="fix")
    assert "not delivered" in held.hold.message and os.path.isdir(held.workspace)
    assert "TRANSITION_INVALID" in machine.refusal("run", "advance", ".", "run-completed")
    machine.sh("git config commit.gpgsign false")
    assert api.resume(held.run_id).delivery.branch == "fix" and len(machine.requests()) == 2


def test_edits_in_a_submodule_reach_the_checkout_but_no_branch(machine):
    machine.sh(f"{ADD_SUBMODULE}; git commit -qm lib")
    machine.cast(implementer=[builds("echo 2 > lib/src/app.py")], reviewer=PASS)
    held = api.work("Change the library", own=["lib/"], branch="fix")
    assert "lib/src/app.py" in held.hold.message and not machine.sh("git branch --list fix")
    assert api.apply(held.run_id) == ["lib/src/app.py"] and machine.read("lib/src/app.py") == "2\n"


def test_several_runs_are_live_beside_a_sessions_own_and_an_objective_finds_its_run(machine):
    own = machine.json("run", "ensure")["receipt"]["runId"]
    machine.json("run", "packet", own, "-", stdin=json.dumps(packets.packet(owns=["docs/"])))
    machine.cast(implementer=[FAILS, {"exit": 1}, builds()], reviewer=PASS)
    first, second = work(), work("Something else", branch="else")
    assert first.workspace != second.workspace and api.receipt(".").run_id == second.run_id
    assert "ACTIVE_EXISTS" in machine.refusal("work", "A third", "--branch", "else/more")
    assert (work().run_id, machine.read("src/app.py")) == (first.run_id, "value = 2\n")
    assert machine.json("run", "ensure")["receipt"]["runId"] == own
    assert "strayPaths" not in machine.json("run", "verify", own)


def test_capturing_a_workspace_run_never_records_the_checkout_beside_it(machine):
    own = machine.json("run", "ensure")["receipt"]["runId"]
    machine.cast(implementer=[FAILS])
    apart = work()
    machine.write({"notes.txt": "Mine.\n"})
    for name in (".", apart.run_id):
        captured = machine.json("run", "capture", name)
        assert (captured["runId"], captured["candidateId"]) == (apart.run_id, apart.candidate_id)
    assert machine.json("run", "capture", own)["candidateId"] != apart.candidate_id


def test_the_setting_here_is_as_if_the_flag_were_given(machine):
    machine.sh("echo 'here = true' > mandatemarshal.toml; git add -A; git commit -qm here")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert work().delivery is None and machine.requests()[0]["folder"] == str(machine.repo)
    assert "here = true" in machine.refusal(*WORK, "--branch", "fix")


def test_a_change_that_was_applied_early_is_replaced_by_the_one_that_passes(machine):
    machine.cast(implementer=[{"shell": "echo 9 > src/app.py", "exit": 1}, builds(SET)], reviewer=PASS)
    held = work()
    assert api.apply(held.run_id) == ["src/app.py"] and machine.read("src/app.py") == "9\n"
    assert api.resume(held.run_id).delivery.to == "checkout" and machine.read("src/app.py") == "value = 2\n"


def test_only_the_owner_applies_a_change_to_protected_paths(machine):
    machine.json("contract", "add", "Frozen", "--protect", "src/", owner=True)
    machine.cast(implementer=[builds(SET)])
    assert work().status == "escalated" and "OWNER_ONLY" in machine.refusal("run", "apply", ".")
    assert machine.json("run", "apply", ".", owner=True)["applied"] == ["src/app.py"]


@pytest.mark.parametrize("lost", ["", ".git"])
def test_a_workspace_that_was_deleted_or_damaged_is_made_again_with_its_work(machine, lost):
    machine.cast(implementer=[FAILS, builds("touch src/new.py")], reviewer=PASS)
    held = work()
    shutil.rmtree(os.path.join(held.workspace, lost))
    assert api.resume(held.run_id).status == "completed"
    assert machine.sh("cat src/app.py src/new.py") == "value = 2"
    assert any(event.get("rebuilt") for event in machine.json("run", "history", ".")["events"])


@pytest.mark.parametrize("ending", ["abort", "kill"])
def test_an_abort_stops_the_implementer_counts_it_and_keeps_its_work(machine, ending):
    machine.cast(implementer=[builds(f"{SET}; echo $$ > {machine.temp}/pid; exec sleep 60")], timeout=90)
    engine = machine.start(*WORK)
    wait_for(lambda: (machine.temp / "pid").exists() and (machine.temp / "pid").read_text())
    if ending == "kill":
        engine.send_signal(signal.SIGKILL)
    aborted = api.abort(".")
    assert machine.sh(f"cut -d' ' -f3 /proc/$(cat {machine.temp}/pid)/stat 2> /dev/null || echo Z") == "Z"
    printed, _ = engine.communicate()
    assert ending == "kill" or (engine.returncode, json.loads(printed)["status"]) == (3, "aborted")
    assert [(each.role, each.failure) for each in aborted.routing] == [
        ("routine-implementer", "RUN_RECEIPT_INTERRUPTED")
    ]
    machine.json("gc", "--days", "0", owner=True)
    assert api.apply(".") == ["src/app.py"] and machine.read("src/app.py") == "value = 2\n"


@pytest.mark.parametrize(
    ("turns", "checks"),
    [([builds()], []), ([builds("echo $RANDOM >> src/app.py")], ["test -e $HOME/up || ! echo down after 0.$RANDOM s"])],
    ids=["no change", "the same failure"],
)
def test_two_implementers_that_get_nowhere_hold_the_run(machine, turns, checks):
    machine.cast(implementer=turns, reviewer=PASS)
    assert work(checks=checks).hold.code == "RUN_RECEIPT_NO_PROGRESS" and parts(machine) == ["implementer"] * 2
    (machine.home / "up").touch()
    assert api.resume(".").status == ("completed" if checks else "active")
    assert parts(machine)[2:] == (["reviewer"] if checks else ["implementer"] * 2)


def test_conflict_markers_reach_no_reviewer_unless_the_owner_says_so(machine):
    machine.write({"src/data.txt": "<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n"})
    machine.cast(reviewer=PASS)
    assert api.review().hold.code == "RUN_RECEIPT_CONFLICT_MARKERS"
    assert api.review().status == "escalated" and not machine.requests()
    machine.json("run", "resolve", ".", "--decision", "continue", "--note", "Test data.", owner=True)
    assert api.review().status == "completed"


@pytest.mark.parametrize(("theirs", "mend"), [("docs/guide.md", False), ("src/app.py", False), ("docs/guide.md", True)])
def test_a_run_can_be_given_work_to_review_and_deliver_to_a_ref(machine, ledger, theirs, mend):
    machine.sh(f"git switch -qc side; echo 8 > {theirs}; git commit -qam 8; git switch -q main")
    machine.sh("echo 9 > src/app.py; git commit -qam 9")
    store = Store(locate("."))
    seed, conflicts = merging.merge(store, *machine.sh("git rev-parse {main~,main,side}^{tree}").split())
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    run = opening.open_apart(
        *(ledger, store, Task(True, "Merge"), opening.at_commit(store), Destination("ref", "refs/landed")),
        packet=from_document(packets.packet(owns=["."])),
        seed=seed,
        mend=[Breach("CODE", "src/app.py", "Set it.")] if mend else [],
    )
    assert service.resume(Caller.here(), run.id).delivery.commit == machine.sh("git rev-parse refs/landed")
    assert parts(machine) == ["implementer"] * bool(conflicts or mend) + ["reviewer"]
    assert api.gate("refs/landed").how == "reviewed" and not machine.sh("git status --porcelain")


def test_a_run_can_review_one_commit_whatever_the_checkout_holds(machine, ledger):
    machine.json("run", "ensure")
    machine.sh(f"{SET}; git commit -qam two; echo scratch > notes.txt")
    machine.cast(reviewer=[judges("PASS")])
    store = Store(locate("."))
    run = opening.open_apart(ledger, store, Task(False, checks=["test ! -e notes.txt"]), opening.at_commit(store), None)
    assert service.resume(Caller.here(), run.id).status == "completed" and api.gate().how == "reviewed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_objective_from_a_file_is_shown_by_a_dry_run_and_is_once_in_each_prompt(machine, encoding):
    (machine.root / "issue.md").write_bytes("# Dates\r\n\r\nThe 31st of février is accepted.\r\n".encode(encoding))
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    words = "work", "--file", "../issue.md", "--own", "src/", "--branch", "fix"
    assert machine.json(*words, "--dry-run")["objective"] == "# Dates\n\nThe 31st of février is accepted."
    machine.json(*words)
    assert [request["prompt"].count("31st") for request in machine.requests()] == [1, 1]
    assert machine.sh("git log -1 --format=%s fix") == "Dates"


def test_a_session_that_names_no_run_means_its_own_and_can_abort_another(machine):
    session = Caller.in_sandbox(str(machine.repo))
    own = service.runs.ensure(session).receipt.run_id
    machine.cast(implementer=[builds("sleep 60")], timeout=90)
    engine = machine.start(*WORK)
    wait_for(machine.requests)
    other = run_views.find(session, ".")
    assert run_views.find(session, None).id == own != other.id
    with pytest.raises(api.Refusal, match="PATH_OUT_OF_REACH"):
        service.runs.abort(Caller.in_sandbox(other.workspace), other.id)
    assert service.runs.abort(session, other.id).routing and json.loads(engine.communicate()[0])["status"] == "aborted"


def test_undoing_the_users_edits_outside_the_packet_is_a_stray_write(machine):
    machine.write({"docs/guide.md": "Mine.\n", "notes.txt": "Mine too.\n"})
    undo = f"{SET}; git checkout -q HEAD~ -- docs; rm notes.txt"
    machine.cast(implementer=[builds(undo), builds("git checkout -q HEAD -- docs notes.txt")], reviewer=PASS)
    assert work().fix_rounds == 1 and machine.read("docs/guide.md") + machine.read("notes.txt") == "Mine.\nMine too.\n"


def test_review_runs_its_checks_in_the_checkout_only_if_told_to(machine):
    machine.sh(f"{SET}; mkdir build")
    machine.cast(reviewer=[judges("FIX"), *PASS])
    api.review(checks=["touch build/ran"])
    assert not (machine.repo / "build/ran").exists()
    machine.sh("echo 3 > src/app.py")
    assert api.review(here=True).status == "completed" and (machine.repo / "build/ran").exists()
    machine.sh("git commit -qam 3; git clone -q --bare . ../origin; git remote add -f origin ../origin")
    api.review(checks=["touch build/again"], here=True)
    assert (machine.repo / "build/again").exists()


def test_gc_frees_the_workspace_of_an_abort_that_was_cut_short_and_keeps_its_work(machine, ledger):
    machine.cast(implementer=[FAILS])
    held = work()
    machine.sh("touch src/late.py", cwd=held.workspace)
    RunHandle(ledger, storage.load(ledger, ".")).record(events.RunAborted())
    machine.json("gc", "--days", "0", owner=True)
    assert not os.path.exists(held.workspace) and api.apply(".") == ["src/app.py", "src/late.py"]


def test_the_change_of_an_abort_that_was_cut_short_is_applied_whole(machine, ledger):
    machine.cast(implementer=[FAILS])
    machine.sh("touch src/late.py", cwd=work().workspace)
    RunHandle(ledger, storage.load(ledger, ".")).record(events.RunAborted())
    assert api.apply(".") == ["src/app.py", "src/late.py"]


def test_an_abort_that_cannot_be_settled_is_not_applied_in_part(machine, ledger):
    machine.cast(implementer=[FAILS])
    held = work()
    machine.sh("touch src/late.py", cwd=held.workspace)
    RunHandle(ledger, run := storage.load(ledger, ".")).record(events.RunAborted())
    with lock.held(run.lock_key):
        assert held.workspace in machine.refusal("run", "apply", ".")
    assert api.apply(".") == ["src/app.py", "src/late.py"]


def test_two_runs_that_deliver_to_one_checkout_are_covered_together(machine):
    machine.cast(implementer=[FAILS, builds("touch src/new.py"), builds()], reviewer=PASS)
    first = work()
    assert work("Add a file").delivery.to == api.resume(first.run_id).delivery.to == "checkout"
    machine.sh("git add -A; git commit -qm both")
    assert machine.sh("git show --format= --name-only") == "src/app.py\nsrc/new.py" and api.gate().how == "carried"


def test_no_branch_is_made_that_lacks_files_which_the_checks_saw(machine):
    machine.cast(implementer=[builds(f"{SET}; git init -q src/part; touch src/part/new.py")], reviewer=PASS)
    held = work(branch="fix", checks=["test -f src/part/new.py"])
    assert "src/part/new.py" in held.hold.message and not machine.sh("git branch --list fix")


def test_a_new_file_in_a_submodule_must_be_committed_there_before_the_gate_opens(machine):
    machine.sh(f"{ADD_SUBMODULE}; git commit -qm lib")
    machine.cast(implementer=[builds(f"{SET}; touch lib/new.py")], reviewer=PASS)
    assert api.work("Use a new module", own=["src/", "lib/"], checks=["test -f lib/new.py"]).status == "completed"
    machine.sh("git commit -qam half")
    assert "lib/new.py" in api.gate().hold.message


@pytest.mark.parametrize(
    ("made", "mended", "path"),
    [
        ("ln -s $PWD/src/app.py src/link", "ln -sf app.py src/link", "src/link"),
        ("git add -f .env", "git rm -q --cached .env", ".env"),
        ("git -C lib -c user.name=a -c user.email=a@b commit -qm x --allow-empty", "git -C lib reset -q HEAD~", "lib"),
    ],
    ids=["a link to the workspace", "the user's secrets", "a commit in a submodule"],
)
def test_what_cannot_leave_the_workspace_goes_back_to_an_implementer(machine, made, mended, path):
    machine.sh(f"{ADD_SUBMODULE}; echo .env >> .gitignore; echo KEY=1 > .env; git commit -qam lib")
    machine.cast(implementer=[builds(f"{SET}; {made}"), builds(mended)], reviewer=PASS)
    done = api.work("Set the value to 2", own=["**"], branch="fix")
    while done.status == "escalated":
        machine.json("run", "resolve", ".", "--decision", "continue", "--note", "It may commit.", owner=True)
        done = api.resume(".")
    assert done.status == "completed" and parts(machine) == ["implementer", "implementer", "reviewer"]
    assert f"{path} is a" in machine.requests()[1]["prompt"]


def test_an_abort_keeps_the_work_in_a_damaged_workspace_and_frees_it(machine):
    machine.cast(implementer=[FAILS])
    held = work()
    machine.sh("touch src/late.py; rm -rf .git", cwd=held.workspace)
    api.abort(".")
    machine.json("gc")
    assert not os.path.exists(held.workspace) and api.apply(".") == ["src/app.py", "src/late.py"]


@pytest.mark.parametrize("rule", ["text", "text eol=crlf"])
def test_files_that_git_would_only_normalize_are_no_part_of_a_change(machine, rule):
    machine.sh(r"printf 'a\r\n' > docs/old.txt; git add -A; git commit -qm old")
    machine.sh(f"echo '*.txt {rule}' > .gitattributes; git add .gitattributes; git commit -qm text")
    machine.cast(implementer=[builds(f"{SET}; touch docs/*")], reviewer=PASS)
    assert work(branch="fix", checks=["touch docs/*"]).status == "completed"
    assert machine.sh("git diff --name-only main fix") == "src/app.py"
    assert work(checks=["touch docs/*"]).status == "completed"


def test_a_repository_that_was_made_in_a_tracked_folder_does_not_reach_the_next_run(machine):
    litter = "test ! -e docs/.git && git init -q docs"
    machine.cast(implementer=[builds(f"{litter} && {SET}")], reviewer=PASS)
    assert [work(name, branch=name, checks=[litter]).status for name in ("one", "two")] == ["completed"] * 2
