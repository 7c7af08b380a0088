"""Judges each ref that a push would update at its destination (G1, G5)."""

from collections.abc import Sequence

from mandatemarshal.base.records import Hold
from mandatemarshal.gate import coverage, decision, exemptions, history, notes, requests
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.exemptions import Outcome, Use
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.gate.refspecs import HEADS, TAGS, RefUpdate
from mandatemarshal.gate.target import Target, Targets
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.worktree.project import Project

_FOR_REVIEW = "refs/for/"
_OLD_TAG = " If the remote has this tag already, name only the refs that are new, with --no-follow-tags."


def targets_at(ledger: Ledger, project: Project, destination: str, updates: Sequence[RefUpdate] = ()) -> Targets:
    """The targets at a remote or an address. What it has told the pre-push hook outranks what this clone remembers."""
    settings = Settings(project)
    known = history.peel(project, [update.replaces for update in updates if update.replaces])
    told = {
        update.ref.removeprefix(HEADS): known.get(update.old)
        for update in updates
        if update.ref.startswith(HEADS) and update.old and (update.old in known or not update.replaces)
    }
    exists = bool(settings.remotes or told) or destination != "origin"
    return Targets(ledger, project, settings.remote_at(project, destination), told, exists=exists)


def judge(targets: Targets, updates: Sequence[RefUpdate], checking: Checking) -> Outcome:
    """Hold a push for the first ref that may not go, or else list the exemptions that it uses."""
    named = [name for update in updates for name in (update.source, update.replaces) if name]
    commits = history.peel(targets.project, named)
    sent = [commits[update.source] for update in updates if update.source in commits]
    first = targets.nearest()
    new = history.outside(targets.project, sent, None if first.hold else first.commit)
    uses: list[Use] = []
    for update in updates:
        commit = commits.get(update.source or "")
        outcome: Outcome
        if update.source and commit is None:
            outcome = Hold("GATE_NOT_A_COMMIT", "it names a file or a tree, which no review covers. Leave it out.")
        elif update.ref.startswith(HEADS) and targets.includes(update.ref.removeprefix(HEADS)):
            outcome = _to_target(targets, update, commits, checking)
        elif commit and (name := _proposed_for(targets, update.ref)):
            decided = decision.decide(targets.ledger, targets.project, commit, targets.named(name), checking)
            outcome = decided.outcome(describe(update.ref, targets.remote))
        elif commit in new:
            outcome = _to_other(targets, update, commits, checking)
        else:
            continue
        if isinstance(outcome, Hold):
            hint = _OLD_TAG if update.ref.startswith(TAGS) and not update.old else ""
            return held(describe(update.ref, targets.remote), outcome, hint)
        uses += outcome
    return uses


def describe(ref: str, remote: str | None) -> str:
    """Name a push in a message. A URL is not repeated, since it may hold a password."""
    return f"push to {ref.removeprefix(HEADS)} at {remote or 'a URL'}"


def held(action: str, hold: Hold, hint: str = "") -> Hold:
    return Hold(hold.code, f"The review gate holds this {action}: {hold.message}{hint}")


def allowance_for(targets: Targets, ref: str) -> str | None:
    """The pattern under which this ref takes unreviewed pushes.

    A target never does, nor a branch that waits to be merged, nor any while it is unknown which are the targets.
    """
    name = ref.removeprefix(HEADS)
    pattern = exemptions.allowance_for(targets.ledger, targets.project, name) if name != ref else None
    if pattern is None or targets.includes(name) or targets.nearest().hold or requests.merging_into(targets, name):
        return None
    return pattern


def _proposed_for(targets: Targets, ref: str) -> str | None:
    """The target that a push proposes a change for, if it goes to `refs/for/BRANCH[/TOPIC][%OPTIONS]`, as in Gerrit."""
    if not ref.startswith(_FOR_REVIEW):
        return None
    parts = ref.removeprefix(_FOR_REVIEW).removeprefix(HEADS).partition("%")[0].split("/")
    names = ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
    name = next((each for each in names if each in targets.branches.tips), None)
    return next(filter(targets.includes, [name] if name else names), None)


def _to_other(targets: Targets, update: RefUpdate, commits: dict[str, str], checking: Checking) -> Outcome:
    """Judge a commit that goes to a tag, or to a branch that is no target."""
    commit, action = commits[str(update.source)], describe(update.ref, targets.remote)
    if pattern := allowance_for(targets, update.ref):
        return [Use(action, commit, pattern)]
    if update.ref == notes.REF and notes.are_attestations(targets.project, commit, commits.get(update.old or "")):
        return []
    for base in requests.merging_into(targets, update.ref.removeprefix(HEADS)):
        decided = decision.decide(targets.ledger, targets.project, commit, base, checking)
        if decided.hold:
            return decided.outcome(action, f" A merge of this branch into {base.name} may be waiting on the forge.")
    hint = "" if targets.remote else " If the destination has some of this already, add it as a remote and fetch."
    to_branch = update.ref.removeprefix(HEADS) if update.ref.startswith(HEADS) else ""
    return decision.for_any_target(targets, commit, checking, to_branch).outcome(action, hint)


def _to_target(targets: Targets, update: RefUpdate, commits: dict[str, str], checking: Checking) -> Outcome:
    """Judge a push to a target against that branch alone."""
    ledger, project, name = targets.ledger, targets.project, update.ref.removeprefix(HEADS)
    against, action = targets.named(name), describe(update.ref, targets.remote)
    if update.source is None:
        return Hold("GATE_TARGET_REWOUND", f"{name} is a target branch, which only the Owner deletes.")
    if update.replaces and update.replaces not in commits:
        cause = f"{name} has commits there that this clone lacks"
        return Hold("GATE_TARGET_REWOUND", f"{cause}. Fetch them, and build on them.")
    commit = commits[update.source]
    if against.branch and commit == against.commit:
        return []
    if against.branch and update.forced and _takes_back(ledger, project, commit, against):
        if exemptions.is_waived(ledger, project, commit):
            return [Use(action, commit)]
        next_step = "Build on them, revert them in a reviewed commit, or ask the Owner."
        return Hold("GATE_TARGET_REWOUND", f"it takes commits off {against.name}. {next_step}")
    return decision.decide(ledger, project, commit, against, checking).outcome(action)


def _takes_back(ledger: Ledger, project: Project, commit: str, against: Target) -> bool:
    """Whether forcing a target to this commit drops its content. Rewording or squashing its tip does not."""
    tip = str(against.commit)
    if history.contains(project, commit, tip):
        return False
    if history.contains(project, tip, commit):
        return True
    theirs, ours = history.commit(project, tip).tree, history.commit(project, commit).tree
    if theirs == ours:
        return False
    shared = history.fork(project, commit, tip)
    reviews_lead_to_tip = shared is not None and coverage.reach(ledger, project, shared.tree).get(theirs) is not None
    return not (reviews_lead_to_tip and ours in coverage.reach(ledger, project, theirs))
