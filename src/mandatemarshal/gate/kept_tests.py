"""Holds a covered commit to a `keep_tests` contract, where its reviews do not show that the target's tests still pass.

A run tries the tests of its own base. That is too little if it ran none, or if an earlier PASS had altered them.
"""

from collections.abc import Sequence

from mandatemarshal.base import home, text
from mandatemarshal.base.records import Hold
from mandatemarshal.checks import discovery, file_kinds, signals
from mandatemarshal.checks.mixed_trees import Split
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckRun, CheckSpec
from mandatemarshal.checks.signals import Signal
from mandatemarshal.checks.trials import names_tests, new_failures, runs_tests
from mandatemarshal.gate import carrying, contracts, coverage, history
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.coverage import Link, Pass
from mandatemarshal.gate.in_force import checks_of
from mandatemarshal.gate.span import Span
from mandatemarshal.rules import policy
from mandatemarshal.rules.rule import Rule
from mandatemarshal.workspaces.setup_commands import SetupFailed


def judge(span: Span, links: Sequence[Link], rules: list[Rule], checking: Checking) -> Hold | None:
    """Hold a change that breaks existing tests, unless the Owner excused them in a run that knew the contract."""
    keepers = {rule.id for rule in rules if rule.keep_tests}
    numbers = [number for link in links for number in link.passes]
    passes = coverage.passes(span.ledger, numbers)
    unaware = [passed for passed in passes if keepers.isdisjoint(passed.rules)]
    untested = not all(map(_ran_tests, passes if any(link.carry for link in links) else unaware))
    if not (untested or _broken_in(unaware) or _alter_tests(span, numbers[:-1])) or _is_remembered(span):
        return None
    if checking == "deferred":
        return carrying.checks_pending(span)
    home.folder()  # Better to refuse now than after minutes of tests whose result cannot be kept.
    if failure := _try_old_tests(span, passes, rules, keepers, sandbox_required=checking == "confined"):
        cause = f"it breaks contract {min(keepers)}, which keeps the existing tests: {failure}"
        return Hold("GATE_CONTRACT_CONFLICT", f"{cause}. Unless the Owner waives this commit, make those tests pass.")
    with span.ledger.write() as tx:
        tx.execute("INSERT OR IGNORE INTO gate_kept_tests VALUES (?, ?, ?)", *_key(span))
    return None


def _broken_in(passes: Sequence[Pass]) -> list[Signal]:
    raised = [signal for passed in passes if passed.account for signal in passed.account.signals]
    return [signal for signal in raised if signal.kind == "old-tests-fail"]


def _ran_tests(passed: Pass) -> bool:
    return passed.account is not None and any(map(runs_tests, passed.account.checks))


def _alter_tests(span: Span, numbers: Sequence[int]) -> bool:
    """Whether any of these PASSes did more to the tests than add files of new ones."""
    changes = [change for number in numbers for change in coverage.patch(span.ledger, number)]
    if not changes:
        return False
    added = [change.path for change in changes if change.before is None]
    edited = [change.path for change in changes if change.before]
    declared = policy.load(span.store, span.root.tree).tests
    return bool(file_kinds.tests_among(edited, declared) or file_kinds.select(file_kinds.TEST_SETTINGS, added))


def _key(span: Span) -> tuple[str, str, str]:
    return coverage.key(span.project), span.root.tree, span.tree


def _is_remembered(span: Span) -> bool:
    sql = "SELECT 1 FROM gate_kept_tests WHERE project = ? AND base = ? AND tree = ?"
    return bool(span.ledger.value(sql, *_key(span)))


