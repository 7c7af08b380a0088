"""A review survives a rebase, merge or squash that touches none of its files, once its checks pass again (G4)."""

import pytest

from mandatemarshal.sandbox import confine
from tests.support.gate import Gated

HELD = "GATE_NOT_REVIEWED"
REBASE = "git rebase -q origin/main"


@pytest.mark.parametrize(
    "catch_up",
    [
        REBASE,
        "git merge -q -m merge origin/main",
        "git checkout -qb squashed origin/main; git merge -q --squash main; git commit -qm squashed",
    ],
)
def test_a_chain_of_reviews_is_carried_onto_a_newer_target(gated, catch_up):
    gated.reviewed_commit(content="2")
    gated.reviewed_commit(content="3")
    gated.land("echo 2 > docs/guide.md")
    gated.sh(catch_up)
    answer = gated.decide().answer()
    assert (answer.how, answer.runs) == ("carried", ["run-1", "run-2"])


def test_an_overlap_is_not_carried_though_git_merges_it_cleanly(gated):
    gated.land("seq 30 > src/long.py")
    gated.sh("git pull -q; sed -i 1s/1/mine/ src/long.py; git commit -qam mine")
    gated.review()
    gated.land("echo theirs >> src/long.py")
    gated.sh(REBASE)
    assert gated.answer() == HELD


@pytest.mark.parametrize("edit", ["echo extra > src/extra.py", "git checkout -q origin/main src/app.py"])
def test_no_more_and_no_less_than_what_passed_is_carried(gated, edit):
    gated.sh("echo 2 > src/second.py")
    gated.reviewed_commit()
    gated.land("echo 2 > docs/guide.md")
    gated.sh(f"{REBASE}; {edit}; git add -A; git commit -q --amend -m edited")
    assert gated.answer() == HELD


def test_a_stack_is_carried_as_its_lower_branch_lands(gated):
    lower = gated.reviewed_commit("src/lower.py")
    gated.reviewed_commit("src/upper.py")
    gated.land("echo 'value = 2' > src/lower.py; echo 2 > docs/guide.md")
    gated.land("echo later >> src/lower.py")
    gated.sh(f"git rebase -q --onto origin/main {lower}")
    assert gated.decide().answer().runs == ["run-2"]


def test_a_branch_is_not_carried_without_the_one_that_it_was_stacked_on(gated):
    lower = gated.reviewed_commit("src/lower.py")
    gated.reviewed_commit("src/upper.py")
    gated.sh(f"git rebase -q --onto origin/main {lower}")
    assert gated.answer() == HELD


def test_a_review_is_not_carried_back_to_an_older_base(gated):
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git pull -q")
    gated.reviewed_commit()
    gated.sh("git rebase -q --onto origin/main~ origin/main")
    assert gated.answer() == HELD


def test_reviewed_branches_merge_into_a_main_that_has_no_remote(machine, ledger):
    gated = Gated(machine, ledger, remote=False)
    for name in "abc":
        gated.sh(f"git checkout -qb {name} main")
        gated.reviewed_commit(f"src/{name}.py", name)
    gated.sh("git checkout -q main; for name in a b c; do git merge -q -m merge $name; done")
    assert gated.answer() == "carried"
    assert gated.under_review()[1].commit == gated.sh("git rev-parse HEAD")


@pytest.mark.parametrize("carried_first", [True, False])
def test_another_rebase_does_not_shake_off_a_fix(gated, carried_first):
    gated.reviewed_commit()
    gated.land("echo 2 > docs/guide.md")
    gated.sh(REBASE)
    assert not carried_first or gated.answer() == "carried"
    gated.fix()
    assert gated.answer() == "GATE_FIX_STANDS"
    gated.land("echo 3 > docs/guide.md")
    gated.sh(REBASE)
    assert gated.answer() == HELD


def test_checks_run_once_and_only_to_carry(gated, machine):
    runs = machine.temp / "runs"
    gated.reviewed_commit(checks=[f"echo ran >> {runs}"])
    assert gated.answer() == "reviewed"
    gated.land("echo 2 > docs/guide.md")
    gated.sh(REBASE)
    assert gated.answer(checking="deferred") == "GATE_CHECKS_PENDING" and not runs.exists()
    assert [gated.answer(), gated.answer(), gated.answer(checking="deferred")] == ["carried"] * 3
    assert runs.read_text() == "ran\n"


@pytest.mark.parametrize(
    ("committed", "uncommitted", "how"), [("good", "bad", "carried"), ("bad", "good", "GATE_CHECK_FAILED")]
)
def test_checks_see_the_commit_and_not_a_dirty_worktree(gated, committed, uncommitted, how):
    gated.reviewed_commit(checks=["grep -q good docs/guide.md"])
    gated.land(f"echo {committed} > docs/guide.md")
    gated.sh(f"{REBASE}; echo {uncommitted} > docs/guide.md")
    assert gated.answer() == how


def test_without_a_mount_the_commit_is_still_checked_whatever_the_checkout_holds(gated, monkeypatch):
    monkeypatch.setattr(confine, "_find", lambda outside: None)
    gated.reviewed_commit(checks=["test -e build/env && ! grep dirty src/app.py && touch build/out"])
    gated.land("echo 2 > docs/guide.md")
    gated.sh(f"{REBASE}; mkdir build; touch build/env; echo dirty > src/app.py")
    assert gated.answer() == "carried" and gated.sh("ls build") == "env"


def test_a_check_that_changes_the_files_carries_nothing(gated):
    gated.reviewed_commit(checks=["echo changed > src/app.py"])
    gated.land("echo 2 > docs/guide.md")
    gated.sh(REBASE)
    assert gated.answer() == "GATE_CHECK_FAILED"


def test_a_check_that_the_newer_target_added_must_pass_too(gated):
    gated.reviewed_commit()
    gated.land("printf '[[check]]\\ncommand = \"false\"\\n' > mandatemarshal.toml")
    gated.sh(REBASE)
    assert gated.answer() == "GATE_CHECK_FAILED"


def test_five_branches_rebased_three_times_cost_five_reviews(gated):
    for name in "abcde":
        gated.sh(f"git checkout -qb {name} main")
        gated.reviewed_commit(f"src/{name}.py", name)
    for turn in range(3):
        gated.land(f"echo {turn} > docs/guide.md")
        for name in "abcde":
            gated.sh(f"{REBASE} {name}")
            assert gated.answer() == "carried"
    assert gated.reviews == 5


def test_a_file_that_one_review_added_and_the_next_removed_does_not_stop_a_carry(gated):
    gated.sh("echo 1 > debug.txt")
    gated.reviewed_commit()
    gated.sh("git rm -q debug.txt; git commit -qm tidy")
    gated.review()
    gated.land("echo 2 > docs/guide.md")
    gated.sh(REBASE)
    assert gated.answer() == "carried"
