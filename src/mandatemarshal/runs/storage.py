"""Runs in the ledger: their events, their state, and the facts that reach from one run into the next."""

import time
from collections.abc import Iterator, Sequence

import msgspec

from mandatemarshal import __version__
from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Usage
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.runs import events, table
from mandatemarshal.runs.escalation import Question
from mandatemarshal.runs.review import Review
from mandatemarshal.runs.run import Run
from mandatemarshal.workspaces import location
from mandatemarshal.worktree.project import Project, locate


def ensure(ledger: Ledger, project: Project, agent: str | None = None, by: table.Actor = "parent") -> tuple[Run, bool]:
    """Return the live run that works in the worktree itself, and whether it had to be started."""
    refuse_recursion()
    if run := live(ledger, project.top):
        return run, False
    refuse_workspace(project)
    from mandatemarshal.rules import agents, start_commit

    start_commit.remember(ledger, project)
    agent = agents.agent_name(ledger, project, agent)
    with ledger.write() as tx:
        if run := live(ledger, project.top):
            return run, False
        return create(tx, project, agent, started_after(last_ended(ledger, project.top), by)), True


def create(tx: Transaction, project: Project, agent: str | None, started: events.RunStarted) -> Run:
    """Store a new run with its first event."""
    import uuid

    from mandatemarshal.runs import housekeeping

    run_id = f"mm-{tx.at[:10].replace('-', '')}-{uuid.uuid4()}"
    run = Run(id=run_id, worktree=project.top, project=project.root, version=__version__, started_at=tx.at, agent=agent)
    append(tx, run, started)
    tx.afterwards(housekeeping.collect_when_due)
    return run


def started_after(before: Run | None, by: table.Actor) -> events.RunStarted:
    """Return a run's first event. If an agent aborted the run before, its rounds and faults carry over (R5)."""
    if not before or before.phase != "aborted" or before.ended_by == "owner":
        return events.RunStarted(by=by)
    faults = [breach.message for breach in before.sent_back + before.misconduct]
    faults += [f"{finding.reference}: {finding.message}" for finding in before.findings if finding.blocks]
    cautions = before.cautions + [f"In a run that was aborted: {fault}" for fault in faults]
    return events.RunStarted(before.fix_rounds - before.rounds_forgiven, cautions[-50:], by=by)


def refuse_workspace(project: Project) -> None:
    """Refuse to start a run from a workspace, which is wiped once its own run has ended."""
    if (found := location.containing(project.top)) and found.top == project.top:
        next_step = f"Go on with its run by `mandatemarshal run resume .`, or start another in {found.checkout}."
        raise table.refusal("ACTIVE_EXISTS", f"{project.top} is a workspace", next_step)


def refuse_recursion() -> None:
    identity.refuse_role("start or change a run")


def load(ledger: Ledger, name: str | None, folder: str = ".") -> Run:
    """Return a run by its id or short name. None or `.` is the latest of the worktree, or the workspace's own."""
    if name == "":
        raise Refusal("RUN_ID_REQUIRED", "no run was named", "Give its id, or . for this worktree's latest.")
    if name is None or name == ".":
        top, workspace = locate(folder).top, location.containing(folder)
        if run := by_id(ledger, workspace.run_id) if workspace and workspace.run_id else latest(ledger, top):
            return run
        next_step = "Start one with `mandatemarshal run ensure`, or name one from `mandatemarshal run list`."
        raise Refusal("RUN_ID_REQUIRED", f"{top} has had no run", next_step)
    found = _select(ledger, "WHERE id = ?", name) or _select(ledger, "WHERE substr(id, 13, 8) = ? LIMIT 2", name)
    if len(found) != 1:
        cause = f"more than one run is called {name}" if found else f"there is no run {name}"
        raise table.refusal("NOT_FOUND", cause, "See `mandatemarshal run list`; --json has the whole ids.")
    return found[0]


def by_id(ledger: Ledger, run_id: str) -> Run | None:
    return next(iter(_select(ledger, "WHERE id = ?", run_id)), None)


def short_name(run_id: str) -> str:
    return run_id[12:20]


