"""The tools by which a sandboxed Parent takes a run from start to end."""

from typing import Any, Literal

from mandatemarshal.base import config, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.gate.decision import commit_of
from mandatemarshal.hosts import models
from mandatemarshal.mcp import jobs
from mandatemarshal.mcp.caller import Caller
from mandatemarshal.mcp.tool import Unlisted, tool
from mandatemarshal.mcp.worker import JobRequest
from mandatemarshal.rules import activating, activation
from mandatemarshal.runs import escalation, events, packet, steps, storage, table
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.receipt import as_json, receipt
from mandatemarshal.runs.run import LaunchRecord, Run
from mandatemarshal.runs.verify import user_edits
from mandatemarshal.worktree import lock

LONGEST_WAIT = 50
"""Seconds. Clients commonly give up on a call after 60."""

_USUAL_WAIT = 8
_RECEIPT = {"phase": "string"}


class Switch(Document):
    action: Literal["status", "enable", "disable"] = "status"
    path: str | None = None


class Place(Document):
    path: str | None = None


class Commit(Place):
    revision: str = "HEAD"
    wait: float = _USUAL_WAIT


class OfRun(Document, kw_only=True):
    id: str | None = None
    path: Unlisted = None


class WithPacket(OfRun):
    packet: dict[str, Any]


class WithEscalation(OfRun):
    escalation: dict[str, Any]


class Step(OfRun):
    transition: str
    thread: str | None = None
    verdict: str | None = None


class Dispute(OfRun):
    finding: str
    evidence: str


class Poll(OfRun):
    wait: float = _USUAL_WAIT


class Review(Poll):
    checks: list[str] = []


@tool("adds", status="string")
def project_activation(caller: Caller, given: Switch) -> object:
    """Governance here. Change it only if the user asks."""
    project = caller.project(given.path) if given.action == "status" else caller.workplace(given.path)
    if given.action == "enable":
        activating.enable(caller.ledger, project)
    elif given.action == "disable":
        activating.disable(caller.ledger, project, by_owner=False)
    record = activation.read(project)
    return {"status": "enabled" if record and record["enabled"] else "disabled", "record": record}


@tool("adds", receipt="object")
def run_ensure(caller: Caller, given: Place) -> object:
    """Get or start the worktree's run."""
    project = caller.workplace(given.path)
    run, created = storage.ensure(caller.ledger, project, caller.agent(project))
    handle = RunHandle(caller.ledger, run)
    if not lock.is_held(run.worktree):
        _note_parent(caller, handle)
    return {"created": created, "upgraded": False, "receipt": receipt(handle.run)}


@tool("adds", **_RECEIPT)
def run_packet(caller: Caller, given: WithPacket) -> object:
    """Bound the work: {schemaVersion:1, routing:{lane,reason}, objective:{outcome}, ownership:{allowedPaths},
    interfaces:[], constraints:[], executionContract:{}, verification:[{kind,target,success}], returnContract}"""
    handle = _handle(caller, given)
    steps.attach(handle, packet.from_document(given.packet), "parent")
    return receipt(handle.run)


@tool("adds", **_RECEIPT)
def run_advance(caller: Caller, given: Step) -> object:
    """transition: implementer-started, parent-verified, reviewer-started, review-verdict, correction-started,
    run-completed, run-aborted."""
    if given.transition == "run-aborted" and (run := _changeable(caller, given)).live:
        jobs.stop(run.worktree)
    handle, thread = _handle(caller, given), (given.thread or "").strip()
    ours = [
        each for each in handle.run.launches if (each.thread, each.observed) == (caller.turn.root, caller.turn.route)
    ]
    if given.transition == "implementer-started" and ours and ours[-1].failure:
        raise Refusal("ROUTE_MISMATCH", ours[-1].failure)  # As the hooks do when it starts a role (R11).
    if given.transition == "reviewer-started" and thread in (caller.turn.thread, caller.turn.root):
        raise storage.not_fresh(thread, "is the Parent's own")  # R4
    steps.advance(handle, given.transition, given.thread, given.verdict)
    return receipt(handle.run)


@tool("adds", **_RECEIPT)
def run_verify(caller: Caller, given: Poll) -> object:
    """Run the checks. While `running`, poll run_status."""
    _require_write_access(caller)
    run = _handle(caller, given, may_join=True).run
    jobs.start(JobRequest("run_verify", run.worktree, run.id))
    return _report(caller, run.id, run.worktree, given.wait)


@tool("adds", **_RECEIPT)
def run_review(caller: Caller, given: Review) -> object:
    """Verify, then launch a fresh reviewer. Needs no run first. checks: commands that must pass."""
    storage.refuse_recursion()
    _require_write_access(caller)
    if given.id is None and not storage.live(caller.ledger, top := caller.workplace(given.path).top):
        jobs.start(JobRequest("run_review", top, None, given.checks))
        return _report(caller, None, top, given.wait)
    handle = _handle(caller, given, may_join=True)
    handle.require_live()
    run = handle.run
    if given.checks and run.builds:
        raise Refusal("ARGUMENT_INVALID", f"run {run.id} has its checks from `work`", "Leave `checks` out.")
    as_a_whole = given.checks or (run.task and not run.builds)
    jobs.start(JobRequest("run_review", run.worktree, None if as_a_whole else run.id, given.checks))
    return _report(caller, run.id, run.worktree, given.wait)


