"""`--into` and `queue sync`: a branch of ours moves only to a covered commit, and no other branch moves (Q2, W5)."""

import pytest

from mandatemarshal.queue.storage import QueueStore
from tests.support.machine import builds, judges

DONE = {"a": "done", "b": "done"}


def edits(line, value):
    return f"sed -i 's/^line{line} = .*/line{line} = {value}/' src/shared.py"


def test_an_overlap_gets_a_review_and_no_implementer(machine, night):
    night.add("a", does=night.meeting("a", "b", edits(1, "a")))
    night.add("b", does=night.meeting("b", "a", edits(18, "b")))
    assert night.states("run", "--into", "night") == DONE
    assert machine.sh("git show night:src/shared.py | grep -v '= 0'") == "line1 = a\nline18 = b"
    assert (len(night.launches("implementer")), len(night.launches("reviewer"))) == (2, 3)
    assert night.is_covered("night") and night.is_covered("night~")


def test_a_conflict_without_markers_goes_to_an_implementer(machine, night):
    night.add("a", does="rm src/shared.py")
    night.add("b", does=edits(1, "b"))
    night.add("c", "--after", "a", "--after", "b")
    held = night.queue("run", exit=3)["c"]["hold"]
    assert held["code"] == "QUEUE_BASE_CONFLICT" and "--into" in held["message"]
    assert [item["summary"] for item in machine.json("inbox")["items"]] == [held["message"]]
    night.implementers["b"] = builds("mv src/shared.py src/kept.py")
    assert set(night.states("run", "--into", "night").values()) == {"done"}
    assert machine.sh("git ls-tree --name-only night:src") == "app.py\nc.py\nkept.py"
    assert night.is_covered("night") and machine.json("inbox")["items"] == []


def test_a_task_that_breaks_the_check_of_a_landed_one_is_mended_first(machine, night):
    night.add("a", "--check", "test ! -e src/b.py -o -e src/mended.py")
    night.add("b", "--after", "a", does="test -e src/b.py && touch src/mended.py; echo b > src/b.py")
    assert night.states("run", "--into", "night") == DONE
    assert machine.sh("git diff --name-only night~ night") == "src/b.py\nsrc/mended.py"


def test_a_fix_on_a_duplicate_leaves_the_finished_task_covered(machine, night):
    night.add("a", does="echo same > src/new.py")
    night.add("b", does="echo same > src/new.py", review=judges("FIX"))
    assert night.states("run", "--jobs", 1, exit=3) == {"a": "done", "b": "held"}
    assert night.is_covered("task/a")


def test_only_a_branch_of_ours_that_is_not_checked_out_is_landed_on(machine, night):
    night.add("a")
    night.cast()
    machine.sh("git branch mine")
    for name in ("mine", "main", "develop", "task/x"):
        assert "QUEUE_BRANCH_NOT_OURS" in machine.refusal("queue", "run", "--into", name)
    assert machine.requests() == [] and night.states("run", "--into", "night") == {"a": "done"}
    night.add("b")
    machine.sh("git switch -q night; echo mine >> docs/guide.md; git commit -qam mine")
    assert "QUEUE_BRANCH_CHECKED_OUT" in machine.refusal("queue", "run")
    machine.sh("git switch -q main")
    assert night.states("run") == DONE and night.is_covered("night")
    assert machine.sh("git log --format=%s main..night") == "Do job-b.\nmine\nDo job-a."


def test_a_branch_made_while_its_task_was_at_work_is_left_alone(machine, night):
    night.add("a", review=judges("PASS", shell=f"git -C {machine.repo} branch task/a"))
    assert night.queue("run", exit=3)["a"]["hold"]["code"] == "BRANCH_EXISTS"
    machine.sh("git diff --quiet main task/a; git branch -m task/a mine; git gc -q --prune=now")
    (item,) = machine.json("inbox")["items"]
    machine.json(*item["answers"][0]["command"], cwd="/")
    assert night.is_covered("task/a") and len(machine.requests()) == 2


def test_a_landing_that_a_kill_left_unrecorded_is_not_lost_under_the_next(machine, night, ledger):
    night.add("b"), night.add("a", "--check", "test ! -e src/b.py")
    night.queue("drop", "b")
    night.queue("run", "--into", "night")
    store = QueueStore(ledger, str(machine.repo))
    with store.changing_task("a", "killed") as task:
        task.placed = task.into = None
    night.queue("retry", "b")
    assert night.states("run", exit=3) == {"a": "done", "b": "held"}
    night.land_upstream("echo more >> docs/guide.md")
    night.queue("sync")
    assert machine.sh("git diff --name-only origin/main night") == "src/a.py"


def test_sync_follows_a_squash_merge_and_leaves_pushed_branches(machine, night):
    night.add("a", does=edits(1, "a"))
    night.add("b", "--after", "a", does=edits(1, "b"))
    night.add("c")
    before = night.queue("run")
    machine.sh("git push -q origin task/a task/c")
    night.land_upstream("git merge -q --squash origin/task/a")
    night.land_upstream("echo more >> docs/guide.md")
    after = night.queue("sync")
    assert machine.sh("git log --format=%s origin/main..task/b") == "Do job-b." and night.is_covered("task/b")
    assert after["a"]["note"].startswith("Merged") and "pushed" in after["c"]["note"]
    assert after["c"]["commit"] == before["c"]["commit"] and len(machine.requests()) == 6