def latest(ledger: Ledger, worktree: str) -> Run | None:
    """Return the run that was started last from this worktree, live or not."""
    where = "WHERE rowid = (SELECT max(rowid) FROM runs WHERE worktree = ?)"
    return next(iter(_select(ledger, where, worktree)), None)


def live(ledger: Ledger, worktree: str) -> Run | None:
    """Return the live run that works in the worktree itself, such as a session's."""
    return next(iter(_select(ledger, "WHERE worktree = ? AND ended IS NULL AND place = 'here'", worktree)), None)


def live_from(ledger: Ledger, worktree: str) -> list[Run]:
    """Return every live run that was started from this worktree, oldest first."""
    return _select(ledger, "INDEXED BY live_runs WHERE worktree = ? AND ended IS NULL ORDER BY rowid", worktree)


def last_ended(ledger: Ledger, worktree: str, places: Sequence[str] = ("here", "checkout")) -> Run | None:
    """Return the run that ended last, by default of those whose change was meant for the worktree."""
    return next(iter(recently_ended(ledger, worktree, places, 1)), None)


def recently_ended(ledger: Ledger, worktree: str, places: Sequence[str], count: int) -> list[Run]:
    """Return the runs from this worktree that ended last, newest first."""
    where = "WHERE worktree = ? AND ended IS NOT NULL AND place IN (SELECT value FROM json_each(?))"
    return _select(ledger, f"{where} ORDER BY ended DESC LIMIT ?", worktree, _encode(places), count)


def recently_started(ledger: Ledger, count: int) -> list[Run]:
    """Return the runs of all projects that were started last, newest first."""
    return _select(ledger, "ORDER BY rowid DESC LIMIT ?", count)


def all_live(ledger: Ledger) -> list[Run]:
    return _select(ledger, "INDEXED BY live_runs WHERE ended IS NULL")


def has_ended(ledger: Ledger, run_id: str) -> bool:
    return ledger.value("SELECT ended FROM runs WHERE id = ?", run_id) is not None


def newest_first(ledger: Ledger, limit: int | None = None) -> Iterator[Run]:
    """Yield the runs of all projects, reading a few hundred at a time, since there may be many thousands."""
    ids = ledger.rows("SELECT id FROM runs ORDER BY updated_at DESC, id DESC LIMIT ?", -1 if limit is None else limit)
    for start in range(0, len(ids), 500):
        page = _encode([run_id for (run_id,) in ids[start : start + 500]])
        yield from _select(ledger, "JOIN json_each(?) AS page ON runs.id = page.value ORDER BY page.key", page)


def fix_on(ledger: Ledger, project: str, candidate_id: str) -> Review | None:
    stored = ledger.value("SELECT review FROM fixes WHERE project = ? AND candidate = ?", project, candidate_id)
    return msgspec.json.decode(stored, type=Review) if stored else None


def question_on(ledger: Ledger, run: Run, candidate_id: str) -> Question | None:
    """Return what another run has asked about these bytes, unless the Owner let it continue."""
    sql = "SELECT question FROM questions WHERE project = ? AND candidate = ? AND run != ?"
    stored = ledger.value(sql, run.project, candidate_id, run.id)
    return msgspec.json.decode(stored, type=Question) if stored else None


def spent_today(ledger: Ledger) -> Usage:
    stored = ledger.value("SELECT usage FROM spending WHERE day = ?", time.strftime("%F"))
    return msgspec.json.decode(stored or "{}", type=Usage)


def spend(tx: Transaction, usage: Usage) -> None:
    spent = _encode(spent_today(tx.ledger) + usage)
    tx.execute("INSERT OR REPLACE INTO spending VALUES (?, ?)", time.strftime("%F"), spent)


