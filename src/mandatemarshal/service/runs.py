"""The steps by which a Parent takes a run forward, and the Owner's answers.

A run is named by its id, by its short name, or by `.` or None for the latest one where the caller works.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.redaction import Secrets
from mandatemarshal.runs import escalation, events, packet, steps, storage, table
from mandatemarshal.runs.escalation import Decision as Resolution
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.receipt import Receipt, receipt
from mandatemarshal.runs.run import LaunchRecord, Run
from mandatemarshal.runs.steps import TRANSITIONS as TRANSITIONS
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.run_views import find
from mandatemarshal.worktree import lock

Source = str | Mapping[str, object]
"""A document: the path of a JSON or TOML file, `-` for standard input, or its content."""


class Opened(NamedTuple):
    receipt: Receipt
    created: bool


class Verified(NamedTuple):
    receipt: Receipt
    passed: bool


def ensure(caller: Caller) -> Opened:
    """Return the worktree's live run, starting one if there is none."""
    project = caller.workplace()
    run, created = storage.ensure(caller.ledger, project, caller.agent_name(project), caller.actor)
    handle = handle_for(caller, run)
    if not lock.is_held(run.worktree):
        _note_parent(caller, handle)
    return Opened(receipt(handle.run), created)


def start(caller: Caller) -> Receipt:
    """Start a run, and refuse if the worktree has one."""
    return receipt(steps.start(caller.ledger, caller.workplace(), caller.agent, caller.actor))


def attach_packet(caller: Caller, name: str | None, source: Source) -> Receipt:
    """Attach the packet that bounds the implementer."""
    handle = open_run(caller, name)
    steps.attach(handle, read_packet(source, Secrets.around(handle.run.worktree)), caller.actor)
    return receipt(handle.run)


def advance(
    caller: Caller,
    name: str | None,
    transition: str,
    thread: str | None = None,
    verdict: str | None = None,
    candidate: str | None = None,
) -> Receipt:
    """Record one step as the caller reports it. No check is run."""
    if transition == "run-aborted":
        return abort(caller, name)
    handle, turn = open_run(caller, name), caller.turn
    refuse_while_implementing(handle.run)
    if transition == "implementer-started" and turn.root:
        own = [each for each in handle.run.launches if (each.thread, each.observed) == (turn.root, turn.route)]
        if own and own[-1].failure:
            raise Refusal("ROUTE_MISMATCH", own[-1].failure)  # As the hooks do when the Parent starts a role (R11).
    if transition == "reviewer-started" and thread and thread.strip() in (turn.thread, turn.root):
        raise storage.not_fresh(thread.strip(), "is the Parent's own")  # R4
    steps.advance(handle, transition, thread, verdict, candidate)
    return receipt(handle.run)


def verify(caller: Caller, name: str | None) -> Verified:
    """Run `prepare`, judge the bounds, run the checks that have not passed on these bytes, and record the evidence."""
    from mandatemarshal.runs.verify import found_checks, verification

    caller.require_write_access()
    run = open_run(caller, name).run
    passed = False
    with lock.held(run.lock_key):
        handle = handle_for(caller, storage.load(caller.ledger, run.id))  # It may have moved on while we waited.
        handle.observe()
        with handle.until_aborted():
            found_checks.adopt_for_kept_tests(handle)
            passed = verification.verify(handle, prepare=True)
    return Verified(receipt(handle.run), passed)


def abort(caller: Caller, name: str | None) -> Receipt:
    """End a run without completing it. A role or a check that is at work has stopped when this returns."""
    handle = open_run(caller, name)
    if handle.run.live and handle.run.place == "ref" and handle.run.task and handle.run.task.of_owner:
        caller.require_owner("abort this run, which would drop a task that the Owner queued")
    steps.advance(handle, "run-aborted")
    return settle_aborted(handle)


def settle_aborted(handle: RunHandle) -> Receipt:
    """Return an aborted run's receipt, after releasing its workspace if that can be done now."""
    with suppress(Refusal):  # The run has ended, whatever fails here.
        release_aborted(handle)
    return receipt(handle.run)


def release_aborted(handle: RunHandle) -> None:
    """Wait for whoever drives an aborted run to notice, and give its workspace back."""
    with lock.held(handle.run.lock_key):
        handle.run = storage.load(handle.ledger, handle.run.id)
        if handle.run.implementer_is_at_work:
            from mandatemarshal.runs.loop import implementing

            implementing.count_killed_launch(handle)
        handle.release_workspace()


