"""The tools by which a sandboxed Parent takes a run from start to end."""

from typing import Any, Literal

from msgspec.structs import replace

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.mcp import jobs
from mandatemarshal.mcp.tool import Unlisted, tool
from mandatemarshal.mcp.worker import JobRequest
from mandatemarshal.service import activation, checkout, run_views, runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.gate import commit_named

LONGEST_WAIT = 50
"""Seconds. Clients commonly give up on a call after 60."""

_USUAL_WAIT = 8
_RECEIPT = {"phase": "string"}


class ActivationInput(Document):
    action: Literal["status", "enable", "disable"] = "status"
    path: str | None = None


class ProjectInput(Document):
    path: str | None = None


class GateInput(ProjectInput):
    revision: str = "HEAD"
    to: str | None = None
    wait: float = _USUAL_WAIT


class RunInput(Document, kw_only=True):
    id: str | None = None
    path: Unlisted = None


class PacketInput(RunInput):
    packet: dict[str, Any]


class EscalationInput(RunInput):
    escalation: dict[str, Any]


class AdvanceInput(RunInput):
    transition: str
    thread: str | None = None
    verdict: str | None = None


class DisputeInput(RunInput):
    finding: str
    evidence: str


class WaitInput(RunInput):
    wait: float = _USUAL_WAIT


class ReviewToolInput(WaitInput):
    objective: str | None = None
    commit: str | None = None
    checks: list[str] = []
    to: str | None = None


@tool("adds", status="string")
def project_activation(caller: Caller, given: ActivationInput) -> object:
    """Governance here. Change it only if the user asks."""
    actions = {"status": activation.status, "enable": activation.enable, "disable": activation.disable}
    return actions[given.action](caller.at(given.path)).as_json()


@tool("adds", receipt="object")
def run_ensure(caller: Caller, given: ProjectInput) -> object:
    """Get or start the worktree's run."""
    receipt, created = runs.ensure(caller.at(given.path))
    return {"created": created, "upgraded": False, "receipt": receipt}


@tool("adds", **_RECEIPT)
def run_packet(caller: Caller, given: PacketInput) -> object:
    """Bound the work: {schemaVersion:1, routing:{lane,reason}, objective:{outcome}, ownership:{allowedPaths},
    interfaces:[], constraints:[], executionContract:{}, verification:[{kind,target,success}], returnContract}"""
    return runs.attach_packet(caller, _idle(caller, given), given.packet)


@tool("adds", **_RECEIPT)
def run_advance(caller: Caller, given: AdvanceInput) -> object:
    """transition: implementer-started, parent-verified, reviewer-started, review-verdict, correction-started,
    run-completed, run-aborted."""
    if given.transition == "run-aborted" and (run := runs.changeable(caller.at(given.path), given.id)).live:
        if run.origin:  # Whoever drives it notices by itself, and the worktree's job is another run's.
            return runs.abort(caller, run.id)
        jobs.stop(run.worktree)
    return runs.advance(caller, _idle(caller, given), given.transition, given.thread, given.verdict)


@tool("adds", **_RECEIPT)
def run_verify(caller: Caller, given: WaitInput) -> object:
    """Run the checks. While `running`, poll run_status."""
    caller.require_write_access()
    run = _for_job(caller, given)
    jobs.start(JobRequest("run_verify", run.worktree, run.id))
    return _report(caller, run.id, run.worktree, given.wait)


