"""What a host's hooks show of a run. These facts are `witnessed`: better than reported, short of observed (T2)."""

from collections.abc import Sequence

import msgspec

from mandatemarshal.actions.effects import PUBLIC, UNKNOWN, Effects
from mandatemarshal.base import documents, redaction, text
from mandatemarshal.base.records import Hold, Lane
from mandatemarshal.runs import answers, authorship, events, steps, table, verdicts
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.packet import ExecutionContract
from mandatemarshal.runs.review import Review
from mandatemarshal.runs.run import LaunchRecord, Refs, Run
from mandatemarshal.runs.verify import commands, ownership, verification


def admit_implementer(run: Run, lane: Lane) -> None:
    """Refuse an implementer that would have no packet (R8), or take another lane without a reason (R11)."""
    if run.packet is None:
        next_step = f"Attach one with `mandatemarshal run packet {run.id} FILE`, or the MCP tool `run_packet`."
        raise table.refusal("PACKET_INCOMPLETE", f"run {run.id} has no packet for an implementer", next_step)
    if lane != run.lane:
        next_step = "Start that one, or attach the packet again with the new lane and the reason for it."
        raise table.refusal("LANE_MISMATCH", f"the lane of run {run.id} is {run.lane}, not {lane}", next_step)


def implementer_started(handle: RunHandle, thread: str) -> None:
    steps.start_implementer(handle, thread, "marshal")
    handle.observe()
    refs = authorship.refs(handle.store, handle.candidate)
    with handle.ledger.write() as tx:
        tx.append(_stream(thread), "refs-seen", msgspec.to_builtins(refs))


def overstep(run: Run | None, line: str, effects: Effects, paths: Sequence[str]) -> str | None:
    """Return how an implementer's call would go beyond its packet. `paths` are the project paths that it writes."""
    contract = run.packet.execution_contract if run and run.packet else ExecutionContract()
    for action in effects.actions:
        if (
            action.kind in PUBLIC or action.kind in ("commit", "tag")
        ) and action.kind not in contract.delegated_git_operations:
            return f"The packet does not delegate `{action.via or action.kind}`; that is for the Parent"
    for _, fault in commands.faults_of(contract, line, effects):
        return f"This command {fault}"
    if not (run and run.packet):
        return None
    owned = run.packet.ownership.allowed_paths
    strays = [
        path
        for path in run.packet.unowned(paths)
        if ownership.waiver_key(path) not in run.waived and not _may_become(path, owned)
    ]
    return f"The packet does not own {text.listed(strays)}" if strays else None


def command_ran(handle: RunHandle, line: str) -> None:
    """Record which required commands an implementer's line runs. The line itself is not stored (T5)."""
    conduct = commands.Conduct.of(handle.run)
    met = set(commands.unmet(conduct, [])) - set(commands.unmet(conduct, [line]))
    if met or not handle.run.commands_seen:
        handle.record(events.CommandsJudged("witnessed", sorted(met)))


def implementer_ended(handle: RunHandle, thread: str, launch: LaunchRecord) -> None:
    """Record the end of an implementer, with any commit or tag that only the repository shows (R8)."""
    handle.observe()
    misconduct = []
    for entry in handle.ledger.history(_stream(thread))[-1:]:
        misconduct = commands.judge_refs(handle, msgspec.convert(entry.facts, Refs))
    judged = [events.CommandsJudged("witnessed", misconduct=misconduct)] if misconduct else []
    handle.record(events.RoleLaunched(launch), *judged)
    if launch.failure:
        handle.hold(Hold("ROUTE_MISMATCH", launch.failure))


def admit_reviewer(handle: RunHandle) -> None:
    """Refuse a reviewer whose verdict could not count, before it costs anything."""
    handle.observe()
    run = handle.run
    events.require_reviewable(run)
    events.require_rulings(run)
    if run.review and run.review.trust == "observed" and run.phase in ("reviewing", "passed"):
        raise table.refusal("REVIEW_IN_PROGRESS", "a launched reviewer has this candidate", "Wait for its verdict.")
    verification.require_evidence(handle)
    steps.require_prepared(handle)


def reviewer_started(handle: RunHandle, thread: str) -> None:
    admit_reviewer(handle)
    if not handle.run.verified:
        steps.accept(handle, "marshal")
    steps.open_review(handle, thread, "witnessed", "marshal")


def reviewer_ended(handle: RunHandle, thread: str, message: str, launch: LaunchRecord) -> None:
    """Read the verdict out of a reviewer subagent's last message, and close its review."""
    handle.observe()
    judgement = answers.judgement_in(message)
    review = handle.run.review_by(thread)
    if review and review.trust == "reported" and judgement and handle.run.phase == "reviewing":
        review = _taken_over(handle, review)
    if review is None or review.verdict or review.trust != "witnessed":
        return
    fault = None
    if launch.failure:
        fault = Hold("ROUTE_MISMATCH", launch.failure)
    elif judgement is None:
        fault = Hold("RUN_RECEIPT_ANSWER_INVALID", "The reviewer ended with no verdict. Start a new one.")
    handle.record(events.RoleLaunched(launch))
    blank = redaction.Secrets.around(handle.run.worktree).in_output
    verdicts.accept(handle, review.thread, judgement and documents.with_text(judgement, blank), launch, fault)


def _may_become(path: str, patterns: Sequence[str]) -> bool:
    """Whether a path with an unknown part, such as `src/$name`, could turn out to be one of these (M5)."""
    start, unknown, _ = path.partition(UNKNOWN)
    return bool(unknown) and any(each.lstrip("./").startswith((start.lstrip("."), "*")) for each in patterns)


def _taken_over(handle: RunHandle, reported: Review) -> Review | None:
    """Return a witnessed review in place of the one that the Parent reported, whose answer a hook has now seen (R4)."""
    if reported is not handle.run.review:
        return None
    handle.record(events.ReviewDropped())
    steps.open_review(handle, f"{reported.thread} (witnessed)", "witnessed", "marshal")
    return handle.run.review


def _stream(thread: str) -> str:
    return f"subagent:{thread}"
