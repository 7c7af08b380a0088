"""Whether one commit may leave the machine (G1-G5)."""

from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base import procedure, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Record
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import carrying, contracts, coverage, exemptions, history, review_base
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.coverage import How, Link
from mandatemarshal.gate.exemptions import Outcome, Use
from mandatemarshal.gate.in_force import checks_of
from mandatemarshal.gate.span import Span
from mandatemarshal.gate.target import Target, Targets
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.git import resolve
from mandatemarshal.worktree.project import Project, branch
from mandatemarshal.worktree.store import Store

_MEANINGS = {
    None: "has no content that {target} lacks",
    "reviewed": "was passed by a fresh reviewer, byte for byte",
    "carried": "was passed by a fresh reviewer on an older base, and none of its files have changed since",
    "waived": "was not reviewed: the Owner waived that",
}


class Coverage(Record):
    """What `gate` prints."""

    covered: bool
    commit: str
    tree: str
    target: str
    base: history.Base
    how: How | None = None
    """Unset for a commit that needed no review, since it has no content that the target lacks."""
    runs: list[str] = []
    signers: list[str] = []
    hold: Hold | None = None
    note: str | None = None
    """Set if reviewed work lies in the worktree, not yet committed."""

    def meaning(self, target: str) -> str:
        """Say how a covered commit is covered. `target` is the target's name, as it is to be shown."""
        return _MEANINGS[self.how].format(target=target)


class GateDecision(NamedTuple):
    span: Span
    target: Target
    how: How | None = None
    links: tuple[Link, ...] = ()
    hold: Hold | None = None
    note: str | None = None

    def answer(self) -> Coverage:
        span = self.span
        passes = coverage.passes(span.ledger, [number for link in self.links for number in link.passes])
        runs = [passed.run_id for passed in passes]
        facts = span.head, span.tree, self.target.name, span.root, self.how, runs
        return Coverage(not self.hold, *facts, hold=self.hold, note=self.note)

    def outcome(self, action: str, hint: str = "") -> Outcome:
        """What this means for an action that would publish the commit."""
        if self.hold:
            remedy = f"Only the Owner can let it go as it is, with `mandatemarshal gate waive {self.span.head[:12]}`."
            return Hold(self.hold.code, f"{self.hold.message}{hint} {remedy}")
        return [Use(action, self.span.head)] if self.how == "waived" else []


def check(
    ledger: Ledger,
    project: Project,
    revision: str = "HEAD",
    since: str | None = None,
    *,
    checking: Checking,
    to: str | None = None,
    also: Sequence[CheckSpec] = (),
) -> GateDecision:
    """Judge a revision outside a push: from the commit `since`, for the target `to`, or else for any target.

    A covered commit must then pass those of the checks in `also` that have not passed on its tree.
    """
    commit = commit_of(project, revision)
    if since is None and to is None:
        decided = for_any_target(Targets.usual(ledger, project, branch(project)), commit, checking)
    else:
        decided = decide(ledger, project, commit, target_of(ledger, project, commit, since, to), checking)
    if decided.hold:
        return decided
    due = coverage.unchecked(ledger, project, decided.span.tree, list(also))
    if due and (failure := carrying.run_checks(decided.span, due, sandbox_required=checking != "as-caller")):
        return decided._replace(how=None, hold=failure)
    return decided._replace(note=_uncommitted(decided.span)) if revision == "HEAD" else decided


def for_any_target(targets: Targets, commit: str, checking: Checking, to_branch: str = "") -> GateDecision:
    """Judge a commit that goes to no target. It is judged from the nearest, unless it was reviewed from another."""
    ledger, project = targets.ledger, targets.project
    nearest, *farther = targets.by_distance(commit)
    decided = decide(ledger, project, commit, nearest._replace(is_nearest=True), checking, to_branch)
    if decided.hold and decided.hold.code == "GATE_NOT_REVIEWED":
        for other in farther:
            if decided.span.tree in Span(ledger, decided.span.store, commit, other.commit).reached:
                return decide(ledger, project, commit, other, checking, to_branch)
    return decided


def decide(
    ledger: Ledger, project: Project, commit: str, against: Target, checking: Checking, to_branch: str | None = None
) -> GateDecision:
    """Judge a commit against one target. If it goes elsewhere, `to_branch` is that branch, or empty for none."""
    span = Span(ledger, Store(project), commit, against.commit)
    waived = exemptions.is_waived(ledger, project, commit)
    try:
        found = _cover(span, against, "deferred" if waived else checking, to_branch)
    except Refusal as refusal:
        if not (waived and refusal.code == "POLICY_INVALID"):
            raise
        found = Hold(refusal.code, refusal.message)
    if isinstance(found, Hold):
        return GateDecision(span, against, "waived") if waived else GateDecision(span, against, hold=found)
    # Content that has reached the target is still said to be covered in the way that it got there.
    links = found or coverage.last_link(ledger, project, span.tree)
    if not links:
        return GateDecision(span, against, "waived" if waived else None)
    return GateDecision(span, against, "carried" if any(link.carry for link in links) else "reviewed", tuple(links))


def commit_of(project: Project, revision: str) -> str:
    if project.git_dir is None:
        raise Refusal("GATE_NO_REPOSITORY", f"{project.top} is not a git repository, and the gate judges commits")
    named = None if revision.startswith(("-", "^")) else resolve(project, revision)
    if commit := named and resolve(project, f"{named}^{{commit}}"):
        return commit
    next_step = "Commit the work first." if revision == "HEAD" else "Name a branch, tag or commit that this clone has."
    if history.shallow_ends(project):
        next_step += " This clone is shallow: `git fetch --unshallow` brings the rest."
    raise Refusal("GATE_REVISION_NOT_FOUND", f"{revision!r} is not a commit", next_step)


