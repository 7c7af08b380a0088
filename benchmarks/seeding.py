"""Fills a ledger in one process: `seeding.py mandates|runs COUNT [OPTION...]`. The install under test runs this."""

import sys
import uuid

import msgspec

from mandatemarshal.cli.main import execute
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import storage
from mandatemarshal.runs.run import Run


def mandates(count, *options):
    """Enforced ones, so that each has to be checked. The last forbids what the alternatives forbid by default."""
    for command in [*(f"tool{number} run" for number in range(count - 1)), "git reset --hard"]:
        words = f"Nobody runs {command} until its design has been settled."
        assert execute(["mandate", "set", words, "--deny-command", command, *options]) == 0


def runs(count):
    """Bring the ledger's one finished run up to `count`, by recording its events again under new ids."""
    with Ledger() as ledger:
        model = storage.load(ledger, ".")
        history = storage.history(ledger, model.id)
        same = {name: getattr(model, name) for name in ("worktree", "project", "version", "started_at")}
        with ledger.write() as tx:
            for _ in range(count - 1):
                run = Run(id=f"{model.id[:12]}{uuid.uuid4()}", **same)
                for _, event in history:
                    fresh = {"thread_id": f"{event.thread_id}-{run.id}"} if getattr(event, "thread_id", None) else {}
                    storage.append(tx, run, msgspec.structs.replace(event, **fresh))
                assert not run.live


if __name__ == "__main__":
    {"mandates": mandates, "runs": runs}[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
