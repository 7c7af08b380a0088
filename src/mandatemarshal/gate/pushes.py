"""Judges each ref that a push would update at its destination (G1, G5)."""

from collections.abc import Sequence

from mandatemarshal.base.records import Hold
from mandatemarshal.gate import coverage, decision, exemptions, history, notes, target
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.exemptions import Use
from mandatemarshal.gate.refspecs import HEADS, TAGS, Update
from mandatemarshal.gate.target import Target
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import Project

Outcome = Hold | list[Use]
"""Why something is held, or else what it takes of the Owner's exemptions."""

_OLD_TAG = " If the remote has this tag already, name only the refs that are new, with --no-follow-tags."


def judge(
    ledger: Ledger, project: Project, remote: str | None, updates: Sequence[Update], checking: Checking
) -> Outcome:
    """`remote` is None for a URL that is none of the project's remotes."""
    commits = history.peel(project, [name for update in updates for name in (update.source, update.old) if name])
    against = _target(ledger, project, remote, updates, commits)
    sent = [commits[update.source] for update in updates if update.source in commits]
    new = history.outside(project, sent, against.commit)
    uses: list[Use] = []
    for update in updates:
        action = describe(update.ref, remote)
        commit = commits.get(update.source or "")
        outcome: Outcome
        to_target = against.branch and update.ref == HEADS + against.branch
        if to_target and update.replaces and update.replaces not in commits:
            cause = f"{against.name} has commits that this clone lacks"
            outcome = Hold("GATE_TARGET_REWOUND", f"{cause}. Fetch them, and build on them.")
        elif to_target and (commit not in new or _overwrites(ledger, project, update, str(commit), against)):
            outcome = _taking_back(ledger, project, update, commit, against, action)
        elif update.source is None or (commit and commit not in new):
            continue
        elif commit is None:
            outcome = Hold("GATE_NOT_A_COMMIT", "it names a file or a tree, which no review covers. Leave it out.")
        elif pattern := allowance_for(ledger, project, remote, update.ref):
            outcome = [Use(action, commit, pattern)]
        elif update.ref == notes.REF and notes.are_attestations(project, commit, commits.get(update.old or "")):
            continue
        else:
            outcome = of_commit(ledger, project, commit, against, action, checking)
        if isinstance(outcome, Hold):
            return held(action, outcome, _OLD_TAG if update.ref.startswith(TAGS) and not update.old else "")
        uses += outcome
    return uses


def of_commit(
    ledger: Ledger, project: Project, commit: str, against: Target, action: str, checking: Checking
) -> Outcome:
    decided = decision.decide(ledger, project, commit, against, checking)
    if decided.hold:
        remedy = f"Only the Owner can let it go as it is, with `mandatemarshal gate waive {commit[:12]}`."
        return Hold(decided.hold.code, f"{decided.hold.message}{_other_base(decided)} {remedy}")
    return [Use(action, commit)] if decided.how == "waived" else []


def describe(ref: str, remote: str | None) -> str:
    """A URL is not repeated, since it may hold a password."""
    return f"push to {ref.removeprefix(HEADS)} at {remote or 'a URL'}"


def held(action: str, hold: Hold, hint: str = "") -> Hold:
    return Hold(hold.code, f"The review gate holds this {action}: {hold.message}{hint}")


def allowance_for(ledger: Ledger, project: Project, remote: str | None, ref: str) -> str | None:
    """The pattern under which this ref takes unreviewed pushes. A remote's default branch never does."""
    pattern = ref.startswith(HEADS) and exemptions.allowance_for(ledger, project, ref.removeprefix(HEADS))
    return pattern if pattern and not (remote and ref == HEADS + target.default_branch(project, remote)) else None


def _other_base(decided: decision.Decision) -> str:
    """What to do where another review would not help, because it would not start from this push's target."""
    span, against = decided.span, decided.target
    if not against.branch:
        return " If the destination has some of this already, fetch from it first."
    usual = target.usual(span.ledger, span.project)
    if usual.name == against.name or history.fork(span.project, span.head, usual.commit) == span.root:
        return ""
    return (
        f" A review starts from {usual.name}, not {against.name}: first have {against.name} brought up to date, or make"
        " this destination the branch's push remote (branch.NAME.pushRemote)."
    )


def _target(
    ledger: Ledger, project: Project, remote: str | None, updates: Sequence[Update], commits: dict[str, str]
) -> Target:
    """What the destination has just told the pre-push hook outranks what this clone remembers of it."""
    known = target.of_remote(ledger, project, remote)
    told = {update.ref: update.old for update in updates}
    unusual = known.branch not in (None, *exemptions.USUAL_TARGETS)
    into_usual = any(HEADS + name in told for name in exemptions.USUAL_TARGETS)
    if remote and unusual and into_usual and not target.default_is_confirmed(project, remote):
        usual = target.of_remote(ledger, project, remote, by_default=False)
        known = usual if usual.branch else known
    for name in [known.branch] if known.branch else exemptions.USUAL_TARGETS:
        tip = told.get(HEADS + name)
        if tip in commits:
            return Target(commits[tip], f"{remote}/{name}" if remote else name, name)
        if tip and not tip.strip("0"):
            return target.of_remote(ledger, project, None)
    return known


def _overwrites(ledger: Ledger, project: Project, update: Update, commit: str, against: Target) -> bool:
    """Whether force drops the target's content. Rewording or squashing it does not: the reviews lead through it."""
    if not (update.forced and against.commit) or history.contains(project, commit, against.commit):
        return False
    theirs, ours = (history.commit(project, each).tree for each in (against.commit, commit))
    if theirs == ours:
        return False
    shared = history.fork(project, commit, against.commit)
    leads_there = shared and coverage.reach(ledger, project, shared.tree).get(theirs)
    return not (leads_there and ours in coverage.reach(ledger, project, theirs))


def _taking_back(
    ledger: Ledger, project: Project, update: Update, commit: str | None, against: Target, action: str
) -> Outcome:
    """Deleting, rewinding or overwriting the target changes what everyone gets, in a way that no reviewer saw."""
    if commit and (commit == against.commit or not update.forced):
        return []
    if commit and exemptions.is_waived(ledger, project, commit):
        return [Use(action, commit)]
    cause = f"it takes commits off {against.name}"
    return Hold("GATE_TARGET_REWOUND", f"{cause}. Build on them, revert them in a reviewed commit, or ask the Owner.")
