"""What the Owner sees and answers at a real terminal."""

import json
import re
import signal
import sys
import time

import pytest

from tests.support.machine import builds, judges
from tests.support.terminal import Terminal

WORK = ("work", "Set the value", "--own", "src/", "--check", "true")
SET = "echo 'value = 2' > src/app.py"


@pytest.fixture
def escalated(machine):
    machine.cast(implementer=[builds(f"{SET}; git commit -qam mine")], reviewer=[judges("PASS")])
    return machine.json(*WORK, exit=3)["runId"]


def test_work_shows_its_progress_and_an_agents_text_stays_text(machine):
    turns = [builds(SET), builds("echo '# empty' >> src/app.py")]
    machine.cast(implementer=turns, reviewer=[judges("FIX", "[bold]Mind\x1b[2J this"), judges("PASS")])
    terminal = Terminal(machine, *WORK, env={"NO_COLOR": "1"})
    assert terminal.finish() == 0
    assert re.search(
        r"Check passed: true.*FIX.*\[bold\]Mind\\x1b\[2J this.*PASS.*completed", terminal.screen, re.DOTALL
    )
    assert not re.search(r"\x1b\[[0-9;]*3[0-7]m", terminal.screen)


def test_one_key_answers_an_escalation_and_resumes_its_run(machine, escalated):
    terminal = Terminal(machine, "inbox")
    terminal.expect("[q] quit")
    assert "HEAD moved" in terminal.screen and "Option abort" in terminal.screen
    terminal.type("c")
    assert terminal.finish() == 0
    assert machine.json("run", "show", escalated)["status"] == "completed" and machine.json("inbox") == {"items": []}


def test_shift_adds_a_note_that_the_reviewer_is_given(machine, escalated):
    terminal = Terminal(machine, "inbox")
    terminal.expect("[q] quit")
    terminal.type("C")
    terminal.expect("Note: ")
    terminal.type("--keep that commit\n")
    assert terminal.finish() == 0 and "--keep that commit" in machine.requests("reviewer")[0]["prompt"]


def test_an_agent_with_a_terminal_is_only_shown_the_list(machine, escalated):
    terminal = Terminal(machine, "inbox", env={"CLAUDECODE": "1"})
    assert terminal.finish() == 0 and json.loads(terminal.screen)["items"][0]["subject"] == escalated


def test_a_new_item_runs_the_owners_notifier_once(machine):
    log = machine.root / "notified"
    notifier = [sys.executable, "-c", f"import sys; open({str(log)!r}, 'a').write(sys.argv[1] + chr(10))"]
    machine.cast(f"notify = {json.dumps(notifier)}", reviewer=[judges("ESCALATE")])
    machine.sh(SET)
    machine.json("review", exit=3)
    machine.json("run", "capture", ".")
    deadline = time.monotonic() + 60
    while not (log.exists() and log.read_text()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert log.read_text() == "Escalation in repo: The reviewer escalated: Scripted. How should the run go on?\n"


def test_status_says_who_waits_and_which_sessions_have_seen_each_mandate(machine, escalated):
    def start(session):
        payload = {
            "session_id": session,
            "cwd": str(machine.repo),
            "hook_event_name": "SessionStart",
            "source": "startup",
        }
        machine.run("hook", "claude", stdin=json.dumps(payload))

    machine.json("mandate", "set", "Be brief", owner=True)
    start("early")
    machine.json("mandate", "set", "Freeze", "--ttl", "90m", "--enforce", owner=True)
    start("late")
    now = machine.json("status")
    assert [(run["runId"], run["waitsFor"], run["branch"]) for run in now["runs"]] == [(escalated, "owner", "main")]
    freeze = now["mandates"][1]
    assert [[each["session"] for each in freeze[key]] for key in ("seenBy", "notSeenBy")] == [["late"], ["early"]]
    assert 5000 < freeze["secondsLeft"] <= 5400

    terminal = Terminal(machine, "status", "--watch")
    terminal.expect("waits for YOU")
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.finish() == 0


def test_the_demo_tells_the_whole_story_and_leaves_nothing_behind(machine):
    before = sorted(machine.root.rglob("*"))
    story = "\n".join(machine.json("demo", env={"CLAUDECODE": "1"})["story"])
    assert re.search(r"FIX.*PASS.*old-tests-fail.*does not own deploy\.sh.*held .*done .*done ", story, re.DOTALL)
    assert re.search(r"may go ahead.*denied: mandate.*denied: The review gate.*dissent", story, re.DOTALL)
    assert sorted(machine.root.rglob("*")) == before


def test_a_held_run_waits_in_the_inbox_and_one_key_resumes_it(machine):
    machine.cast(implementer=[{"exit": 1}, builds(SET)], reviewer=[judges("PASS")])
    run = machine.json(*WORK, exit=3)["runId"]
    terminal = Terminal(machine, "inbox")
    terminal.expect("[r] resume")
    terminal.type("r")
    assert terminal.finish() == 0
    assert machine.json("run", "show", run)["status"] == "completed" and machine.json("inbox") == {"items": []}


def test_status_fits_a_narrow_window(machine, escalated):
    terminal = Terminal(machine, "status", env={"COLUMNS": "50"})
    assert terminal.finish() == 0 and terminal.screen.startswith("Waiting for you")
    assert max(map(len, terminal.screen.splitlines())) <= 50


def test_a_protected_path_that_matches_nothing_is_pointed_out(machine):
    terminal = Terminal(machine, "contract", "add", "Frozen", "--protect", "dcos/", "--protect", "src/")
    assert terminal.finish() == 0 and "No file here matches dcos/ yet" in terminal.screen
