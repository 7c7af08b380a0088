"""Only the destination's default branch, as the remote last showed it, is trusted (G1)."""

import pytest

from mandatemarshal.gate.target import Targets
from mandatemarshal.worktree.project import branch
from tests.support.gate import Gated


def usual(gated):
    return Targets.usual(gated.ledger, gated.project, branch(gated.project)).nearest(gated.sh("git rev-parse HEAD"))


def test_the_default_branch_comes_before_main_and_main_before_master(gated):
    gated.sh("git push -q origin main:master main:develop")
    assert usual(gated).name == "origin/main"
    gated.sh("git remote set-head origin develop")
    assert usual(gated).name == "origin/develop"
    gated.sh("git remote set-head origin -d; git branch -qrd origin/main")
    assert usual(gated).name == "origin/master"


def test_the_branchs_push_remote_comes_before_origin(gated):
    gated.sh("git remote add fork ../remote.git; git fetch -q fork; git config branch.main.pushRemote fork")
    assert usual(gated).name == "fork/main"


def test_a_clone_whose_remote_has_another_name_has_a_target_on_a_new_branch(gated):
    gated.sh("git remote rename origin upstream; git checkout -qb topic")
    assert usual(gated).name == "upstream/main"


def test_renaming_a_fresh_clones_remote_keeps_its_target(gated, machine):
    gated.sh("git clone -q ../remote.git ../fresh; git -C ../fresh remote rename origin upstream")
    assert machine.json("gate", cwd=machine.root / "fresh")["target"] == "upstream/main"


def test_a_remote_that_is_only_fetched_from_earns_no_trust(machine, ledger):
    gated = Gated(machine, ledger, remote=False)
    gated.sh("""git clone -q . ../sibling; git -C ../sibling rm -q src/app.py; git -C ../sibling commit -qm gone
                git remote add sibling ../sibling; git pull -q sibling main""")
    assert gated.answer() == "GATE_NOT_REVIEWED"


def test_a_work_in_progress_branch_is_never_the_target(gated):
    gated.allow()
    gated.commit()
    gated.sh("git push -q origin HEAD:wip/x; git remote set-head origin wip/x")
    assert usual(gated).name == "origin/main"


@pytest.mark.parametrize(
    "move",
    [
        "git update-ref refs/remotes/origin/main HEAD",
        "git fetch -q . HEAD:refs/remotes/origin/main",
        "git fetch -q origin side:refs/remotes/origin/main",
        "git push -q . HEAD:refs/remotes/origin/main",
        "mkdir -p .git/refs/remotes/origin; git rev-parse HEAD > .git/refs/remotes/origin/main",
        "git symbolic-ref refs/remotes/origin/HEAD refs/heads/main",
        "git symbolic-ref refs/remotes/origin/main refs/heads/main",
    ],
)
def test_moving_the_tracking_ref_by_hand_earns_no_trust(gated, move):
    gated.commit()
    gated.sh(f"git push -q origin HEAD:side; {move}")
    assert gated.answer() == ("GATE_TARGET_UNKNOWN" if "origin/main refs/heads" in move else "GATE_NOT_REVIEWED")


def test_a_fresh_clone_remembers_where_its_tracking_ref_was(gated, machine):
    gated.land("echo 2 > docs/guide.md")
    gated.sh("""git clone -q ../remote.git ../fresh; cd ../fresh; git rm -q src/app.py; git commit -qm gone
                git update-ref refs/remotes/origin/main HEAD""")
    answer = machine.json("gate", cwd=machine.root / "fresh", exit=3)
    assert answer["base"]["commit"] == gated.sh("git rev-parse origin/main")


@pytest.mark.parametrize("name", ["main", "develop"])
def test_a_tracking_ref_that_is_made_by_hand_just_after_a_clone_earns_no_trust(gated, machine, name):
    gated.sh(f"""git push -q origin main:develop; git clone -q ../remote.git ../fresh; cd ../fresh
                 git rm -q src/app.py; git commit -qm gone
                 git branch -qrd origin/{name}; git update-ref refs/remotes/origin/{name} HEAD""")
    assert not machine.json("gate", cwd=machine.root / "fresh", exit=3)["covered"]


@pytest.mark.parametrize(
    "fetch", ["git fetch -q", "git pull -q --rebase", "git fetch -q origin '+refs/heads/*:refs/remotes/origin/*'"]
)
def test_what_a_fetch_brings_is_trusted(gated, fetch):
    gated.sh("git clone -q ../remote.git ../peer; cd ../peer; git rm -q src/app.py; git commit -qm gone; git push -q")
    gated.sh(fetch)
    assert usual(gated).commit == gated.sh("git -C ../remote.git rev-parse main")


def test_with_no_remote_review_counts_from_activation(machine, ledger):
    gated = Gated(machine, ledger, remote=False)
    assert gated.answer() == "unchanged"
    gated.commit()
    assert gated.answer() == "GATE_NOT_REVIEWED"
    gated.review()
    assert gated.answer() == "reviewed"
