"""Runs the checks a second time, with the ignored files that an implementer wrote (W2).

No commit holds those files, so a check must pass without them. It must pass with them too: they may be the real build
of this candidate, where the environment has an old one.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base import text
from mandatemarshal.checks import running
from mandatemarshal.checks.runner import IgnoredFiles, Runner
from mandatemarshal.checks.running import CheckResult
from mandatemarshal.runs.handle import RunHandle


class Difference(NamedTuple):
    """A check whose outcome depends on those files."""

    failure: CheckResult
    explanation: str


def compare(handle: RunHandle, runner: Runner, results: Sequence[CheckResult]) -> list[Difference]:
    """The checks that end otherwise with those files. `runner` has just got these results on the candidate."""
    workspace = handle.workspace()
    written = workspace.written_ignored() if workspace else []
    paths = sorted(set(written).difference(runner.written_ignored())) if written else []
    if not (workspace and paths):
        return []
    added, differences = IgnoredFiles(workspace.top, paths), []
    for first in results:
        if first.exit_code is None:  # It would only time out again, and the run goes back anyway.
            break
        if handle.on_activity:
            handle.on_activity(f"Running {first.command} again, with {text.listed(paths, 3)}")
        again = runner.run(first.spec, handle.candidate.content, added=added, trace_stream=f"{handle.run.id}-ignored")
        if again.result.passed == first.passed:
            continue
        said = f"{first.command} {running.output(handle.run.id, first.command)} {again.output}"
        names = text.listed([path for path in paths if path in said] or paths)
        if first.passed:
            running.keep_output(handle.run.id, first.command, again.output)
            cause = f"It passes with the user's ignored files, but not with what you wrote in {names}."
            differences.append(Difference(again.result, f"{cause} Mend the change, or delete what is only left over."))
        else:
            cause = f"It passes only with what you wrote in {names}, which git ignores, so no commit will hold it."
            differences.append(Difference(first, f"{cause} Put what is needed in files that git tracks."))
    return differences
