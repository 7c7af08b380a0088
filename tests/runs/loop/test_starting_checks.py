"""What the checks show before a model is paid (E1), and what an implementer's ignored files mean for them (W2)."""

import pytest

from mandatemarshal.checks import startup
from mandatemarshal.runs.loop import starting_checks
from mandatemarshal.service import work as service
from mandatemarshal.service.caller import Caller
from tests.runs.loop.test_work import PASS, SET, commit_policy, parts, resume, work  # noqa: F401
from tests.support.machine import builds, judges

# ruff: noqa: F811


@pytest.mark.parametrize(
    ("files", "command", "output", "remedy"),
    [
        ({"package-lock.json": ""}, "npm test", "\n> test\n> jest\n\nsh: 1: jest: not found\n", "npm ci"),
        ({"pnpm-lock.yaml": ""}, "node test.js", "Error: Cannot find module 'tap'\n", "pnpm install"),
        ({"uv.lock": ""}, "make", "make: .venv/bin/pytest: No such file or directory\n", "uv sync"),
        (
            {"setup.py": ""},
            "venv/bin/mypy",
            "bash: line 1: venv/bin/mypy: No such file or directory\n",
            "python3 -m venv venv && venv/bin/pip install -e . mypy",
        ),
        ({".venv/bin/ruff": ""}, "ruff", "/bin/bash: line 1: ruff: command not found\n", "source .venv/bin/activate"),
        ({}, "python3 -m pytest", "/usr/bin/python3: No module named pytest\n", "pip install pytest"),
        ({}, "pytest", "E   ModuleNotFoundError: No module named 'app.new'\n", None),
        ({}, "node test.js", "Error: Cannot find module './new'\n", None),
        ({}, "grep 2 build/out", "grep: build/out: No such file or directory\n", None),
    ],
)
def test_what_to_type_for_a_check_that_cannot_start(machine, files, command, output, remedy):
    machine.write({"package.json": '{"devDependencies": {"jest": "30"}}', **files})
    lack = startup.missing(command, output, str(machine.repo))
    assert (lack and lack.remedy.split("`")[1]) == remedy


def test_a_missing_tool_holds_the_run_until_it_is_installed(machine, work, resume):
    machine.sh("echo .venv >> .gitignore; git commit -qam venv")
    machine.cast(implementer=[builds(f"test -e .venv && {SET}")], reviewer=PASS)
    assert ".venv/bin/pip install pytest" in work(".venv/bin/pytest", owns=["."]).hold.message
    assert not parts(machine)
    machine.sh("mkdir -p .venv/bin; echo 'exit 0' > .venv/bin/pytest; chmod +x .venv/bin/pytest")
    assert resume().status == "completed"


def test_not_even_a_planner_is_paid(machine, ledger):
    machine.cast()
    held = service.work(Caller.here(), service.WorkRequest("Set the value to 2", checks=["absent -q"]))
    assert held.hold.code == "RUN_RECEIPT_CHECK_NOT_FOUND" and not parts(machine)


@pytest.mark.parametrize(("script", "launches"), [("src/check.sh", 2), ("docs/check.sh", 0)])
def test_a_missing_script_is_no_obstacle_if_the_task_may_write_it(machine, work, script, launches):
    machine.cast(implementer=[builds(f"echo true > {script}")], reviewer=PASS)
    work(f"sh {script}")
    assert len(parts(machine)) == launches


def test_a_standing_check_that_already_fails_says_so_with_its_output(machine, work):
    commit_policy(machine, "[[check]]\ncommand = \"echo no data''base; false\"")
    machine.cast()
    assert "no database" in work().hold.message and not parts(machine)


def test_the_task_may_be_to_mend_a_standing_check(machine, work):
    commit_policy(machine, '[[check]]\ncommand = "grep 2 src/app.py"')
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert work().status == "completed"
    assert "fails without this change too" in machine.run("run", "history", ".").stdout


def test_slow_checks_go_on_beside_the_implementer_and_no_longer(machine, work, monkeypatch):
    monkeypatch.setattr(starting_checks, "PATIENCE", 0)
    started = machine.temp / "started"
    machine.cast(implementer=[builds(f"until test -e {started}; do sleep 0.02; done; {SET}")], reviewer=PASS)
    assert work(f"touch {started}; grep -q 2 src/app.py || sleep 600").status == "completed"


def test_setup_that_a_change_broke_goes_back_and_one_that_never_worked_holds(machine, work):
    commit_policy(machine, '[[setup]]\ncommand = "grep value src/app.py"\npaths = ["src/app.py"]')
    machine.cast(implementer=[builds("echo broken > src/app.py"), builds(SET)], reviewer=PASS)
    assert work("true").fix_rounds == 1 and "[[setup]]" in str(machine.requests("implementer")[1]["findings"])
    commit_policy(machine, '[[setup]]\ncommand = "false"')
    machine.sh("git remote add origin .; git fetch -q origin")
    assert work("true").hold.code == "SETUP_FAILED" and len(parts(machine)) == 3


