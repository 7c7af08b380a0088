"""`review`."""

from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import receipts
from mandatemarshal.cli.command import BRIEF, CHECK, DONE, HELD, Reply, argument, command
from mandatemarshal.cli.progress import LAUNCH_ARGUMENTS, launch_options, watched
from mandatemarshal.service import review as service
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.run_views import Receipt


@command(
    "review",
    argument("stated", nargs="?", metavar="OBJECTIVE", help="what the change is meant to do, for the reviewer"),
    CHECK,
    argument("--objective", metavar="TEXT", help="the same, as an option"),
    argument("--commit", metavar="REV", help="review exactly this commit, whatever else the worktree holds"),
    argument("--to", metavar="BRANCH", help="review all that is new to this target branch; default: the nearest"),
    argument("--here", action="store_true", help="run the checks in the checkout itself, with no workspace"),
    *LAUNCH_ARGUMENTS,
    BRIEF,
    example='review "Accept ISO week dates" --check "pytest -q"',
    tool="run_review",
)
def review(caller: Caller, arguments: Namespace) -> Reply:
    """Verify and review the changes already made, committed or not.

    The review covers everything since the nearest target branch that no earlier review covered. With no check
    set, the project's usual ones are run.

    Exit 0: PASS, or earlier reviews cover it all. Exit 3: anything else, and the receipt says why.
    """
    if None not in (arguments.stated, arguments.objective):
        raise Refusal("ARGUMENT_INVALID", "the objective is given twice", "Leave out --objective.")
    objective = arguments.objective if arguments.stated is None else arguments.stated
    with watched(caller) as watching:
        result = service.review(
            watching,
            objective,
            arguments.check,
            launch_options(arguments),
            arguments.to,
            here=arguments.here,
            commit=arguments.commit,
        )
    if isinstance(result, Receipt):
        return receipts.reply(result, held=result.phase != "completed")
    words = result.hold.message if result.hold else f"no new review is needed: this commit is {result.how}"
    return Reply(result, lambda: text.sentence(words), HELD if result.hold else DONE)
