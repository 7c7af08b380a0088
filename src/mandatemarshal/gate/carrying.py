"""Carries PASSes across a rebase, merge or squash that touches none of their files, once the checks pass again (G4)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from mandatemarshal.base import clock, home, procedure, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import coverage, history
from mandatemarshal.gate.coverage import Carry, Link
from mandatemarshal.gate.history import Base
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.gate.review_base import Start
from mandatemarshal.gate.span import Span
from mandatemarshal.gate.target import Target
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.git import resolve
from mandatemarshal.worktree.store import Store

if TYPE_CHECKING:
    from mandatemarshal.checks.runner import Runner

Checking = Literal["as-caller", "confined", "deferred"]
"""How a door may run checks: as its caller would, only in a sandbox (T4), or not at all, for want of time."""

Difference = dict[str, str | None]
"""A tree, as the paths at which it differs from the base."""

_SEARCH_LIMIT = 2000
"""Trees to try. Giving up costs a review and never opens the gate."""


def find(span: Span, against: Target) -> Link | None:
    """A carry to the head from a covered commit or the merge base, with the checks that it has yet to pass."""
    if not coverage.recent(span.ledger, span.project, 1):
        return None
    for base in (*(Base(commit.tree, commit.id) for commit in span.newest_covered()), span.root):
        changes = history.changes(span.project, base.tree, span.tree)
        if numbers := _Search(span.ledger, span.store, base).explain(changes):
            passes = coverage.passes(span.ledger, numbers)
            if [passed.tree for passed in passes] == [*(passed.base.tree for passed in passes[1:]), span.tree]:
                return Link(base.tree, span.tree, numbers)  # These very bytes passed. The base has taken in a part.
            earlier = [check for passed in passes for check in passed.checks]
            in_force = rules_in_force(span.ledger, span.store, Start(base, against))
            standing = in_force.checks([change.path for change in changes])
            checks = {(check.command, check.expected_exit): check for check in (*earlier, *standing)}
            return Link(base.tree, span.tree, numbers, Carry(numbers, list(checks.values()), clock.stamp()))
    return None


def with_checks(span: Span, link: Link, wanted: list[CheckSpec]) -> Link | None:
    """Add to a link the checks, such as a new contract's, that its tree has yet to pass. None if none is due."""
    if not (due := coverage.unchecked(span.ledger, span.project, link.tree, wanted)):
        return None
    earlier = link.carry.checks if link.carry else []
    return link._replace(carry=Carry(link.passes, earlier + due, clock.stamp()))


def confirm(span: Span, link: Link, checking: Checking) -> Hold | None:
    """Run a carry's checks and remember it, or say why it does not hold yet."""
    if link.carry is None:
        return None
    checks = link.carry.checks
    if checks and checking == "deferred":
        return checks_pending(span)
    if checks:
        home.folder()  # Better to refuse now than after minutes of checks whose result cannot be kept.
        if hold := run_checks(span, checks, sandbox_required=checking == "confined"):
            return hold
    try:
        with span.ledger.write() as tx:
            stands = coverage.record_carry(tx, span.project, link)
    except Refusal as refusal:
        if refusal.code != "HOME_READ_ONLY":
            raise
        return None  # With no checks, it is as quick to work out again.
    return None if stands else Hold("GATE_FIX_STANDS", "a reviewer has just answered FIX. Correct it and review again.")


def checks_pending(span: Span) -> Hold:
    cause = "its review still counts, once the checks have passed on this base and under these contracts"
    return Hold("GATE_CHECKS_PENDING", f"{cause}. Run `mandatemarshal gate {span.head[:12]}`, then try again.")


def void_parts(ledger: Ledger, store: Store, base: Base, tree: str) -> None:
    """Void the PASSes that together make exactly this change, since a later reviewer did not pass their sum."""
    changes = store.changes(base.tree, tree) if store.project.git_dir else []
    while changes and (numbers := _Search(ledger, store, base).explain(changes)):
        with ledger.write() as tx:
            coverage.void(tx, store.project, numbers)


