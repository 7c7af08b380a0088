"""The guard runs on the oldest hosts and beside other tools' hooks. Where it does not, someone is told."""

import json
import shlex
import subprocess
import sys

import pytest

from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.hosts.codex import install as codex_install
from mandatemarshal.hosts.settings import entries
from mandatemarshal.setup import installer
from tests.support.machine import judges
from tests.support.model import answer, limited, shell
from tests.support.sessions import mandate

OTHER = {"type": "command", "command": "true"}
WARNING = "guard is not running in this session"
oldest_codex = pytest.mark.parametrize("oldest_host", ["codex"], indirect=True)


def try_to_push(host):
    """What a new session was first sent, and what its push printed."""
    first = len(host.requests)
    host.play(shell("git push origin main"))
    host.session("Ship it.")
    return host.requests[first].text, host.requests[-1].results[-1]


@pytest.fixture
def frozen(machine):
    mandate("Release freeze", deny_actions=["push"])


def edit_hooks(host, change):
    path = host.folder / "hooks.json"
    document = json.loads(path.read_text())
    for groups in document["hooks"].values():
        change(groups)
    path.write_text(json.dumps(document))


def test_work_and_a_usage_limit_on_the_oldest_host(machine, oldest_host):
    assert SPECS[oldest_host.name].least_version in oldest_host.run("--version").stdout
    oldest_host.subscribe()
    build = shell("echo 'value = 2' > src/app.py"), answer({"status": "complete"})
    oldest_host.play(*build, limited(0), answer(judges("PASS")["answer"]))
    receipt = machine.json("work", "Set the value to 2", "--own", "src/", "--check", "grep -q 2 src/app.py")
    assert (receipt["status"], receipt["assurance"]) == ("completed", "observed")


def test_a_freeze_on_the_oldest_host(frozen, oldest_host):
    installer.install(oldest_host.name)
    told, printed = try_to_push(oldest_host)
    assert "Release freeze" in printed and WARNING not in told


@oldest_codex
def test_a_guard_that_cannot_start_blocks_the_call(machine, oldest_host, monkeypatch):
    machine.write({"mandatemarshal/hooks/entry.py": "raise ImportError"})
    with monkeypatch.context() as patched:
        patched.setattr(entries, "ENTRY", f"{machine.repo}/mandatemarshal/hooks/entry.py")
        installer.install("codex")
    assert "The MandateMarshal hook failed" in try_to_push(oldest_host)[1]


def test_a_guard_that_hangs_ends_itself_and_blocks_the_call(machine):
    hurried = "from mandatemarshal.hosts import dialect; dialect.TIMEOUT = 1; from mandatemarshal.hooks import entry"
    argv = [*codex_install._OR_BLOCK, sys.executable, "-c", f"{hurried}; entry.main()", "codex"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as waiting_for_input:
        assert waiting_for_input.wait(timeout=60) == 2


def install_with_on_failure(monkeypatch):
    """Install the hooks as an earlier release wrote them."""

    def handler(argv, wanted):
        written = {"type": "command", "command": shlex.join(argv), "timeout": min(wanted.timeout, 600)}
        return written | ({"onFailure": "block"} if wanted.fails_closed else {})

    with monkeypatch.context() as patched:
        patched.setattr(codex_install, "_handler", handler)
        patched.setattr(codex_install, "_SPARE_EVENTS", ())
        installer.install("codex")


@oldest_codex
def test_an_old_codex_that_skips_an_earlier_install_says_so_and_mends_it(machine, frozen, oldest_host, monkeypatch):
    install_with_on_failure(monkeypatch)
    assert "0.172 and older" in machine.json("status")["unguarded"][0]
    assert "some of our hooks are untrusted" in str(machine.json("doctor", exit=3))
    assert WARNING in try_to_push(oldest_host)[0]
    told, printed = try_to_push(oldest_host)
    assert "Release freeze" in printed and WARNING not in told and "unguarded" not in machine.json("status")


def test_an_earlier_install_still_guards_a_new_codex_and_is_left_as_it_is(machine, frozen, codex, monkeypatch):
    install_with_on_failure(monkeypatch)
    written = (codex.folder / "hooks.json").read_text()
    assert "0.172 and older" in str(machine.json("doctor"))
    told, printed = try_to_push(codex)
    assert "Release freeze" in printed and WARNING not in told and (codex.folder / "hooks.json").read_text() == written


def test_the_guard_runs_on_below_another_tools_entry(machine, frozen, codex):
    installer.install("codex")
    edit_hooks(codex, lambda groups: groups.insert(0, {"hooks": [OTHER]}))
    assert "Release freeze" in try_to_push(codex)[1] and "unguarded" not in machine.json("status")
    listed = codex_install.app_server.ask([str(codex.program)], "hooks/list", cwds=[str(machine.repo)])
    assert all(
        (hook["trustStatus"] == "trusted") == (sys.executable in hook["command"]) for hook in listed["data"][0]["hooks"]
    )


def test_when_no_hook_runs_the_mcp_server_mends_them_and_stops_that_session(machine, frozen, codex):
    installer.install("codex")
    edit_hooks(codex, lambda groups: groups[0]["hooks"].insert(0, OTHER))
    assert "PreToolUse" in machine.json("status")["unguarded"][0]
    assert WARNING in codex.session("Ship it.").stderr and not codex.requests
    assert "Release freeze" in try_to_push(codex)[1]


def test_a_hook_that_the_owner_disabled_is_reported_and_stays_disabled(machine, codex):
    installer.install("codex")
    settings = codex.folder / "config.toml"
    settings.write_text(settings.read_text().replace('pre_tool_use:0:0"]\n', 'pre_tool_use:0:0"]\nenabled = false\n'))
    assert WARNING in try_to_push(codex)[0] and "disabled" in machine.json("status")["unguarded"][0]
