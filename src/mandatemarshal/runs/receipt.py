"""The receipt: what a run has established, for whoever asks. It is derived from the run's state alone."""

import os
from typing import Any

import msgspec

from mandatemarshal import __version__
from mandatemarshal.base import identity, text
from mandatemarshal.base.records import Hold, Lane, Record, Role, Route, Trust, Usage
from mandatemarshal.checks import running
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.signals import Signal
from mandatemarshal.ledger import trace
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import events, table
from mandatemarshal.runs.escalation import Question
from mandatemarshal.runs.review import Finding, Verdict
from mandatemarshal.runs.run import Delivery, Fact, LaunchRecord, Report, Run
from mandatemarshal.runs.verify.facts import account
from mandatemarshal.worktree.project import project_id

_BRIEF_KEYS = ("runId", "status", "latestVerdict", "findings", "signals", "hold", "next")
_BRIEF_OUTPUT = 1200
_OWNER_ANSWERS = (
    "Only the Owner answers that, in `mandatemarshal inbox`. Tell them, and go on with work that does not depend on it."
)


class RoleRouting(Record):
    """One role that ran. A requested model never stands in for an observed one (T2)."""

    role: Role
    host: str
    trust: Trust
    thread_id: str | None = None
    requested_model: str | None = None
    requested_effort: str | None = None
    observed_model: str | None = None
    observed_effort: str | None = None
    usage: Usage | None = None
    failure: str | None = None


class Receipt(Record, kw_only=True):
    schema_version: int
    run_id: str
    mode: str
    project_id: str
    project_path: str
    project_name: str
    mandatemarshal_version: str
    started_with_version: str | None = None
    started_at: str
    updated_at: str
    status: table.Status
    phase: table.Phase
    event_count: int
    trace_retention_days: int
    last_event_type: str
    objective: str | None = None
    lane: Lane | None = None
    started_from: str | None = None
    """What a run that works apart from the checkout began with, in words."""
    workspace: str | None = None
    delivery: Delivery | None = None
    candidate_id: str | None = None
    tree_id: str | None = None
    git_head: str | None = None
    base_commit: str | None = None
    base_tree_id: str | None = None
    parent_verified_candidate_id: str | None = None
    latest_implementer_thread_id: str | None = None
    latest_reviewer_thread_id: str | None = None
    latest_verdict: Verdict | None = None
    fresh_pass_candidate_id: str | None = None
    assurance: Trust | None = None
    review_reason: str | None = None
    residual_risk: str | None = None
    findings: list[Finding] = []
    """Those of the latest review that was answered."""
    fix_rounds: int
    checks: list[CheckResult] = []
    signals: list[Signal] = []
    evidence: list[Fact] = []
    implementer_report: Report | None = None
    escalations: list[Question] = []
    cautions: list[str] = []
    stray_paths: list[str] = []
    """What an implementer was told to undo, and `run restore` can bring back."""
    routing: list[RoleRouting]
    usage: Usage
    note: str | None = None
    hold: Hold | None = None
    next: str | None = None


def receipt(run: Run) -> Receipt:
    candidate, base = run.candidate, run.terms.base if run.terms else None
    answered = run.standing_fix or (run.review if run.review and run.review.verdict else None)
    latest = answered or run.latest_verdict
    return Receipt(
        schema_version=1,
        run_id=run.id,
        mode="skill-contract",
        project_id=project_id(run.worktree),
        project_path=run.worktree,
        project_name=os.path.basename(run.worktree),
        mandatemarshal_version=__version__,
        started_with_version=run.version if run.version != __version__ else None,
        started_at=run.started_at,
        updated_at=run.updated_at,
        status=table.status(run.phase),
        phase=run.phase,
        event_count=run.event_count,
        trace_retention_days=trace.RETENTION_DAYS,
        last_event_type=run.last_event,
        objective=run.objective,
        lane=run.lane,
        started_from=run.origin.words if run.origin else None,
        workspace=run.workspace if run.live else None,
        delivery=run.delivery,
        candidate_id=candidate.id if candidate else None,
        tree_id=candidate.tree if candidate else None,
        git_head=candidate.head if candidate else None,
        base_commit=base.commit if base else None,
        base_tree_id=base.tree if base else None,
        parent_verified_candidate_id=candidate.id if candidate and run.verified else None,
        latest_implementer_thread_id=run.implementer,
        latest_reviewer_thread_id=run.reviews[-1].thread if run.reviews else None,
        latest_verdict=answered.verdict if answered else None,
        fresh_pass_candidate_id=answered.candidate_id if answered and run.phase in ("passed", "completed") else None,
        assurance=answered.trust if answered else None,
        review_reason=(answered.reason or None) if answered else None,
        residual_risk=(answered.residual_risk or None) if answered else None,
        findings=latest.findings if latest else [],
        fix_rounds=run.fix_rounds,
        checks=run.checks,
        signals=run.signals,
        evidence=account(run),
        implementer_report=run.report,
        escalations=run.questions,
        cautions=run.cautions,
        stray_paths=sorted({path for stray in run.strays for path in stray.paths}),
        routing=[_routing(launch) for launch in run.launches],
        usage=run.usage,
        note=run.task.note if run.task else None,
        hold=hold(run),
        next=next_command(run),
    )


def as_json(made: Receipt) -> dict[str, Any]:
    return dict(msgspec.to_builtins(made))


