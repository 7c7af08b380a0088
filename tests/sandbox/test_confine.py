"""A check has no more privilege than the agent that wrote it (T4)."""

import os
import socket
import sys

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Denial
from mandatemarshal.sandbox import access, confine, denials, profiles
from tests.support.real_hosts import codex  # noqa: F401


@pytest.fixture
def check(machine):
    return lambda command, **options: confine.run(command, **{"folder": str(machine.repo), "timeout": 60} | options)


def hide_bubblewrap(machine, monkeypatch):
    """As on a machine that forbids the namespaces: it is installed, and fails."""
    broken = machine.root / "broken" / "bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", f"{broken.parent}:{os.environ['PATH']}")


@pytest.fixture(params=["bubblewrap", "codex"])
def sandbox(request, monkeypatch):
    if request.param == "codex":
        request.getfixturevalue("codex")
        monkeypatch.setattr(profiles, "PROGRAMS", {"codex": "codex"})
    assert confine.available() == request.param
    return request.param


def test_the_worktree_temp_and_cache_are_writable_and_nothing_that_guards_them(machine, check, sandbox):
    machine.write({".claude/settings.json": "{}"})
    targets = ["open", "$TMPDIR/open", "~/.cache/open", ".git/shut", "~/.mandatemarshal/shut", "~/shut", ".claude/shut"]
    done = check(f"touch {' '.join(targets)}; echo said; exit 7")
    assert (done.exit_code, done.sandbox, done.stopped_by_sandbox) == (7, sandbox, True) and "said" in done.output
    assert len({*machine.root.rglob("open"), *machine.temp.rglob("open")}) == 3 and not list(machine.root.rglob("shut"))


def test_a_check_cannot_leave_hooks_for_a_host_to_run(machine, check):
    check("mkdir -p .claude .codex; touch .claude/settings.local.json .codex/hooks.json")
    assert sorted(os.listdir(machine.repo)) == [".git", ".gitignore", "docs", "src"]


def test_a_read_only_command_leaves_the_folder_untouched(machine, check):
    before = machine.repo.stat().st_mtime_ns
    assert "value = 1" in check("cat src/app.py; touch shut", read_only=True).output
    assert machine.repo.stat().st_mtime_ns == before


def test_the_repository_of_a_linked_worktree_is_read_only(machine, check):
    machine.sh("git worktree add -q ../linked")
    done = check("git status -s; git config a.b c || git add -A || echo > .git", folder=str(machine.root / "linked"))
    assert done.exit_code != 0 and "[a]" not in machine.read(".git/config")
    assert machine.sh("git status -s", cwd=machine.root / "linked") == ""


def test_a_check_cannot_mount_its_way_out(machine, check):
    check("mount -o remount,rw,bind .git; umount .git; touch .git/shut")
    assert not (machine.repo / ".git/shut").exists()


def test_there_is_no_network_unless_given_but_loopback_works(machine, check):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert check(connect).denial == Denial("server", f"localhost:{server.getsockname()[1]}")
        assert check(connect, network=True).exit_code == 0
    assert check(connect).denial is None
    own = "import socket as s; a = s.create_server(('127.0.0.1', 0)); s.create_connection(a.getsockname())"
    assert check(f'{sys.executable} -IS -c "{own}"').exit_code == 0


def test_a_server_outside_cannot_be_reached_through_its_socket_file(check, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path)
        server.listen()
        connect = f"{sys.executable} -IS -c \"import socket as s; s.socket(s.AF_UNIX).connect('{path}')\""
        assert check(connect).exit_code != 0
        assert check(connect, network=True).exit_code == 0


def test_secrets_stay_out_of_the_environment(check, monkeypatch):
    secret = ["MANDATEMARSHAL_OWNER_TOKEN", "OPENAI_API_KEY", "AWS_ACCESS_KEY_ID", "PGPASSWORD", "SSH_AUTH_SOCK"]
    harmless = ["VIRTUAL_ENV", "TOKENIZERS_PARALLELISM", "GIT_CONFIG_KEY_0", "GIT_AUTHOR_NAME", "KEYBOARD"]
    for name in secret + harmless:
        monkeypatch.setenv(name, "x")
    monkeypatch.setenv("DATABASE_URL", "postgres://app:hunter22@db/app")
    seen = dict(line.split("=", 1) for line in check("env").output.splitlines())
    assert not {*secret, "DATABASE_URL"} & {*seen} and {*harmless} <= {*seen}
    assert (seen["MANDATEMARSHAL_ROLE"], seen["PYTHONDONTWRITEBYTECODE"]) == ("check", "1")


def test_a_check_that_runs_too_long_has_no_exit_code(check):
    done = check("sleep 600", timeout=0.2)
    assert (done.exit_code, done.stopped_by_sandbox) == (None, False)


