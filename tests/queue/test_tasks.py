"""Adding, dropping and retrying tasks. Nothing is launched here."""

import pytest

from mandatemarshal import api
from mandatemarshal.cli import queue_words
from mandatemarshal.queue import adding, runner
from mandatemarshal.queue.storage import QueueStore


def names(listed):
    return [task.name for task in listed.tasks]


def backlog(machine, words, name="todo.md"):
    (machine.root / name).write_text(words)
    return api.queue_add_backlog(machine.root / name)


def test_a_name_is_made_from_the_objective_and_avoids_tasks_and_branches(machine):
    machine.sh("git branch task/fix-the-parser-2")
    for objective in ("Fix the parser!", "fix THE `parser`", "日付を直す", "???", "word " * 30):
        listed = api.queue_add(objective)
    assert names(listed) == ["fix-the-parser", "fix-the-parser-3", "日付を直す", "task", "-".join(["word"] * 8)]


@pytest.mark.parametrize(
    "given, said",
    [
        ({"name": "A"}, "taken by another task"),
        ({"name": "mine"}, "branch task/mine already exists"),
        ({"name": "../x"}, "QUEUE_NAME_INVALID"),
        ({"name": "x.lock"}, "QUEUE_NAME_INVALID"),
        ({"after": ["nobody"]}, "'nobody', and there is no such task"),
        ({"name": "b", "after": ["b"]}, "cycle: b after b"),
        ({"own": ["../elsewhere"]}, "PATTERN_INVALID"),
    ],
)
def test_what_would_fail_in_the_night_is_refused_at_once(machine, given, said):
    machine.sh("git branch task/mine")
    api.queue_add("First", name="a")
    with pytest.raises(api.Refusal, match=said):
        api.queue_add("Second", **given)
    assert names(api.queue_list()) == ["a"]


def test_a_backlog_can_be_read_again_after_it_was_edited(machine):
    backlog(machine, "- Old\n- Parse dates\n- Same\n- Same\n")
    listed = backlog(
        machine, "- [x] Old\n- New\n  after: Parse dates, old\n- Parse dates\n  strictly\n- Same\n- Same\n"
    )
    assert names(listed) == ["old", "parse-dates", "same", "same-2", "new"]
    assert (listed.tasks[1].objective, listed.tasks[4].after) == ("Parse dates\nstrictly", ["parse-dates"])
    assert listed.tasks[0].state == "dropped"


def test_a_task_need_not_wait_for_one_that_is_ticked(machine):
    assert backlog(machine, "- [x] Old work\n- New\n  after: old-work\n").tasks[0].after == []


def test_one_bad_task_refuses_the_whole_file_at_its_line(machine):
    with pytest.raises(api.Refusal, match=r"todo.md, line \d: these tasks form a cycle"):
        backlog(machine, "- Fine\n- A\n  after: b\n- B\n  after: a\n")
    with pytest.raises(api.Refusal, match=r"todo.md, line 2: the path pattern"):
        backlog(machine, "- Fine\n- A\n  own: ../x\n")
    with pytest.raises(api.Refusal, match="at most 2,000"):
        backlog(machine, "- A\n" * (adding.TASK_LIMIT + 1))
    assert api.queue_list().tasks == []


def test_a_long_chain_is_ordered_without_recursion(machine):
    words = "- t0\n" + "".join(f"- t{number}\n  after: t{number - 1}\n" for number in range(1, 1200))
    backlog(machine, words)
    assert {task.state for task in api.queue_drop("t0").tasks[1:]} == {"blocked"}
    assert {task.state for task in api.queue_retry("t0").tasks} == {"waiting"}


def test_only_the_owner_drops_rewords_or_clears_the_owners_task(machine):
    (machine.root / "todo.md").write_text("- Keep it\n  check: true\n")
    machine.json("queue", "add", "--backlog", machine.root / "todo.md", owner=True)
    with pytest.raises(api.Refusal, match="OWNER_ONLY"):
        backlog(machine, "- Keep it\n")
    with pytest.raises(api.Refusal, match="OWNER_ONLY"):
        api.queue_drop("keep-it")
    machine.json("queue", "drop", "keep-it", owner=True)
    assert names(api.queue_clear()) == ["keep-it"]
    assert machine.json("queue", "clear", owner=True)["tasks"] == []


def test_a_launched_role_cannot_add_tasks(machine):
    assert "RECURSION" in machine.refusal("queue", "add", "More", env={"MANDATEMARSHAL_ROLE": "routine-implementer"})


def test_a_task_that_the_runner_will_not_take_up_says_so(machine, ledger):
    root = api.queue_add("Old").project
    with QueueStore(ledger, root).changing_queue("queue-started") as queue:
        queue.only = ["old"]
    with runner.exclusive(root):
        listed = api.queue_add("New")
    assert listed.tasks[0].note is None and "next `mandatemarshal queue run`" in listed.tasks[1].note
    assert "Not part of this run" in queue_words.table(listed)
    assert api.queue_add("Newer").tasks[1].note is None
