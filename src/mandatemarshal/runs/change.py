"""Shows the change that a run is about. Nothing is recorded."""

from collections.abc import Iterator

from mandatemarshal.base import text
from mandatemarshal.base.redaction import Secrets
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import CandidateRef, Run
from mandatemarshal.worktree.diff import FileDiff, diff


def files(ledger: Ledger, run: Run, *, as_recorded: bool = False) -> list[FileDiff]:
    """Diff the base against the present files, or the last candidate if the run has ended or `as_recorded`."""
    handle = RunHandle(ledger, run)
    if run.live and not as_recorded:
        run.candidate, run.terms = CandidateRef.of(handle.look()), None
    if run.candidate is None:
        return []
    return diff(handle.store, (run.terms.base if run.terms else handle.base).tree, run.candidate.content)


def as_patch(shown: list[FileDiff]) -> Iterator[str]:
    """Yield the files as one patch, in pieces, so that a large one is not held in memory twice."""
    for file in shown:
        yield file.patch
        if file.opaque:
            yield f"Opaque: {text.one_line(file.path)} ({file.opaque})\n"


def without_secrets(shown: list[FileDiff], secrets: Secrets) -> list[FileDiff]:
    """Return the same files, with each secret in a patch replaced by its name."""
    return [file._replace(patch=secrets.in_patch(file.path, file.patch)) for file in shown]
