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
from mandatemarshal.service import gate, review, runs
from mandatemarshal.service.caller import Caller, Progress


class JobRequest(Record):
    tool: Literal["run_verify", "run_review", "gate"]
    worktree: str
    run_id: str | None = None
    """Unset: review the changes that are there, as `mandatemarshal review` does."""
    checks: list[str] = []
    commit: str | None = None
    objective: str | None = None
    to: str | None = None


class JobUpdate(Record):
    pid: int | None = None
    activity: str | None = None
    refusal: tuple[str, str, str] | None = None
    done: bool = False
    answer: Any = None
    """What the gate said, if that is the result. Otherwise the result is in the run, whose id `review` gives here."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _tell(JobUpdate(pid=os.getpid()))
        answer = _carry_out(msgspec.json.decode(sys.stdin.buffer.read(), type=JobRequest))
        _tell(JobUpdate(done=True, answer=answer))
    except Refusal as refusal:
        _refuse(refusal)
    except OSError as error:
        _refuse(errors.from_os_error(error))
    except KeyboardInterrupt:
        _refuse(Refusal("RUN_RECEIPT_INTERRUPTED", "the job was interrupted", "Start it again."))


def _carry_out(request: JobRequest) -> gate.Coverage | str | None:
    """Do the job for the server's sandboxed caller, whose reach the server has checked."""
    caller = Caller.in_sandbox(request.worktree)._replace(progress=Progress(on_activity=_on_activity))
    if request.tool == "gate":
        return gate.check(caller, request.commit or "HEAD", to=request.to)
    if request.tool == "run_verify":
        runs.verify(caller, request.run_id)
    elif request.run_id:
        review.review_run(caller, request.run_id)
    else:
        result = review.review(caller, request.objective, request.checks, to=request.to, commit=request.commit)
        return result if isinstance(result, gate.Coverage) else result.run_id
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
