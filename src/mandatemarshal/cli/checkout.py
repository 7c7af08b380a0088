"""`run apply` and `run restore`."""

from argparse import Namespace

from mandatemarshal.base import clock, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output, receipts
from mandatemarshal.cli.command import BRIEF, RUN_OR_LATEST, Reply, argument, command
from mandatemarshal.service import checkout
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.run_views import as_json


@command("run apply", RUN_OR_LATEST, BRIEF, example="run apply .")
def apply(caller: Caller, arguments: Namespace) -> Reply:
    """Bring a run's present change into the checkout, passed or not.

    It is merged with your own edits, whole or not at all. `run restore` undoes it.
    """
    made, paths = checkout.apply(caller, arguments.id)
    line = f"{'Applied':<10} {text.one_line(text.listed(paths)) or 'nothing: the checkout has the change already'}"
    whole = as_json(made) | {"applied": paths}
    return Reply(whole, lambda: f"{line}\n{receipts.words(made)}", brief=lambda: receipts.brief(made, applied=paths))


@command(
    "run restore",
    RUN_OR_LATEST,
    argument("paths", nargs="*", metavar="PATH", help="bring back only these files or folders"),
    argument("--list", action="store_true", help="show the backups, and change nothing"),
    argument("--backup", metavar="ID", help="bring back the files as this backup has them"),
    argument("--discard", action="store_true", help="give up edits that an implementer wiped (Owner only)"),
    BRIEF,
    example="run restore .",
    tool="run_restore",
)
def restore(caller: Caller, arguments: Namespace) -> Reply:
    """Bring back what a delivery, an implementer or a session replaced.

    Files get their exact bytes and modes again. What they replace is backed up first.
    """
    if arguments.discard and (arguments.paths or arguments.backup or arguments.list):
        raise Refusal("ARGUMENT_INVALID", "--discard gives up all the lost edits, and takes no other option")
    if arguments.list:
        kept = checkout.kept_files(caller, arguments.id)
        rows = [(each.id, clock.local(each.at), f"before {each.before}", text.listed(each.paths)) for each in kept]
        return Reply({"backups": kept}, lambda: output.table(rows) or "No kept file is missing or changed.")
    found = checkout.restore(caller, arguments.id, arguments.paths, backup=arguments.backup, discard=arguments.discard)
    label = "discarded" if arguments.discard else "restored"
    lines = [f"{label.capitalize():<10} {text.one_line(text.listed(found.paths))}"]
    if found.conflicts:
        lines.append(f"{'Conflicts':<10} {text.one_line(text.listed(found.conflicts))}")
    if not arguments.discard:
        lines.append(f"{'Kept':<10} what this replaced: see mandatemarshal run restore --list")
    if found.receipt and found.receipt.next:
        lines.append(receipts.words(found.receipt))
    reply = Reply(found.as_json(label), lambda: "\n".join(lines))
    if (made := found.receipt) is None:
        return reply
    files = found._replace(receipt=None).as_json(label)
    return reply._replace(brief=lambda: reply._replace(data=receipts.brief(made, **files).data))
