"""What code can find out about a change before another model is paid for it (E1)."""

import re

from mandatemarshal.base import text
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.runner import Runner
from mandatemarshal.runs import escalation, events
from mandatemarshal.runs.escalation import Conflict
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach
from mandatemarshal.workspaces import location
from mandatemarshal.worktree.entries import GITLINK

NO_PROGRESS = "RUN_RECEIPT_NO_PROGRESS"
_MARKERS = "RUN_RECEIPT_CONFLICT_MARKERS"
_MARKED_SIZE_LIMIT = 10_000_000
_VARYING = re.compile(
    r"\b\d+(?:\.\d+)? ?(?:[mnµu]?s|secs?|seconds?)\b|duration_ms:? [\d.]+|\b0x[0-9a-f]+\b|\b\d\d:\d\d:\d\d[\d.,]*"
    r"|\bpytest-\d+|\btmp[\w.]{6,}"
)
"""What differs between two runs of one failing command: durations, times, addresses and scratch names."""


def faults(handle: RunHandle) -> list[Breach]:
    """Return what makes the candidate unfit for checks and a review: it is empty, refused, or has conflict markers."""
    run = handle.run
    if objection := run.owners_objection:
        return [objection]
    # In the checkout, a reviewed change may be older than the first implementer, and need nothing of it.
    is_ours = run.builds and (run.origin or not run.reviews)
    if is_ours and run.baseline and run.baseline.tree == handle.candidate.content:
        message = "Nothing has been changed. Make the change, or report `blocked` and say why none is needed."
        return [Breach("RUN_RECEIPT_EMPTY_CHANGE", "the whole change", message)]
    if paths := [path for path in _newly_marked(handle) if _waiver_key(path) not in run.waived]:
        message = f"Conflict markers are left in {text.listed(paths, 50)}. Resolve them, keeping what both sides meant."
        return [Breach(_MARKERS, paths[0], message, list(map(_waiver_key, paths)))]
    return []


def send_back(handle: RunHandle, found: list[Breach]) -> None:
    """Record those faults. If whoever asks for a review insists on the same markers, the Owner is asked."""
    run = handle.run
    if not run.builds and run.round_spent and run.sent_back == found:
        _ask_about_markers(handle, found[0])
    else:
        handle.record(events.SentBack(found))


def lack_of_progress(handle: RunHandle) -> str | None:
    """Return how the last implementer got nowhere, if it finished and did."""
    run = handle.run
    if not (run.attempt and run.report and run.report.status != "blocked" and run.baseline):
        return None
    if handle.candidate.content == run.attempt.content:
        return "changed nothing"
    failed = [result.spec for result in run.checks if not result.passed]
    if not failed:
        return None
    setup, required = handle.in_force.policy.setup, handle.sandbox_required
    stream = f"{run.id}-base"
    with Runner(handle.store, handle.candidate.head, trace_stream=stream, setup=setup, sandbox_required=required) as on:
        for spec in failed:
            now = on.recall(spec, handle.candidate.content)
            if not (now and now.output.strip()):  # A silent check fails alike whatever is wrong.
                continue
            if not on.recall(spec, run.baseline.tree):
                on.run(spec, run.baseline.tree)
            before = on.recall(spec, run.baseline.tree)
            if before and not before.result.passed and _steady(before.output) == _steady(now.output):
                last_line = text.excerpt(now.output.strip().rpartition("\n")[2], 200)
                how = f"left `{spec.command}` failing just as it does without the change ({last_line})"
                return f"{how}. {now.result.missed(now.output)}".rstrip(". ")
    return None


def stop(handle: RunHandle, how: str) -> None:
    """Hold the run, because a second implementer in a row got nowhere."""
    if marked := [breach for breach in handle.run.sent_back if breach.code == _MARKERS]:
        _ask_about_markers(handle, marked[0])
        return
    said = handle.run.report and handle.run.report.summary
    quoted = f' It said: "{text.one_line(said[:300])}"' if said else ""
    remedy = "Mend what is in their way and resume, or abort and reword the task."
    handle.hold(Hold(NO_PROGRESS, f"Two implementers in a row got nowhere: the last {how}.{quoted} {remedy}"))


def _ask_about_markers(handle: RunHandle, breach: Breach) -> None:
    objective = handle.run.objective or "The change under review."
    conflict = Conflict("A change with conflict markers is not reviewed.", objective, breach.message.partition(". ")[0])
    excuse = "Take the markers as intended, as in a test's data, and review the change."
    question = escalation.ask(_MARKERS, conflict, checked=[breach.message], if_continued=excuse, waives=breach.keys)
    handle.record(events.Escalated(question))


def _newly_marked(handle: RunHandle) -> list[str]:
    """Return the files that have more conflicts marked than they have in the base."""
    store = handle.store
    changes = store.changes(handle.base.tree, handle.candidate.content)
    files = [change for change in changes if change.after and not change.after.startswith(GITLINK)]
    sizes = store.sizes(str(change.after).split()[1] for change in files)
    blobs = [blob for blob, size in sizes.items() if size <= _MARKED_SIZE_LIMIT]
    counts = dict(zip(blobs, map(_conflicts_in, store.contents(blobs)), strict=True))
    return [
        text.storable(path)
        for path, _, after in files
        if (count := counts.get(str(after).split()[1]))
        if count > _conflicts_in(store.read(handle.base.tree, path) or b"")
    ]


def _conflicts_in(content: bytes) -> int:
    return min((b"\n" + content).count(marker) for marker in (b"\n<<<<<<< ", b"\n=======", b"\n>>>>>>> "))


def _waiver_key(path: str) -> str:
    return f"markers:{path}"


def _steady(output: str) -> str:
    return _VARYING.sub("", re.sub(rf"{re.escape(location.root())}/[^/]+/[^/]+", "", output))