@tool("adds", **_RECEIPT)
def run_review(caller: Caller, given: ReviewToolInput) -> object:
    """Check and review your change. objective: what it is to do. commit: only this revision. to: target branch."""
    identity.refuse_role("start or change a run")
    caller.require_write_access()
    here = caller.at(given.path)
    request = JobRequest("run_review", "", None, given.checks, given.commit, given.objective, given.to)
    if given.commit is not None or (given.id is None and not run_views.live(here)):
        top = here.workplace().top
        commit = None if given.commit is None else commit_named(caller.at(top), given.commit)
        jobs.start(replace(request, worktree=top, commit=commit))
        return _report(caller, None, top, given.wait)
    run = _for_job(caller, given)
    if given.to and (run.builds or not run.live):
        raise Refusal("ARGUMENT_INVALID", f"run {run.id} cannot be given another target", "Leave `id` out.")
    if given.checks and run.live and run.builds:
        raise Refusal("ARGUMENT_INVALID", f"run {run.id} has its checks from `work`", "Leave `checks` out.")
    is_asked_anew = given.objective is not None or given.checks or given.to
    is_review = run.reviews_commit or (not run.origin and (is_asked_anew or not (run.is_led_by_parent or run.builds)))
    request = replace(request, worktree=run.worktree, commit=run.task.commit if run.task else None)
    jobs.start(request if run.live and is_review else replace(request, run_id=run.id))
    return _report(caller, run.id, run.worktree, given.wait)


@tool("reads", **_RECEIPT)
def run_status(caller: Caller, given: WaitInput) -> object:
    """The receipt. wait: seconds for a running job."""
    if given.id is None:
        return _report(caller, None, caller.at(given.path).project().top, given.wait)
    run = run_views.find(caller, given.id)
    return _report(caller, run.id, run.worktree, given.wait)


@tool("adds", **_RECEIPT)
def run_escalate(caller: Caller, given: EscalationInput) -> object:
    """Put a conflict to the Owner; see mandatemarshal://schemas/escalation."""
    return runs.escalate(caller, _idle(caller, given), given.escalation)


@tool("adds", **_RECEIPT)
def run_dispute(caller: Caller, given: DisputeInput) -> object:
    """Ask the Owner to overrule a finding (F1)."""
    return runs.dispute(caller, _idle(caller, given), given.finding, given.evidence)


@tool("adds", restored="array")
def run_restore(caller: Caller, given: RunInput) -> object:
    """Bring back files that were wiped or replaced."""
    caller = caller.at(given.path)
    if job := jobs.running(caller.project().top):
        raise jobs.busy(job)
    return checkout.restore(caller, given.id).as_json()


@tool("adds", covered="boolean")
def gate(caller: Caller, given: GateInput) -> object:
    """Whether review covers a commit, even once rebased."""
    caller.require_write_access()
    top = caller.at(given.path).workplace().top
    jobs.start(JobRequest("gate", top, commit=commit_named(caller.at(top), given.revision), to=given.to))
    job = _wait(top, given.wait)
    if job is None:
        raise Refusal("RUN_RECEIPT_LOCKED", "another call has collected this answer", "Ask again.")
    return job.answer if job.ended else _progress(job)


def _idle(caller: Caller, given: RunInput) -> str:
    """Return the id of the run that is meant, unless a job of this server is at work on it."""
    run = runs.changeable(caller.at(given.path), given.id)
    if job := jobs.running(run.worktree):
        raise jobs.busy(job)
    return run.id


def _for_job(caller: Caller, given: RunInput) -> run_views.Run:
    """Return the run that a job is asked for. Asking again while that job runs is no conflict."""
    run = runs.changeable(caller.at(given.path), given.id)
    return run if jobs.running(run.worktree) else runs.open_run(caller, run.id).run


def _report(caller: Caller, run_id: str | None, worktree: str, wait: float) -> object:
    """Wait for the worktree's job, and return its result; or, while it runs, the receipt so far and its progress."""
    job, caller = _wait(worktree, wait), caller.at(worktree)
    if job and job.ended and job.answer and job.request.tool == "run_review":
        return run_views.show(caller, run_id or job.answer) if isinstance(job.answer, str) else job.answer
    if job is None or job.ended:
        return run_views.show(caller, run_id)
    has_run = run_id or (job.request.commit is None and run_views.live(caller))
    return (run_views.as_json(run_views.show(caller, run_id)) if has_run else {}) | _progress(job)


def _wait(worktree: str, seconds: float) -> jobs.BackgroundJob | None:
    return jobs.wait(worktree, min(seconds, LONGEST_WAIT) if seconds > 0 else 0)


def _progress(job: jobs.BackgroundJob) -> dict[str, object]:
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
