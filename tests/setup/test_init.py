"""`init` shows, asks, sets up and proves, and leaves the repository alone unless it is asked."""

import json
import os
import pty
import subprocess

import pytest

from mandatemarshal.checks import discovery
from mandatemarshal.rules import activation, policy, storage
from mandatemarshal.setup import footprint, git_hook, init
from mandatemarshal.worktree.project import locate
from tests.support.machine import PROGRAM


def repository(machine):
    return {path: path.read_bytes() for path in machine.repo.rglob("*") if path.is_file()}


def set_up(ledger, checks, **asked):
    plan = init.plan(ledger, locate("."), checks, **{"in_file": False, "pre_push": False} | asked)
    return [
        step
        for step in init.carry_out(ledger, locate("."), plan, lambda _: None)
        if step.subject not in ("hosts", init.NO_LAUNCH)
    ]


def kept(ledger):
    return [line for rule in storage.active(ledger) for line in rule.check_commands]


def test_one_command_sets_up_both_hosts_and_each_fires_a_hook(ledger, machine, claude, codex):
    machine.write({"Makefile": "test:\n\techo rewritten > src/app.py\n"})
    before = repository(machine)
    done = machine.json("init", "--yes", "--no-pre-push", owner=True)
    assert [step["message"] for step in done["steps"][-2:]] == ["A hook fired in claude", "A hook fired in codex"]
    assert "passed in bubblewrap" in str(done["steps"]) and kept(ledger) == ["make test"]
    assert activation.is_enabled(locate(".")) and repository(machine) == before
    assert claude.requests == codex.requests == []
    again = machine.json("init", "--dry-run", owner=True)["plan"]
    assert (again["hosts"], again["activates"], again["checks"]) == ({"claude": [], "codex": []}, False, [])


def test_a_host_that_runs_no_hook_is_not_called_ready(machine, claude):
    claude.program.write_text("#!/bin/sh\n")
    done = machine.json("init", "--yes", owner=True, exit=3)
    assert not done["ready"] and "without running our hook" in done["steps"][-1]["message"]


def test_without_a_terminal_it_only_shows_the_plan(machine):
    (machine.home / ".claude").mkdir()
    assert machine.refusal("init", "--yes").startswith("OWNER_ONLY")
    shown = machine.json("init", owner=True, exit=3)
    assert shown["hold"]["code"] == "CONFIRMATION_REQUIRED" and shown["plan"]["hosts"]["claude"]
    assert not os.listdir(machine.home / ".claude") and not activation.is_enabled(locate("."))


@pytest.mark.parametrize(
    ("typed", "applied", "hooked"),
    [("n\n", False, False), ("\x04", False, False), ("\nn\n", True, False), ("y\ny\n", True, True)],
)
def test_at_a_terminal_it_asks(machine, typed, applied, hooked):
    machine.sh("git config core.hooksPath .githooks")
    (machine.home / ".claude").mkdir()
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    done = subprocess.run([PROGRAM, "init"], stdin=theirs, env=machine.env, capture_output=True, text=True, check=False)
    os.close(ours), os.close(theirs)
    assert "if you agree to it" in done.stderr
    assert "create ~/.claude/settings.json" in done.stderr and json.loads(done.stdout)["applied"] == applied
    assert (activation.is_enabled(locate(".")), git_hook.is_installed(locate("."))) == (applied, hooked)


@pytest.mark.parametrize(("hooks_path", "hooked"), [(".git/hooks", True), (".githooks", False), ("/dev/null", False)])
def test_the_pre_push_hook_is_added_unasked_only_inside_the_git_folder(machine, hooks_path, hooked):
    machine.sh(f"git config core.hooksPath {hooks_path}")
    steps = machine.json("init", "--yes", owner=True)["steps"]
    assert git_hook.is_installed(locate(".")) == hooked and not machine.sh("git status --porcelain")
    assert [step["state"] for step in steps if step["subject"] == "git"] == ["ok" if hooked else "note"]


def test_a_program_that_is_not_installed_is_not_proposed_and_having_no_check_is_said(machine):
    machine.write({"mix.exs": ""})
    done = machine.json("init", "--yes", owner=True)
    assert done["plan"]["checks"] == [] and "`mix test` is left out" in done["plan"]["leftOut"][0]["message"]
    assert init.NO_CHECK in [step["subject"] for step in done["steps"]]