def target_of(ledger: Ledger, project: Project, commit: str, since: str | None, to: str | None = None) -> Target:
    """What to judge a commit against: the commit `since`, the target `to`, or else the nearest target."""
    found = review_base.target_of(ledger, project, [commit], to)
    return found if since is None else Target(commit_of(project, since), since, None, found.defaults)


def _cover(span: Span, against: Target, checking: Checking, to_branch: str | None) -> list[Link] | Hold:
    """The chain of PASSes from the merge base to the head, or why there is none."""
    if against.hold:
        return against.hold
    carry = None
    if span.tree not in span.reached:
        if coverage.has_fix(span.ledger, span.project, span.tree):
            cause = "a reviewer answered FIX to exactly these bytes"
            return Hold("GATE_FIX_STANDS", f"{cause}. Correct them, then run {procedure.review_command()}.")
        if not (carry := carrying.find(span, against)):
            return _unreviewed(span, against)
    if unseen := span.unseen(span.tree):
        cause = f"its history holds a version of {text.listed(span.paths(unseen))} that no reviewer saw"
        return Hold("GATE_HISTORY_UNSEEN", f"{cause}. Squash those commits, or run {procedure.review_command()}.")
    links = [*coverage.chain(span.reached, carry.base), carry] if carry else coverage.chain(span.reached, span.tree)
    if not links:
        return links
    rules = contracts.binding(span, against, against.branch if to_branch is None else to_branch)
    if conflict := contracts.conflict(span, against, rules):
        return conflict
    # A new carry has every standing check already.
    last = carry if carry and carry.carry else carrying.with_checks(span, links[-1], checks_of(rules))
    if last and (failure := carrying.confirm(span, last, checking)):
        return failure
    if any(rule.keep_tests for rule in rules):
        from mandatemarshal.gate import kept_tests

        return kept_tests.judge(span, links, rules, checking) or links
    return links


def _unreviewed(span: Span, against: Target) -> Hold:
    """Say what no review has passed, and how to have it reviewed."""
    base = next((commit.tree for commit in span.newest_covered()), span.root.tree)
    changes = history.changes(span.project, base, span.tree)
    option = _option_for(span, against)
    latest = coverage.starting_at(span.ledger, span.project, base)[:1]
    for passed in coverage.passes(span.ledger, latest):
        if passed.uncommitted:
            cause = f"run {passed.run_id} saw edits to {text.listed(passed.uncommitted)} that no commit has"
            return Hold(
                "GATE_NOT_REVIEWED", f"{cause}. Commit or undo those, then run {procedure.review_command(option)}."
            )
        patch = coverage.patch(span.ledger, latest[0])
        reviewed = {change.path for change in patch}
        left_out = sorted(change.path for change in set(patch) - set(changes))
        if left_out and set(patch) & set(changes) and all(change.path in reviewed for change in changes):
            return Hold(
                "GATE_NOT_REVIEWED",
                f"run {passed.run_id} passed this change together with {text.listed(left_out, 5)}, which is not "
                "committed as it was reviewed. Commit that too, or have the commit reviewed by itself with "
                f"`mandatemarshal review --commit {span.head[:12]}{option} --brief`.",
            )
    paths = text.listed([change.path for change in changes], 5)
    cause = f"no review passed exactly this content: since {against.name} it changes {paths}"
    if span.root.commit is None and history.shallow_ends(span.project):
        cause += ". This clone is shallow, and `git fetch --unshallow` may show that less is new"
    if resolve(span.project, "HEAD") != span.head:
        option += f" --commit {span.head[:12]}"
    elif note := _uncommitted(span, base):
        return Hold("GATE_NOT_REVIEWED", f"{cause}. {note}")
    return Hold("GATE_NOT_REVIEWED", f"{cause}. Run {procedure.review_command(option)}.")


def _option_for(span: Span, against: Target) -> str:
    """The option with which a review starts from this target, if it would otherwise start from another."""
    if not against.branch:
        return ""
    usual = Targets.usual(span.ledger, span.project, branch(span.project))
    is_usual = against.is_nearest and against.name == f"{usual.remote}/{against.branch}"
    nearest = against if is_usual else usual.nearest(span.head)
    if nearest.name == against.name or history.fork(span.project, span.head, nearest.commit) == span.root:
        return ""
    is_same_remote = nearest.name.removesuffix(str(nearest.branch)) == against.name.removesuffix(str(against.branch))
    return f" --to {against.branch if is_same_remote else against.name}"


def _uncommitted(span: Span, base: str | None = None) -> str | None:
    """Say so if the worktree holds edits that passed a review from `base`. By default that is the head's tree."""
    passes = coverage.passes(span.ledger, coverage.starting_at(span.ledger, span.project, base or span.tree)[:1])
    if not passes:
        return None
    from mandatemarshal.worktree.candidate import observe

    try:
        present = observe(span.store).tree
    except Refusal:  # As where the home folder is read-only. The answer stands without this note.
        return None
    if present != passes[0].tree or present == span.tree:
        return None
    paths = text.listed([change.path for change in span.store.changes(span.tree, present)], 5)
    return f"What run {passes[0].run_id} passed is not committed yet. Commit {paths}."