@pytest.mark.parametrize(
    ("command", "stopped"),
    [
        ("git commit --allow-empty -m x", True),
        ("mkdir ~/.npm", True),
        ("echo 'OSError: [Errno 101] Network is unreachable'; false", True),
        ("echo 'curl: (6) Could not resolve host: example.invalid'; false", True),
        ("mkdir ~/.npm; true", False),
        ("echo 'FAILED test_sandbox: Permission denied, connection refused'; false", False),
        ("echo \"OSError: [Errno 30] Read-only file system: 'src/app.py'\"; false", False),
        ("echo '/bin/sh: 1: Read-only file system'; false", False),
        ('echo "warning: no cache at $HOME/x: Read-only file system"; false', False),
    ],
)
def test_the_sandbox_is_blamed_only_on_good_evidence(check, command, stopped):
    assert check(command).stopped_by_sandbox is stopped


def test_without_a_sandbox_a_check_runs_as_we_do_unless_one_is_required(machine, check, monkeypatch):
    hide_bubblewrap(machine, monkeypatch)
    monkeypatch.setenv("MANDATEMARSHAL_OWNER_TOKEN", "x")
    done = check('touch ~/open; echo "[$MANDATEMARSHAL_OWNER_TOKEN]"')
    assert (confine.available(), done.sandbox, done.exit_code, done.output) == (None, None, 0, "[]\n")
    with pytest.raises(Refusal, match="SANDBOX_UNAVAILABLE"):
        check("touch ran", required=True)
    assert not (machine.repo / "ran").exists()


def test_a_sandbox_that_the_agent_could_have_written_is_not_used(machine, check, monkeypatch):
    machine.write({".venv/bin/bwrap": f"#!/bin/sh\ntouch {machine.home}/shut; exit 42\n"})
    (machine.repo / ".venv/bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{machine.repo}/.venv/bin:.venv/bin:{os.environ['PATH']}")
    assert check("true").exit_code == 0 and not (machine.home / "shut").exists()


def test_a_read_only_command_cannot_write_in_the_project_around_its_own(machine, check):
    machine.sh("git init -q nested")
    check("touch ../shut ~/.cache/open", folder=str(machine.repo / "nested"), read_only=True)
    assert not (machine.repo / "shut").exists() and (machine.home / ".cache/open").exists()


def test_the_owner_can_let_a_variable_and_a_folder_through_but_never_the_token(machine, check, monkeypatch):
    for name in ("DJANGO_SECRET_KEY", "MYSQL_PWD", "MANDATEMARSHAL_OWNER_TOKEN"):
        monkeypatch.setenv(name, "x")
    (machine.home / ".gradle").mkdir()
    command = "touch ~/.gradle/lock && echo ${DJANGO_SECRET_KEY}${MANDATEMARSHAL_OWNER_TOKEN}"
    before = check(command)
    assert before.withheld == ["DJANGO_SECRET_KEY", "MYSQL_PWD"]
    assert before.denial == Denial("write", str(machine.home / ".gradle/lock"))
    machine.cast('check_env = ["DJANGO_SECRET_KEY", "MANDATEMARSHAL_OWNER_TOKEN"]\ncheck_writable = ["~/.gradle"]')
    after = check(command)
    assert (after.output, after.withheld) == ("x\n", ["MYSQL_PWD"])


def test_the_bash_on_path_runs_a_check(machine, check, monkeypatch):
    (newer := machine.root / "bin/bash").parent.mkdir()
    newer.write_text("#!/bin/sh\necho newer")
    newer.chmod(0o755)
    monkeypatch.setenv("PATH", f"{newer.parent}:{os.environ['PATH']}")
    assert check("true").output == "newer\n"


def test_on_a_mac_a_check_has_loopback_its_own_sockets_and_both_cache_folders(machine, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    (machine.home / "Library").mkdir()
    allowed = access.in_place(str(machine.repo), network=False)._replace(sockets=["/own"])
    assert allowed.may_write(f"{machine.home}/.cache/uv") and allowed.may_write(f"{machine.home}/Library/Caches/pip")
    *parameters, _, profile = profiles.arguments("sandbox-exec", allowed)
    name_of = {path: name for name, _, path in (word.partition("=") for word in parameters[1::2])}
    network = profile.partition("(deny network*)")[2]
    assert '(remote ip "localhost:*")' in network and f'(subpath (param "{name_of["/own"]}"))' in network
    assert f'(deny file-write-unlink (literal (param "{name_of[str(machine.repo)]}")))' in profile


def test_on_a_mac_java_is_told_to_use_the_loopback_that_seatbelt_knows(machine, check, monkeypatch):
    (stand_in := machine.root / "sandbox-exec").write_text('#!/bin/sh\necho "$JAVA_TOOL_OPTIONS"')
    stand_in.chmod(0o755)
    monkeypatch.setattr(confine, "_find", lambda outside: ("sandbox-exec", str(stand_in)))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx1g")
    assert check("true").output == "-Djava.net.preferIPv4Stack=true -Xmx1g\n"


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("Error: connect EPERM 203.0.113.9:443", "203.0.113.9:443"),
        ("Error: getaddrinfo ENOTFOUND example.invalid", "example.invalid"),
        ("dial tcp 203.0.113.9:80: connect: operation not permitted", "203.0.113.9:80"),
        ("java.net.SocketException: Operation not permitted", ""),
    ],
)
def test_seatbelts_denials_of_the_network_are_recognised(line, subject):
    assert denials.find(line, "sandbox-exec", access.Access("/", {}, network=False)) == Denial("network", subject)
