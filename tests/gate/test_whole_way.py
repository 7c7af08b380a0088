"""From a fresh clone to an open gate, through the commands themselves. These also run where refs are in a reftable."""

import pytest

from tests.support.machine import builds, judges


@pytest.fixture
def clone(machine):
    """An activated fresh clone, whose remote has a `develop` and a `release/1.x` that are ahead of `main`."""
    machine.sh("""for name in develop release/1.x; do
                    git checkout -qb $name main; echo $name > docs/team.md; git add -A; git commit -qm theirs
                  done
                  git checkout -q main; cd ..; git clone -q --bare repo remote.git; rm -rf repo
                  git clone -q remote.git repo""")
    machine.json("activation", "enable")
    return machine


def test_work_completes_and_opens_the_gate_once_it_is_committed(clone):
    clone.cast(implementer=[builds("echo value = 2 > src/app.py")], reviewer=[judges("PASS")])
    assert clone.json("work", "Set the value", "--own", "src/")["status"] == "completed"
    assert "is not committed yet. Commit src/app.py" in clone.json("gate")["note"]
    clone.sh("git commit -qam two")
    answer = clone.json("gate")
    assert (answer["how"], answer["target"], answer.get("note")) == ("reviewed", "origin/main", None)


def test_a_commit_on_a_side_branch_is_seen(clone):
    aside = "git checkout -qb aside; git commit -q --allow-empty -m aside; git checkout -q -; echo 2 > src/app.py"
    clone.cast(implementer=[builds(aside)], reviewer=[judges("PASS")])
    held = clone.json("work", "Set the value", "--own", "src/", "--here", exit=3)
    assert "A commit was made" in str(held)


def test_review_starts_from_the_nearest_target_or_from_the_one_that_it_is_given(clone):
    clone.cast(reviewer=[judges("PASS")])
    clone.sh("git checkout -qb topic origin/develop; echo 2 > src/app.py; git commit -qam two")
    assert "note" not in clone.json("review")
    assert "review --to main" in clone.json("gate", "--to", "main", exit=3)["hold"]["message"]
    clone.json("review", "--to", "main")
    assert ["team.md" in request["diff"] for request in clone.requests()] == [False, True]
    assert clone.json("gate", "--to", "main")["covered"]
    assert "GATE_NOT_A_TARGET" in clone.refusal("review", "--to", "release/1.x")


def test_review_says_when_a_branch_grew_from_one_that_is_no_target(clone):
    clone.cast(reviewer=[judges("PASS")])
    clone.sh("git checkout -qb topic origin/release/1.x; echo 2 > src/app.py")
    note = clone.json("review")["note"]
    assert "origin/release/1.x" in note and "`targets`" in note


def test_a_hold_names_the_scratch_file_that_was_reviewed_beside_the_commit(clone):
    clone.cast(reviewer=[judges("PASS")])
    clone.sh("echo 2 > src/app.py; echo private > notes.txt")
    clone.json("review")
    clone.sh("git commit -qam two")
    message = clone.json("gate", exit=3)["hold"]["message"]
    assert "notes.txt" in message and "review --commit" in message and "src/app.py" not in message


def test_a_review_is_carried_after_git_has_collected_its_base(clone):
    clone.cast(reviewer=[judges("PASS")])
    clone.sh("git checkout -qb topic")
    for name in "lower", "upper":
        clone.sh(f"echo {name} > src/{name}.py; git add -A; git commit -qm {name}")
        clone.json("review")
    lower = clone.sh("git rev-parse HEAD~")
    clone.sh(f"""git checkout -q main; echo 2 > docs/guide.md; git commit -qam theirs; git push -q
                 git rebase -q main topic; git update-ref -d ORIG_HEAD
                 git reflog expire --expire=now --all; git gc -q --prune=now; ! git cat-file -e {lower}""")
    assert clone.json("gate")["how"] == "carried"
    clone.sh("git rebase -q --onto main HEAD~")
    assert not clone.json("gate", exit=3)["covered"]


def test_a_fix_on_the_same_bytes_shuts_the_gate_for_the_branch_that_had_passed(clone):
    clone.cast(implementer=[builds("echo 2 > src/app.py")], reviewer=[judges("PASS"), judges("FIX")])
    clone.json("work", "Set the value", "--own", "src/", "--branch", "first")
    clone.json("work", "Do more than that", "--own", "src/", "--branch", "second", "--max-fixes", 0, exit=3)
    assert clone.json("gate", "first", exit=3)["hold"]["code"] == "GATE_FIX_STANDS"
