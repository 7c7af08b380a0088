"""The installed hook, as a host starts it: exit 0 whatever goes wrong, little imported, and waking an idle session."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mandatemarshal.hooks import entry
from tests.support.sessions import Session, mandate

ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}


def start(machine, payload, *options, env=None, python=(), script=entry.__file__):
    file = machine.temp / f"payload-{time.monotonic_ns()}"
    file.write_text(payload)
    with file.open() as stdin:
        argv = [sys.executable, "-I", "-S", *python, script, "claude", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(argv, env=machine.env | (env or {}), stdin=stdin, text=True, **pipes)


def run(*arguments, **options):
    process = start(*arguments, **options)
    stdout, stderr = process.communicate()
    return process.returncode, stdout, stderr


def call(machine, command):
    return Session(machine).payload("PreToolUse", tool_name="Bash", tool_input={"command": command})


def test_it_denies_under_the_name_that_it_was_given(machine):
    mandate("Freeze", scope="AGENT:ada", deny_actions=["push"])
    payload = call(machine, "if true; then git push; fi")
    assert run(machine, payload) == (0, "", "")
    code, stdout, _ = run(machine, payload, "--agent", "ada")
    assert code == 0 and json.loads(stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_common_call_imports_nothing_slow(machine):
    mandate("Keep", deny_commands=["git reset --hard"], protect=["migrations/"])
    machine.json("activation", "enable")
    *_, log = run(machine, call(machine, "cd src && bash -c 'git reset --hard'"), python=("-X", "importtime"))
    ours = log.partition("mandatemarshal\n")[2]
    imported = {line.rpartition("|")[2].strip() for line in ours.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {
        "typing",
        "msgspec",
        "subprocess",
        "pathlib",
        "hashlib",
        "dataclasses",
        "argparse",
        "pathspec",
    }


@pytest.mark.parametrize(
    ("payload", "denied"),
    [
        ("", False),
        ("[1]", False),
        ('{"hook_event_name": "PreToolUse", "tool_name": 3, "tool_input": null, "cwd": []}', False),
        ('{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls', False),
        ('{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push', True),
    ],
)
def test_a_broken_payload_stops_only_what_may_be_public(machine, payload, denied):
    code, stdout, stderr = run(machine, payload)
    assert (code, stderr, '"deny"' in stdout) == (0, "", denied)


def test_edited_source_wins_over_its_bytecode_and_a_broken_install_fails_closed(machine):
    package = Path(shutil.copytree(Path(entry.__file__).parents[1], machine.root / "site/mandatemarshal"))
    script = package / "hooks/entry.py"
    assert run(machine, call(machine, "git push"), script=script) == (0, "", "")
    (package / "guard/decision.py").write_text("raise ImportError('broken')")
    answers = [run(machine, call(machine, line), script=script) for line in ("git push", "ls")]
    assert [(code, '"deny"' in stdout) for code, stdout, _ in answers] == [(0, True), (0, False)]


def test_one_waiter_wakes_an_attended_session_once_for_each_new_mandate(machine):
    session = Session(machine)
    mandate("Old news")
    session.told()
    waiters = [start(machine, session.payload("Stop"), "--wake", env=ATTENDED) for _ in range(2)]
    while all(waiter.poll() is None for waiter in waiters):
        time.sleep(0.01)
    mandate("For someone else", scope="AGENT:bob")
    mandate("Stop the release")
    said = "".join(waiter.communicate()[1] for waiter in waiters)
    assert sorted(waiter.returncode for waiter in waiters) == [0, 2]
    assert "Stop the release" in said and "Old news" not in said and "someone else" not in said

    mandate("Use pnpm")
    code, _, said = run(machine, session.payload("Stop"), "--wake", env=ATTENDED)
    assert code == 2 and "Use pnpm" in said and "Stop the release" not in said
    assert "Stop the release" in session.denial("npm publish")


def test_a_waiter_ends_with_its_session(machine):
    session = Session(machine)
    mandate("Shown by the hook beside it")
    waiter = start(machine, session.payload("SessionStart"), "--wake", env=ATTENDED)
    while waiter.poll() is None:
        session.fire("SessionEnd")
        time.sleep(0.1)
    assert (waiter.communicate(), waiter.returncode) == (("", ""), 0)


def test_an_unattended_session_is_never_kept_waiting(machine):
    assert run(machine, Session(machine).payload("Stop"), "--wake") == (0, "", "")


def test_a_payload_past_the_limit_is_denied_unread(machine):
    code, answer, _ = run(machine, call(machine, "true " * 7_000_000))
    assert code == 0 and '"deny"' in answer and "32,000,000" in answer


def test_a_comment_runs_git_only_once_a_fetch_may_have_brought_contracts(machine):
    machine.sh("git clone -q . ../up; git remote add origin ../up; git fetch -q; git checkout -qb topic")
    machine.json("activation", "enable")
    Session(machine).told()
    payload = call(machine, "gh issue comment 1 -b done")
    _, answer, log = run(machine, payload, python=("-X", "importtime"))
    assert answer == "" and "subprocess" not in log.partition("mandatemarshal\n")[2]
    (machine.root / "up/mandatemarshal.toml").write_text('[[contract]]\ntext = "Hush"\ndeny_action = ["comment"]\n')
    machine.sh("git -C ../up add -A; git -C ../up commit -qm contract; git fetch -q")
    assert "Hush" in run(machine, payload)[1]
