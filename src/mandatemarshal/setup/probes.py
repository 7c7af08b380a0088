"""Asks the real programs what the settings files can only promise. No model is called."""

import json
import os
import shutil
import tempfile
from typing import Any

from mandatemarshal import __version__
from mandatemarshal.base import config, processes, text
from mandatemarshal.hosts import choice, session
from mandatemarshal.hosts.install import entries
from mandatemarshal.hosts.install.entries import NAME, Target

_TIMEOUT = 60
_STARTS: dict[Target, list[str]] = {
    "claude": ["--init-only"],
    # The turn fails for want of a key, after the hooks have run and before any connection is made.
    "codex": [
        *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-c", f"model_provider={NAME}"),
        *("-c", f'model_providers.{NAME}={{name = "none", base_url = "none", env_key = "MANDATEMARSHAL_NO_KEY"}}'),
        *("-c", f"model_providers.{NAME}.stream_max_retries=0", "-c", "notify=[]", "-"),
    ],
}


class _Answered(Exception):
    """Stops a server that would wait for another request."""


def command(host: Target) -> list[str] | None:
    """How the host is started, or None if it is not on this machine."""
    program, *rest = config.load().of(host).command or [choice.installed().get(host, "")]
    found = shutil.which(os.path.expanduser(program)) if program else None
    return [found, *rest] if found and os.path.isabs(found) else None


def start_session(host: Target, program: list[str]) -> str:
    """Have the host run its SessionStart hooks, in an empty folder so that no project's own are among them.

    Returns the last that it said.
    """
    with tempfile.TemporaryDirectory() as folder:
        argv = [*program, *_STARTS[host]]
        return _last_words(processes.run(argv, cwd=folder, env=session.environment(), stdin=b".", timeout=_TIMEOUT))


def hook_fault(argv: list[str]) -> str | None:
    """Why an installed hook command cannot answer a tool call. It gets a scratch home, so it does not count as seen."""
    with tempfile.TemporaryDirectory() as folder:
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "sh -c 'true && true'"}}
        payload = json.dumps(call | {"session_id": "doctor", "cwd": folder}).encode()
        env = session.environment() | {entries.HOME_VARIABLE: os.path.join(folder, "home")}
        try:
            finished = processes.run(argv, cwd=folder, env=env, stdin=payload, timeout=_TIMEOUT)
        except OSError as error:
            return f"{argv[0]}: {error.strerror}"
    if finished.exit_code == 0 and not finished.stdout.strip():  # To a harmless call, a sound hook has nothing to say.
        return None
    return _last_words(finished)


def codex_hooks(program: list[str], top: str) -> list[dict[str, Any]] | None:
    """Our hooks as Codex itself lists them for a project, each with `trustStatus`. None if it does not say."""
    requests = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": NAME, "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [top]}},
    )

    def listen(line: bytes) -> None:
        if (answer := session.json_object(line)) and answer.get("id") == 2:
            raise _Answered(answer)

    # The server leaves without answering once its input ends, so it reads from a pipe that we hold open.
    reading, writing = os.pipe()
    try:
        os.write(writing, "".join(f"{json.dumps(request)}\n" for request in requests).encode())
        argv = ["/bin/sh", "-c", f'exec "$@" </dev/fd/{reading}', "sh", *program, "app-server"]
        processes.run(argv, cwd="/", env=session.environment(), timeout=_TIMEOUT, inherit=[reading], on_line=listen)
    except _Answered as answered:
        match answered.args[0]:
            case {"result": {"data": [{"hooks": list(hooks)}]}}:
                return [hook for hook in hooks if entries.hook_command(hook)]
    finally:
        os.close(reading)
        os.close(writing)
    return None


def _last_words(finished: processes.Finished) -> str:
    said = (finished.stdout + finished.stderr).decode(errors="replace").strip().rpartition("\n")[2]
    return text.excerpt(said, 300) or "it said nothing"
