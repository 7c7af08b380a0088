"""The `synthesis` commands that only read a convention."""

from argparse import Namespace
from pathlib import Path

from mandatemarshal.base import text
from mandatemarshal.cli import output
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.cli.synthesis_options import NEWEST, status_reply
from mandatemarshal.service import conventions
from mandatemarshal.service.caller import Caller


@command("synthesis status", NEWEST, example="synthesis status")
def status(caller: Caller, given: Namespace) -> Reply:
    """See where a convention stands, and who is awaited."""
    return status_reply(conventions.status(caller, given.id), held_if_blocked=False)


@command("synthesis list", example="synthesis list")
def list_conventions(caller: Caller, _: Namespace) -> Reply:
    """List this project's conventions, newest first."""
    rows = [(held.id, held.phase, held.charter.objective) for held in conventions.listing(caller)]
    listed = [dict(zip(("convention", "phase", "objective"), row, strict=True)) for row in rows]
    return Reply({"conventions": listed}, lambda: output.table(rows) or "No conventions.")


@command("synthesis export", NEWEST, example="synthesis export")
def export(caller: Caller, given: Namespace) -> Reply:
    """Print a convention as a synthesis record."""
    return output.document(conventions.as_record(caller, given.id))


@command(
    "synthesis report",
    NEWEST,
    argument("--markdown", metavar="FILE", help="write the decision record here"),
    argument("--html", metavar="FILE", help="write a self-contained page here"),
    example="synthesis report --markdown decision.md --html decision.html",
)
def report(caller: Caller, given: Namespace) -> Reply:
    """Report the candidate, the conflicts and every dissent in its own words.

    With no file it prints Markdown, also into a pipe; --json wraps it.
    """
    written = {}
    for form in ("markdown", "html"):
        if path := getattr(given, form):
            Path(path).write_text(conventions.report(caller, given.id, as_html=form == "html"), encoding="utf-8")
            written[f"{form}Path"] = text.storable(path)
    if written:
        return Reply(written, lambda: f"Wrote {' and '.join(written.values())}.")
    markdown = conventions.report(caller, given.id)
    if given.json:
        return Reply({"markdown": markdown}, str)
    print(markdown, end="", flush=True)
    return Reply(None, str)
