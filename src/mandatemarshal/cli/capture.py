"""`run capture`. Git starts on the worktree at once, and the lifecycle is imported while it works."""

from argparse import Namespace
from contextlib import suppress
from threading import Thread

from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli.command import Reply, command
from mandatemarshal.cli.run_options import RUN_OR_LATEST
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Candidate, Store


@command("run capture", RUN_OR_LATEST, example="run capture .", tool="run_verify")
def capture(arguments: Namespace) -> Reply:
    """Observe the worktree and record the candidate."""
    early: list[Candidate] = []

    def look_ahead() -> None:
        with suppress(Refusal, OSError), Ledger() as ledger:  # Whatever fails here fails again below, in its turn.
            if worktree := ledger.value("SELECT worktree FROM runs WHERE id = ? AND ended IS NULL", arguments.id):
                early.append(observe(Store(locate(worktree))))

    (looking := Thread(target=look_ahead)).start()
    from mandatemarshal.cli import receipts
    from mandatemarshal.runs.handle import RunHandle

    with Ledger() as ledger:
        handle = RunHandle.open(ledger, arguments.id)
        handle.require_live()
        store = handle.store
        looking.join()
        handle.capture(early[0] if early else observe(store))
    return receipts.reply(handle.run)