def hold(run: Run) -> Hold | None:
    """Return why the run cannot complete as it stands, or why its change is not where it was asked for."""
    if run.delivery and run.delivery.diverted:
        return Hold("RUN_RECEIPT_DELIVERY_DIVERTED", run.delivery.diverted)
    if not run.live:
        return None
    if run.question:
        return Hold(run.question.code, run.question.escalation.decision_required)
    if run.hold:
        return run.hold
    if run.disputes_to_answer:
        refusal = events.ruling_required(run)
        return Hold(refusal.code, refusal.message)
    if run.round_spent and run.sent_back:
        faults = " ".join(breach.message for breach in run.sent_back)
        return Hold(run.sent_back[0].code, f"{faults} {events.correction(run)}".rstrip())
    if run.standing_fix and run.phase == "fix-required":
        refusal = events.correction_required(run, run.standing_fix)
        return Hold(refusal.code, refusal.message)
    return None


def next_command(run: Run) -> str | None:
    """Return the command that this process's caller may and should run now.

    There is none while what is needed is an edit, or for an agent while it is the Owner's answer.
    """
    step = _next_step(run) if run.live else None
    return step and f"mandatemarshal {step.format(id=run.id)}"


def _next_step(run: Run) -> str | None:
    if run.question:
        step = table.NEXT[run.phase]
        return (step.replace("|abort", "|fix|abort") if run.builds else step) if identity.is_owner() else None
    if _awaits_ruling(run):
        return "inbox" if identity.is_owner() else None
    if run.hold and run.hold.code == "BUDGET_EXCEEDED" and not identity.is_owner():
        return None
    if run.hold and run.hold.code == "RUN_RECEIPT_EARLIER_EDITS_LOST":
        return "run restore {id}"
    if run.builds:
        return "run resume {id}"
    base = run.terms.base.tree if run.terms else run.earlier_base
    if run.candidate and run.candidate.content == base and not run.review:
        return None
    if not run.is_led_by_parent:
        return None if _is_at_fault(run) else "run resume {id}"
    return _next_step_of_parent(run)


def _next_step_of_parent(run: Run) -> str | None:
    """Return the next step of a run that neither `work` nor `review` has been asked to drive."""
    step = table.NEXT[run.phase]
    if run.review and run.review.trust == "observed" and run.phase == "reviewing":
        return "run show {id}"
    if not step.endswith("parent-verified"):
        return step
    if not (run.packet or run.implementer or run.reviews):  # Nothing was delegated.
        return "review OBJECTIVE --brief" if run.candidate else None
    return "run verify {id}" if _checks_are_due(run) else step


def _is_at_fault(run: Run) -> bool:
    """Whether the candidate has to be corrected before it can go any further."""
    return not (run.question or run.hold) and bool(run.standing_fix or (run.round_spent and run.sent_back))


def _awaits_ruling(run: Run) -> bool:
    blocking = [finding for finding in run.standing_fix.findings if finding.blocks] if run.standing_fix else []
    return bool(run.disputes_to_answer) or (bool(blocking) and all(finding.awaits_ruling for finding in blocking))


def state(status: table.Status, held: Hold | None) -> str:
    """Return the one word by which every display for people calls a run's state."""
    return "held" if status == "active" and held else status


def check_output(made: Receipt, result: CheckResult, limit: int) -> str:
    """Return about `limit` characters of what a failed check printed. Empty if it passed, or the trace has expired."""
    printed = None if result.passed else running.output(made.run_id, result.command)
    return text.excerpt(printed.strip("\n"), limit) if printed else ""


def brief(made: Receipt) -> dict[str, Any]:
    """Return only what an agent acts on: a few of the receipt's keys, with failed checks' output in the hold."""
    whole = as_json(made)
    kept = {key: whole[key] for key in _BRIEF_KEYS if key in whole}
    failed = [result for result in made.checks if not result.passed]
    outputs = [check_output(made, result, _BRIEF_OUTPUT // len(failed)) for result in failed]
    if made.hold and any(outputs):
        kept["hold"]["output"] = "\n\n".join(filter(None, outputs))
    if made.status == "escalated" and made.next is None:
        kept["hold"]["message"] += f" {_OWNER_ANSWERS}"
    return kept


def history(ledger: Ledger, run: Run) -> dict[str, Any]:
    """Return the receipt with every event. Events are in the ledger, so they are always available and whole."""
    entries = []
    for sequence, entry in enumerate(ledger.history(run.id), 1):
        facts = {key: value for key, value in entry.facts.items() if key not in ("baseline", "refs")}
        if seen := facts.pop("candidate", None):
            facts |= {"candidateId": seen["id"], "treeId": seen["tree"]}
            facts |= {"gitHead": seen["head"]} if "head" in seen else {}
        if judgement := facts.pop("judgement", None):
            facts |= judgement
        header = {"schemaVersion": 1, "runId": run.id, "sequence": sequence, "timestamp": entry.at, "type": entry.type}
        entries.append(header | facts)
    return {
        "schemaVersion": 1,
        "runId": run.id,
        "retentionDays": trace.RETENTION_DAYS,
        "available": True,
        "partial": False,
        "receipt": as_json(receipt(run)),
        "events": entries,
    }


def _checks_are_due(run: Run) -> bool:
    wanted = run.packet is not None and any(item.kind == "command" for item in run.packet.verification)
    return not all(result.passed for result in run.checks) or (wanted and not run.checks)


def _routing(launch: LaunchRecord) -> RoleRouting:
    requested, observed = launch.requested or Route(), launch.observed or Route()
    return RoleRouting(
        *(launch.role, launch.host, launch.trust, launch.thread),
        *(requested.model, requested.effort, observed.model, observed.effort),
        *(launch.usage, launch.failure),
    )
