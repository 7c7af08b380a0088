"""The `synthesis` commands that work on files alone. They never open the ledger, so `audit` starts fast."""

import json
import sys
from argparse import Namespace

from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, REFUSED, USAGE, Reply, argument, command
from mandatemarshal.service import synthesis_files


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
    try:
        findings, notes = synthesis_files.audit(given.file, given.clock, given.packet)
    except (Refusal, OSError) as error:
        refusal = from_os_error(error) if isinstance(error, OSError) else error
        print(json.dumps({"valid": False, "error": str(refusal)}), file=sys.stderr)
        return Reply(None, str, USAGE)
    rows = (list(finding.values()) for finding in findings)
    return Reply(
        {"valid": not findings, "findings": findings, "notes": notes},
        lambda: "\n".join([output.table(rows) or "The record is valid.", *notes]),
        REFUSED if findings else DONE,
    )


@command("synthesis schema", example="synthesis schema")
def schema(_: Namespace) -> Reply:
    """Print the JSON Schema of a synthesis record."""
    return output.document(synthesis_files.schema())


@command("synthesis seal", argument("folder", metavar="DIR", help="the packet"), example="synthesis seal docs")
def seal(given: Namespace) -> Reply:
    """Print the digest of a folder's files, which `sha256sum` can confirm."""
    sealed = synthesis_files.seal(given.folder)
    return Reply(sealed, lambda: f"{sealed.packet_sha256}  files: {sealed.file_count}")
