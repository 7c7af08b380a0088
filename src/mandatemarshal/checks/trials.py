"""Runs a test command that passed on other trees: the base, and mixtures of the base and the candidate (E2)."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import msgspec

from mandatemarshal.base import config
from mandatemarshal.checks import signals
from mandatemarshal.checks.mixed_trees import Split
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckResult, CheckRun
from mandatemarshal.checks.signals import Kind
from mandatemarshal.checks.summaries import Summary
from mandatemarshal.workspaces.setup_commands import SetupFailed

_TEST_WORD = re.compile(r"(?i)(?<!\bla)(?<!\bat)test|(?<![a-z])r?spec(?!i)")
_LEAST_SECONDS, _TIMES_AS_LONG = 20, 4
"""A trial may take this many times as long as a run that is like it, since a new test can hang on old code."""


def names_tests(command: str) -> bool:
    """Whether a command has `test` or `spec` in it, other than in the folders of an absolute path."""
    return bool(_TEST_WORD.search(re.sub(r"(?<![\w.})])/[^\s;&|]*/", "", command)))


def runs_tests(result: CheckResult) -> bool:
    """Whether a check printed counts, or names tests in its command. No other is worth a trial."""
    return result.expected_exit == 0 and (result.tests is not None or names_tests(result.command))


class Trials:
    """The trials of one check. Each runs when it is first asked for, and is None if it ended with no result."""

    def __init__(
        self, runner: Runner, run_id: str, result: CheckResult, builders: Sequence[CheckResult], split: Split
    ) -> None:
        """`result` is the candidate's, and `builders` are the earlier checks whose output this one may need."""
        self.result, self.split, self.environment = result, split, runner.environment
        self._runner, self._run_id, self._builders = runner, run_id, builders

    def are_worth_running(self, *, tests_are_kept: bool) -> bool:
        """Whether the check runs tests. If it shows none, the base may: the change could have silenced its counts."""
        if runs_tests(self.result):
            return True
        is_in_doubt = self.split.changes_tests if tests_are_kept else self.split.changes_test_settings
        on_base = self.base if is_in_doubt else self._runner.recall(self.result.spec, self.split.base)
        return on_base is not None and runs_tests(on_base.result)

    @cached_property
    def printed(self) -> Summary:
        """What the check said on the candidate."""
        recalled = self._runner.recall(self.result.spec, self.split.candidate)
        return recalled.summary if recalled else Summary(self.result.tests)

    @cached_property
    def base(self) -> CheckRun | None:
        """The check on the base. Where tests may have been dropped, the candidate's time is no guide to the base's."""
        may_be_longer = self.split.changes_tests or self.result.tests is None
        recalled = self._runner.recall(self.result.spec, self.split.base)
        return recalled or self._run(self.split.base, None, (), math.inf if may_be_longer else 0)

    @cached_property
    def needs_old_tests(self) -> bool:
        """Whether the base's tests could end otherwise on the candidate's source than its own tests did."""
        split = self.split
        is_hidden = self.result.tests is None  # Without counts, any new file may be keeping the others from running.
        return split.changes_more_than_tests and split.changes_tests and (is_hidden or split.may_alter_old_tests)

    @cached_property
    def old_tests(self) -> CheckRun | None:
        """The base's tests on the candidate's source."""
        return self.run(self.split.with_old_tests(), "old-tests-fail") if self.needs_old_tests and self.base else None

    @cached_property
    def new_tests(self) -> CheckRun | None:
        """The candidate's tests on the base's source."""
        return self.run(self.split.with_old_source(), "new-tests-pass-on-base")

    def compared(self) -> CheckResult:
        """The candidate's result, with what the base's adds to it."""
        on_base = self.base.summary.counts if self.base else None
        still_failing = signals.storable_names(self.still_failing())
        unknown = self.split.changes_tests and not (self.old_tests if self.needs_old_tests else self.base)
        return msgspec.structs.replace(
            self.result, base_tests=on_base, still_failing=still_failing, old_tests_unknown=unknown
        )

    def still_failing(self) -> list[str]:
        """The tests that failed on the base and, as the base has them, fail on the candidate's source too."""
        on_candidate = self.old_tests if self.split.changes_more_than_tests else self.base
        if not (self.base and on_candidate and self.split.changes_tests):
            return []
        on_base = set(self.base.summary.failing)
        return [name for name in on_candidate.summary.failing if name in on_base]

    def run(self, tree: str, shows: Kind | None = None, *, without: Sequence[str] = ()) -> CheckRun | None:
        """Run the check on a tree, less some ignored files. Its output is kept as the excerpt for `shows`."""
        return self._run(tree, shows, without, self.base.result.seconds if self.base else 0)

    def _run(self, tree: str, shows: Kind | None, without: Sequence[str], seconds: float) -> CheckRun | None:
        """Run the builders and then the check, allowing for `seconds` if that is longer than the candidate took."""
        stream = signals.stream(self._run_id, shows) if shows else f"{self._run_id}-base"
        longest = config.load().check_timeout
        try:
            for number, result in enumerate((*self._builders, self.result)):
                limit = min(max(_LEAST_SECONDS, _TIMES_AS_LONG * max(result.seconds, seconds)), longest)
                ran = self._runner.run(
                    result.spec, tree, without=without, timeout=limit, fresh=not number, trace_stream=stream
                )
        except SetupFailed:
            return None
        return None if ran.result.exit_code is None else ran


def new_failures(trial: CheckRun | None, before: CheckRun | None) -> list[str] | None:
    """The tests that fail in a trial and not before. Empty if the runner names none; None if there are none."""
    if not (trial and before and trial.failed):
        return None
    known = set(before.summary.failing)
    names = [name for name in trial.summary.failing if name not in known]
    if names or not before.failed:
        return names
    now, then = trial.summary.counts, before.summary.counts
    return [] if now and then and now.failed > then.failed and not trial.summary.failing else None
