"""`run ...`: the steps by which a Parent takes a run forward."""

import argparse
from argparse import Namespace

from mandatemarshal.cli import receipts
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.progress import LAUNCH_ARGUMENTS, watched
from mandatemarshal.cli.run_options import RUN, RUN_OR_LATEST
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import steps, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.worktree.project import Project, locate

_OPENING = (
    argument("path", nargs="?", default=".", help="a path in the project; default: here"),
    argument("--agent", metavar="NAME", help="the agent whose mandates apply"),
    argument("--mode", help=argparse.SUPPRESS),
)
_STEP = (
    RUN_OR_LATEST,
    argument("transition", nargs="?", default="", help=", ".join(steps.TRANSITIONS)),
    argument("--thread", metavar="ID", help="the host's id for the implementer or reviewer"),
    argument("--verdict", help="PASS, FIX or ESCALATE"),
    argument("--candidate", metavar="ID", help="refuse unless this is the candidate"),
)


def _project(arguments: Namespace) -> Project:
    if arguments.mode is not None:
        raise table.refusal("MODE_OVERRIDE_UNAVAILABLE", "there is only one mode", "Leave --mode out.")
    return locate(arguments.path)


@command("run ensure", *_OPENING, example="run ensure", tool="run_ensure")
def ensure(arguments: Namespace) -> Reply:
    """Get this worktree's active run, starting one if there is none."""
    with Ledger() as ledger:
        run, created = storage.ensure(ledger, _project(arguments), arguments.agent)
    shown = receipts.reply(run)
    return shown._replace(data={"created": created, "upgraded": False, "receipt": shown.data})


@command("run start", *_OPENING, example="run start", tool="run_ensure")
def start(arguments: Namespace) -> Reply:
    """Start a run, and refuse if this worktree has one."""
    with Ledger() as ledger:
        return receipts.reply(steps.start(ledger, _project(arguments), arguments.agent))


@command(
    "run packet",
    RUN,
    argument("file", help="JSON or TOML; - for standard input"),
    example="run packet . packet.toml",
    tool="run_packet",
)
def attach(arguments: Namespace) -> Reply:
    """Attach the packet that bounds the implementer."""
    from mandatemarshal.runs import packet

    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.attach(handle, packet.read(arguments.file), storage.caller())
    return receipts.reply(handle.run)


@command("run advance", *_STEP, example="run advance . parent-verified", tool="run_advance")
def advance(arguments: Namespace) -> Reply:
    """Report one step of the run.

    The worktree is observed first for every step that depends on it. No check is run.
    """
    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.advance(handle, arguments.transition, arguments.thread, arguments.verdict, arguments.candidate)
    return receipts.reply(handle.run)


@command("run record", *_STEP, example="run record . implementer-started --thread t1", tool="run_advance")
def record(arguments: Namespace) -> Reply:
    """The same as `run advance`."""
    if arguments.transition not in steps.TRANSITIONS:
        raise table.refusal("EVENT_INVALID", f"{arguments.transition} is not one of {', '.join(steps.TRANSITIONS)}")
    return advance.handler(arguments)


@command("run verify", RUN_OR_LATEST, example="run verify .", tool="run_verify")
def verify(arguments: Namespace) -> Reply:
    """Judge the bounds, run the checks, and record the evidence.

    A check that has passed on these bytes is not run again. Exit 3 if anything fails.
    """
    from mandatemarshal.runs.verify import verification

    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        handle.observe()
        passed = verification.verify(handle)
    return receipts.reply(handle.run, held=not passed)


@command("run review", RUN_OR_LATEST, *LAUNCH_ARGUMENTS, example="run review .", tool="run_review")
def review(arguments: Namespace) -> Reply:
    """Launch a fresh reviewer and record its verdict.

    Verification that is still due comes first. Exit 3 unless the verdict is PASS.
    """
    from mandatemarshal.runs.loop import jobs

    with Ledger() as ledger, watched(arguments) as options:
        handle = RunHandle.open(ledger, arguments.id)
        run = jobs.review_once(handle, options)
    return receipts.reply(run, held=run.phase != "passed" or run.hold is not None)


@command("run resume", RUN_OR_LATEST, *LAUNCH_ARGUMENTS, example="run resume .", tool="run_review")
def resume(arguments: Namespace) -> Reply:
    """Go on with a run that was held or interrupted, repeating no finished step."""
    from mandatemarshal.runs.loop import jobs

    with Ledger() as ledger, watched(arguments) as options:
        handle = RunHandle.open(ledger, arguments.id)
        run = jobs.resume(handle, options)
    return receipts.reply(run, held=run.phase != "completed")


@command("run abort", RUN_OR_LATEST, example="run abort .", tool="run_advance")
def abort(arguments: Namespace) -> Reply:
    """End a run without completing it. The files stay as they are."""
    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        steps.advance(handle, "run-aborted")
    return receipts.reply(handle.run)
