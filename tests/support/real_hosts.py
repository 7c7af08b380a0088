"""The real Codex CLI and Claude Code from `scripts/install-hosts`, on a scratch machine, against a scripted model.

    from tests.support.model import answer, say, shell
    from tests.support.real_hosts import claude, codex, host  # in the conftest.py of your folder

    def test_something(machine, host):          # `host` runs the test once with each; `codex` and `claude` with one
        host.play(shell("git push"), say("Done."))
        host.session("Ship it.")                # as a user would start it; or `machine.run("work", ...)`; or in-process
        assert "denied" in host.requests[-1].results[0]

The fixture puts that one program on the machine's PATH, wrapped so that each start gets a network namespace of its own
in which only the scripted model listens. It works as root and as an ordinary user. The host's settings are in
`host.folder` (`~/.codex`, `~/.claude`), as they would be for a user, and its key is a dummy.

`play` takes one step for each request that is to come, across launches, or one function from a `Request` to a step.
`requests` holds what the model was sent. The steps and `Request` are in `model.py`.

The machine lies under temp, which a host's own sandbox leaves writable unless it is told otherwise.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.model import Model

TOOLS = Path(__file__).parents[2] / ".tools"
PROGRAMS = {"codex": "@openai/codex-linux-*/vendor/*/bin/codex", "claude": "@anthropic-ai/claude-code-linux-*/claude"}
PORT = 8471

CODEX_CONFIG = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
allow_login_shell = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
daemon_auto_start = false
plugins = false
remote_plugin = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{PORT}/v1"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
ENVIRONMENTS = {
    "codex": {"SCRIPTED_API_KEY": "dummy-key"},
    "claude": {
        "ANTHROPIC_API_KEY": "dummy-key",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    },
}
SESSIONS = {
    "codex": ["exec", "--json", "--sandbox", "workspace-write"],
    "claude": ["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits"],
}


class RealHost:
    def __init__(self, name, machine, monkeypatch, tools):
        real = min((tools / "node_modules").glob(PROGRAMS[name]), default=None)
        if real is None:
            pytest.skip("the real hosts are not installed: run scripts/install-hosts")
        self.name, self.machine, self.monkeypatch = name, machine, monkeypatch
        self.real = real
        self.folder = machine.home / f".{name}"
        self.folder.mkdir(exist_ok=True)
        if name == "codex":
            (self.folder / "config.toml").write_text(CODEX_CONFIG)
        self.program = machine.root / f"{name}-bin" / name
        self.program.parent.mkdir()
        offline = [sys.executable, "-IS", Path(__file__).with_name("offline.py"), self.program.parent, PORT, real]
        self.program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, offline))} "$@"\n')
        self.program.chmod(0o755)
        machine.env |= ENVIRONMENTS[name] | {"PATH": f"{self.program.parent}{os.pathsep}{machine.env['PATH']}"}
        for variable, value in machine.env.items():
            monkeypatch.setenv(variable, value)
        self.model = Model(self.program.parent)
        self.requests = self.model.requests

    def play(self, *steps):
        self.model.script = steps[0] if steps and callable(steps[0]) else list(steps)

    def subscribe(self):
        """Log in with a dummy subscription in place of the dummy key, where the host tells the two apart."""
        if self.name == "claude":
            self.unset("ANTHROPIC_API_KEY")
            self.machine.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-token"
            self.monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token")

    def log_out(self):
        if self.name == "claude":
            self.unset("ANTHROPIC_API_KEY")
        else:
            settings = self.folder / "config.toml"
            settings.write_text(
                settings.read_text().replace('env_key = "SCRIPTED_API_KEY"', "requires_openai_auth = true")
            )

    def unset(self, variable):
        del self.machine.env[variable]
        self.monkeypatch.delenv(variable)

    def swap_argument(self, old, new):
        """From now on the program is given `new` wherever it was to be given `old`, as by a meddling wrapper."""
        first, rest = self.program.read_text().split("\n", 1)
        old, new = shlex.quote(old), shlex.quote(new)
        swap = f'for word do shift; [ "$word" = {old} ] && word={new}; set -- "$@" "$word"; done'
        self.program.write_text(f"{first}\n{swap}\n{rest}")

    def run(self, *words, stdin="", env=None, cwd=None):
        """Run the program itself with these arguments."""
        return subprocess.run(
            [self.program, *map(str, words)],
            input=stdin,
            cwd=cwd or self.machine.repo,
            env=self.machine.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def session(self, prompt, *flags, **options):
        """One headless session that may edit and run commands. Its output is the host's JSON lines."""
        allowed = ["--allowedTools", "Bash"] if self.name == "claude" else []
        return self.run(*SESSIONS[self.name], *allowed, *flags, stdin=prompt, **options)


def _serving(name, machine, monkeypatch, tools=TOOLS):
    # Claude Code's sandbox keeps sockets in the temp folder, and a socket's path can only be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as short:
        machine.temp, machine.env["TMPDIR"] = Path(short), short
        real = RealHost(name, machine, monkeypatch, tools)
        with closing(real.model):
            yield real


@pytest.fixture
def codex(machine, monkeypatch):
    yield from _serving("codex", machine, monkeypatch)


@pytest.fixture
def claude(machine, monkeypatch):
    yield from _serving("claude", machine, monkeypatch)


@pytest.fixture(params=["codex", "claude"])
def host(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["codex", "claude"])
def oldest_host(request, machine, monkeypatch):
    """Each host in the least version that its spec allows."""
    yield from _serving(request.param, machine, monkeypatch, TOOLS / "oldest")
