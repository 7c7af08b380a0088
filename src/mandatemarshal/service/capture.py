"""`run capture`. Git starts on the worktree at once, and the lifecycle is imported while it works."""

from contextlib import closing, suppress
from threading import Thread
from typing import TYPE_CHECKING

from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import writers
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.store import Candidate, Store

if TYPE_CHECKING:
    from mandatemarshal.runs.receipt import Receipt

_HEAD_START = 0.012
"""Seconds for the look to reach `git status`. Imports hold the interpreter, and would delay each step to it."""


def capture(caller: Caller, name: str | None) -> "Receipt":
    """Observe the worktree and record the candidate."""
    early: dict[str, Candidate] = {}  # By run id, since the run that `name` means is only guessed at first.

    def look_ahead() -> None:
        with suppress(Refusal, OSError), closing(caller):  # Whatever fails here fails again below, in its turn.
            worktree = caller.ledger.value("SELECT worktree FROM runs WHERE id = ?", name)
            project = caller.at(worktree).workplace()
            if run_id := writers.live_run(caller.ledger, project.top):
                early[run_id] = observe(Store(project))

    looking = Thread(target=look_ahead)
    looking.start()
    looking.join(_HEAD_START)
    from mandatemarshal.runs.receipt import receipt
    from mandatemarshal.service import runs

    handle = runs.open_run(caller, name)
    handle.require_live()
    runs.refuse_while_implementing(handle.run)
    looking.join()
    handle.capture(early.get(handle.run.id) or handle.look())
    return receipt(handle.run)
