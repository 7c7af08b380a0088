"""The implementing step: launches an implementer, and records what it left, however it ended."""

from typing import Any

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Record
from mandatemarshal.runs import authorship, escalation, events, storage
from mandatemarshal.runs.escalation import Conflict
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import prompts, screening
from mandatemarshal.runs.loop.launcher import Launcher, new_thread
from mandatemarshal.runs.packet import Trigger
from mandatemarshal.runs.run import Attempt, Baseline, Breach, Report, Run
from mandatemarshal.runs.verify import commands, ownership, verification, verifiers
from mandatemarshal.workspaces.setup_commands import SetupFailed


class Dispute(Record):
    finding_id: str
    evidence: str


class ImplementerAnswer(Report):
    """The implementer's report."""

    complexity_trigger: Trigger | None = None
    disputes: list[Dispute] = []


def implement(launcher: Launcher) -> None:
    handle, run = launcher.handle, launcher.handle.run
    assert run.lane, "an incomplete packet never reaches an implementer (R8)"
    is_first = (
        run.implementer is None
        if run.origin
        else not (run.launches_of("implementer") or (run.baseline and run.baseline.left))
    )
    if not (is_first or run.owners_objection or verification.screen(handle)):
        return
    got_nowhere = screening.lack_of_progress(handle)
    if got_nowhere and run.attempt and run.attempt.is_retry:
        screening.stop(handle, got_nowhere)
        return
    if not (launcher.admit(run.lane, "fresh-reviewer") and has_workplace(handle)):
        return
    findings, before = prompts.to_mend(run), handle.candidate.content
    prompt = prompts.for_implementer(handle, findings)
    baseline = _baseline(handle) if is_first and run.origin is None else None
    refs = authorship.refs(handle.working_store, handle.candidate)
    authorship.keep_trees(handle.store, run.id, refs.tree)
    attempt = Attempt(before, bool(got_nowhere), launcher.stopped(run.lane), len(handle.run.launches))
    handle.record(events.ImplementerStarted(new_thread(run.lane), baseline, refs, attempt))
    handle.was_rebuilt = False
    result = launcher.launch(run.lane, prompt, ImplementerAnswer, findings=findings)
    handle.observe()
    report = result.answer and _bounded(result.answer)
    happened: list[events.Event] = []
    if result.commands is not None:
        happened.append(commands.judge_commands(handle, result.commands, "observed"))
    elif admitted := _admitted_commands(result.raw):
        happened.append(commands.judge_commands(handle, admitted, "reported"))
    happened.append(_ended(handle, report, _moved_refs(handle)))
    if result.hold:
        happened.append(events.RunHeld(result.hold))
    elif result.denied and handle.candidate.content == before:
        happened.append(events.RunHeld(_edits_denied(launcher.host.name, result.denied)))
    elif result.answer and report:
        happened += _consequences(run, result.answer, report)
    handle.record(*happened)
    if result.hold:
        verification.screen(handle)  # What it broke before it failed goes to the Owner now, ahead of any abort.


def has_workplace(handle: RunHandle) -> bool:
    """Make the run's workspace ready, if it is to have one. If that fails, hold the run and return False."""
    if handle.run.destination is None:
        return True
    try:
        handle.ready_workspace()
    except Refusal as refusal:
        if isinstance(refusal, SetupFailed) and handle.run.implementer:
            return True  # An earlier implementer broke it, and the next one is to mend it.
        handle.hold(Hold(refusal.code, text.sentence(refusal.message)))
        return False
    return True


def _edits_denied(host: str, denied: list[str]) -> Hold:
    """Return the hold for an implementer whose host let it change nothing. Another would fare no better (E1)."""
    what = text.one_line(text.excerpt(text.listed(list(dict.fromkeys(denied))), 400))
    return Hold(
        "HOST_DENIED_EDITS",
        f"The implementer changed nothing, and {host} refused its edits: {what}. "
        f"The Owner can allow them in {host}'s settings or hooks, or make that change by hand.",
    )


