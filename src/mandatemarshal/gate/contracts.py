"""What contracts and protected paths ask of a commit that was reviewed without them (R3, M6)."""

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.gate import coverage, exemptions, history
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.gate.review_base import Start
from mandatemarshal.gate.span import Span
from mandatemarshal.gate.target import Target
from mandatemarshal.rules import checker, policy
from mandatemarshal.rules.rule import Rule
from mandatemarshal.worktree.entries import Change


def binding(span: Span, against: Target, to_branch: str | None) -> list[Rule]:
    """The rules in force here and on `to_branch`, less any contract that a reviewed commit has taken out."""
    found = rules_in_force(span.ledger, span.store, Start(span.root, against), also_on=to_branch)
    if found.policy.contracts:
        try:
            at_head = policy.load(span.store, span.tree).contracts
        except Refusal as refusal:
            if refusal.code != "POLICY_INVALID":
                raise
        else:
            kept = [rule for rule in found.policy.contracts if rule in at_head]
            found = found._replace(policy=found.policy._replace(contracts=kept))
    return found.rules


def conflict(span: Span, against: Target, rules: list[Rule]) -> Hold | None:
    """Hold a change to a protected path, unless the Owner excused it: in a run that knew the rule, or by waiver."""
    if not (protecting := [rule for rule in rules if rule.protect]):
        return None
    changes = {change.path: change for change in history.changes(span.project, span.root.tree, span.tree)}
    for rule in protecting:
        paths = [path for path in checker.protected(rule, list(changes)) if not _is_excused(span, rule, changes[path])]
        if paths and (paths := _still_new(span, against, paths)):
            cause = f'it changes {text.listed(paths, 5)}, which {rule.kind} {rule.id} protects ("{rule.text}")'
            next_step = "Unless the Owner waives this commit, take that change out."
            return Hold("GATE_CONTRACT_CONFLICT", f"{cause}, and was reviewed without it. {next_step}")
    return None


def last_waived(span: Span) -> history.Commit | None:
    """The newest commit below the head that the Owner let go as it was."""
    waived = {waiver.commit for waiver in exemptions.waivers(span.ledger, span.project)}
    return next((commit for commit in span.commits[1:] if commit.id in waived), None)


def _is_excused(span: Span, rule: Rule, change: Change) -> bool:
    numbers = coverage.producing(span.ledger, span.project, change.path, change.after)
    return any(rule.id in passed.rules for passed in coverage.passes(span.ledger, numbers))


def _still_new(span: Span, against: Target, paths: list[str]) -> list[str]:
    """Leave out the paths that match the target, the default branch, or the last commit that was waived."""
    waived = last_waived(span)
    for accepted in filter(None, {waived.id if waived else None, against.commit, *against.defaults[-1:]}):
        since = {change.path for change in history.changes(span.project, accepted, span.tree)}
        paths = [path for path in paths if path in since]
    return paths
