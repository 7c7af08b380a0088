"""`work` and `review`: the two commands that most people need."""

import os
from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output, receipts, rule_options
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.cli.progress import LAUNCH_ARGUMENTS, watched
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import narrative, packet, storage
from mandatemarshal.runs.loop import forecast, jobs
from mandatemarshal.worktree.project import locate

_CHECK = argument("--check", action="append", default=[], metavar="CMD", help="a command that must exit 0; repeatable")


@command(
    "work",
    argument("objective", nargs="?", help="what should be true when the work is done; default: the packet's"),
    argument("--own", action="append", default=[], metavar="GLOB", help="paths that may be written; repeatable"),
    _CHECK,
    argument("--packet", metavar="FILE", help="a whole packet, as JSON or TOML; - for standard input"),
    argument("--complex", action="store_true", help="with --own, start in the complex lane"),
    argument("--max-fixes", type=int, metavar="N", help="fix rounds before the Owner is asked; default 5"),
    argument("--dry-run", action="store_true", help="show the packet, routes and size of the review, and stop"),
    *LAUNCH_ARGUMENTS,
    example='work "fix the date parser" --check "pytest -q"',
)
def work(arguments: Namespace) -> Reply:
    """Take an objective to a reviewed result, in this worktree.

    An implementer makes the change, the checks are run on it, and a fresh read-only reviewer judges those exact
    bytes. Whatever fails goes back to an implementer. With neither --own nor --packet, a planner chooses the paths.
    Nothing is committed. Exit 0: completed. Exit 3: held, and the receipt says why.
    """
    storage.refuse_recursion()
    if (arguments.packet and arguments.own) or (arguments.complex and not arguments.own):
        raise Refusal(
            "ARGUMENT_INVALID", "a packet names its own paths and lane", "Give --own [--complex], or --packet."
        )
    project = locate(os.getcwd())
    given = packet.read(arguments.packet) if arguments.packet else None
    objective = arguments.objective or (given.objective.outcome if given else "")
    if arguments.own and objective.strip():
        given = packet.compose(
            objective,
            [packet.as_pattern(typed, project.top) for typed in arguments.own],
            "complex-implementer" if arguments.complex else None,
        )
    job = project, objective, given, arguments.check, arguments.max_fixes
    with Ledger() as ledger:
        if arguments.dry_run:
            expected = forecast.forecast(ledger, *job, jobs.Options(arguments.host, arguments.effort))
            return Reply(expected, lambda: _forecast_words(expected))
        with watched(arguments) as options:
            run = jobs.work(ledger, *job, options)
    return receipts.reply(run, held=run.phase != "completed")


@command(
    "review",
    _CHECK,
    argument("--objective", metavar="TEXT", help="what the change is meant to do, for the reviewer"),
    *LAUNCH_ARGUMENTS,
    example='review --check "pytest -q"',
    tool="run_review",
)
def review(arguments: Namespace) -> Reply:
    """Verify and review the changes already made, committed or not.

    The review covers everything since the target branch that no earlier review covered.
    Exit 0: PASS, or earlier reviews cover it all. Exit 3: anything else, and the receipt says why.
    """
    project = locate(os.getcwd())
    with Ledger() as ledger, watched(arguments) as options:
        try:
            run = jobs.review(ledger, project, arguments.objective, arguments.check, options)
        except jobs.AlreadyCovered as found:
            words = text.sentence(found.cause)
            return Reply(found.coverage, lambda: words, HELD if found.coverage.hold else DONE)
    return receipts.reply(run, held=run.phase != "completed")


def _forecast_words(expected: forecast.Forecast) -> str:
    size, given = expected.review, expected.packet
    rows = [("Owns", ", ".join(given.ownership.allowed_paths)) if given else ("Packet", "a planner will write it")]
    rows += [
        ("Launch", f"{role} on {expected.host} ({narrative.route(route)})") for role, route in expected.routes.items()
    ]
    rows += [("Check", f"{spec.command} (from {spec.source})") for spec in expected.checks]
    rows += [("Rule", rule) for rule in expected.rules]
    prompt = f"a prompt of {size.prompt_characters:,} characters"
    rows.append(("Review", f"so far {text.counted(size.files, 'file')}, +{size.added} -{size.removed}, {prompt}"))
    rows.append(("Rounds", f"at most {text.counted(expected.max_fixes + 1, 'review')} before you are asked"))
    return output.table(rows) + rule_options.unmatched(given.ownership.allowed_paths if given else [], ".")
