"""A run's report: its change with the findings on their lines, its evidence by how each fact is known, its timeline."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mandatemarshal.base import clock, pages, redaction
from mandatemarshal.base.errors import Refusal
from mandatemarshal.checks import running, signals
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import change, narrative, receipt, storage
from mandatemarshal.runs.review import Finding
from mandatemarshal.runs.run import Run
from mandatemarshal.worktree.diff import FileDiff

ROWS_LIMIT = 20_000
"""Lines of the change on one page. Files with findings come first, and `run diff` has the rest."""


class DiffRow(NamedTuple):
    kind: Literal["hunk", "added", "removed", "same"]
    number: int | None
    """In the candidate's file."""
    words: str
    findings: list[Finding]


class Sheet(NamedTuple):
    file: FileDiff
    rows: list[DiffRow]
    findings: list[Finding]
    """About the file, but on no line that is shown."""


def render(ledger: Ledger, run: Run) -> str:
    present = [review for review in run.reviews if run.candidate and review.candidate_id == run.candidate.id]
    try:
        files, missing = change.files(ledger, run, as_recorded=True), None
    except Refusal as refusal:  # The worktree is gone, or the snapshots were collected. The rest is in the ledger.
        files, missing = [], refusal.cause
    sheets, unplaced = lay_out(
        change.without_secrets(files, redaction.Secrets.around(run.worktree)),
        [finding for review in present for finding in review.findings],
    )
    return pages.render(
        "mandatemarshal.runs",
        "run.html",
        receipt=receipt.receipt(run),
        reviews=[review for review in run.reviews if review.verdict],
        sheets=sheets,
        unplaced=unplaced,
        missing=missing,
        printed={result.command: running.output(run.id, result.command) for result in run.checks},
        signals=[(signal, signals.excerpt(run.id, signal)) for signal in run.signals],
        launches=[(launch.trust, narrative.performance(launch)) for launch in run.launches],
        spent=narrative.spending(run.usage) if run.launches else None,
        timeline=[
            (clock.local(at), event.by, narrative.tell(event, run)) for at, event in storage.history(ledger, run.id)
        ],
    )


def lay_out(
    files: list[FileDiff], findings: list[Finding], room: int = ROWS_LIMIT
) -> tuple[list[Sheet], list[Finding]]:
    """Return each file's rows and findings, within `room` rows, and the findings that name no such file."""
    paths = {file.path for file in files}
    placed: dict[str, dict[int, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    unplaced = []
    for finding in findings:
        found = re.fullmatch(r"(?:\./)?(.*?)(?:(?::|#L)([0-9]{1,9})\b.*)?", finding.reference.strip("` "), re.DOTALL)
        if found and found[1] in paths:
            placed[found[1]][int(found[2] or 0)].append(finding)
        else:
            unplaced.append(finding)
    sheets = []
    for file in sorted(files, key=lambda file: file.path not in placed):
        by_line, size = placed.get(file.path, {}), file.patch.count("\n")
        rows = list(_rows(file.patch, by_line)) if size <= room else []
        room -= len(rows)
        sheets.append(Sheet(file, rows, [finding for rest in by_line.values() for finding in rest]))
    return sheets, unplaced


def _rows(patch: str, by_line: dict[int, list[Finding]]) -> Iterator[DiffRow]:
    """The rows of a patch. Each takes its findings out of `by_line`."""
    number = None
    for line in patch.split("\n")[:-1]:
        if hunk := re.match(r"@@ -\S+ \+([0-9]+)", line):
            number = int(hunk[1])
            yield DiffRow("hunk", None, line, [])
        elif line.startswith("-") and number is not None:
            yield DiffRow("removed", None, line, [])
        elif line.startswith(("+", " ")) and number is not None:
            yield DiffRow("added" if line[0] == "+" else "same", number, line, by_line.pop(number, []))
            number += 1
        elif line.startswith(("\\", "old mode", "new mode", "new file", "deleted file")):
            yield DiffRow("hunk", None, line, [])
