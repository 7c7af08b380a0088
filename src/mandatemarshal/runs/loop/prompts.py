"""Each role's prompt: its charter, then the facts of this run. Whatever an agent or a file said sits in a fence."""

import json
from typing import get_args

import msgspec

from mandatemarshal.base import text
from mandatemarshal.checks import running, signals
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.hosts.charters import charter
from mandatemarshal.rules.rule import describe
from mandatemarshal.runs import escalation
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import review_input
from mandatemarshal.runs.loop.review_input import ReviewInput
from mandatemarshal.runs.packet import Trigger
from mandatemarshal.runs.review import Finding, Remark
from mandatemarshal.runs.run import Run
from mandatemarshal.runs.verify import checks, facts

_NO_OBJECTIVE = "None was stated. Work out what the change means to do, and judge whether it does that safely."
_OVERRULED = "If one of these repeats a finding that the Owner overruled, leave the code as it is, and dispute it."
_EXCERPT_LIMIT = 2000
_IN_A_WORKSPACE = (
    "Your working folder is a private copy of the project. Write in no other checkout of it, even if the task names a"
    " path there. Only files that git does not ignore are checked and delivered, as one change: commits, tags and"
    " branches stay here."
)


def for_planner(handle: RunHandle) -> str:
    return _document(
        charter("planner"),
        *_orders(handle),
        ("Triggers for the complex lane", ", ".join(get_args(Trigger))),
        ("Checks that will run anyway", _block([spec.command for spec in checks.required(handle)])),
        ("What is still to be put right", _findings(to_mend(handle.run))),
    )


def for_implementer(handle: RunHandle, findings: list[Remark]) -> str:
    run = handle.run
    has_work = run.launches_of("implementer") or (run.origin and run.origin.seeded)
    earlier = "An earlier implementer's work is in your working folder. Go on from it." if has_work else ""
    overruled = any(finding.overruled for finding in run.findings)
    return _document(
        charter("implementer"),
        *_orders(handle),
        ("Checks that must pass", _block([spec.command for spec in checks.required(handle)])),
        ("Where you work", _IN_A_WORKSPACE if run.origin else ""),
        ("Where things stand", earlier),
        ("What you must put right", _findings(findings) + (f"\n\n{_OVERRULED}" if findings and overruled else "")),
    )


