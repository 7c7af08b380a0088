"""The long jobs that this server has started, at most one to a worktree. None of them outlives the server."""

import math
import os
import signal
import sys
import threading
import time
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from mandatemarshal.base import errors, identity, processes, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.mcp.worker import JobRequest, JobUpdate

_PATIENCE = 5
"""Seconds for an interrupted job to stop its children and put that on record."""

_FRESH = 60
"""Seconds for which an answer waits to be collected. After that the question is asked anew."""

_jobs: dict[str, "BackgroundJob"] = {}
_starting = threading.Lock()


class BackgroundJob(threading.Thread):
    """Attends one worker. If the server is killed, the watchdog of `processes.run` ends the worker."""

    def __init__(self, request: JobRequest) -> None:
        super().__init__(daemon=True)
        self.request = request
        self.poll = "gate" if request.tool == "gate" else "run_status"
        self.activity = "Looking at the worktree"
        self.ended = False
        """Whether `wait` has found it so."""
        self.refusal: Refusal | None = None
        self.answer: object = None
        self.fresh_until = 0.0
        self._pid: int | None = None
        self._done = self._stopping = False

    def run(self) -> None:
        try:
            finished = processes.run(
                [sys.executable, "-P", "-m", "mandatemarshal.mcp.worker"],  # -P: no module comes from the worktree.
                cwd=self.request.worktree,
                env=identity.child_environment(),
                stdin=msgspec.json.encode(self.request),
                timeout=math.inf,
                on_line=self._hear,
            )
        except OSError as error:
            self.refusal = errors.from_os_error(error)
            return
        if not (self._done or self.refusal):
            last_words = text.excerpt(finished.stderr.decode(errors="replace").strip().rpartition("\n")[2], 500)
            cause = f"the job ended early, with exit code {finished.exit_code}. {last_words}".strip()
            self.refusal = Refusal("RUN_RECEIPT_INTERRUPTED", cause, "Start it again; every finished step is kept.")

    def stop(self) -> None:
        self._stopping = True
        self._interrupt()
        self.join(_PATIENCE)

    def _hear(self, line: bytes) -> None:
        update = msgspec.json.decode(line, type=JobUpdate)
        self.activity, self._done = update.activity or self.activity, update.done
        self.answer = update.answer
        if update.answer and self.request.tool == "gate":
            self.fresh_until = time.monotonic() + _FRESH
        if update.refusal:
            self.refusal = Refusal(*update.refusal)
        if update.pid:
            self._pid = update.pid
            self._interrupt()

    def _interrupt(self) -> None:
        if self._stopping and self._pid and self.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGTERM)


def start(request: JobRequest) -> None:
    """Start a job, unless the same one is running or its answer has not been collected yet."""
    with _starting:
        if job := running(request.worktree):
            if replace(job.request, run_id=None) != replace(request, run_id=None):
                raise busy(job)
            return
        if (ended := _jobs.get(request.worktree)) and ended.request == request and time.monotonic() < ended.fresh_until:
            return
        _jobs[request.worktree] = BackgroundJob(request)
        _jobs[request.worktree].start()


def running(worktree: str) -> BackgroundJob | None:
    job = _jobs.get(worktree)
    return job if job and job.is_alive() else None


def wait(worktree: str, seconds: float) -> BackgroundJob | None:
    """Return the job after that long, or as soon as it ends. An ended job is returned once, or its refusal raised."""
    if job := running(worktree):
        job.join(seconds)
    with _starting:
        if job := running(worktree):
            return job
        ended = _jobs.pop(worktree, None)
    if ended:
        ended.ended = True
        if ended.refusal:
            raise ended.refusal
    return ended


def stop(worktree: str) -> None:
    if job := running(worktree):
        job.stop()
        job.refusal = None


def stop_all() -> None:
    for worktree in list(_jobs):
        stop(worktree)


def busy(job: BackgroundJob) -> Refusal:
    return Refusal(
        "RUN_RECEIPT_LOCKED", f"`{job.request.tool}` is still at work", f"Call `{job.poll}` until it has ended."
    )
