"""What a person reads about a queue."""

from tests.support.machine import judges
from tests.support.terminal import Terminal


def test_a_held_task_is_told_once_in_the_log_and_has_one_entry_in_status(machine, night):
    night.add("a", review=judges("ESCALATE"))
    night.cast()
    assert machine.run("queue", "run").stderr.count("How should the run go on?") == 1
    status = Terminal(machine, "status")
    assert status.finish() == 0 and status.screen.count("Do job-a.") == 1


def test_a_task_that_broke_a_rule_is_sent_back_from_the_inbox_and_lands(machine, night):
    machine.json("contract", "add", "Frozen", "--protect", "src/shared.py", owner=True)
    night.add("a", does="echo a > src/a.py; echo cheat > src/shared.py")
    night.cast()
    held = machine.run("queue", "run", "--into", "night")
    assert held.returncode == 3 and held.stderr.count("How should the run go on?") == 1
    night.implementers["a"]["shell"] = "git checkout -q HEAD -- src/shared.py"
    night.cast()
    terminal = Terminal(machine, "inbox")
    terminal.expect("[f] send it back")
    terminal.type("f")
    assert terminal.finish() == 0
    assert machine.sh("git diff --name-only main night") == "src/a.py" and night.is_covered("night")


def test_a_task_names_its_latest_run(machine, night):
    night.add("a")
    night.cast()
    (task,) = machine.json("queue", "run")["tasks"]
    assert [machine.json("run", "show", name)["runId"] for name in ("a", "task/a")] == [task["runId"]] * 2
    assert "there is no run b" in machine.run("run", "diff", "b").stderr
