"""Judges a candidate against the Owner's rules and its packet, from repository state alone (R8)."""

from collections.abc import Iterator

from mandatemarshal.base import text
from mandatemarshal.rules import checker
from mandatemarshal.runs import authorship, escalation
from mandatemarshal.runs.escalation import Conflict, Question
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach, Run
from mandatemarshal.worktree import git

ARTIFACT_WARNING = "RUN_RECEIPT_ARTIFACT_WARNING"
"""The one code that is shown to the reviewer instead of stopping the run."""


def judge(handle: RunHandle) -> list[Breach]:
    """Every breach that the Owner has not excused."""
    run, waived = handle.run, handle.run.waived
    misconduct = [breach for breach in run.misconduct if not waived.issuperset(breach.keys)]
    return [*conflicts(handle, waived), *misconduct, *_strays(handle, waived), *_artifacts(run)]


def stray_paths(handle: RunHandle) -> list[str]:
    """What implementers changed that the packet does not give them."""
    run = handle.run
    if not (run.packet and run.baseline):
        return []
    store, seen = handle.store, handle.candidate
    strays = run.packet.unowned(authorship.changed_paths(store, run.baseline.tree, seen.content))
    if strays and seen.head:  # What is as both the base and HEAD have it came with a pull or a rebase.
        committed = git.resolve(store.project, f"{seen.head}^{{tree}}") or seen.content
        in_the_change = {*handle.changed, *authorship.changed_paths(store, committed, seen.content)}
        strays = [path for path in strays if path in in_the_change]
    return [text.storable(path) for path in strays]


def unattributed(paths: list[str]) -> Breach:
    """For changes found after a kill. They may be a person's, so no implementer is told to undo them."""
    message = (
        f"{text.listed(paths)} changed outside the packet while the run was interrupted, by the implementer or not."
    )
    return Breach("RUN_RECEIPT_PATH_NOT_OWNED", paths[0], message, [f"unowned:{path}" for path in paths], True)


def question(run: Run, breaches: list[Breach]) -> Question:
    """The escalation for breaches that only the Owner can excuse."""
    conflict = Conflict(
        "The Owner's rules and the packet bound every change.",
        run.objective or "The change in the worktree.",
        " ".join(breach.message for breach in breaches[:3]),
    )
    return escalation.ask(
        breaches[0].code,
        conflict,
        checked=[breach.message for breach in breaches],
        if_continued="Excuse exactly this, for this run only. The work done so far stands.",
        waives=[key for breach in breaches for key in breach.keys],
    )


def conflicts(handle: RunHandle, waived: set[str]) -> Iterator[Breach]:
    for rule in handle.in_force.rules:
        touched = map(text.storable, checker.protected(rule, handle.changed))
        if paths := [path for path in touched if f"{rule.id}:{path}" not in waived]:
            message = f'The change touches {text.listed(paths)}, which {rule.kind} {rule.id} protects ("{rule.text}").'
            yield Breach(
                "RUN_RECEIPT_CONTRACT_CONFLICT", paths[0], message, [f"{rule.id}:{path}" for path in paths], True
            )


def _strays(handle: RunHandle, waived: set[str]) -> Iterator[Breach]:
    if paths := [path for path in stray_paths(handle) if f"unowned:{path}" not in waived]:
        message = f"The packet does not own {text.listed(paths, 50)}. Undo the implementer's changes there."
        yield Breach("RUN_RECEIPT_PATH_NOT_OWNED", paths[0], message, [f"unowned:{path}" for path in paths])


def _artifacts(run: Run) -> Iterator[Breach]:
    there_before = set(run.baseline.artifacts if run.baseline else ())
    for rule, found in authorship.artifacts(run.worktree, run.packet):
        if paths := sorted(set(map(text.storable, found)) - there_before):
            code = "RUN_RECEIPT_FORBIDDEN_ARTIFACT" if rule.severity == "blocking" else ARTIFACT_WARNING
            yield Breach(
                code, rule.id, f"The packet forbids the artifact {rule.id}: {text.listed(paths, 50)}. Remove it."
            )
