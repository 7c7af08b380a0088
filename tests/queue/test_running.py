"""The runner: its workers, holds, signals and displays."""

import json
import re
import signal
import sys
from pathlib import Path

import pytest

from mandatemarshal import api
from tests.support.machine import builds, judges
from tests.support.mcp_clients import eventually
from tests.support.queues import PASS
from tests.support.terminal import Terminal

DONE = {"a": "done", "b": "done"}


def waits_for(path):
    return f"until test -e {path}; do sleep 0.02; done"


def test_a_diamond_ends_as_covered_branches_with_a_line_for_each_event_and_one_notification(machine, night):
    told = machine.root / "told"
    night.settings = "notify = " + json.dumps(["sh", "-c", f'echo "$0" >> {told}'])
    night.add("a", does=night.meeting("a", "b", "echo a > src/a.py"))
    night.add("b", does=night.meeting("b", "a", "echo b > src/b.py"))
    night.add("c", "--after", "a", "--after", "b", does="cat src/a.py src/b.py > src/c.py")
    machine.write({"src/app.py": "mine = 1\n"})
    night.cast()
    done = machine.run("queue", "run")
    assert done.returncode == 0 and machine.sh("git show task/c:src/c.py") == "a\nb"
    assert machine.sh("git log -1 --format=%s task/c; git status --porcelain") == "Do job-c.\n M src/app.py"
    assert night.is_covered("task/c") and len(machine.requests()) == 6
    assert re.search(r"(?m)^\d\d:\d\d:\d\d c: PASS: Scripted.\n.* c: Done: \w+ is on task/c$", done.stderr)
    eventually(lambda: told.exists() and told.read_text() == "The queue in repo has ended: 3 done\n")


def test_answering_in_the_inbox_takes_the_task_and_its_followers_to_their_end(machine, night):
    night.add("a", review=judges("ESCALATE"))
    night.add("b", "--after", "a")
    assert night.states("run", "--into", "night", exit=3) == {"a": "held", "b": "blocked"}
    assert "OWNER_DECISION_PENDING" in machine.refusal("queue", "drop", "a")
    night.add("later")
    night.reviewers.clear()
    night.cast()
    terminal = Terminal(machine, "inbox")
    terminal.expect("[c] continue")
    terminal.type("c")
    assert terminal.finish() == 0
    assert night.states("list") == DONE | {"later": "waiting"}
    assert machine.sh("git log --format=%s main..night") == "Do job-b.\nDo job-a."


@pytest.mark.parametrize("how", ["stop", signal.SIGTERM, signal.SIGKILL])
def test_a_runner_that_is_ended_stops_its_roles_and_the_next_repeats_nothing(machine, night, how):
    night.add("a", review=judges("PASS", shell=f"echo $$ > {machine.temp}/pid; sleep 100"))
    night.cast()
    runner = machine.start("queue", "run")
    eventually(lambda: (machine.temp / "pid").exists() and (machine.temp / "pid").read_text())
    if how == "stop":
        assert night.states("list") == {"a": "running"}
        assert "QUEUE_RUNNING" in machine.refusal("queue", "run")
        assert night.states("stop") == {"a": "waiting"}
    else:
        runner.send_signal(how)
    runner.communicate()
    night.reviewers.clear()
    assert night.states("run") == {"a": "done"} and len(night.launches("implementer")) == 1
    status = Path(f"/proc/{(machine.temp / 'pid').read_text().strip()}/status")
    assert not status.exists() or "zombie" in status.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="the program that it replaces is Linux's")
def test_a_detached_runner_keeps_the_machine_awake_and_takes_up_new_tasks(machine, night):
    inhibitor = machine.root / "bin/systemd-inhibit"
    inhibitor.parent.mkdir()
    inhibitor.write_text(f"#!/bin/sh\necho $$ > {machine.root}/awake\nexec cat\n")
    inhibitor.chmod(0o755)
    machine.env["PATH"] = f"{inhibitor.parent}:{machine.env['PATH']}"
    night.add("a", does=f"{waits_for(machine.temp / 'b')}; echo a > src/a.py")
    night.implementers["b"] = builds(f"touch {machine.temp}/b; echo b > src/b.py")
    night.cast()
    started = machine.json("queue", "run", "--detach")
    api.queue_add("Do job-b.", name="b", own="src/")
    eventually(lambda: not api.queue_list().running)
    assert {task.name: task.state for task in api.queue_list().tasks} == DONE
    assert "b: Done" in Path(started["log"]).read_text()
    assert not Path(f"/proc/{(machine.root / 'awake').read_text().strip()}").exists()


def test_after_until_no_task_starts_and_one_that_has_begun_is_finished(machine, night):
    passes = f"{sys.executable} -c '{MOVE_UNTIL}' {machine.state}/ledger.sqlite3"
    night.add("a", does=f"{passes}; echo a > src/a.py")
    night.add("b")
    assert night.states("run", "--jobs", 1, "--until", "8h", exit=3) == {"a": "done", "b": "waiting"}
    assert "TIME_INVALID" in machine.refusal("queue", "run", "--until", "soon")