def escalate(caller: Caller, name: str | None, source: Source) -> Receipt:
    """Put an investigated conflict, with options, before the Owner."""
    handle = open_run(caller, name)
    steps.escalate(handle, escalation.read(source) if isinstance(source, str) else escalation.from_document(source))
    return receipt(handle.run)


def resolve(caller: Caller, name: str | None, decision: Resolution, note: str) -> Receipt:
    """Answer an escalation, as the Owner."""
    caller.require_owner("answer an escalation")
    if decision not in ("continue", "fix", "abort"):
        raise Refusal("ARGUMENT_INVALID", f"the decision is {decision!r}, not continue, fix or abort")
    handle = open_run(caller, name)
    steps.resolve(handle, decision, note)
    return receipt(handle.run) if handle.run.live else settle_aborted(handle)


def dispute(caller: Caller, name: str | None, finding: str, evidence: str) -> Receipt:
    """Ask the Owner to overrule a finding."""
    handle = open_run(caller, name)
    steps.dispute(handle, finding, evidence)
    return receipt(handle.run)


def rule_on(caller: Caller, name: str | None, finding: str, note: str, *, overruled: bool) -> Receipt:
    """Overrule or uphold a finding, as the Owner."""
    caller.require_owner("rule on a finding")
    handle = open_run(caller, name)
    steps.rule_on(handle, finding, note, overruled=overruled)
    return receipt(handle.run)


def read_packet(source: Source, secrets: Secrets) -> packet.Packet:
    given = packet.read(source) if isinstance(source, str) else packet.from_document(source)
    return given.with_prose(secrets.in_request)


def changeable(caller: Caller, name: str | None) -> Run:
    """Return a run, if this caller may change it."""
    storage.refuse_recursion()
    run = find(caller, name)
    if caller.sandboxed:
        caller.at(run.worktree).workplace()
    return run


def open_run(caller: Caller, name: str | None) -> RunHandle:
    """Return a handle on a run that this caller may change now."""
    handle = handle_for(caller, changeable(caller, name))
    # A host may keep MANDATEMARSHAL_ROLE from its MCP servers, so this caller may be the role that is at work (R12).
    # A role in a workspace does not reach the run's worktree, so `changeable` has refused it.
    if caller.sandboxed and not handle.run.origin and lock.is_held(handle.run.lock_key):
        raise _driven_by_another(handle.run)
    _note_parent(caller, handle)
    return handle


def handle_for(caller: Caller, run: Run) -> RunHandle:
    """Return a handle that acts for this caller, reports progress to it, and confines checks if it is sandboxed."""
    handle = RunHandle(caller.ledger, run)
    handle.on_event, handle.on_activity = caller.progress.on_event, caller.progress.on_activity
    handle.actor, handle.sandbox_required = caller.actor, caller.sandboxed
    return handle


def refuse_while_implementing(run: Run) -> None:
    """Refuse a step that would take the half-done files of a launched implementer for its result."""
    if run.implementer_is_at_work and lock.is_held(run.lock_key):
        raise _driven_by_another(run)


def _driven_by_another(run: Run) -> Refusal:
    cause = f"another mandatemarshal is driving the run in {text.storable(run.worktree)}"
    return table.refusal("LOCKED", cause, "If it launched you, do your own part and report. Otherwise wait for it.")


def _note_parent(caller: Caller, handle: RunHandle) -> None:
    """Record the Parent's thread, which is then never a fresh reviewer (R4), and its route beside the one due (R11)."""
    turn = caller.turn
    if not (turn.route and turn.thread and turn.thread == turn.root and handle.run.live):
        return
    if any((each.thread, each.observed) == (turn.thread, turn.route) for each in handle.run.launches):
        return
    from mandatemarshal.base import config
    from mandatemarshal.hosts import models

    settings = config.load()
    due = models.route(turn.host, settings.of(turn.host), "parent", settings.effort)
    failure = models.mismatch("parent", due, turn.route)
    launch = LaunchRecord("parent", turn.host, "witnessed", due, turn.route, turn.thread, failure=failure)
    handle.record(events.RoleLaunched(launch))