def test_sync_moves_an_into_branch_only_once_all_of_it_is_covered(machine, night):
    night.add("a")
    night.add("b", "--after", "a", does=edits(1, "b"))
    before = night.queue("run", "--into", "night")["b"]["commit"]
    night.land_upstream(edits(18, "theirs"))
    night.reviewers["b"] = judges("ESCALATE")
    held = night.queue("sync", exit=3)["b"]
    assert held["state"] == "held" and machine.sh("git rev-parse night") == before
    night.reviewers.clear()
    night.cast()
    machine.json("run", "resolve", held["runId"], "--decision", "continue", "--note", "Fine", owner=True)
    machine.json("run", "resume", held["runId"])
    assert machine.sh("git log --format=%s origin/main..night") == "Do job-b.\nDo job-a."
    reviews = len(machine.requests())
    machine.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    night.land_upstream("echo more >> docs/guide.md")
    assert night.states("sync") == DONE and len(machine.requests()) == reviews
    machine.sh("git merge-base --is-ancestor origin/main task/a; git merge-base --is-ancestor task/a night")
    assert night.is_covered("night")


def test_with_no_remote_sync_follows_the_branch_that_the_tasks_grew_from(machine, night):
    machine.sh("git remote remove origin")
    night.add("a"), night.add("b")
    night.add("c", "--after", "a", "--after", "b")
    night.queue("run")
    machine.sh("echo mine >> docs/guide.md; git commit -qam mine")
    night.queue("sync")
    machine.sh("git merge-base --is-ancestor main task/a; git merge-base --is-ancestor task/b task/c")
    assert night.is_covered("task/c") and len(night.launches("reviewer")) == 4


MINE = "git switch -q {}; echo mine > mine.txt; git add mine.txt; git commit -qm mine; git switch -q main"
IN_A_MERGE = """git switch -qc side; git commit -q --allow-empty -m side; git switch -q night
                git merge -q --no-commit --no-ff side 2>&1; echo mine > mine.txt; git add mine.txt; git commit -qm merge
                git switch -q main"""


@pytest.mark.parametrize(
    ("branch", "flags", "between", "after"),
    [
        ("night", ["--into", "night"], MINE.format("night"), ":"),
        ("night", ["--into", "night"], IN_A_MERGE, ":"),
        ("night", ["--into", "night"], "mandatemarshal queue clear", ":"),
        ("task/b", [], MINE.format("task/a") + "; mandatemarshal review --commit task/a", "git branch -D task/a"),
    ],
    ids=[
        "the user's, between two tasks",
        "an edited merge",
        "a cleared task's",
        "the user's, on a deleted predecessor",
    ],
)
def test_sync_drops_no_commit_that_it_would_not_replay(machine, night, branch, flags, between, after):
    night.add("a")
    night.queue("run", *flags)
    machine.sh(between)
    night.add("b", *([] if flags else ["--after", "a"]))
    before = night.queue("run", *flags)["b"]["commit"]
    machine.sh(after)
    night.land_upstream("echo more >> docs/guide.md")
    assert "no task's commit" in night.queue("sync")["b"]["note"]
    assert machine.sh(f"git rev-parse {branch}") == before


def test_sync_does_not_bring_back_a_task_that_the_user_reverted(machine, night):
    night.add("a"), night.add("b")
    night.queue("run", "--into", "night", "--jobs", 1)
    night.land_upstream("echo a > src/a.py")
    machine.sh("git switch -q night; git revert --no-edit task/b; git switch -q main")
    night.add("c")
    night.queue("run")
    assert "no task's commit" in night.queue("sync")["c"]["note"]
    assert "src/b.py" not in machine.sh("git ls-tree -r night")


def test_a_fix_on_the_sum_of_two_tasks_outlasts_a_rebase(machine, night):
    night.add("a"), night.add("b")
    night.queue("run", "--into", "night")
    night.land_upstream("echo one > docs/one.md")
    machine.sh("git merge -q origin/main; git merge -q --squash night")
    machine.cast(reviewer=[judges("FIX")])
    machine.json("review", exit=3)
    night.land_upstream("echo two > docs/two.md")
    machine.sh("git commit -qm night; git rebase -q origin/main")
    assert not night.is_covered("HEAD") and not night.is_covered("night")


def test_a_task_does_not_land_without_the_one_that_it_follows(machine, night):
    night.add("a"), night.add("b", "--after", "a")
    night.queue("run")
    machine.sh("git branch -D task/a")
    assert night.queue("run", "--into", "night", exit=3)["b"]["hold"]["code"] == "QUEUE_PREDECESSOR_ELSEWHERE"
    assert not machine.sh("git branch --list night")


def test_a_squash_has_the_work_of_a_task_whose_lines_a_later_one_rewrote(machine, night):
    night.add("a", does=edits(1, "a")), night.add("b", "--after", "a", does=edits(1, "b"))
    night.queue("run", "--into", "night")
    machine.sh("git merge -q --squash night; git commit -qm night; git push -q")
    night.add("c", "--after", "a")
    assert night.states("run")["c"] == "done"
    assert machine.sh("git log --format=%s main..night") == "Do job-c."


def test_a_branch_that_the_user_made_under_an_old_name_of_ours_is_not_moved(machine, night):
    night.add("a")
    night.queue("run", "--into", "night")
    machine.sh("git merge -q night; git branch -d night; git branch night")
    night.add("b")
    assert "QUEUE_BRANCH_NOT_OURS" in machine.refusal("queue", "run")


def test_an_agent_cannot_drop_the_owners_task_by_aborting_its_run(machine, night):
    machine.json("queue", "add", "Do job-a.", "--name", "a", "--own", "src/", owner=True)
    held = night.queue("run", exit=3)["a"]
    assert "OWNER_ONLY" in machine.refusal("run", "abort", held["runId"])
    assert machine.json("queue", "drop", "a", owner=True)["tasks"][0]["state"] == "dropped"
