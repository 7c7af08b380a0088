"""A commit is covered only by an unbroken chain of PASSes from the target to its exact tree (G1-G3, G5)."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import exemptions
from tests.support.gate import Gated

HELD = "GATE_NOT_REVIEWED"


def test_what_the_target_already_has_is_not_called_reviewed(gated):
    assert gated.answer() == "unchanged"


def test_a_pass_covers_its_whole_tree_however_it_is_committed(gated):
    gated.sh("echo 2 > src/app.py; echo 2 > docs/guide.md")
    gated.review()
    gated.sh("git commit -qm half src/app.py")
    assert gated.answer() == HELD
    gated.sh("git commit -qam rest")
    assert (gated.answer(), gated.answer("HEAD~")) == ("reviewed", HELD)
    gated.sh("git reset -q --soft origin/main; git commit -qm squashed")
    assert gated.answer() == "reviewed"


@pytest.mark.parametrize("edit", ["chmod +x src/app.py", "git rm -q docs/guide.md", "git mv src/app.py src/b.py"])
def test_a_change_with_no_new_content_still_needs_a_review(gated, edit):
    gated.reviewed_commit()
    gated.sh(f"{edit}; git commit -qam more")
    assert gated.answer() == HELD


def test_passes_chain(gated):
    for value in "234":
        gated.reviewed_commit(content=value)
    assert gated.decide().answer().runs == ["run-1", "run-2", "run-3"]


def test_a_fix_breaks_every_chain_through_its_bytes_until_they_pass(gated):
    lower = gated.reviewed_commit()
    gated.reviewed_commit("docs/guide.md")
    gated.sh(f"git checkout -q {lower}")
    gated.fix()
    assert (gated.answer(), gated.answer("main")) == ("GATE_FIX_STANDS", HELD)
    gated.review()
    assert (gated.answer(), gated.answer("main")) == ("reviewed", "reviewed")


def test_content_that_came_and_went_after_the_review_holds_until_squashed_or_shown(gated):
    gated.reviewed_commit()
    gated.commit("deploy.env", "secret")
    gated.sh("git rm -q deploy.env; git commit -qm retract; git branch whole")
    hold = gated.decide().hold
    assert hold.code == "GATE_HISTORY_UNSEEN" and "deploy.env" in hold.message and "Squash" in hold.message
    gated.sh("git reset -q --soft origin/main; git commit -qm squashed")
    assert gated.answer() == "reviewed"
    gated.sh("git checkout -q whole")
    gated.review()
    assert gated.answer() == "reviewed"


def test_a_merge_that_keeps_our_tree_still_publishes_its_second_parent(gated):
    gated.sh("git checkout -qb side")
    gated.commit("deploy.env", "secret")
    gated.sh("git checkout -q main")
    gated.reviewed_commit()
    gated.sh("git merge -q -s ours -m merge side")
    assert gated.answer() == "GATE_HISTORY_UNSEEN"


def test_content_added_inside_a_merge_and_then_removed_is_found(gated):
    gated.sh("git checkout -qb side; git commit -q --allow-empty -m side; git checkout -q main")
    gated.reviewed_commit()
    gated.sh("git merge -q --no-commit side; echo secret > deploy.env; git add -A; git commit -qm merge")
    assert gated.answer() == HELD
    gated.sh("git rm -q deploy.env; git commit -qm retract")
    assert gated.answer() == "GATE_HISTORY_UNSEEN"


def test_a_merge_that_drops_the_targets_change_is_not_covered(gated):
    gated.reviewed_commit()
    gated.land("echo fixed > docs/guide.md")
    gated.sh("git merge -q -s ours -m merge origin/main")
    assert gated.answer() == HELD


def test_a_replaced_commit_is_judged_as_it_would_be_sent(gated):
    reviewed = gated.reviewed_commit()
    gated.sh(f"echo 3 > src/app.py; git commit -qa --amend -m other; git replace HEAD {reviewed}")
    assert gated.answer() == HELD


def test_a_pass_in_one_project_covers_nothing_in_another(gated, machine):
    gated.sh("git clone -q ../remote.git ../other")
    gated.reviewed_commit()
    gated.sh("git -C ../other pull -q ../repo main; git worktree add -q --detach ../linked")
    assert machine.json("gate", cwd=machine.root / "linked")["how"] == "reviewed"
    assert machine.json("gate", cwd=machine.root / "other", exit=3)["hold"]["code"] == HELD


def test_a_waiver_is_for_one_commit_and_never_becomes_a_review(gated):
    waived = gated.commit()
    gated.waive()
    assert gated.answer() == "waived"
    gated.commit("docs/guide.md")
    assert gated.answer() == HELD
    assert gated.under_review()[1].commit == gated.sh("git rev-parse origin/main")
    exemptions.withdraw(gated.ledger, gated.project, "HEAD~", waived)
    assert gated.answer(waived) == HELD


def test_since_replaces_the_target(gated):
    start = gated.commit()
    assert gated.answer(since=start) == "unchanged"
    assert gated.answer(since="HEAD~") == HELD


@pytest.mark.parametrize("revision", ["nothing", "HEAD^{tree}", "HEAD:src/app.py", "--all", "^HEAD", "", "HEAD..main"])
def test_what_is_no_commit_is_refused(gated, revision):
    with pytest.raises(Refusal, match="GATE_REVISION_NOT_FOUND"):
        gated.decide(revision)


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_project_that_had_no_commit_is_reviewed_from_nothing(machine, ledger, algorithm):
    machine.sh(f"rm -rf .git; git init -q --template= --object-format={algorithm}")
    gated = Gated(machine, ledger, remote=False)
    gated.commit()
    assert gated.answer() == HELD
    assert gated.review().base.commit is None
    assert gated.answer() == "reviewed"


def test_odd_file_names_are_carried_and_named(gated):
    gated.sh(r"echo 1 > $'caf\xe9\n:1'; git add -A; git commit -qm odd")
    assert r"caf\udce9" in gated.decide().hold.message
    gated.review()
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main")
    assert gated.answer() == "carried"


def test_a_commit_that_has_been_pushed_keeps_its_answer(gated):
    gated.reviewed_commit()
    gated.sh("git push -q")
    assert gated.answer() == "reviewed"
    gated.commit(content="3")
    gated.waive()
    gated.sh("git push -q")
    assert gated.answer() == "waived"


def test_a_review_stands_when_its_first_commit_reaches_the_target(gated):
    gated.sh("echo new > src/new.py")
    gated.commit(content="draft")
    gated.reviewed_commit(content="final", checks=["false"])
    assert gated.answer(since="HEAD~") == "reviewed"
    gated.sh("git push -q origin HEAD~:main")
    assert gated.answer() == "reviewed"


def test_passed_bytes_do_not_overwrite_the_targets_own_edit(gated):
    gated.reviewed_commit()
    gated.land("echo theirs > src/app.py")
    gated.sh("git merge -q -s ours -m merge origin/main")
    assert gated.answer() == HELD
