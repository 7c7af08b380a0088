"""The reviewing step: a fresh, read-only reviewer on a frozen copy (R4), whose failure is never a verdict (R7)."""

import os
import shutil

import msgspec

from mandatemarshal.base import home
from mandatemarshal.base.records import Hold
from mandatemarshal.runs import steps, verdicts
from mandatemarshal.runs.loop import prompts, review_input
from mandatemarshal.runs.loop.launcher import Launcher, new_thread
from mandatemarshal.runs.review import Judgement
from mandatemarshal.worktree.frozen import frozen
from mandatemarshal.worktree.project import project_id


def review(launcher: Launcher) -> None:
    handle, candidate = launcher.handle, launcher.handle.candidate
    if not launcher.admit("fresh-reviewer"):
        return
    shown = review_input.gather(handle)
    thread = new_thread("fresh-reviewer")
    folder = home.folder("reviews", project_id(handle.run.lock_key))  # The run's lock makes it ours alone.
    diff_path = os.path.join(folder, "change.diff")
    try:
        with open(diff_path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.writelines(shown.whole())
        with frozen(handle.store, candidate.content) as copy:
            steps.open_review(handle, thread, "observed", "marshal", shown.shown)
            result = launcher.launch(
                "fresh-reviewer",
                prompts.for_reviewer(handle, shown, diff_path),
                Judgement,
                copy=copy,
                readable=[folder],
                findings=[msgspec.structs.replace(finding, dispute=None) for finding in handle.run.findings],
                candidateId=candidate.id,
                diffPath=diff_path,
            )
    finally:
        shutil.rmtree(folder, ignore_errors=True)

    handle.observe()
    judgement, hold = result.answer, result.hold
    if result.raw.get("candidateId") not in (None, candidate.id):
        judgement, hold = None, Hold("RUN_RECEIPT_ANSWER_INVALID", "The reviewer's answer names another candidate.")
    verdicts.accept(handle, thread, judgement, result.record, hold)
