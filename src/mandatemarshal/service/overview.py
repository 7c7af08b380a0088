"""What the Owner wants at a glance: each live run and convention and whom it waits for, the mandates, the inbox."""

import os
from typing import Literal

import msgspec

from mandatemarshal import inbox
from mandatemarshal.base import config, home, text
from mandatemarshal.base.records import Hold, Record, Usage
from mandatemarshal.checks.signals import Signal
from mandatemarshal.conventions import storage as conventions
from mandatemarshal.conventions.convention import Convention
from mandatemarshal.conventions.overview import next_command
from mandatemarshal.conventions.table import Phase
from mandatemarshal.queue.listing import QueueListing, listing
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.queue.storage import roots as queue_roots
from mandatemarshal.rules import delivery, waivers
from mandatemarshal.rules import storage as rule_storage
from mandatemarshal.rules.rule import Rule, effect
from mandatemarshal.runs import receipt, table
from mandatemarshal.runs import storage as run_storage
from mandatemarshal.runs.loop import driver
from mandatemarshal.runs.run import Run
from mandatemarshal.service.caller import Caller
from mandatemarshal.setup import unguarded
from mandatemarshal.workspaces import disk
from mandatemarshal.worktree import lock, project

WaitsFor = Literal["owner", "planner", "implementer", "checks", "reviewer", "parent", "resume", "abort"]
_OF_STEP: dict[driver.Step | None, WaitsFor] = {"plan": "planner", "implement": "implementer", "review": "reviewer"}


class RunStatus(Record):
    run_id: str
    project_path: str
    status: table.Status
    waits_for: WaitsFor
    updated_at: str
    fix_rounds: int
    usage: Usage
    branch: str | None = None
    objective: str | None = None
    hold: Hold | None = None
    next: str | None = None
    signals: list[Signal] = []


class ConventionStatus(Record):
    convention: str
    project_path: str
    objective: str
    phase: Phase
    waits_for: Literal["seats", "resume", "participants"]
    deadline: str
    next: str


class Session(Record):
    session: str
    host: str
    agent: str | None = None
    worktree: str | None = None


class MandateStatus(Record):
    id: str
    text: str
    scope: str
    enforce: bool
    effect: str
    seen_by: list[Session]
    not_seen_by: list[Session]
    """Sessions heard from in the last day that it reaches, and that will be told at their next hook."""
    expires_at: str | None = None
    seconds_left: int | None = None
    waived_in: list[str] = []
    """The worktrees that hold an unspent waiver of it."""


class Overview(Record):
    runs: list[RunStatus]
    conventions: list[ConventionStatus]
    mandates: list[MandateStatus]
    inbox: list[inbox.Item]
    spent_today: Usage
    day_budget: str | None = None
    workspaces: list[disk.PoolUsage] = []
    queues: list[QueueListing] = []
    unguarded: list[str] = []
    """Why a host's sessions may be running without our hooks."""


def overview(caller: Caller) -> Overview:
    """Return what is going on in all projects."""
    ledger = caller.ledger
    runs = sorted(run_storage.all_live(ledger), key=lambda run: run.updated_at, reverse=True)
    sessions = [each for each in delivery.recent(ledger) if not each.subagent]
    places = {each.worktree: project.enclosing(each.worktree) for each in sessions if each.worktree}
    mandates = [
        _mandate(rule, rule_storage.seconds_left(ledger, rule), sessions, places)
        for rule in rule_storage.mandates(ledger)
    ]
    unspent = waivers.unspent(ledger)
    for mandate in mandates:
        mandate.waived_in = [worktree for rule_id, worktree in unspent if rule_id == mandate.id]
    ceilings = msgspec.structs.asdict(config.load().budget.day)
    budget = ", ".join(f"{amount:,.10g} {unit}" for unit, amount in ceilings.items() if amount) or None
    held = [_convention(convention) for convention in conventions.at_work(ledger)]
    waiting, spent = inbox.waiting(ledger), run_storage.spent_today(ledger)
    live = [_run(run) for run in runs]
    queues = [listing(QueueStore(ledger, root)) for root in queue_roots(ledger) if os.path.isdir(root)]
    return Overview(live, held, mandates, waiting, spent, budget, disk.usage(), queues, unguarded.for_owner())


def _run(run: Run) -> RunStatus:
    place = project.enclosing(run.worktree)
    branch = project.branch(place) if place and place.top == run.worktree else None
    return RunStatus(
        run_id=run.id,
        project_path=run.worktree,
        status=table.status(run.phase),
        waits_for=_waits_for(run),
        updated_at=run.updated_at,
        fix_rounds=run.fix_rounds,
        usage=run.usage,
        branch=branch and text.storable(branch),
        objective=run.objective,
        hold=receipt.hold(run),
        next=receipt.next_command(run),
        signals=run.signals,
    )


def _waits_for(run: Run) -> WaitsFor:
    if run.question:
        return "owner"
    if not os.path.isdir(run.worktree):
        return "abort"
    if lock.is_held(run.lock_key):
        return _OF_STEP.get(driver.next_step(run, builds=run.builds), "checks")
    findings = run.standing_fix.findings if run.standing_fix else []
    if run.disputes_to_answer or any(each.blocks and each.awaits_ruling for each in findings):
        return "owner"
    if run.builds or run.hold:
        return "resume"
    return "reviewer" if run.review and run.phase == "reviewing" and run.review.trust != "observed" else "parent"


def _convention(convention: Convention) -> ConventionStatus:
    is_driven = lock.is_held(home.path("seats", convention.id))
    return ConventionStatus(
        convention=convention.id,
        project_path=convention.worktree,
        objective=convention.charter.objective,
        phase=convention.phase,
        waits_for="seats" if is_driven else "resume" if convention.is_convened else "participants",
        deadline=convention.charter.bounds.deadline,
        next=f"mandatemarshal {next_command(convention)}",
    )


def _mandate(
    rule: Rule,
    seconds: float | None,
    sessions: list[delivery.SessionDelivery],
    places: dict[str, project.Project | None],
) -> MandateStatus:
    seen, unseen = [], []
    for each in sessions:
        session = Session(each.session, each.host, each.agent, each.worktree)
        if rule.id in each.shown:
            seen.append(session)
        elif rule_storage.binding([rule], places.get(each.worktree or ""), each.agent):
            unseen.append(session)
    left = None if seconds is None else round(seconds)
    return MandateStatus(
        rule.id, rule.text, rule.scope, rule.enforce, effect(rule), seen, unseen, rule.expires_at, left
    )
