"""Whether one commit may leave the machine (G1-G5)."""

from typing import NamedTuple

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Record
from mandatemarshal.gate import carrying, contracts, coverage, exemptions, history, target
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.coverage import How, Link
from mandatemarshal.gate.span import Span
from mandatemarshal.gate.target import Target
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.git import resolve
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store


class Answer(Record):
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


class Decision(NamedTuple):
    span: Span
    target: Target
    how: How | None = None
    links: tuple[Link, ...] = ()
    hold: Hold | None = None

    def answer(self) -> Answer:
        span = self.span
        passes = coverage.passes(span.ledger, [number for link in self.links for number in link.passes])
        runs = [passed.run_id for passed in passes]
        return Answer(not self.hold, span.head, span.tree, self.target.name, span.root, self.how, runs, hold=self.hold)


def check(
    ledger: Ledger, project: Project, revision: str = "HEAD", since: str | None = None, *, checking: Checking
) -> Decision:
    """Judge a revision outside a push."""
    return decide(ledger, project, commit_of(project, revision), target_of(ledger, project, since), checking)


def decide(ledger: Ledger, project: Project, commit: str, against: Target, checking: Checking) -> Decision:
    span = Span(ledger, Store(project), commit, against.commit)
    waived = exemptions.is_waived(ledger, project, commit)
    try:
        found = _cover(span, against, "deferred" if waived else checking)
    except Refusal as refusal:
        if not (waived and refusal.code == "POLICY_INVALID"):
            raise
        found = Hold(refusal.code, refusal.message)
    if isinstance(found, Hold):
        return Decision(span, against, "waived") if waived else Decision(span, against, hold=found)
    # Content that has reached the target is still said to be covered in the way that it got there.
    links = found or coverage.last_link(ledger, project, span.tree)
    if not links:
        return Decision(span, against, "waived" if waived else None)
    return Decision(span, against, "carried" if any(link.carry for link in links) else "reviewed", tuple(links))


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


def target_of(ledger: Ledger, project: Project, since: str | None) -> Target:
    return target.usual(ledger, project) if since is None else Target(commit_of(project, since), since)


def _cover(span: Span, against: Target, checking: Checking) -> list[Link] | Hold:
    carry = None
    if span.tree not in span.reached:
        if coverage.has_fix(span.ledger, span.project, span.tree):
            cause = "a reviewer answered FIX to exactly these bytes"
            return Hold("GATE_FIX_STANDS", f"{cause}. Correct them, then run `mandatemarshal review`.")
        if not (carry := carrying.find(span)):
            return _unreviewed(span, against)
    if unseen := span.unseen(span.tree):
        cause = f"its history holds a version of {text.listed(span.paths(unseen))} that no reviewer saw"
        return Hold("GATE_HISTORY_UNSEEN", f"{cause}. Squash those commits, or run `mandatemarshal review`.")
    links = [*coverage.chain(span.reached, carry.base), carry] if carry else coverage.chain(span.reached, span.tree)
    if not links:
        return links
    rules = contracts.binding(span)
    # A new carry has every standing check already.
    last = carry if carry and carry.carry else carrying.with_checks(span, links[-1], contracts.checks(rules))
    return contracts.conflict(span, rules) or (last and carrying.confirm(span, last, checking)) or links


def _unreviewed(span: Span, against: Target) -> Hold:
    base = next((commit.tree for commit in span.newest_covered()), span.root.tree)
    changes = history.changes(span.project, base, span.tree)
    paths = text.listed([change.path for change in changes], 5)
    cause = f"no review passed exactly this content: since {against.name} it changes {paths}"
    if span.root.commit is None and history.shallow_ends(span.project):
        cause += ". This clone is shallow, and `git fetch --unshallow` may show that less is new"
    passed = coverage.passes(span.ledger, coverage.recent(span.ledger, span.project, 1))
    if passed and passed[0].base.tree == base:
        if edits := passed[0].uncommitted:
            hint = f"The last review also saw edits to {text.listed(edits)}, which no commit of their submodule has"
            return Hold(
                "GATE_NOT_REVIEWED", f"{cause}. {hint}. Commit or undo those, then run `mandatemarshal review`."
            )
        hint = f"If part of what run {passed[0].run_id} passed is not committed yet, commit it"
        return Hold("GATE_NOT_REVIEWED", f"{cause}. {hint}. Otherwise run `mandatemarshal review` with it checked out.")
    return Hold("GATE_NOT_REVIEWED", f"{cause}. Run `mandatemarshal review` with it checked out.")
