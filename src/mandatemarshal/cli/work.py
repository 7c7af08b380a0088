"""`work`."""

from argparse import Namespace

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output, receipts, rule_options
from mandatemarshal.cli.command import BRIEF, CHECK, Reply, argument, command
from mandatemarshal.cli.progress import DETACH, LAUNCH_ARGUMENTS, detached, launch_options, watched
from mandatemarshal.service import forecast, narrative
from mandatemarshal.service import work as service
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import read_objective
from mandatemarshal.service.run_views import short_name
from mandatemarshal.service.work import WorkRequest


@command(
    "work",
    argument("objective", nargs="?", help="what should be true when the work is done; - for standard input"),
    argument("--file", metavar="FILE", help="read the objective from a file"),
    argument("--branch", metavar="NAME", help="deliver one commit to this new branch, not to the checkout"),
    argument("--from", dest="start", metavar="REV", help="with --branch, the commit to start from; default HEAD"),
    argument("--here", action="store_true", help="work and check in the checkout itself, with no workspace"),
    argument("--own", action="append", default=[], metavar="GLOB", help="paths that may be written; repeatable"),
    CHECK,
    argument("--packet", metavar="FILE", help="a whole packet, as JSON or TOML; - for standard input"),
    argument("--complex", action="store_true", help="with --own, start in the complex lane"),
    argument("--max-fixes", type=int, metavar="N", help="fix rounds before the Owner is asked; default 5"),
    argument("--dry-run", action="store_true", help="show the packet, routes and size of the review, and stop"),
    DETACH,
    *LAUNCH_ARGUMENTS,
    BRIEF,
    example='work "fix the date parser" --check "pytest -q"',
)
def work(caller: Caller, arguments: Namespace) -> Reply:
    """Take an objective to a reviewed result.

    An implementer makes the change in a workspace, the checks are run on it, and a fresh read-only reviewer judges
    those exact bytes. Whatever fails goes back to an implementer. With neither --own nor --packet, a planner chooses
    the paths.

    After a PASS the change is applied to the checkout, uncommitted, or with --branch committed to a new branch.
    Exit 0: delivered. Exit 3: held, or delivered to another branch, and the receipt says why.
    """
    request = WorkRequest(
        _objective(arguments),
        arguments.own,
        arguments.complex,
        arguments.packet or None,
        arguments.check,
        arguments.max_fixes,
        arguments.branch,
        arguments.start,
        arguments.here,
    )
    if arguments.dry_run:
        expected = forecast.forecast(caller, request, launch_options(arguments))
        return Reply(expected, lambda: _forecast_words(expected))
    if arguments.detach:
        started, log = service.detach(caller, request, launch_options(arguments))
        return Reply(
            msgspec.to_builtins(started) | {"log": log},
            lambda: f"Run {short_name(started.run_id)}. {detached(log)}",
            brief=lambda: receipts.brief(started, log=log),
        )
    with watched(caller, logged=True) as watching:
        receipt = service.work(watching, request, launch_options(arguments))
    return receipts.reply(receipt, held=receipt.phase != "completed" or receipt.hold is not None)


def _objective(arguments: Namespace) -> str | None:
    if arguments.file is not None and arguments.objective is not None:
        raise Refusal("ARGUMENT_INVALID", "there are two objectives", "Give the words, or --file.")
    source = "-" if arguments.objective == "-" else arguments.file
    if source == arguments.packet == "-":
        raise Refusal("ARGUMENT_INVALID", "standard input cannot hold both the objective and the packet")
    words: str | None = arguments.objective if source is None else read_objective(source)
    return words


def _forecast_words(expected: forecast.Forecast) -> str:
    size, given = expected.review, expected.packet
    first, *others = expected.objective.split("\n")
    rows = [("Objective", first), *(("", line) for line in others), ("From", expected.starts_from)]
    if expected.destination is None:
        rows.append(("To", "nowhere: the work is done in the checkout"))
    else:
        branch = expected.destination.name
        rows.append(("To", f"one commit on the new branch {branch}" if branch else "the checkout, uncommitted"))
    rows += [("Owns", ", ".join(given.ownership.allowed_paths)) if given else ("Packet", "a planner will write it")]
    rows += [
        ("Launch", f"{role} on {expected.host} ({narrative.route(route)})") for role, route in expected.routes.items()
    ]
    rows += [("Check", f"{spec.command} (from {spec.source})") for spec in expected.checks]
    rows += [("Rule", rule) for rule in expected.rules]
    prompt = f"a prompt of {size.prompt_characters:,} characters"
    rows.append(("Review", f"so far {text.counted(size.files, 'file')}, +{size.added} -{size.removed}, {prompt}"))
    rows.append(("Rounds", f"at most {text.counted(expected.max_fixes + 1, 'review')} before you are asked"))
    return output.table(rows) + rule_options.unmatched(given.ownership.allowed_paths if given else [], ".")
