"""The `synthesis` commands of a participant."""

from argparse import Namespace

import msgspec

from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.synthesis_options import CREDENTIAL, credential, status_reply
from mandatemarshal.service import conventions
from mandatemarshal.service.caller import Caller


@command("synthesis brief", CREDENTIAL, example="synthesis brief --credential CREDENTIAL", tool="synthesis")
def brief(caller: Caller, given: Namespace) -> Reply:
    """Take your turn: see what you may see, and what you must answer."""
    made = conventions.brief(caller, credential(given) or "")
    whole = msgspec.json.format(msgspec.json.encode(made)).decode()
    return Reply(made, lambda: f"{whole}\n\n{made.task}: {made.duty}\nThe packet is in {made.packet_folder}")


@command(
    "synthesis submit",
    argument("file", metavar="FILE", help="your artifact as JSON or TOML, or - for standard input"),
    argument("--spent", action="append", default=[], metavar="UNIT=N", help="capacity that your turn used"),
    CREDENTIAL,
    example="synthesis submit position.json --credential CREDENTIAL",
    tool="synthesis",
)
def submit(caller: Caller, given: Namespace) -> Reply:
    """Answer your brief. An artifact that breaks its rules uses up an attempt."""
    return status_reply(conventions.submit(caller, credential(given) or "", given.file, given.spent))


@command(
    "synthesis dissent",
    argument("statement", metavar="TEXT", help="what you disagree with, and why"),
    CREDENTIAL,
    example="synthesis dissent 'Nobody has measured the lock' --credential CREDENTIAL",
    tool="synthesis",
)
def dissent(caller: Caller, given: Namespace) -> Reply:
    """Put a disagreement on record. It goes with every submission."""
    raised = conventions.dissent(caller, credential(given) or "", given.statement)
    return Reply(raised, lambda: f"Recorded as {raised.id}. Only you can withdraw it.")


@command(
    "synthesis withdraw",
    argument("dissent", metavar="DISSENT", help="the id of a dissent that you raised"),
    CREDENTIAL,
    example="synthesis withdraw D1 --credential CREDENTIAL",
    tool="synthesis",
)
def withdraw(caller: Caller, given: Namespace) -> Reply:
    """Withdraw your own dissent. Its words stay on record."""
    withdrawn = conventions.withdraw(caller, credential(given) or "", given.dissent)
    return Reply(withdrawn, lambda: f"{withdrawn.id} is withdrawn.")
