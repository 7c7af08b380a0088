"""`attest`."""

import os
from argparse import Namespace

from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.gate import REVISION, SINCE
from mandatemarshal.gate import attestation, decision, notes
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import locate


@command(
    "attest",
    REVISION,
    SINCE,
    argument("--key", required=True, metavar="FILE", help="an SSH private key, or the public half of one in ssh-agent"),
    example="attest --key ~/.ssh/id_ed25519",
    owner=True,
)
def attest(arguments: Namespace) -> Reply:
    """Sign what covers a commit into git notes, for `gate --signers` to check on another machine.

    The note is an in-toto Statement about the commit's tree, so it holds through an amend or a squash that keeps it.
    """
    with Ledger() as ledger:
        decided = decision.check(ledger, locate(os.getcwd()), arguments.revision, arguments.since, checking="as-caller")
        made = attestation.attest(decided, arguments.key)
    commit = decided.span.head
    return Reply(
        {"commit": commit, "how": decided.how, "ref": notes.REF, "statement": made},
        lambda: f"Attested {commit[:12]}. Publish the note with `git push origin {notes.REF}`.",
    )