class _Search:
    """Finds the PASSes that make up a change, by taking their patches back out of the head until the base is left."""

    def __init__(self, ledger: Ledger, store: Store, base: Base) -> None:
        self._ledger, self._store, self._project, self._base = ledger, store, store.project, base
        self._files: dict[str, str] | None = None
        self._patches: dict[int, list[Change]] = {}
        self._assumptions: dict[int, list[Change] | None] = {}
        self._producers: dict[tuple[str, str | None], list[int]] = {}

    def explain(self, changes: list[Change]) -> list[int] | None:
        """The PASSes that, applied to the base in this order, make exactly these changes."""
        waiting: list[tuple[Difference, list[int]]] = [({change.path: change.after for change in changes}, [])]
        tried: set[int] = set()
        while waiting and len(tried) < _SEARCH_LIMIT:
            difference, undone = waiting.pop()
            if not difference:
                return undone
            if (known_as := hash(frozenset(difference.items()))) not in tried:
                tried.add(known_as)
                waiting += [(earlier, [number, *undone]) for number, earlier in self._undoings(difference)]
        return None

    def _undoings(self, difference: Difference) -> Iterator[tuple[int, Difference]]:
        """Each PASS that can be the last one applied, with the tree that is left without it."""
        numbers: set[int] = set()
        for state in difference.items():
            if not self._producing(*state):
                return
            numbers.update(self._producing(*state))
        waiting = sorted(numbers)
        for number in waiting:
            if number not in self._patches:
                self._patches[number] = coverage.patch(self._ledger, number)
            patch = self._patches[number]
            if since := next((each.path for each in patch if self._entry(difference, each.path) != each.after), None):
                # A later PASS may have put that path back as the base has it, which the difference does not show.
                later = [other for other in self._producing(since, self._entry(difference, since)) if other > number]
                waiting += sorted(set(later) - numbers)
                numbers.update(later)
                continue
            before = difference | {change.path: change.before for change in patch}
            if self._keeps_assumptions(number, before):
                earlier = {path: entry for path, entry in before.items() if entry != self._entry({}, path)}
                yield number, earlier
                if landed := self._landed(number, earlier):
                    yield number, {path: entry for path, entry in earlier.items() if path not in landed}

    def _producing(self, path: str, entry: str | None) -> list[int]:
        if (path, entry) not in self._producers:
            self._producers[path, entry] = coverage.producing(self._ledger, self._project, path, entry)
        return self._producers[path, entry]

    def _landed(self, number: int, earlier: Difference) -> set[str]:
        """The paths at which the base already has this PASS's own work: its result, or a version shown on the way."""
        at_base = {change: self._entry({}, change.path) for change in self._patches[number] if change.path in earlier}
        shown = set(coverage.passes(self._ledger, [number])[0].shown) if at_base else set()
        return {
            change.path for change, entry in at_base.items() if entry == change.after or history.blobs([entry]) & shown
        }

    def _entry(self, difference: Difference, path: str) -> str | None:
        """What this tree has at a path. With no difference, what the base has."""
        if path in difference:
            return difference[path]
        if self._files is None:
            self._files = history.files(self._project, self._base.tree)
        return self._files.get(path)

    def _keeps_assumptions(self, number: int, difference: Difference) -> bool:
        """Whether this tree is newer than the base that the reviewer saw, and so lacks nothing that it took as given.

        This tells a rebase from a backport, and a stacked branch from one that has lost the branch below it.
        """
        if number not in self._assumptions:
            self._assumptions[number] = self._assumed(coverage.passes(self._ledger, [number])[0])
        assumed = self._assumptions[number]
        return assumed is not None and all(self._entry(difference, change.path) != change.before for change in assumed)

    def _assumed(self, passed: coverage.Pass) -> list[Change] | None:
        """What the reviewer's base had that our base's history has not. None if that can no longer be told."""
        project, store, reviewed = self._project, self._store, passed.base
        if reviewed.commit is None:
            return []
        if resolve(project, f"{reviewed.commit}^{{commit}}"):
            shared = history.fork(project, self._base.commit, reviewed.commit)
            return history.changes(project, shared.tree if shared else store.empty_tree, reviewed.tree)
        # `git gc` has taken the commit. Its ancestors show where it stood, and the run kept its tree in the store.
        shared = history.fork(project, self._base.commit, *history.peel(project, passed.ancestors))
        if shared is None or not store.sizes([reviewed.tree]):
            return None
        return store.changes(shared.tree, reviewed.tree)


def run_checks(span: Span, checks: list[CheckSpec], *, sandbox_required: bool, here: bool = False) -> Hold | None:
    """Run checks on exactly the commit being judged, whatever the checkout holds. Returns the first failure.

    With `here`, they run in the checkout if it holds that commit.
    """
    with runner_for(span, sandbox_required=sandbox_required, here=here) as runner:
        for check in checks:
            result, _, left, _ = runner.run(check, span.tree)
            if left != span.tree or not result.passed:
                ending = "changed the files that it checks" if result.passed else result.ending
                cause = f"on this commit, the check `{text.one_line(check.command)}` ({check.source}) {ending}"
                return Hold("GATE_CHECK_FAILED", f"{cause}. Make it pass, then run {procedure.review_command()}.")
    return None


def runner_for(span: Span, *, sandbox_required: bool, here: bool = False) -> "Runner":
    from mandatemarshal.checks.runner import Runner
    from mandatemarshal.rules import policy

    settings = policy.load(span.store, span.root.tree)
    return Runner(
        span.store,
        span.head,
        trace_stream=coverage.stream(span.project),
        setup=settings.setup,
        here=here or settings.here,
        sandbox_required=sandbox_required,
    )
