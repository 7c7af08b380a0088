"""A receipt as a reply, with its form for people."""

from mandatemarshal.base import text
from mandatemarshal.cli.command import DONE, HELD, Reply
from mandatemarshal.service import run_views
from mandatemarshal.service.run_views import Receipt, short_name

_OUTPUT_LIMIT = 2000
Row = tuple[str, str]
"""A label and its text. One with no label is a line that a check printed."""


def reply(made: Receipt, *, held: bool = False) -> Reply:
    return Reply(made, lambda: words(made), HELD if held else DONE, lambda: brief(made))


def brief(made: Receipt, **more: object) -> Reply:
    """Return the reply for `--brief`, with any keys that the command adds to a receipt."""
    return Reply(run_views.brief(made) | more, lambda: _lines(made, [*_judgement(made), *_way_on(made)]))


def words(made: Receipt) -> str:
    return _lines(made, [*_subject(made), *_judgement(made), *_outcome(made), *_way_on(made)])


def _lines(made: Receipt, rows: list[Row]) -> str:
    short = short_name(made.run_id)
    heading = ("Run", f"{short} in {made.project_path}: {run_views.state(made.status, made.hold)}")
    lines = [
        f"{label:<10} {text.one_line(value)}" if label else f"{'':<10} | {text.printable(value.expandtabs())}"
        for label, value in (heading, *rows)
        if value
    ]
    return "\n".join(lines).replace(made.run_id, short)


def _subject(made: Receipt) -> list[Row]:
    """Return the rows that say what the run is about, and which checks passed."""
    rows = [("Objective", made.objective or ""), ("From", made.started_from or ""), ("Workspace", made.workspace or "")]
    if made.tree_id:
        on_base = f" on {made.base_commit[:10]}" if made.base_commit else ""
        rows.append(("Candidate", f"tree {made.tree_id[:10]}{on_base}"))
    for result in made.checks:
        if result.passed:
            rows.append(("Check", f"{result.command}: passed{result.tally and '; '}{result.tally}"))
        rows += [("Note", note) for note in result.notes]
    return rows


def _judgement(made: Receipt) -> list[Row]:
    """Return the rows of the failed checks with their output, the signals, the verdict and its findings."""
    rows = []
    for result in made.checks:
        if not result.passed:
            rows.append(("Check", f"{result.command}: {result.ending}{result.tally and '; '}{result.tally}"))
            rows += [("", line) for line in run_views.check_output(made, result, _OUTPUT_LIMIT).splitlines()]
    rows += [("Signal", f"{signal.kind}: {signal.message}") for signal in made.signals]
    if made.latest_verdict:
        rows.append(("Verdict", f"{made.latest_verdict} ({made.assurance}) {made.review_reason or ''}"))
    for finding in made.findings:
        ruling = (
            " (overruled)" if finding.overruled else " (disputed)" if finding.dispute and not finding.upheld else ""
        )
        rows.append((finding.id, f"{finding.severity}{ruling} {finding.reference}: {finding.message}"))
    return rows


def _outcome(made: Receipt) -> list[Row]:
    """Return the rows that say what was left unchecked, what it cost, and where the change went."""
    from mandatemarshal.service import narrative

    rows = [
        ("Unchecked", f"{fact.field}: {fact.subject}")
        for fact in made.evidence
        if fact.result == "unchecked" and made.fresh_pass_candidate_id
    ]
    if made.stray_paths:
        way_back = f"If you made those edits yourself: mandatemarshal run restore {made.run_id}"
        rows.append(("Sent back", f"{text.listed(made.stray_paths)}, outside the packet. {way_back}"))
    if made.routing:
        rows.append(
            ("Spent", f"{narrative.spending(made.usage)}; launches: {len(made.routing)}, fix rounds: {made.fix_rounds}")
        )
    if made.delivery and not made.hold:
        rows.append(("Delivered", narrative.delivered(made.delivery)))
    return [*rows, ("Note", made.note or "")]


def _way_on(made: Receipt) -> list[Row]:
    following = "mandatemarshal inbox" if made.status == "escalated" else made.next
    return [("Held", f"{made.hold.message} [{made.hold.code}]" if made.hold else ""), ("Next", following or "")]
