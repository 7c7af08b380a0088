"""`run ...`: looking at runs, which changes nothing."""

import os
import sys
from argparse import Namespace

from mandatemarshal.base import clock, documents, text
from mandatemarshal.cli import output, receipts
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.progress import marked
from mandatemarshal.cli.run_options import RUN_OR_LATEST
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import receipt, storage, table
from mandatemarshal.runs.run import Run


@command(
    "run list", argument("--limit", type=int, metavar="N", help="only the newest N"), example="run list --limit 10"
)
def listing(arguments: Namespace) -> Reply:
    """List the runs of all projects, newest first."""
    with Ledger() as ledger:
        runs = storage.newest_first(ledger, arguments.limit)
        if not output.for_person(arguments.json):
            return Reply(output.long_list("runs", map(receipt.receipt, runs), schemaVersion=1), str)
        rows = [_row(run) for run in runs]
    return Reply(rows, lambda: output.table(rows) or "No runs yet.")


def _row(run: Run) -> tuple[str, ...]:
    when, where = clock.local(run.updated_at), os.path.basename(run.worktree)
    return storage.short_name(run.id), when, table.status(run.phase), where, (run.objective or "")[:60]


@command("run show", RUN_OR_LATEST, example="run show .")
def show(arguments: Namespace) -> Reply:
    """Print a run's receipt, without looking at the worktree."""
    with Ledger() as ledger:
        return receipts.reply(storage.load(ledger, arguments.id))


@command("run history", RUN_OR_LATEST, example="run history .")
def history(arguments: Namespace) -> Reply:
    """Print everything that has happened in a run."""
    from mandatemarshal.runs import narrative

    with Ledger() as ledger:
        run = storage.load(ledger, arguments.id)
        lines = [f"{clock.local(at)}  {marked(narrative.tell(event))}" for at, event in storage.history(ledger, run.id)]
        return Reply(receipt.history(ledger, run), lambda: "\n".join(lines))


@command(
    "run diff",
    RUN_OR_LATEST,
    argument("--patch", action="store_true", help="print the bare patch, even when piped"),
    example="run diff . --patch",
)
def diff(arguments: Namespace) -> Reply:
    """Print the change under review: the worktree's while the run is active, else the run's last candidate."""
    from mandatemarshal.runs import change

    with Ledger() as ledger:
        files = change.files(ledger, storage.load(ledger, arguments.id))
    if arguments.patch or output.for_person(arguments.json):
        pieces = map(text.storable, change.as_patch(files))
        sys.stdout.writelines(map(text.printable, pieces) if sys.stdout.isatty() else pieces)
        return Reply(None, str)
    files.reverse()
    drained = (files.pop() for _ in range(len(files)))  # So that the patch is not held in both forms at once.
    described = (documents.map_text(file._asdict(), text.storable) for file in drained)
    return Reply(output.long_list("files", described), str)


@command(
    "run report",
    RUN_OR_LATEST,
    argument("--html", metavar="FILE", help="write a self-contained page here"),
    example="run report . --html report.html",
)
def report(arguments: Namespace) -> Reply:
    """Report a run: its timeline and receipt or, with --html, a page that adds the change and the evidence."""
    if arguments.html is None:
        told = history.handler(arguments)
        return told._replace(words=lambda: f"{told.words()}\n\n{show.handler(arguments).words()}")
    from mandatemarshal.runs.report import render

    with Ledger() as ledger:
        page = render(ledger, storage.load(ledger, arguments.id))
    with open(arguments.html, "w", encoding="utf-8") as file:
        file.write(page)
    return Reply({"htmlPath": arguments.html}, lambda: f"Wrote {arguments.html}.")