@tool("reads", **_RECEIPT)
def run_status(caller: Caller, given: Poll) -> object:
    """The receipt. wait: seconds for a running job."""
    if given.id in (None, "."):
        return _report(caller, None, caller.project(given.path).top, given.wait)
    run = storage.load(caller.ledger, given.id)
    return _report(caller, run.id, run.worktree, given.wait)


@tool("adds", **_RECEIPT)
def run_escalate(caller: Caller, given: WithEscalation) -> object:
    """Put a conflict to the Owner; see mandatemarshal://schemas/escalation."""
    handle = _handle(caller, given)
    steps.escalate(handle, escalation.from_document(given.escalation))
    return receipt(handle.run)


@tool("adds", **_RECEIPT)
def run_dispute(caller: Caller, given: Dispute) -> object:
    """Ask the Owner to overrule a finding (F1)."""
    handle = _handle(caller, given)
    steps.dispute(handle, given.finding, given.evidence)
    return receipt(handle.run)


@tool("adds", restored="array")
def run_restore(caller: Caller, given: OfRun) -> object:
    """Bring back edits that an implementer wiped."""
    _require_write_access(caller)
    handle = _handle(caller, given)
    paths, conflicts = user_edits.restore(handle)
    return as_json(receipt(handle.run)) | {"restored": paths} | ({"conflicts": conflicts} if conflicts else {})


@tool("adds", covered="boolean")
def gate(caller: Caller, given: Commit) -> object:
    """Whether review covers a commit, even once rebased."""
    _require_write_access(caller)
    project = caller.workplace(given.path)
    jobs.start(JobRequest("gate", project.top, commit=commit_of(project, given.revision)))
    job = _wait(project.top, given.wait)
    if job is None:
        raise table.refusal("LOCKED", "another call has collected this answer", "Ask again.")
    return job.answer if job.ended else _progress(job)


def _run(caller: Caller, run_id: str | None, worktree: str) -> Run:
    """The run of that name, or with none the worktree's latest."""
    if run_id not in (None, "."):
        return storage.load(caller.ledger, run_id)
    if run := storage.live(caller.ledger, worktree) or storage.last_ended(caller.ledger, worktree):
        return run
    raise Refusal("RUN_ID_REQUIRED", f"{worktree} has had no run", "Call `run_ensure`.")


def _changeable(caller: Caller, given: OfRun) -> Run:
    storage.refuse_recursion()
    run = _run(caller, given.id, caller.project(given.path).top)
    caller.workplace(run.worktree)
    return run


def _handle(caller: Caller, given: OfRun, *, may_join: bool = False) -> RunHandle:
    handle = RunHandle(caller.ledger, _changeable(caller, given))
    handle.sandbox_required = True
    if job := jobs.running(handle.run.worktree):
        if not may_join:
            raise jobs.busy(job)
    elif lock.is_held(handle.run.worktree):
        # A host may keep MANDATEMARSHAL_ROLE from its servers, so this caller may be the role that is at work (R12).
        cause = f"another mandatemarshal is driving the run in {text.storable(handle.run.worktree)}"
        raise table.refusal("LOCKED", cause, "If it launched you, do your own part and report. Otherwise wait for it.")
    else:
        _note_parent(caller, handle)
    return handle


def _note_parent(caller: Caller, handle: RunHandle) -> None:
    """Record the Parent's thread, which is then never a fresh reviewer (R4), and its route beside the one due (R11)."""
    turn = caller.turn
    if not (turn.route and turn.thread and turn.thread == turn.root and handle.run.live):
        return
    settings = config.load()
    due = models.route("codex", settings.of("codex"), "parent", settings.effort)
    failure = models.mismatch("parent", due, turn.route)
    launch = LaunchRecord("parent", "codex", "witnessed", due, turn.route, turn.thread, failure=failure)
    if not any((each.thread, each.observed) == (turn.thread, turn.route) for each in handle.run.launches):
        handle.record(events.RoleLaunched(launch))


def _require_write_access(caller: Caller) -> None:
    """A check may write in the worktree, which is more than a read-only session may (T4)."""
    if caller.turn.read_only:
        cause = "this session is read-only, and this tool may write in the worktree"
        raise Refusal("SESSION_READ_ONLY", cause, "Ask the Owner for a session that may write there.")


def _report(caller: Caller, run_id: str | None, worktree: str, wait: float) -> object:
    job = _wait(worktree, wait)
    if job and job.ended and job.answer and job.request.tool == "run_review":
        return job.answer
    if job is None or job.ended:
        return receipt(_run(caller, run_id, worktree))
    run = storage.load(caller.ledger, run_id) if run_id else storage.live(caller.ledger, worktree)
    return (as_json(receipt(run)) if run else {}) | _progress(job)


def _wait(worktree: str, seconds: float) -> jobs.Job | None:
    return jobs.wait(worktree, min(seconds, LONGEST_WAIT) if seconds > 0 else 0)


def _progress(job: jobs.Job) -> dict[str, object]:
    return {"running": True, "activity": job.activity, "next": job.poll}


TOOLS = (
    project_activation,
    run_ensure,
    run_packet,
    run_advance,
    run_verify,
    run_review,
    run_status,
    run_escalate,
    run_dispute,
    run_restore,
    gate,
)
