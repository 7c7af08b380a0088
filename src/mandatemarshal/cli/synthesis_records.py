"""The `synthesis` commands that only read."""

import json
import sys
from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, REFUSED, USAGE, Reply, argument, command
from mandatemarshal.cli.synthesis_options import NEWEST, status_reply


@command(
    "synthesis audit",
    argument("file", metavar="FILE", help="a synthesis record, or - for standard input"),
    argument("--clock", metavar="TIME", help="judge the deadline at this time, such as 2030-01-31T12:00:00Z, or `now`"),
    argument("--packet", metavar="DIR", help="check the record's digest against these files"),
    example="synthesis audit record.json --clock now",
)
def audit(given: Namespace) -> Reply:
    """Check a synthesis record.

    Exit 0 if it is valid, 1 with findings, 2 if it cannot be read.
    """
    from mandatemarshal.base import clock
    from mandatemarshal.conventions import audit, reading

    now = clock.stamp() if given.clock == "now" else given.clock
    try:
        findings = audit.audit(reading.load(given.file), now, given.packet)
    except (Refusal, OSError) as error:
        refusal = from_os_error(error) if isinstance(error, OSError) else error
        print(json.dumps({"valid": False, "error": str(refusal)}), file=sys.stderr)
        return Reply(None, str, USAGE)
    caveats = (
        (now is None, "The deadline was not judged; give --clock."),
        (given.packet is None, "The digest was not checked against files; give --packet."),
        (len(findings) == audit.FINDINGS_LIMIT, "There may be more findings than these."),
        (not findings, "A valid record proves nothing about behaviour at run time."),
    )
    notes = [note for applies, note in caveats if applies]
    return Reply(
        {"valid": not findings, "findings": [finding._asdict() for finding in findings], "notes": notes},
        lambda: "\n".join([output.table(findings) or "The record is valid.", *notes]),
        REFUSED if findings else DONE,
    )


@command("synthesis schema", example="synthesis schema")
def schema(_: Namespace) -> Reply:
    """Print the JSON Schema of a synthesis record."""
    from mandatemarshal.conventions import record_format

    return _as_json(record_format.json_schema())


@command("synthesis seal", argument("folder", metavar="DIR", help="the packet"), example="synthesis seal docs")
def seal(given: Namespace) -> Reply:
    """Print the digest of a folder's files, which `sha256sum` can confirm."""
    from mandatemarshal.conventions import sealing

    sealed = sealing.seal(given.folder)
    return Reply(sealed, lambda: f"{sealed.packet_sha256}  files: {sealed.file_count}")


@command("synthesis status", NEWEST, example="synthesis status")
def status(given: Namespace) -> Reply:
    """See where a convention stands, and who is awaited."""
    from mandatemarshal.conventions import participation
    from mandatemarshal.ledger.database import Ledger

    with Ledger() as ledger:
        return status_reply(participation.status(ledger, given.id), held_if_blocked=False)


@command("synthesis list", example="synthesis list")
def list_conventions(_: Namespace) -> Reply:
    """List this project's conventions, newest first."""
    from mandatemarshal.conventions import storage
    from mandatemarshal.ledger.database import Ledger
    from mandatemarshal.worktree.project import locate

    with Ledger() as ledger:
        rows = [(held.id, held.phase, held.charter.objective) for held in storage.of_project(ledger, locate(".").root)]
    listed = [dict(zip(("convention", "phase", "objective"), row, strict=True)) for row in rows]
    return Reply({"conventions": listed}, lambda: output.table(rows) or "No conventions.")


@command("synthesis export", NEWEST, example="synthesis export")
def export(given: Namespace) -> Reply:
    """Print a convention as a synthesis record."""
    from mandatemarshal.conventions import export, storage
    from mandatemarshal.ledger.database import Ledger

    with Ledger() as ledger:
        return _as_json(export.record(storage.load(ledger, given.id)))


@command(
    "synthesis report",
    NEWEST,
    argument("--markdown", metavar="FILE", help="write the decision record here"),
    argument("--html", metavar="FILE", help="write a self-contained page here"),
    example="synthesis report --markdown decision.md --html decision.html",
)
def report(given: Namespace) -> Reply:
    """Report the candidate, the conflicts and every dissent in its own words.

    With no file it prints Markdown, also into a pipe; --json wraps it.
    """
    from pathlib import Path

    from mandatemarshal.conventions import report as reports
    from mandatemarshal.conventions import storage
    from mandatemarshal.ledger.database import Ledger

    with Ledger() as ledger:
        convention = storage.load(ledger, given.id)
    written = {}
    for form, render in (("markdown", reports.markdown), ("html", reports.html)):
        if path := getattr(given, form):
            Path(path).write_text(render(convention), encoding="utf-8")
            written[f"{form}Path"] = text.storable(path)
    if written:
        return Reply(written, lambda: f"Wrote {' and '.join(written.values())}.")
    if given.json:
        return Reply({"markdown": reports.markdown(convention)}, str)
    print(reports.markdown(convention), end="", flush=True)
    return Reply(None, str)


def _as_json(document: object) -> Reply:
    return Reply(document, lambda: json.dumps(document, indent=2))
