"""A review looks at everything since the last covered commit (G1, G3, G4)."""

from mandatemarshal.gate import review_base
from tests.support.gate import Gated


def test_the_base_moves_over_covered_commits_only(gated):
    covered = gated.reviewed_commit()
    gated.commit("src/smuggled.py")
    gated.commit("docs/guide.md")
    assert gated.under_review()[1].commit == covered


def test_the_base_does_not_move_past_content_that_nobody_saw(gated):
    covered = gated.reviewed_commit()
    gated.commit("deploy.env", "secret")
    gated.sh("git rm -q deploy.env; git commit -qm retract")
    _, found, versions = gated.under_review()
    assert (found.commit, [version.path for version in versions]) == (covered, ["deploy.env"])


def test_intermediate_content_is_what_neither_end_has(gated):
    gated.commit(content="draft")
    gated.sh("git mv docs/guide.md docs/moved.md; git commit -qm move; git mv docs/moved.md docs/again.md")
    gated.commit(content="final")
    (version,) = gated.under_review()[2]
    assert gated.sh(f"git cat-file blob {version.after.split()[1]}") == "draft"


def test_a_folder_without_git_starts_from_its_last_pass(machine, ledger):
    machine.sh("rm -rf .git")
    gated = Gated(machine, ledger, remote=False)
    assert review_base.find_base(ledger, gated.store, None, "start") == review_base.Base("start", None)
    passed = gated.review()
    assert review_base.find_base(ledger, gated.store, None, "start") == review_base.Base(passed.tree, None)


def focus(gated):
    candidate, found, _ = gated.under_review()
    return review_base.overlap(gated.ledger, gated.store, found, candidate.tree)


def test_after_a_rebase_the_focus_is_on_the_files_that_overlap(gated):
    gated.land("seq 30 > src/long.py")
    gated.sh("git pull -q; sed -i 1s/1/mine/ src/long.py")
    gated.reviewed_commit()
    gated.land("echo theirs >> src/long.py")
    gated.sh("git rebase -q origin/main")
    assert focus(gated) == (["run-1"], ["src/long.py"], [])


def test_another_change_to_the_same_file_has_no_focus(gated):
    gated.reviewed_commit()
    gated.sh("git push -q")
    gated.commit(content="something else")
    assert focus(gated) is None


def test_a_merge_under_way_starts_from_what_it_brings_in(gated):
    gated.commit()
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git merge -q --no-commit origin/main")
    assert gated.review().base.commit == gated.sh("git rev-parse origin/main")
    gated.sh("git commit -qm merged")
    assert gated.answer() == "reviewed"
