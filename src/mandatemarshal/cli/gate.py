"""`gate` and `attest`: whether a commit is covered, and the Owner's ways past it."""

from argparse import Namespace

from mandatemarshal.base import clock
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.service import gate
from mandatemarshal.service.caller import Caller

_REVISION = argument("revision", nargs="?", default="HEAD", metavar="REV", help="a commit (default: HEAD)")
_SINCE = argument("--since", metavar="REV", help="trust this commit's history, in place of the target branch's")


@command(
    "gate check",
    _REVISION,
    _SINCE,
    argument("--to", metavar="BRANCH", help="judge it for this target branch; default: the nearest"),
    argument("--signers", metavar="FILE", help="go by attestations from these OpenSSH allowed signers, not the ledger"),
    argument("--markdown", action="store_true", help="print a summary for a pull request"),
    example="gate --since origin/main",
    tool="gate",
)
def check(caller: Caller, arguments: Namespace) -> Reply:
    """Say whether a commit is covered by review. Exits 3 if it is not.

    After a rebase, merge or squash that touched none of the reviewed files, it runs the checks again and carries the
    review over. It runs no check otherwise, and never contacts a remote.
    """
    question = arguments.revision, arguments.since, arguments.signers, arguments.to
    if arguments.markdown:
        answer, markdown = gate.summarize(caller, *question)
        print(markdown)
        return Reply(None, str, DONE if answer.covered else HELD)
    answer = gate.check(caller, *question)
    return Reply(answer, lambda: _in_words(answer), DONE if answer.covered else HELD)


@command(
    "gate allow", argument("pattern", help="a shell pattern for branch names"), example="gate allow 'wip/*'", owner=True
)
def allow(caller: Caller, arguments: Namespace) -> Reply:
    """Let work-in-progress branches take unreviewed pushes.

    What is pushed there earns no trust: it needs a review before it goes anywhere else, or into a pull request that is
    not a draft. A target branch is never such a branch.
    """
    allowed = gate.allow(caller, arguments.pattern)
    return Reply(allowed, lambda: f"Branches that match {allowed.pattern} now take unreviewed pushes.")


@command(
    "gate waive",
    _REVISION,
    argument("--note", required=True, metavar="TEXT", help="why, for the record"),
    example="gate waive --note 'Production is down'",
    owner=True,
)
def waive(caller: Caller, arguments: Namespace) -> Reply:
    """Let one commit go out without a review.

    It covers that commit and no other: not an amended one, and not one made on top of it.
    """
    waiver = gate.waive(caller, arguments.revision, arguments.note)
    words = f"{waiver.commit[:12]} may go out unreviewed. Each use is in `mandatemarshal gate log`."
    return Reply(waiver, lambda: words)


@command(
    "gate withdraw",
    argument("name", metavar="PATTERN|REV", help="an allowance's pattern, or a waived commit"),
    example="gate withdraw 'wip/*'",
    owner=True,
)
def withdraw(caller: Caller, arguments: Namespace) -> Reply:
    """End an allowance or a waiver."""
    gate.withdraw(caller, arguments.name)
    return Reply({"withdrawn": arguments.name}, lambda: f"Withdrew {arguments.name}.")


@command("gate list", example="gate list")
def list_exemptions(caller: Caller, _: Namespace) -> Reply:
    """Show this project's allowances and waivers."""
    allowances, waivers = gate.list_exemptions(caller)
    rows = [("allowed", allowance.pattern, clock.local(allowance.at), "") for allowance in allowances]
    rows += [("waived", waiver.commit[:12], clock.local(waiver.at), waiver.note) for waiver in waivers]
    return Reply({"allowances": allowances, "waivers": waivers}, lambda: output.table(rows) or "Nothing is exempt.")


@command("gate log", example="gate log")
def log(caller: Caller, _: Namespace) -> Reply:
    """Show the gate's record: every PASS, carry, allowance and waiver, and all that went out unreviewed."""
    entries = gate.log(caller)

    def words() -> str:
        rows = []
        for entry in entries:
            facts = (
                f"{name} {value[:12] if name in ('commit', 'tree', 'base') else value}"
                for name, value in entry.facts.items()
            )
            rows.append((clock.local(entry.at), entry.type, ", ".join(facts)))
        return output.table(rows) or "Nothing has happened at the gate yet."

    return Reply({"events": [{"at": entry.at, "type": entry.type, **entry.facts} for entry in entries]}, words)


@command(
    "gate pre-push",
    argument("remote", help="the remote's name, or its URL if it has none"),
    argument("url", help="the remote's URL"),
    argument("--owner-too", action="store_true", help="hold the Owner's own pushes as well"),
    example="gate pre-push origin git@example.com:team/app.git",
)
def pre_push(arguments: Namespace) -> Reply:
    """Answer git's pre-push hook, which `install git` sets up. It reads the refs from standard input."""
    from mandatemarshal.hooks import prepush

    prepush.answer(arguments.remote, owner_too=arguments.owner_too)
    return Reply(None, str)


def _in_words(answer: gate.Coverage) -> str:
    if answer.hold:
        return f"Held: {answer.commit[:12]} is not covered.\n{answer.hold.code}: {answer.hold.message}"
    meaning = answer.meaning(answer.target)
    details = [f"  run {run}" for run in answer.runs] + [f"  signed by {signer}" for signer in answer.signers]
    details += [answer.note] if answer.note else []
    return "\n".join([f"Covered: {answer.commit[:12]} {meaning}.", *details])


@command(
    "attest",
    _REVISION,
    _SINCE,
    argument("--key", required=True, metavar="FILE", help="an SSH private key, or the public half of one in ssh-agent"),
    example="attest --key ~/.ssh/id_ed25519",
    owner=True,
)
def attest(caller: Caller, arguments: Namespace) -> Reply:
    """Sign what covers a commit into git notes, for `gate --signers` to check on another machine.

    The note is an in-toto Statement about the commit's tree, so it holds through an amend or a squash that keeps it.
    """
    made = gate.attest(caller, arguments.key, arguments.revision, arguments.since)
    return Reply(
        made._asdict(), lambda: f"Attested {made.commit[:12]}. Publish the note with `git push origin {made.ref}`."
    )
