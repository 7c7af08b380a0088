"""Runs the checks on the starting tree, so that no model is paid for a task whose checks could never pass (E1).

A launch waits a few seconds for them. What is still running then goes on beside it, and is remembered as the result
on the base.
"""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from mandatemarshal.base import processes
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckRun, CheckSpec
from mandatemarshal.runs import events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.verify import checks, obstacles

PATIENCE, STANDING_PATIENCE = 3, 20
"""Seconds that a launch waits: to see the task's checks start, and for a standing check, which has to pass."""

_POLL_SECONDS = 0.2


class _Stopped(Exception):
    """The launch has ended, or will not happen."""


@contextmanager
def beside(handle: RunHandle) -> Iterator[bool]:
    """Start the checks if no implementer has been launched yet. Yields False if they have held the run."""
    run = handle.run
    is_start = run.implementer is None and not (run.origin and run.origin.seeded)
    specs = checks.required(handle) if is_start else []
    with ExitStack() as running:
        hold = _start(handle, specs, running) if specs else None
        if specs and handle.checks_in_place:  # They cannot share the checkout with an implementer.
            running.close()
            handle.observe()
        if hold:
            handle.hold(hold)
        yield hold is None


def _start(handle: RunHandle, specs: list[CheckSpec], running: ExitStack) -> Hold | None:
    runner, tree = running.enter_context(checks.runner_for(handle)), handle.candidate.content
    # A failure is always tried again: the Owner may have mended its cause.
    if all((known := runner.recall(spec, tree)) and known.result.passed for spec in specs):
        return None
    if handle.on_activity:
        handle.on_activity("Trying the checks on the starting tree")
    try:
        runner.make_ready(tree)
    except Refusal as refusal:
        return Hold(refusal.code, refusal.message)
    ended = running.enter_context(_in_background(runner, specs, tree, f"{handle.run.id}-base"))
    began = time.monotonic()
    for number in range(len(specs)):
        patience = STANDING_PATIENCE if any(map(checks.is_standing, specs[number:])) else PATIENCE
        if (ran := _next(ended, began + patience)) is None:
            break
        if not ran.result.passed and (hold := _obstacle(handle, ran, is_first=number == 0)):
            return hold
    return None


def _obstacle(handle: RunHandle, ran: CheckRun, *, is_first: bool) -> Hold | None:
    """The hold for a check that failed on the starting tree, unless the task may be to mend that."""
    result = ran.result
    if hold := obstacles.cannot_start(handle, ran, is_first=is_first):
        return hold
    is_standing = checks.is_standing(result.spec)
    if not (is_standing or result.stopped_by_sandbox):
        return None
    if not obstacles.names_owned_file(handle, f"{result.command} {ran.output}"):
        if result.stopped_by_sandbox:
            return obstacles.stopped_by_sandbox(result)
        return obstacles.fails_on_base(handle, ran)
    if is_standing:
        handle.record(events.CheckFailedAtStart(obstacles.already_fails(ran)))
    return None


@contextmanager
def _in_background(
    runner: Runner, specs: list[CheckSpec], tree: str, stream: str
) -> Iterator["queue.Queue[CheckRun | Exception]"]:
    """Run the checks in order, in a thread that is stopped when the block ends. Yields where their results arrive."""
    ended: queue.Queue[CheckRun | Exception] = queue.Queue()
    stopping = threading.Event()

    def stop_if_asked() -> None:
        if stopping.is_set():
            raise _Stopped

    def run_all() -> None:
        try:
            with processes.interruptible(stop_if_asked):
                for spec in specs:
                    stop_if_asked()
                    ended.put(runner.run(spec, tree, trace_stream=stream))
        except Exception as error:  # Whoever still waits raises it. Later, verification meets the same fault.
            ended.put(error)

    thread = threading.Thread(target=run_all, daemon=True)
    thread.start()
    try:
        yield ended
    finally:
        stopping.set()
        thread.join()


def _next(ended: "queue.Queue[CheckRun | Exception]", deadline: float) -> CheckRun | None:
    """The next check to end, or None if none has by the deadline."""
    while time.monotonic() < deadline:
        with suppress(queue.Empty):
            if isinstance(outcome := ended.get(timeout=_POLL_SECONDS), Exception):
                raise outcome
            return outcome
        processes.sleep(0.001)  # An abort is noticed here.
    return None