MOVE_UNTIL = """import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db: db.execute("UPDATE queues SET record = json_set(record, ?, ?)", ("$.until", "2020-01-01T00:00:00.000Z"))"""  # noqa: E501


def test_a_budget_set_in_the_night_holds_one_task_and_starts_no_more(machine, night):
    night.add("a", does=f"printf '[budget.day]\\nminutes = 0.000001\\n' >> {machine.state}/config.toml; touch src/a.py")
    night.add("b")
    ended = night.queue("run", "--jobs", 1, exit=3)
    assert (ended["a"]["hold"]["code"], ended["b"]["state"]) == ("BUDGET_EXCEEDED", "waiting")
    assert night.states("resume", "a") == DONE


def test_an_uncovered_head_is_reviewed_once_and_a_fix_on_it_starts_nothing(machine, night):
    machine.sh("echo mine >> docs/guide.md; git commit -qam mine; echo unsaved >> src/app.py")
    night.add("a"), night.add("b")
    machine.cast(reviewer=[judges("FIX")])
    held = machine.json("queue", "run", exit=3)["tasks"]
    assert {task["hold"]["code"] for task in held} == {"QUEUE_START_NOT_COVERED"} and len(machine.requests()) == 1
    machine.sh("echo mended >> docs/guide.md; git commit -q --amend --no-edit docs")
    assert night.states("run") == DONE and len(night.launches("reviewer")) == 4
    assert night.is_covered("task/a") and machine.json("inbox")["items"] == []


def test_the_queue_is_no_way_round_a_reviewers_question_about_head(machine, night):
    machine.cast(reviewer=[judges("ESCALATE")])
    machine.write({"docs/guide.md": "Doubtful.\n"})
    machine.json("review", exit=3)
    machine.sh("echo 'And more.' >> docs/guide.md; git commit -qam doubtful")
    night.add("a")
    assert night.queue("run", exit=3)["a"]["hold"]["code"] == "RUN_RECEIPT_OWNER_DECISION_PENDING"
    assert len(machine.requests()) == 1 and not night.is_covered("HEAD")


def test_a_dropped_task_is_stopped_at_work_and_can_be_retried(machine, night):
    night.add("a", does=f"touch {machine.temp}/began; sleep 100")
    night.cast()
    runner = machine.start("queue", "run")
    eventually((machine.temp / "began").exists)
    assert night.states("drop", "a") == {"a": "dropped"}
    runner.communicate()
    assert runner.returncode == 0 and machine.sh("git branch --list 'task/*'") == ""
    night.implementers["a"] = builds("echo a > src/a.py")
    assert night.states("retry", "a") == {"a": "waiting"} and night.states("run") == {"a": "done"}


def test_a_terminal_shows_a_row_for_each_task_and_then_the_outcomes(machine, night):
    night.add("a", review=PASS | {"shell": waits_for(machine.temp / "go")})
    night.cast()
    terminal = Terminal(machine, "queue", "run", env={"NO_COLOR": "1"})
    terminal.expect("in review")
    (machine.temp / "go").touch()
    assert terminal.finish() == 0
    assert re.search(r"done +task/a at \w+: Do job-a.\s+1 file \+1 -0", terminal.screen)
    status = Terminal(machine, "status")
    assert status.finish() == 0 and "task/a at" in status.screen


def test_a_parent_splits_a_job_through_mcp_and_follows_it(machine, night, connect):
    night.implementers = {name: builds(f"echo {name} > src/{name}.py") for name in "ab"}
    night.cast()
    session = connect.here()
    first = {"objective": "Do job-a.", "name": "a", "own": ["src/"], "check": [f"! touch {machine.home}/escaped"]}
    second = {"objective": "Do job-b.", "name": "b", "own": ["src/"], "after": ["a"]}
    assert "QUEUE_CYCLE" in session.refusal("queue", tasks=[first | {"after": ["b"]}, second])
    assert "PATH_OUT_OF_REACH" in session.refusal("queue", tasks=[first], path=str(machine.temp))
    session("queue", tasks=[first, second], into="night")
    eventually(lambda: not session("queue_status", wait=20).get("running"))
    assert {task["name"]: task["state"] for task in session("queue_status")["tasks"]} == DONE


def test_work_can_be_detached_and_its_log_has_the_events(machine):
    machine.cast(implementer=[builds("echo 'value = 2' > src/app.py")], reviewer=[PASS])
    started = machine.json("work", "Set it", "--own", "src/", "--detach")
    eventually(lambda: api.receipt(started["runId"]).status == "completed")
    assert machine.read("src/app.py") == "value = 2\n" and "PASS: Scripted." in Path(started["log"]).read_text()
