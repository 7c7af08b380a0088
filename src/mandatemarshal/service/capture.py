"""`run capture`. Git starts on the worktree at once, and the lifecycle is imported while it works."""

from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING

from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.store import Candidate, Store

if TYPE_CHECKING:
    from mandatemarshal.runs.receipt import Receipt


def capture(caller: Caller, name: str | None) -> "Receipt":
    """Observe the worktree and record the candidate."""
    early: list[Candidate] = []

    def look_ahead() -> None:
        with suppress(Refusal, OSError), Ledger() as ledger:  # Whatever fails here fails again below, in its turn.
            sql = "SELECT worktree FROM runs WHERE id = ? AND ended IS NULL AND place = 'here'"
            if worktree := ledger.value(sql, name):
                early.append(observe(Store(caller.at(worktree).workplace())))

    looking = Thread(target=look_ahead)
    looking.start()
    from mandatemarshal.runs.receipt import receipt
    from mandatemarshal.service import runs

    handle = runs.open_run(caller, name)
    handle.require_live()
    runs.refuse_while_implementing(handle.run)
    looking.join()
    handle.capture(early[0] if early else handle.look())
    return receipt(handle.run)
