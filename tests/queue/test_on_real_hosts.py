"""A small queue through each real host, against a scripted model that reaches its usage limit in the middle."""

from tests.support.machine import judges
from tests.support.model import answer, limited, shell

BUILT, PASS = answer({"status": "complete"}), answer(judges("PASS")["answer"])


def test_two_tasks_land_on_one_branch_through_a_usage_limit(machine, host):
    host.subscribe()
    host.play(shell("echo a > src/a.py"), BUILT, PASS, limited(0), shell("cat src/a.py > src/b.py"), BUILT, PASS)
    (machine.root / "todo.md").write_text("- Add a\n  own: src/\n- Copy it\n  own: src/\n  after: add-a\n")
    done = machine.run("queue", "run", machine.root / "todo.md", "--into", "night")
    assert done.returncode == 0 and f"copy-it: {host.name.capitalize()} is at its usage limit" in done.stderr
    assert machine.sh("git show night:src/b.py; git status --porcelain") == "a"
    assert machine.json("gate", "night")["covered"]
    assert [task.get("fixRounds", 0) for task in machine.json("queue", "list")["tasks"]] == [0, 0]
