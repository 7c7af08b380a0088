"""A receipt as a reply, with its form for people."""

from mandatemarshal.base import text
from mandatemarshal.cli.command import DONE, HELD, Reply
from mandatemarshal.service.run_views import Receipt, short_name

_STATES = {"verified": "verified", "reviewing": "in review", "passed": "passed"}


def reply(made: Receipt, *, held: bool = False) -> Reply:
    return Reply(made, lambda: words(made), HELD if held else DONE)


def words(made: Receipt) -> str:
    from mandatemarshal.service import narrative

    short = short_name(made.run_id)
    state = made.status if made.status != "active" else "held" if made.hold else _STATES.get(made.phase, "open")
    rows = [("Run", f"{short} in {made.project_path}: {state}"), ("Objective", made.objective or "")]
    rows += [("From", made.started_from or ""), ("Workspace", made.workspace or "")]
    if made.tree_id:
        rows.append(
            ("Candidate", f"tree {made.tree_id[:10]}" + (f" on {made.base_commit[:10]}" if made.base_commit else ""))
        )
    for result in made.checks:
        counts = f"; {result.tally}" if result.tally else ""
        rows.append(("Check", f"{result.command}: {'passed' if result.passed else result.ending}{counts}"))
        rows += [("Note", note) for note in result.notes]
    rows += [("Signal", f"{signal.kind}: {signal.message}") for signal in made.signals]
    if made.latest_verdict:
        rows.append(("Verdict", f"{made.latest_verdict} ({made.assurance}) {made.review_reason or ''}"))
    for finding in made.findings:
        ruling = (
            " (overruled)" if finding.overruled else " (disputed)" if finding.dispute and not finding.upheld else ""
        )
        rows.append((finding.id, f"{finding.severity}{ruling} {finding.reference}: {finding.message}"))
    rows += [
        ("Unchecked", f"{fact.field}: {fact.subject}")
        for fact in made.evidence
        if fact.result == "unchecked" and made.fresh_pass_candidate_id
    ]
    if made.stray_paths:
        way_back = f"If you made those edits yourself: mandatemarshal run restore {short}"
        rows.append(("Sent back", f"{text.listed(made.stray_paths)}, outside the packet. {way_back}"))
    if made.routing:
        rows.append(
            ("Spent", f"{narrative.spending(made.usage)}; launches: {len(made.routing)}, fix rounds: {made.fix_rounds}")
        )
    if made.delivery and not made.hold:
        undo = "" if made.delivery.commit else f". To undo that: mandatemarshal run restore {short}"
        rows.append(("Delivered", narrative.delivered(made.delivery) + undo))
    rows.append(("Note", made.note or ""))
    if made.hold:
        rows.append(("Held", f"{made.hold.message} [{made.hold.code}]"))
    following = "mandatemarshal inbox" if made.status == "escalated" else made.next
    rows.append(("Next", following or ""))
    return "\n".join(
        f"{label:<10} {text.one_line(value).replace(made.run_id, short)}" for label, value in rows if value
    )
