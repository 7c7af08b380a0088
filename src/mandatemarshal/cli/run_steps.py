"""`run ...`: the steps by which a Parent takes a run forward."""

import argparse
from argparse import Namespace

from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import receipts
from mandatemarshal.cli.command import BRIEF, RUN, RUN_OR_LATEST, Reply, argument, command
from mandatemarshal.cli.progress import LAUNCH_ARGUMENTS, launch_options, watched
from mandatemarshal.service import runs
from mandatemarshal.service.caller import Caller

_OPENING = (
    argument("path", nargs="?", default=".", help="a path in the project; default: here"),
    argument("--agent", metavar="NAME", help="the agent whose mandates apply"),
    argument("--mode", help=argparse.SUPPRESS),
)
_STEP = (
    RUN_OR_LATEST,
    argument("transition", nargs="?", default="", help=", ".join(runs.TRANSITIONS)),
    argument("--thread", metavar="ID", help="the host's id for the implementer or reviewer"),
    argument("--verdict", help="PASS, FIX or ESCALATE"),
    argument("--candidate", metavar="ID", help="refuse unless this is the candidate"),
)


def _opener(caller: Caller, arguments: Namespace) -> Caller:
    """Return the caller as the `_OPENING` arguments place and name it."""
    if arguments.mode is not None:
        raise Refusal("RUN_RECEIPT_MODE_OVERRIDE_UNAVAILABLE", "there is only one mode", "Leave --mode out.")
    return caller.at(arguments.path)._replace(agent=arguments.agent)


@command("run ensure", *_OPENING, BRIEF, example="run ensure", tool="run_ensure")
def ensure(caller: Caller, arguments: Namespace) -> Reply:
    """Get this worktree's active run, starting one if there is none."""
    receipt, created = runs.ensure(_opener(caller, arguments))
    return receipts.reply(receipt)._replace(data={"created": created, "upgraded": False, "receipt": receipt})


@command("run start", *_OPENING, BRIEF, example="run start", tool="run_ensure")
def start(caller: Caller, arguments: Namespace) -> Reply:
    """Start a run, and refuse if this worktree has one."""
    return receipts.reply(runs.start(_opener(caller, arguments)))


@command(
    "run packet",
    RUN,
    argument("file", help="JSON or TOML; - for standard input"),
    BRIEF,
    example="run packet . packet.toml",
    tool="run_packet",
)
def attach(caller: Caller, arguments: Namespace) -> Reply:
    """Attach the packet that bounds the implementer."""
    return receipts.reply(runs.attach_packet(caller, arguments.id, arguments.file))


@command("run advance", *_STEP, BRIEF, example="run advance . parent-verified", tool="run_advance")
def advance(caller: Caller, arguments: Namespace) -> Reply:
    """Report one step of the run.

    The worktree is observed first for every step that depends on it. No check is run.
    """
    step = arguments.transition, arguments.thread, arguments.verdict, arguments.candidate
    return receipts.reply(runs.advance(caller, arguments.id, *step))


@command("run record", *_STEP, BRIEF, example="run record . implementer-started --thread t1", tool="run_advance")
def record(caller: Caller, arguments: Namespace) -> Reply:
    """The same as `run advance`."""
    if arguments.transition not in runs.TRANSITIONS:
        cause = f"{arguments.transition} is not one of {', '.join(runs.TRANSITIONS)}"
        raise Refusal("RUN_RECEIPT_EVENT_INVALID", cause)
    return advance.run(arguments)


@command("run verify", RUN_OR_LATEST, BRIEF, example="run verify .", tool="run_verify")
def verify(caller: Caller, arguments: Namespace) -> Reply:
    """Run `prepare`, judge the bounds, run the checks, and record the evidence.

    A check that has passed on these bytes is not run again. Exit 3 if anything fails.
    """
    with watched(caller) as watching:
        receipt, passed = runs.verify(watching, arguments.id)
    return receipts.reply(receipt, held=not passed)


@command("run review", RUN_OR_LATEST, *LAUNCH_ARGUMENTS, BRIEF, example="run review .", tool="run_review")
def review(caller: Caller, arguments: Namespace) -> Reply:
    """Launch a fresh reviewer and record its verdict.

    Verification that is still due comes first. Exit 3 unless the verdict is PASS.
    """
    from mandatemarshal.service.review import review_run

    with watched(caller) as watching:
        receipt = review_run(watching, arguments.id, launch_options(arguments))
    return receipts.reply(receipt, held=receipt.phase != "passed" or receipt.hold is not None)


@command("run resume", RUN_OR_LATEST, *LAUNCH_ARGUMENTS, BRIEF, example="run resume .", tool="run_review")
def resume(caller: Caller, arguments: Namespace) -> Reply:
    """Go on with a run that was held or interrupted, repeating no finished step."""
    from mandatemarshal.service.queue.running import resume_run

    with watched(caller, logged=True) as watching:
        receipt = resume_run(watching, arguments.id, launch_options(arguments))
    return receipts.reply(receipt, held=receipt.phase != "completed" or receipt.hold is not None)


@command("run abort", RUN_OR_LATEST, BRIEF, example="run abort .", tool="run_advance")
def abort(caller: Caller, arguments: Namespace) -> Reply:
    """End a run without completing it, and stop a role that is at work.

    The checkout stays as it is. `run apply` still brings in what was done in a workspace.
    """
    return receipts.reply(runs.abort(caller, arguments.id))
