"""Runs the real programs, to see whether what their settings say takes effect. No model is called."""

import json
import os
import shutil
import tempfile

from mandatemarshal.base import config, processes, text
from mandatemarshal.hosts import choice, registry
from mandatemarshal.hosts.attempt import QUESTION_TIMEOUT, environment
from mandatemarshal.hosts.settings import entries


def command(host: str) -> list[str] | None:
    """How the host is started, or None if it is not on this machine."""
    program, *rest = config.load().of(host).command or [choice.installed().get(host, "")]
    found = shutil.which(os.path.expanduser(program)) if program else None
    return [found, *rest] if found and os.path.isabs(found) else None


def start_session(host: str, program: list[str]) -> str:
    """Have the host run its SessionStart hooks, in an empty folder so that no project's own are among them.

    Returns the last that it said.
    """
    with tempfile.TemporaryDirectory() as folder:
        argv = [*program, *registry.install(host).START_WITHOUT_MODEL]
        return _last_words(processes.run(argv, cwd=folder, env=environment(), stdin=b".", timeout=QUESTION_TIMEOUT))


def hook_fault(argv: list[str]) -> str | None:
    """Why an installed hook command cannot answer a tool call. It gets a scratch home, so it does not count as seen."""
    with tempfile.TemporaryDirectory() as folder:
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "sh -c 'true && true'"}}
        payload = json.dumps(call | {"session_id": "doctor", "cwd": folder}).encode()
        env = environment() | {entries.HOME_VARIABLE: os.path.join(folder, "home")}
        try:
            finished = processes.run(argv, cwd=folder, env=env, stdin=payload, timeout=QUESTION_TIMEOUT)
        except OSError as error:
            return f"{argv[0]}: {error.strerror}"
    if finished.exit_code == 0 and not finished.stdout.strip():  # To a harmless call, a sound hook has nothing to say.
        return None
    return _last_words(finished)


def _last_words(finished: processes.Finished) -> str:
    said = (finished.stdout + finished.stderr).decode(errors="replace").strip().rpartition("\n")[2]
    return text.excerpt(said, 300) or "it said nothing"