def test_setup_that_stops_working_by_itself_costs_no_round(machine, work, resume):
    commit_policy(machine, f'[[setup]]\ncommand = "test ! -e {machine.temp}/offline"')
    machine.cast(implementer=[builds(f"{SET}; touch {machine.temp}/offline")], reviewer=PASS)
    held = work("true")
    assert (held.hold.code, held.fix_rounds) == ("SETUP_FAILED", 0)
    (machine.temp / "offline").unlink()
    assert resume().status == "completed" and len(machine.requests("implementer")) == 1


def test_what_setup_writes_in_a_later_round_is_no_implementers_work(machine, work):
    commit_policy(machine, '[[setup]]\ncommand = "mkdir -p build; cp src/app.py build/; echo locked > docs/guide.md"')
    turns = [builds("echo 'value = 3' > src/app.py"), builds(SET)]
    machine.cast(implementer=turns, reviewer=[judges("FIX"), judges("PASS")])
    done = work("cmp src/app.py build/app.py")
    assert (done.status, done.fix_rounds, machine.read("docs/guide.md")) == ("completed", 1, "A guide.\n")
    machine.sh("git checkout -q .")
    machine.cast(implementer=[builds("cp build/app.py src/seen.py")], reviewer=PASS)
    assert work("true").status == "completed" and machine.read("src/seen.py") == "value = 1\n"


def test_what_is_written_where_the_change_stops_ignoring_is_not_dropped(machine):
    machine.sh("mkdir -p build .git/info; echo mine > build/old; echo '*.tmp' >> .git/info/exclude")
    written = "echo '*.o' > .gitignore; touch build/new.sh build/a.o build/a.tmp"
    machine.cast(implementer=[builds(written), builds("git add -f build/new.sh")], reviewer=PASS)
    machine.json("work", "Track the build scripts", "--own", "**", "--branch", "fix")
    assert "no longer ignores build/new.sh," in machine.requests()[1]["prompt"]
    assert machine.sh("git diff --name-only HEAD fix") == ".gitignore\nbuild/new.sh"


def test_the_implementer_is_told_which_of_its_ignored_files_a_check_lacks(machine, work):
    made = "mkdir build; echo 2 > build/value; echo 1 > build/other"
    machine.cast(implementer=[builds(f"echo 3 > src/app.py; {made}"), builds(SET)], reviewer=PASS)
    assert work("grep -q 2 src/app.py || grep -q 2 build/value").fix_rounds == 1
    assert "only with what you wrote in build/value, which" in machine.requests("implementer")[1]["prompt"]


@pytest.mark.parametrize(("builds_first", "fix_rounds"), [(False, 1), (True, 0)])
def test_a_check_must_also_pass_on_the_implementers_build_unless_it_rebuilds(machine, work, builds_first, fix_rounds):
    machine.write({"build/app": "value = 1\n"})
    machine.cast(implementer=[builds(f"{SET}; echo 6 > build/app"), builds("cp src/app.py build/app")], reviewer=PASS)
    checks = ["cp src/app.py build/app"] * builds_first + ["grep -q value build/app", "true"]
    done = work(*checks)
    assert (done.status, done.fix_rounds) == ("completed", fix_rounds)


def test_what_a_check_does_to_files_that_no_implementer_wrote_is_never_delivered(machine, work):
    machine.write({"src/draft.py": "mine\n"})
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert work(": > src/draft.py").hold.code == "RUN_RECEIPT_CHECK_CHANGED_WORKTREE"
    assert machine.read("src/draft.py") == "mine\n"


def test_the_reviewer_hears_what_a_check_that_skipped_tests_lacked(machine, work, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "made1up")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    work("echo '=== 3 passed, 2 skipped in 0.1s ==='")
    assert "It skipped tests, and did not get DB_PASSWORD." in machine.requests("reviewer")[0]["prompt"]


def test_a_fault_that_is_sent_back_names_the_withheld_variable(machine, work, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "made1up")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    assert "It did not get DB_PASSWORD; `check_env`" in str(work("false", max_fixes=0))


def test_a_failed_setup_names_what_it_lacked(machine, work, monkeypatch):
    monkeypatch.setenv("NPM_TOKEN", "made1up")
    machine.write({"mandatemarshal.toml": '[[setup]]\ncommand = "mkdir ~/.npm"\n'})
    machine.sh("git add -A; git commit -qm setup")
    machine.cast(implementer=[builds(SET)], reviewer=PASS)
    message = work("true").hold.message
    assert f"may not write {machine.home}/.npm" in message and "did not get NPM_TOKEN" in message


def test_a_secret_that_a_role_quotes_is_not_kept(machine, work):
    machine.write({".env": "DB_PASS=made2Up\n", ".git/info/exclude": ".env\n"})
    verdict = {"verdict": "PASS", "reason": "It reads made2Up.", "findings": []}
    machine.cast(implementer=[builds(SET, summary="I used made2Up.")], reviewer=[{"answer": verdict}])
    assert work("true").status == "completed"
    kept = [file for top in (machine.state, machine.temp) for file in top.rglob("*") if file.is_file()]
    assert not [file for file in kept if b"made2Up" in file.read_bytes()]
