"""Records which sessions have written in which runs. Hooks ask at every write, so this reads no run's whole state."""

from mandatemarshal.base import text
from mandatemarshal.ledger.database import Ledger

_LIVE = "FROM runs WHERE worktree = ? AND ended IS NULL AND place = 'here'"


def live_run(ledger: Ledger, worktree: str) -> str | None:
    run_id: str | None = ledger.value(f"SELECT id {_LIVE}", text.storable(worktree))
    return run_id


def is_reviewing(ledger: Ledger, worktree: str, thread: str) -> bool:
    """Whether the Parent has named this thread as the reviewer of the worktree's live run."""
    sql = f"SELECT json_extract(state, '$.reviewThread') {_LIVE}"
    return bool(ledger.value(sql, text.storable(worktree)) == thread)


def is_implementing(ledger: Ledger, worktree: str, thread: str) -> bool:
    sql = f"SELECT json_extract(state, '$.implementer') {_LIVE}"
    return bool(ledger.value(sql, text.storable(worktree)) == thread)


def implemented_by(ledger: Ledger, thread: str) -> str | None:
    """Return the id of the live run, in any worktree, whose implementer is this subagent."""
    sql = "SELECT id FROM runs INDEXED BY live_runs WHERE ended IS NULL AND json_extract(state, '$.implementer') = ?"
    run_id: str | None = ledger.value(sql, thread) if thread else None
    return run_id


def has_written(ledger: Ledger, session: str, worktree: str) -> bool:
    sql = f"SELECT 1 FROM writers WHERE session = ? AND run = (SELECT id {_LIVE})"
    return bool(ledger.rows(sql, session, text.storable(worktree)))


def note(ledger: Ledger, session: str, run_id: str) -> None:
    with ledger.write() as tx:
        if tx.execute("INSERT OR IGNORE INTO writers VALUES (?, ?) RETURNING 1", session, run_id):
            tx.append(f"session:{session}", "session-wrote", {"runId": run_id})


def live_runs_of(ledger: Ledger, session: str) -> list[str]:
    rows = ledger.rows("SELECT id FROM writers JOIN runs ON id = run WHERE session = ? AND ended IS NULL", session)
    return [run_id for (run_id,) in rows]


def remind(ledger: Ledger, session: str, worktree: str, candidate_id: str) -> bool:
    """Record a reminder about this candidate. False if there has been one already."""
    sql = "INSERT OR IGNORE INTO reminders VALUES (?, ?, 1) RETURNING 1"
    with ledger.write() as tx:
        is_first = bool(tx.execute(sql, text.storable(worktree), candidate_id))
        if is_first:
            tx.append(f"session:{session}", "stop-refused", {"candidateId": candidate_id})
    return is_first