def append(tx: Transaction, run: Run, event: events.Event) -> None:
    """Apply an event to the run, and store both."""
    was_live = run.live
    events.apply(run, event, tx.at)
    _share(tx, run, event)
    if was_live and not run.live:
        from mandatemarshal.rules import notices, path_waivers

        notices.withdraw_of_run(tx, run.id)
        if run.place == "here":
            path_waivers.end_with_run(tx, run.worktree)
    facts = msgspec.to_builtins(event)
    sequence = tx.append(run.id, facts.pop("type"), facts)
    tx.execute(
        "INSERT INTO runs (id, worktree, updated_at, ended, state, place) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        " ON CONFLICT (id) DO UPDATE SET updated_at = ?3, ended = coalesce(ended, ?4), state = ?5",
        *(run.id, run.worktree, run.updated_at, None if run.live else sequence, _encode(run), run.place),
    )


def history(ledger: Ledger, run_id: str) -> list[tuple[str, events.Event]]:
    """Return the run's events in order, each with its time."""
    kinds = {str(kind.__struct_config__.tag): kind for kind in events.Event.__subclasses__()}
    entries = ledger.history(run_id)
    return [(entry.at, msgspec.convert(entry.facts, kinds[entry.type])) for entry in entries if entry.type in kinds]


def _share(tx: Transaction, run: Run, event: events.Event) -> None:
    """Update the tables that other runs read: threads, FIXes, questions and spending."""
    asked = run.questions[-1] if run.questions else None
    if asked and asked.candidate_id and run.question:
        row = run.project, asked.candidate_id, run.id, _encode(asked)
        tx.execute("INSERT OR IGNORE INTO questions VALUES (?, ?, ?, ?)", *row)
    match event:
        # An abort is a no to what a reviewer asked about those bytes. Any other question ends with its run.
        case events.EscalationResolved() | events.RunAborted() if asked and (
            asked.decision == "continue" or asked.escalation.source != "reviewer"
        ):
            tx.execute("DELETE FROM questions WHERE project = ? AND candidate = ?", run.project, asked.candidate_id)
        case events.ImplementerStarted():
            _use_thread(tx, run, event.thread_id)
        case events.ReviewerStarted() if not _use_thread(tx, run, event.thread_id):
            raise not_fresh(event.thread_id, "has already implemented or reviewed in this project")
        case events.RoleLaunched(launch=launch):
            if launch.thread:
                _use_thread(tx, run, launch.thread)
            if launch.usage:
                spend(tx, launch.usage)
        case events.ReviewVerdict() if (review := run.review_by(event.thread_id)) and review.verdict == "FIX":
            tx.execute(
                "INSERT OR REPLACE INTO fixes VALUES (?, ?, ?)", run.project, review.candidate_id, _encode(review)
            )
        case events.FindingRuledOn():
            ruled = {finding.id for finding in events.restatements(run, event.finding_id)}
            for each in run.reviews:
                if any(finding.id in ruled for finding in each.findings):
                    _update_fix(tx, run.project, each)


def _update_fix(tx: Transaction, project: str, review: Review) -> None:
    """Store the Owner's rulings with a FIX, if it is still the one that stands on its bytes."""
    key = project, review.candidate_id
    if (latest := fix_on(tx.ledger, *key)) and latest.thread == review.thread:
        tx.execute("UPDATE fixes SET review = ? WHERE project = ? AND candidate = ?", _encode(review), *key)


def not_fresh(thread: str, why: str) -> Refusal:
    return table.refusal(
        "REVIEWER_NOT_FRESH", f"thread {thread} {why}", "Start a new reviewer with no earlier context."
    )


def _use_thread(tx: Transaction, run: Run, thread: str) -> bool:
    """Mark a thread as used, and say whether it was fresh (R4)."""
    return bool(tx.execute("INSERT OR IGNORE INTO threads VALUES (?, ?) RETURNING 1", run.project, thread))


def _select(ledger: Ledger, clause: str, *values: object) -> list[Run]:
    try:
        return [
            msgspec.json.decode(state, type=Run)
            for (state,) in ledger.rows(f"SELECT state FROM runs {clause}", *values)
        ]
    except msgspec.DecodeError as error:
        cause = f"a run in {ledger.path} cannot be read: {error}"
        raise Refusal("LEDGER_DAMAGED", cause, "The Owner restores it from a backup.") from error


def _encode(record: object) -> str:
    return msgspec.json.encode(record).decode()