def _try_old_tests(
    span: Span, passes: list[Pass], rules: list[Rule], keepers: set[str], *, sandbox_required: bool
) -> str | None:
    """Run the merge base's tests on the commit's source. Returns what newly fails, less what the Owner has excused."""
    base, settings = span.root.tree, policy.load(span.store, span.root.tree)
    specs = checks_of(rules) + [
        CheckSpec(each.command, "mandatemarshal.toml", each.network) for each in settings.checks
    ]
    aware = [passed for passed in passes if not keepers.isdisjoint(passed.rules)]
    with carrying.runner_for(span, sandbox_required=sandbox_required) as runner:
        if not any(names_tests(spec.command) for spec in specs):
            specs += [CheckSpec(command, "found") for command in discovery.checks(runner.folder_with(base))]
        for_old_tests, for_new_tests = _checks_of_reviews(span, passes, settings.tests)
        specs = list({spec.command: spec for spec in specs + for_old_tests}.values())
        failure = _new_failure(span, runner, specs, settings.tests, aware)
        if failure or not for_new_tests:
            return failure
        # These may name old tests too. The new ones are emptied, since they may well need new fixtures.
        builders = [spec for spec in specs if not names_tests(spec.command)]
        return _new_failure(span, runner, builders + for_new_tests, settings.tests, aware, empty_new_tests=True)


def _new_failure(
    span: Span,
    runner: Runner,
    specs: Sequence[CheckSpec],
    declared: Sequence[str],
    aware: Sequence[Pass],
    *,
    empty_new_tests: bool = False,
) -> str | None:
    """Describe the first check whose old tests do worse on the commit's source than on the last that was accepted."""
    base, commands = span.root.tree, "; ".join(spec.command for spec in specs)
    split = Split(span.store, base, span.tree, commands, declared)
    if not split.changes_more_than_tests:
        return None

    def tried(tree: str) -> str:
        return split.with_named_tests_emptied(tree) if empty_new_tests else tree

    accepted = Split(span.store, base, _waived_tree(span) or base, commands, declared).with_old_tests()
    try:
        earlier = _results(runner, specs, tried(accepted))
    except SetupFailed:
        if accepted == base:
            raise
        accepted, earlier = base, _results(runner, specs, tried(base))  # No test ran on it, so none is excused.
    mixed = tried(split.with_old_tests())
    for spec, before in zip(specs, earlier, strict=True):
        names = new_failures(trial := runner.run(spec, mixed), before)
        # A waived commit may have failed before the check came to its tests.
        has_tests = runs_tests(before.result) or (accepted != base and runs_tests(trial.result))
        if has_tests and names is not None and not _are_excused(trial, names, aware):
            which = f": {text.listed(signals.storable_names(names))}" if names else ""
            return f"`{text.one_line(spec.command)}` fails with the tests that the target has{which}"
    return None


def _results(runner: Runner, specs: Sequence[CheckSpec], tree: str) -> list[CheckRun]:
    """How the checks end on a tree. Unless all passed lately, all run: one may need what an earlier one builds."""
    passed = [ran for spec in specs if (ran := runner.recall(spec, tree)) and ran.result.passed]
    return passed if len(passed) == len(specs) else [runner.run(spec, tree) for spec in specs]


def _checks_of_reviews(
    span: Span, passes: Sequence[Pass], declared: Sequence[str]
) -> tuple[list[CheckSpec], list[CheckSpec]]:
    """The reviews' checks: those that can be tried as they are, and those that name new tests of the change."""
    broke = {signal.check for signal in _broken_in(passes)}
    as_they_are: list[CheckSpec] = []
    for_new_tests: list[CheckSpec] = []
    for command, spec in {spec.command: spec for passed in passes for spec in passed.checks}.items():
        named = command not in broke and Split(span.store, span.root.tree, span.tree, command, declared).named_new_tests
        (for_new_tests if named else as_they_are).append(spec)
    return as_they_are, for_new_tests


def _waived_tree(span: Span) -> str | None:
    """The tree of the last waived commit, whose failures are excused. None if the target's tests are newer than it."""
    waived, root = contracts.last_waived(span), span.root.commit
    return waived.tree if waived and root and history.contains(span.project, waived.id, root) else None


def _are_excused(trial: CheckRun, names: Sequence[str], aware: Sequence[Pass]) -> bool:
    """Whether the Owner was shown each of these tests, or this timeout, in a run that knew the contract.

    Where a runner names no tests, or too many, any answer counts.
    """
    results = [result for passed in aware if passed.account for result in passed.account.checks]
    if trial.result.exit_code is None and any(result.old_tests_unknown for result in results):
        return True
    excused = _broken_in(aware)
    if any(not 0 < len(signal.tests) < signals.NAMES_LIMIT for signal in excused):
        return True
    known = {name for signal in excused for name in signal.tests}
    return bool(names) and known.issuperset(signals.storable_names(names))
