"""What holds for every command."""

import shlex

import pytest

from mandatemarshal import __version__
from mandatemarshal.cli import main, parser

COMMANDS = [declared for group in parser.GROUPS for declared in parser.commands(group)]


@pytest.mark.parametrize("declared", COMMANDS, ids=lambda declared: declared.name)
def test_its_help_has_an_example_that_reaches_it(declared, capsys):
    words = shlex.split(declared.example)
    words = words[: next((at for at, word in enumerate(words) if word in ("<", ">", "|")), None)]
    assert parser.parse(words).declared is declared
    with pytest.raises(SystemExit, match="0"):
        parser.parse([*declared.name.split(), "--help"])
    assert f"mandatemarshal {declared.example}" in capsys.readouterr().out


@pytest.mark.parametrize("declared", [each for each in COMMANDS if each.owner], ids=lambda declared: declared.name)
def test_a_command_whose_help_says_owner_only_refuses_anyone_else(machine, declared, capsys):
    assert main.execute(shlex.split(declared.example)) == 1
    assert capsys.readouterr().err.startswith("OWNER_ONLY")
    assert [path.name for path in machine.home.rglob("*") if path.is_file()] == [".gitconfig", "owner-token.sha256"]


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        ("--help", "msgspec sqlite3 mandatemarshal.service"),
        ("synthesis audit record.json", "sqlite3 subprocess mandatemarshal.runs"),
        ("run capture .", "dataclasses mandatemarshal.actions mandatemarshal.hosts mandatemarshal.sandbox"),
        ("run show .", "mandatemarshal.actions mandatemarshal.hosts mandatemarshal.sandbox"),
    ],
)
def test_a_quick_command_imports_nothing_slow_that_it_does_not_need(machine, words, unneeded):
    machine.json("run", "start")
    machine.write({"record.json": "{}"})
    log = machine.run(*words.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "mandatemarshal.cli.main" in imported and not imported & set(unneeded.split())


def test_the_version_is_printed_bare(machine):
    assert machine.run("-v").stdout == f"{__version__}\n"


@pytest.mark.parametrize("words", [["frobnicate"], ["run"], ["run", "frobnicate"], ["status", "--frobnicate"]])
def test_wrong_usage_exits_2(machine, words):
    done = machine.run(*words)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("usage:")


@pytest.mark.parametrize(
    ("words", "start"),
    [
        (["run", "ensure", "missing"], "RUN_RECEIPT_PROJECT_NOT_FOUND"),
        (["run", "ensure", "src/app.py"], "RUN_RECEIPT_PROJECT_NOT_DIRECTORY"),
        (["run", "show"], "RUN_ID_REQUIRED"),
        (["run", "show", "x\x1b[2J\n"], r"RUN_RECEIPT_NOT_FOUND: there is no run x\x1b[2J"),
        (["work", "Do it", "--packet", "missing.json"], "FILE_UNAVAILABLE: missing.json"),
        (["work", " ", "--own", "src/"], "RUN_RECEIPT_FIELD_EMPTY"),
    ],
)
def test_bad_input_gets_one_line(machine, words, start):
    assert machine.refusal(*words).startswith(start)


def test_a_machine_without_git_is_told_so(machine):
    assert machine.refusal("run", "ensure", env={"PATH": "/nowhere"}).startswith("GIT_NOT_FOUND")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("run res", "resolve restore resume"),
        ("mandate set --deny-action pu", "publish push"),
        ("run packet . src/a", "src/app.py"),
        ("preflight issue", "issue.create issue.edit"),
    ],
)
def test_bash_completes_commands_actions_and_files(machine, typed, offered):
    script = f"""
        source <(mandatemarshal completion bash)
        COMP_WORDS=(mandatemarshal {typed}); COMP_CWORD={len(typed.split())}
        $(complete -p mandatemarshal | sed 's/.*-F //; s/ .*//') || true
        echo "${{COMPREPLY[@]}}"
    """
    assert sorted(machine.sh(f"set +e; {script}").split()) == offered.split()


@pytest.mark.parametrize(
    ("words", "hint"), [("stauts", "`status`?"), ("run reusme", "`resume`?"), ("work fix the parser", "in quotes")]
)
def test_a_slip_gets_a_hint(words, hint, capsys):
    with pytest.raises(SystemExit, match="2"):
        parser.parse(words.split())
    assert hint in capsys.readouterr().err


@pytest.mark.parametrize("words", ["team status", "team", "team join ada", "", "team join --json=", "status --x="])
@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:hunter2@127.0.0.1/db",
        "postgresql://ada:a/hunter2 @hunter2@127.0.0.1/db",
        "postgresql://127.0.0.1/db?password=hunter2",
        "host=127.0.0.1 password='my hunter2'",
    ],
)
def test_a_usage_error_shows_no_password(words, url, capsys):
    with pytest.raises(SystemExit, match="2"):
        parser.parse([*words.split()[:-1], words.split()[-1] + url] if "=" in words else [*words.split(), url])
    said = capsys.readouterr().err
    assert "hunter2" not in said and ("[redacted]" in said or "required" in said)
