"""Verifies a contract's `keep_tests`: only the Owner lets a change break the tests that the base has."""

from collections.abc import Collection, Sequence

from mandatemarshal.checks.running import CheckResult
from mandatemarshal.checks.signals import NAMES_LIMIT, Signal
from mandatemarshal.rules.rule import Rule
from mandatemarshal.runs.run import Breach
from mandatemarshal.runs.verify.outcome import Outcome, observed, result_of, unchecked


def verify(
    rules: Sequence[Rule],
    tried: Sequence[CheckResult],
    of_the_project: Collection[str],
    signals: Sequence[Signal],
    candidate_id: str,
    waived: Collection[str],
) -> Outcome:
    """Leave old tests that fail, or never end, to the Owner. `tried` holds the checks that have had their trials.

    Only a command `of_the_project` shows that the tests are kept, since a run's own may run few of them, or none.
    """
    keepers = [rule for rule in rules if rule.keep_tests]
    if not keepers:
        return Outcome()
    doubts = [
        (signal.check or "", signal.message, _waiver_keys(signal, candidate_id))
        for signal in signals
        if signal.kind == "old-tests-fail"
    ]
    for command in (result.command for result in tried if result.old_tests_unknown):
        cause = f"`{command}` timed out or could not be set up with the base's tests, so they may no longer pass."
        doubts.append((command, cause, [f"old-tests-unknown:{candidate_id}"]))
    outcome, broken = Outcome(), []
    for command, cause, keys in doubts:
        broken += keys
        if result_of(keys, waived) == "failed":
            message = f'{cause} Contract {keepers[0].id} leaves that to the Owner ("{keepers[0].text}").'
            outcome.breaches.append(Breach("RUN_RECEIPT_OLD_TESTS_FAIL", command, message, keys, True))
    subject = f"the base's tests still pass ({', '.join(rule.id for rule in keepers)})"
    if broken or any(result.command in of_the_project for result in tried):
        outcome.facts.append(observed("keepTests", subject, result_of(broken, waived)))
    else:
        outcome.facts.append(unchecked("keepTests", subject))
    return outcome


def _waiver_keys(signal: Signal, candidate_id: str) -> list[str]:
    """The Owner excuses the tests that are named, for the whole run. Where some are not, only for these bytes."""
    keys = [f"old-test:{name}" for name in signal.tests]
    return keys if 0 < len(keys) < NAMES_LIMIT else [*keys, f"old-tests:{candidate_id}"]
