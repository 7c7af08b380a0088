"""What a job needs to last the night: updates as it goes, a machine that stays awake, and a process of its own."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mandatemarshal.base import identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger import trace
from mandatemarshal.runs.updates import Reporter
from mandatemarshal.runs.updates import Update as Update
from mandatemarshal.service.caller import Progress
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project

_INHIBITORS = {
    "caffeinate": ["-i"],
    "systemd-inhibit": ["--what=idle:sleep", "--who=MandateMarshal", "--why=Agents are at work"],
}
"""Programs that keep the machine from sleeping for as long as a command runs."""
_START_SECONDS = 60


def progress_to(take: Callable[[Update], None], task: str = "") -> Progress:
    """Return the callbacks that tell a display of a run, or of a whole queue, as updates."""
    reporter = Reporter(take, task)
    return Progress(reporter.on_event, reporter.on_activity, reporter.on_wait, take)


@contextmanager
def awake(project: Project) -> Iterator[None]:
    """Keep the machine from sleeping, where it has a way to ask. The request ends with this process, even if killed."""
    path = git.path_outside(project)  # An agent can put a program into a folder of the project that is on PATH (T4).
    found = ((shutil.which(name, path=path), options) for name, options in _INHIBITORS.items())
    command = next(([program, *options, "/bin/cat"] for program, options in found if program), None)
    if command is None:
        yield
        return
    quiet = subprocess.DEVNULL
    inhibitor = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        env=identity.child_environment(),
        cwd="/",
        start_new_session=True,
    )
    try:
        yield
    finally:
        inhibitor.terminate()
        inhibitor.communicate()


class Detached(NamedTuple):
    """One of our commands, running in a session of its own."""

    process: "subprocess.Popen[bytes]"
    log: str

    def wait_until(self, has_started: Callable[[], bool]) -> None:
        """Return once the command is at work or has ended. If it was refused, refuse with its words."""
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and not has_started() and time.monotonic() < deadline:
            time.sleep(0.02)
        if self.process.returncode not in (None, 0, 3):
            with open(self.log, encoding="utf-8", errors="replace") as log:
                said = text.excerpt(log.read().strip().rpartition("\n")[2], 500)
            raise Refusal("DETACH_FAILED", f"the background process ended at once: {said}")


def detach(project: Project, words: Sequence[str]) -> Detached:
    """Start one of our commands in the project, with its events going to a new log."""
    path = trace.new_log(words[0])
    with open(os.open(path, os.O_WRONLY | os.O_APPEND), "ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mandatemarshal", *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env=identity.child_environment(),
            cwd=project.top,
            start_new_session=True,
        )
    return Detached(process, path)