def for_reviewer(handle: RunHandle, shown: ReviewInput, diff_path: str) -> str:
    """Return the reviewer's prompt, which has none of the implementer's words or context (R4)."""
    run = handle.run
    ran = [line for result in run.checks for line in _check_lines(result)]
    yours = [f"{fact.field}: {fact.subject}" for fact in facts.account(run) if fact.result == "unchecked"]
    earlier: list[Remark] = [finding for finding in run.findings if finding.is_open]
    delta = "" if shown.delta is None else review_input.present(shown.delta, review_input.PASTE_LIMIT // 4)
    where = (
        "Your working folder is a frozen copy of the whole project with the change applied. It has no git history and"
        f" no ignored files. The diff file, with the complete change, is {diff_path}."
    )
    published = "These lines are gone from the final files, but a push publishes them. A secret here is blocking."
    return _document(
        charter("reviewer"),
        *_orders(handle, for_reviewer=True),
        ("Checks that were run on exactly these bytes", _block(ran) or "None. Nothing shows that this code runs."),
        ("Signals: measured facts about the tests. Settle each against the objective", _signals(run)),
        ("Checks that failed in an earlier round: judge whether what made them pass is a real fix", _mended(shown)),
        ("What no program has verified, so that you must, as far as the code shows", _block(yours)),
        ("Warnings from the packet's own checks", _block([warning.message for warning in run.warnings])),
        (
            "Earlier reviewers' findings: say whether each is settled, then review the whole",
            _findings(earlier),
        ),
        ("Faults that were set aside, not mended: judge whether they still matter", _block(run.cautions)),
        ("What changed since the last review", delta),
        ("This change passed before a rebase. Start with the files where the two now overlap", _block(shown.focus)),
        ("The change", f"{where}\n\n{review_input.present(shown.files)}"),
        ("Only in intermediate commits", shown.passing and f"{published}\n\n{_clipped(shown.passing)}"),
        ("Now", "That is the end of the data. Review it as the first section says, and answer with the JSON object."),
    )


def to_mend(run: Run) -> list[Remark]:
    """Return what the next implementer must put right: the latest FIX, and whatever verification has found since."""
    fix = run.standing_fix or run.latest_verdict
    remarks: list[Remark] = [f for f in fix.findings if f.overruled is None] if fix and fix.verdict == "FIX" else []
    for breach in run.sent_back:
        printed = running.output(run.id, breach.reference)
        remarks.append(Remark("blocking", breach.reference, breach.message + (f"\n{printed}" if printed else "")))
    return remarks


def _orders(handle: RunHandle, *, for_reviewer: bool = False) -> list[tuple[str, str]]:
    run = handle.run
    fields = msgspec.to_builtins(run.packet)
    if run.packet and run.packet.objective.outcome.strip() == run.objective:
        fields["objective"]["outcome"] = "The objective above."
    packet = json.dumps(fields, indent=1, ensure_ascii=False)
    decisions = []
    for question in run.questions:
        private = for_reviewer and question.code == escalation.BLOCKED  # It is in the implementer's words (R4).
        asked = "An implementer was blocked." if private else text.one_line(question.escalation.decision_required)
        if question.decision:
            answer = "did not allow it, and sent it back" if question.decision == "fix" else "said to continue"
            decisions.append(f"Asked: {asked}\nThe Owner {answer}: {question.note}")
    for finding in run.findings:
        if note := finding.overruled or finding.upheld:
            ruling = "overruled it, so it is not to be raised again" if finding.overruled else "upheld it"
            decisions.append(f"Finding {finding.id}: {text.one_line(finding.message)}\nThe Owner {ruling}: {note}")
    return [
        ("Objective", text.fenced(run.objective) if run.objective else _NO_OBJECTIVE),
        ("Packet", text.fenced(packet, "json") if run.packet else ""),
        ("The Owner's rules", _block([describe(rule) for rule in handle.in_force.rules])),
        ("The Owner's decisions, for this run only", _block(decisions)),
    ]


def _check_lines(result: CheckResult) -> list[str]:
    counts = f"; {result.tally}" if result.tally else ""
    return [f"{result.command}: {result.ending}{counts}", *(f"  {note}" for note in (*result.notes, *result.limits))]


def _signals(run: Run) -> str:
    """Word each signal, with the last lines of the test run that raised it."""
    blocks = []
    for signal in run.signals:
        printed = signals.excerpt(run.id, signal)
        shown = f"\n\nWhat that run printed:\n{text.excerpt(printed, _EXCERPT_LIMIT)}" if printed else ""
        blocks.append(text.fenced(f"{signal.kind}: {signal.message}{shown}"))
    return "\n\n".join(blocks)


def _mended(shown: ReviewInput) -> str:
    limit = review_input.PASTE_LIMIT // 4 // max(1, len(shown.mended))
    return "\n\n".join(
        f"{_block(commands)}\n\nWhat changed since the failure:\n\n{review_input.present(files, limit)}"
        for commands, files in shown.mended
    )


def _findings(remarks: list[Remark]) -> str:
    ids = [f"{remark.id} " if isinstance(remark, Finding) else "" for remark in remarks]
    return _block([f"{id}[{r.severity}] {r.reference}: {r.message}" for id, r in zip(ids, remarks, strict=True)])


def _clipped(lines: str, limit: int = review_input.PASTE_LIMIT // 4) -> str:
    return text.fenced(lines[:limit]) + ("\n\nThe rest is at the end of the diff file." if len(lines) > limit else "")


def _block(lines: list[str]) -> str:
    return text.fenced("\n".join(lines)) if lines else ""


def _document(opening: str, *sections: tuple[str, str]) -> str:
    return "\n\n".join([opening, *(f"# {title}\n\n{body}" for title, body in sections if body)]) + "\n"