def test_a_bare_uninstall_undoes_every_host_repository_and_plugin(machine):
    def outside_our_folder():
        paths = [path for path in machine.root.rglob("*") if path.is_file() and machine.state not in path.parents]
        return {path: path.read_bytes() for path in paths}

    machine.sh("mkdir ~/.claude ~/.codex; git clone -q . ../other; git clone -q . ../earlier")
    machine.sh("git config --global core.hooksPath ~/hooks; git config core.hooksPath .git/hooks")
    before = outside_our_folder()
    machine.json("init", "--yes", "--pre-push", owner=True, cwd=machine.root / "earlier")
    record = footprint.load()
    record.repositories.clear()  # An earlier release kept no list.
    record.save()
    for repository in (machine.repo, machine.root / "other"):
        machine.json("install", "git", owner=True, cwd=repository)
    machine.json("install", "plugin", machine.root / "market", owner=True)
    planned = machine.json("uninstall", "--dry-run", owner=True, cwd=machine.temp)
    assert machine.json("uninstall", owner=True, cwd=machine.temp)["changes"] == planned["changes"]
    assert outside_our_folder() == before


def test_one_unusable_host_stops_it_before_anything_changes(machine):
    for name in (".claude", ".codex"):
        (machine.home / name).mkdir()
    (machine.home / ".codex/config.toml").write_text("broken")
    assert "config.toml" in machine.refusal("init", "--yes", owner=True)
    assert not os.listdir(machine.home / ".claude") and not activation.is_enabled(locate("."))


def test_a_failing_check_is_shown_and_not_kept(ledger):
    _, failed, _, _ = set_up(ledger, ["echo 2 tests failed; exit 1", "true"])
    assert failed.state == "wrong" and failed.message.endswith("\n2 tests failed") and kept(ledger) == ["true"]


def test_a_check_sees_ignored_tools_and_may_keep_a_cache_among_them(ledger, machine):
    machine.write({".gitignore": "node_modules/\n", "node_modules/tool": ""})
    checks = ["test -e node_modules/tool", "touch node_modules/.cache"]
    assert all(step.state == "ok" for step in set_up(ledger, checks)) and kept(ledger) == checks


def test_the_checks_that_a_project_has_are_tried_and_not_kept_twice(ledger, machine):
    machine.write({"mandatemarshal.toml": '[[check]]\ncommand = "true"', "Makefile": "test:\n"})
    assert [step.message[:13] for step in set_up(ledger, None)[1:]] == ["`true` passed"] and kept(ledger) == []


def test_when_asked_it_writes_the_checks_in_the_repository(ledger, machine):
    for _ in range(2):
        set_up(ledger, ['test "a b"'], in_file=True)
    (check,) = policy.parse((machine.repo / "mandatemarshal.toml").read_bytes()).checks
    assert check.command == 'test "a b"' and kept(ledger) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, []),
        ({"Makefile": "test: build\r\n\tgo test\r\ncheck := x\r\n", "go.mod": ""}, ["make test"]),
        ({"Makefile": b"# caf\xe9\nlint test:\n"}, ["make test"]),
        ({"Makefile": "all:\n", "go.mod": "", "Cargo.toml": ""}, ["cargo test", "go test ./..."]),
        ({"tests/test_a.py": "", ".venv/bin/pytest": ""}, [".venv/bin/pytest -q"]),
        ({"pyproject.toml": '\ufeff[tool.ruff]\r\n[tool.mypy]\r\nfiles = ["src"]\r\n'}, ["ruff check", "mypy"]),
        (
            {"package.json": '{"scripts": {"test": "vitest", "lint": "eslint --fix"}}', "yarn.lock": ""},
            ["yarn run test"],
        ),
        ({"package.json": '{"scripts": {"test": "echo Error: no test specified"}}'}, []),
        ({"package.json": "{broken"}, []),
    ],
)
def test_a_projects_checks_are_found(machine, files, expected):
    machine.write(files)
    assert discovery.checks(str(machine.repo)) == expected
