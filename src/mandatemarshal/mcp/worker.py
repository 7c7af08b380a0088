"""One long job, in a process of its own: there it can be interrupted like the command that does the same.

It reads a `JobRequest` on standard input and prints one `JobUpdate` a line.
"""

import os
import signal
import sys
from typing import Any, Literal

import msgspec

from mandatemarshal.base import errors, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.gate import decision
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import jobs
from mandatemarshal.runs.verify import verification
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.project import locate


class JobRequest(Record):
    tool: Literal["run_verify", "run_review", "gate"]
    worktree: str
    run_id: str | None = None
    """Unset: review the changes that are there, as `mandatemarshal review` does."""
    checks: list[str] = []
    commit: str = "HEAD"


class JobUpdate(Record):
    pid: int | None = None
    activity: str | None = None
    refusal: tuple[str, str, str] | None = None
    done: bool = False
    answer: Any = None
    """What the gate said, if that is the result. Otherwise the result is in the run."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _tell(JobUpdate(pid=os.getpid()))
        with Ledger() as ledger:
            answer = _carry_out(ledger, msgspec.json.decode(sys.stdin.buffer.read(), type=JobRequest))
        _tell(JobUpdate(done=True, answer=answer))
    except Refusal as refusal:
        _refuse(refusal)
    except OSError as error:
        _refuse(errors.from_os_error(error))
    except KeyboardInterrupt:
        _refuse(Refusal("RUN_RECEIPT_INTERRUPTED", "the job was interrupted", "Start it again."))


def _carry_out(ledger: Ledger, request: JobRequest) -> decision.Answer | None:
    """Every check is confined, or refused (T4)."""
    if request.tool == "gate":
        return decision.check(ledger, locate(request.worktree), request.commit, checking="confined").answer()
    options = jobs.Options(sandbox_required=True, on_activity=_on_activity)
    if request.run_id is None:
        try:
            jobs.review(ledger, locate(request.worktree), None, request.checks, options)
        except jobs.AlreadyCovered as covered:
            return covered.coverage
        return None
    handle = RunHandle.open(ledger, request.run_id)
    if request.tool == "run_verify":
        handle.sandbox_required, handle.on_activity = options.sandbox_required, options.on_activity
        with lock.held(request.worktree):
            handle.observe()
            verification.verify(handle)
    else:
        jobs.review_once(handle, options)
    return None


def _on_activity(words: str) -> None:
    _tell(JobUpdate(activity=text.one_line(text.redact(words))[:200]))


def _refuse(refusal: Refusal) -> None:
    _tell(JobUpdate(refusal=(refusal.code, text.storable(refusal.cause), text.storable(refusal.next_step))))


def _tell(update: JobUpdate) -> None:
    try:
        os.write(1, msgspec.json.encode(update) + b"\n")
    except BrokenPipeError:  # The server has gone, and the signal that ends us properly is on its way.
        return


if __name__ == "__main__":
    main()
