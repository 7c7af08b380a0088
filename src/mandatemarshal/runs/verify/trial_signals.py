"""The verifiers that ask what a passing test command is worth. Each raises one kind of signal (E2)."""

from collections.abc import Sequence

from mandatemarshal.base import text
from mandatemarshal.base.paths import holds
from mandatemarshal.checks import signals
from mandatemarshal.checks.running import CheckRun
from mandatemarshal.checks.signals import Kind
from mandatemarshal.checks.summaries import Summary
from mandatemarshal.checks.trials import Trials, new_failures
from mandatemarshal.runs.verify.outcome import Outcome

_GROUPS_LIMIT = 4
"""How many ignored entries are tried on the base one by one."""


def old_tests_fail(trials: Trials) -> Outcome:
    names = new_failures(trials.old_tests, trials.base)
    if names is None:
        return Outcome()
    shown = signals.storable_names(names)
    which = f": {text.listed([*shown, *names[len(shown) :]])}" if names else ""
    words = f"fails on the new code with the base's tests, fixtures and test settings{which}"
    return _raised(trials, "old-tests-fail", words, shown)


def new_tests_pass_on_base(trials: Trials) -> Outcome:
    split, now = trials.split, trials.result.tests
    if not (split.source and split.changes_tests and trials.base):
        return Outcome()
    if trials.needs_old_tests and (not trials.old_tests or new_failures(trials.old_tests, trials.base) is not None):
        return Outcome()
    if trials.still_failing():
        return Outcome()  # More pass because old tests were edited, which the check's result says.
    before = trials.base.summary.counts
    if not (split.named_new_tests or (now and before and now.passed > before.passed)):
        return Outcome()
    trial = trials.new_tests
    if trial is None or trial.failed:
        return Outcome()
    if now and (trial.summary.counts is None or trial.summary.counts.passed < now.passed):
        return Outcome()  # Some new tests were skipped, or lie in the source files that went back.
    words = f"passes without the change to {text.listed(split.source, 5)}, so no new test shows that it is needed"
    return _raised(trials, "new-tests-pass-on-base", words)


def fewer_tests(trials: Trials) -> Outcome:
    words = _shortfall(trials.printed, trials.base.summary if trials.base else Summary())
    return _raised(trials, "fewer-tests", words) if words else Outcome()


def needs_ignored_file(trials: Trials, newer: Sequence[str]) -> Outcome:
    """Signal a check that passes only with one of the `newer` ignored files, which the base does without."""
    failure = _failure_without(trials, newer)
    if failure is None:
        return Outcome()
    if _base_needs(trials, newer):  # A `.env`, say. The candidate may still need one of the others.
        groups = [group for root in trials.environment.roots if (group := [p for p in newer if holds(root, p)])]
        tried = groups[:_GROUPS_LIMIT] if len(groups) > 1 else []
        newer = [path for group in tried if not _base_needs(trials, group) for path in group]
        if (failure := _failure_without(trials, newer)) is None:
            return Outcome()
    needed = [path for path in newer if path in failure.output] or _narrowed(trials, newer)
    which = text.listed(needed) if len(needed) == 1 else f"one or more of {text.listed(needed)}"
    return _raised(trials, "needs-ignored-file", f"passes only with {which}, which git ignores and no commit will hold")


def _shortfall(now: Summary, base: Summary) -> str | None:
    if now.has_failures:
        return f"exits 0 while it reports failures: {now.counts or text.listed(signals.storable_names(now.failing))}"
    if base.counts and base.counts.passed and not now.counts:
        return f"no longer prints its counts. On the base: {base.counts}"
    if base.counts and now.counts:
        gained = now.counts.passed - base.counts.passed
        if gained < 0 or (gained == 0 and now.counts.skipped > base.counts.skipped):
            return f"has {now.counts}. On the base: {base.counts}"
    elif now.packages < base.packages and (now.packages or not now.counts):
        return f"passes tests in {text.counted(now.packages, 'package')}. On the base: {base.packages}"
    return None


def _failure_without(trials: Trials, paths: Sequence[str]) -> CheckRun | None:
    """The candidate's run without these ignored files, if it fails."""
    trial = trials.run(trials.split.candidate, "needs-ignored-file", without=paths) if paths else None
    return trial if trial and not trial.result.passed else None


def _base_needs(trials: Trials, paths: Sequence[str]) -> bool:
    """Whether the base does worse without these ignored files, or might."""
    trial = trials.run(trials.split.base, without=paths) if trials.base else None
    return trial is None or new_failures(trial, trials.base) is not None


def _narrowed(trials: Trials, suspects: Sequence[str], halvings: int = 4) -> Sequence[str]:
    """As few of these files as a short search finds without which the candidate fails."""
    middle = len(suspects) // 2
    for half in (suspects[:middle], suspects[middle:]) if halvings and middle else ():
        trial = trials.run(trials.split.candidate, without=half)
        if trial and not trial.result.passed:
            return _narrowed(trials, half, halvings - 1)
    return suspects


def _raised(trials: Trials, kind: Kind, words: str, tests: Sequence[str] = ()) -> Outcome:
    return Outcome(signals=[signals.about(trials.result.command, kind, words, tests)])
