"""`run ...`: looking at runs, which changes nothing."""

import sys
from argparse import Namespace

from mandatemarshal.base import clock, documents, text
from mandatemarshal.cli import output, receipts
from mandatemarshal.cli.command import BRIEF, RUN_OR_LATEST, Reply, argument, command
from mandatemarshal.cli.progress import marked
from mandatemarshal.service import run_views
from mandatemarshal.service.caller import Caller

_TITLE_WIDTH = 60


@command(
    "run list",
    argument("--limit", type=int, metavar="N", help="only the newest N"),
    BRIEF,
    example="run list --limit 10",
)
def listing(caller: Caller, arguments: Namespace) -> Reply:
    """List the runs of all projects, newest first."""
    listed = run_views.listing(caller, arguments.limit)
    if not output.for_person(arguments.json):
        shown = map(run_views.brief, listed) if arguments.brief else listed
        return Reply(output.long_list("runs", shown, schemaVersion=1), str)
    rows = [_row(receipt) for receipt in listed]
    return Reply(rows, lambda: output.table(rows) or "No runs yet.")


def _row(receipt: run_views.Receipt) -> tuple[str, ...]:
    name, when = run_views.short_name(receipt.run_id), clock.local(receipt.updated_at)
    title = (receipt.objective or "").partition("\n")[0]
    return (
        name,
        when,
        run_views.state(receipt.status, receipt.hold),
        receipt.project_name,
        title if len(title) <= _TITLE_WIDTH else f"{title[: _TITLE_WIDTH - 1]}…",
    )


@command("run show", RUN_OR_LATEST, BRIEF, example="run show .")
def show(caller: Caller, arguments: Namespace) -> Reply:
    """Print a run's receipt, without looking at the worktree."""
    return receipts.reply(run_views.show(caller, arguments.id))


@command("run history", RUN_OR_LATEST, BRIEF, example="run history .")
def history(caller: Caller, arguments: Namespace) -> Reply:
    """Print everything that has happened in a run."""
    document, lines = run_views.history(caller, arguments.id)
    told = Reply(document, lambda: "\n".join(f"{clock.local(at)}  {marked(line)}" for at, line in lines))
    return told._replace(brief=lambda: receipts.brief(run_views.show(caller, arguments.id)))


@command(
    "run diff",
    RUN_OR_LATEST,
    argument("--patch", action="store_true", help="print the bare patch, even when piped"),
    example="run diff . --patch",
)
def diff(caller: Caller, arguments: Namespace) -> Reply:
    """Print the change under review: the worktree's while the run is active, else the run's last candidate."""
    if arguments.patch or output.for_person(arguments.json):
        pieces = map(text.storable, run_views.patch(caller, arguments.id))
        sys.stdout.writelines(map(text.printable, pieces) if sys.stdout.isatty() else pieces)
        return Reply(None, str)
    files = run_views.diff(caller, arguments.id)
    files.reverse()
    drained = (files.pop() for _ in range(len(files)))  # So that the patch is not held in both forms at once.
    described = (documents.map_text(file._asdict(), text.storable) for file in drained)
    return Reply(output.long_list("files", described), str)


@command(
    "run report",
    RUN_OR_LATEST,
    argument("--html", metavar="FILE", help="write a self-contained page here"),
    BRIEF,
    example="run report . --html report.html",
)
def report(caller: Caller, arguments: Namespace) -> Reply:
    """Report a run: its timeline and receipt or, with --html, a page that adds the change and the evidence."""
    if arguments.html is None:
        told = history.run(arguments)
        return told._replace(words=lambda: f"{told.words()}\n\n{show.run(arguments).words()}")
    page = run_views.report_page(caller, arguments.id)
    with open(arguments.html, "w", encoding="utf-8") as file:
        file.write(page)
    return Reply({"htmlPath": arguments.html}, lambda: f"Wrote {arguments.html}.")