def end_interrupted(handle: RunHandle, *, at_once: bool) -> None:
    """Record the end of an implementer that was stopped. After a kill, anyone may have edited the checkout."""
    count_killed_launch(handle)
    misconduct = _moved_refs(handle)
    packet = handle.run.packet
    if not (at_once or handle.run.origin) and packet and (strays := packet.unowned(verifiers.written(handle))):
        misconduct.append(ownership.unattributed(strays))
    handle.record(_ended(handle, None, misconduct))


def count_killed_launch(handle: RunHandle) -> None:
    """Record the launch of an implementer whose launcher was killed before it could."""
    run, attempt = handle.run, handle.run.attempt
    if run.implementer_is_at_work and attempt and attempt.if_killed and len(run.launches) == attempt.launches_before:
        handle.record(events.RoleLaunched(attempt.if_killed))


def _ended(handle: RunHandle, report: Report | None, misconduct: list[Breach]) -> events.ImplementerEnded:
    """Return the event for an implementer's end, after keeping the tree that later edits are compared with."""
    authorship.keep_trees(handle.store, handle.run.id, handle.candidate.content)
    return events.ImplementerEnded(report, misconduct)


def _baseline(handle: RunHandle) -> Baseline:
    last = storage.last_ended(handle.ledger, handle.run.worktree)
    inherited = bool(last and last.candidate and last.candidate.id == handle.candidate.id)
    return authorship.take(handle.store, handle.run, handle.candidate, handle.run.packet, inherited=inherited)


def _moved_refs(handle: RunHandle) -> list[Breach]:
    assert handle.run.refs_at_launch
    return [] if handle.was_rebuilt else commands.judge_refs(handle, handle.run.refs_at_launch)


def _consequences(run: Run, answer: ImplementerAnswer, report: Report) -> list[events.Event]:
    known = {finding.id for finding in run.findings if finding.blocks and not finding.upheld}
    disputed = {dispute.finding_id: dispute.evidence for dispute in answer.disputes if dispute.evidence.strip()}
    happened: list[events.Event] = [
        events.FindingDisputed(finding_id, text.excerpt(evidence, 2000))
        for finding_id, evidence in disputed.items()
        if finding_id in known
    ]
    why = " ".join(report.authority_concerns + report.gaps) or report.summary or "It gave no reason."
    blocked = report.status == "blocked"
    trigger = answer.complexity_trigger or ("routine-worker-blocked" if blocked else None)
    if trigger and run.lane == "routine-implementer" and not (blocked and report.authority_concerns):
        happened.append(events.LaneReclassified(run.lane, "complex-implementer", f"{trigger}: {why}"))
    elif blocked:
        conflict = Conflict(
            "The packet and the Owner's rules.", run.objective or "", f"The implementer is blocked: {why}"
        )
        question = escalation.ask(
            escalation.BLOCKED,
            conflict,
            checked=[report.summary or why],
            if_continued="Launch another implementer, with your note.",
        )
        happened.append(events.Escalated(question))
    if report.status == "partial":
        happened.append(events.SentBack([Breach("RUN_RECEIPT_UNFINISHED", "the objective", f"Left undone: {why}")]))
    return happened


def _bounded(answer: ImplementerAnswer) -> Report:
    lists = answer.gaps, answer.judgment_calls, answer.authority_concerns
    kept = ([text.excerpt(item, 500) for item in items[:10]] for items in lists)
    return Report(answer.status, text.excerpt(answer.summary, 2000), *kept)


def _admitted_commands(answer: dict[str, Any]) -> list[str]:
    """Return the commands that a report lists unasked. They count against the implementer, never for it."""
    entries = answer.get("commands")
    lines = (
        [entry.get("command") if isinstance(entry, dict) else entry for entry in entries]
        if isinstance(entries, list)
        else []
    )
    return [line for line in lines if isinstance(line, str)]
