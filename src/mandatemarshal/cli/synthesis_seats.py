"""The `synthesis` commands of a participant."""

from argparse import Namespace

from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.synthesis_options import CREDENTIAL, credential, status_reply


@command("synthesis brief", CREDENTIAL, example="synthesis brief --credential CREDENTIAL", tool="synthesis")
def brief(given: Namespace) -> Reply:
    """Take your turn: see what you may see, and what you must answer."""
    import msgspec

    from mandatemarshal.conventions import participation
    from mandatemarshal.ledger.database import Ledger

    with Ledger() as ledger:
        made = participation.brief(ledger, credential(given) or "")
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
def submit(given: Namespace) -> Reply:
    """Answer your brief. An artifact that breaks its rules uses up an attempt."""
    from mandatemarshal.base import documents
    from mandatemarshal.conventions import opening, participation, validate
    from mandatemarshal.ledger.database import Ledger

    name = "the artifact" if given.file == "-" else given.file
    artifact = documents.parse(documents.read(given.file), name, validate.INVALID)
    with Ledger() as ledger:
        return status_reply(
            participation.submit(ledger, credential(given) or "", artifact, opening.amounts(given.spent))
        )


@command(
    "synthesis dissent",
    argument("statement", metavar="TEXT", help="what you disagree with, and why"),
    CREDENTIAL,
    example="synthesis dissent 'Nobody has measured the lock' --credential CREDENTIAL",
    tool="synthesis",
)
def dissent(given: Namespace) -> Reply:
    """Put a disagreement on record. It goes with every submission."""
    from mandatemarshal.conventions import participation
    from mandatemarshal.ledger.database import Ledger

    with Ledger() as ledger:
        raised = participation.dissent(ledger, credential(given) or "", given.statement)
    return Reply(raised, lambda: f"Recorded as {raised.id}. Only you can withdraw it.")


@command(
    "synthesis withdraw",
    argument("dissent", metavar="DISSENT", help="the id of a dissent that you raised"),
    CREDENTIAL,
    example="synthesis withdraw D1 --credential CREDENTIAL",
    tool="synthesis",
)
def withdraw(given: Namespace) -> Reply:
    """Withdraw your own dissent. Its words stay on record."""
    from mandatemarshal.conventions import participation
    from mandatemarshal.ledger.database import Ledger

    with Ledger() as ledger:
        withdrawn = participation.withdraw(ledger, credential(given) or "", given.dissent)
    return Reply(withdrawn, lambda: f"{withdrawn.id} is withdrawn.")
