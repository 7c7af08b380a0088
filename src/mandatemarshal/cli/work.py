"""`work`."""

from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.cli import output, receipts, rule_options
from mandatemarshal.cli.command import CHECK, Reply, argument, command
from mandatemarshal.cli.progress import LAUNCH_ARGUMENTS, launch_options, watched
from mandatemarshal.service import forecast, narrative
from mandatemarshal.service import work as service
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.work import WorkRequest


@command(
    "work",
    argument("objective", nargs="?", help="what should be true when the work is done; default: the packet's"),
    argument("--own", action="append", default=[], metavar="GLOB", help="paths that may be written; repeatable"),
    CHECK,
    argument("--packet", metavar="FILE", help="a whole packet, as JSON or TOML; - for standard input"),
    argument("--complex", action="store_true", help="with --own, start in the complex lane"),
    argument("--max-fixes", type=int, metavar="N", help="fix rounds before the Owner is asked; default 5"),
    argument("--dry-run", action="store_true", help="show the packet, routes and size of the review, and stop"),
    *LAUNCH_ARGUMENTS,
    example='work "fix the date parser" --check "pytest -q"',
)
def work(caller: Caller, arguments: Namespace) -> Reply:
    """Take an objective to a reviewed result, in this worktree.

    An implementer makes the change, the checks are run on it, and a fresh read-only reviewer judges those exact
    bytes. Whatever fails goes back to an implementer. With neither --own nor --packet, a planner chooses the paths.
    Nothing is committed. Exit 0: completed. Exit 3: held, and the receipt says why.
    """
    request = WorkRequest(
        arguments.objective,
        arguments.own,
        arguments.complex,
        arguments.packet or None,
        arguments.check,
        arguments.max_fixes,
    )
    if arguments.dry_run:
        expected = forecast.forecast(caller, request, launch_options(arguments))
        return Reply(expected, lambda: _forecast_words(expected))
    with watched(caller) as watching:
        receipt = service.work(watching, request, launch_options(arguments))
    return receipts.reply(receipt, held=receipt.phase != "completed")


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
