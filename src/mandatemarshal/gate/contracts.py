"""Contracts that are newer than a branch, or than its review, and what they ask of it (R3, M6)."""

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import coverage, exemptions, history, target
from mandatemarshal.gate.span import Span
from mandatemarshal.rules import checker, policy, storage
from mandatemarshal.rules.rule import Rule
from mandatemarshal.worktree.entries import Change
from mandatemarshal.worktree.store import Store


def gained(store: Store, commit: str | None, tip: str | None) -> list[Rule]:
    """The contracts that the target has been given since this commit's branch left it.

    Their checks may need files that came with them, and so wait until the branch has caught up.
    """
    if not (commit and tip) or commit == tip or not (there := _in(store, tip)):
        return []
    fork = history.fork(store.project, commit, tip)
    known = {rule.id for rule in _in(store, fork.tree) or []} if fork else set()
    return [rule._replace(check_commands=()) for rule in there if rule.id not in known]


def binding(span: Span) -> list[Rule]:
    """The ledger's and the target's, but for any that a reviewed commit of the branch has taken out."""
    rules = [rule for rule in storage.in_force(span.ledger, span.project, None) if rule.kind == "contract"]
    if at_root := _in(span.store, span.root.tree):
        at_head = _in(span.store, span.tree)
        rules += [rule for rule in at_root if at_head is None or rule in at_head]
    return rules + gained(span.store, span.root.commit, span.trusted)


def _in(store: Store, tree: str) -> list[Rule] | None:
    """None if the file has an error. That stops runs and hooks where it is the base's, and no other branch."""
    try:
        return policy.load(store, tree).contracts
    except Refusal as refusal:
        if refusal.code != "POLICY_INVALID":
            raise
        return None


def checks(rules: list[Rule]) -> list[CheckSpec]:
    return [CheckSpec(command, f"contract {rule.id}") for rule in rules for command in rule.check_commands]


def conflict(span: Span, rules: list[Rule]) -> Hold | None:
    """A protected path goes out only as the Owner excused it: in a run that knew the contract, or by a waiver."""
    if not (protecting := [rule for rule in rules if rule.protect]):
        return None
    changes = {change.path: change for change in history.changes(span.project, span.root.tree, span.tree)}
    for rule in protecting:
        paths = [path for path in checker.protected(rule, list(changes)) if not _is_excused(span, rule, changes[path])]
        if paths and (paths := _still_new(span, paths)):
            cause = f'it changes {text.listed(paths, 5)}, which contract {rule.id} protects ("{rule.text}")'
            next_step = "Unless the Owner waives this commit, take that change out."
            return Hold("GATE_CONTRACT_CONFLICT", f"{cause}, and was reviewed without it. {next_step}")
    return None


def _is_excused(span: Span, rule: Rule, change: Change) -> bool:
    numbers = coverage.producing(span.ledger, span.project, change.path, change.after)
    return any(rule.id in passed.rules for passed in coverage.passes(span.ledger, numbers))


def _still_new(span: Span, paths: list[str]) -> list[str]:
    """Those that are neither as the usual target has them already, nor as in the last commit that was waived."""
    waived = {waiver.commit for waiver in exemptions.waivers(span.ledger, span.project)}
    last_waived = next((commit.id for commit in span.commits[1:] if commit.id in waived), None)
    for accepted in filter(None, (last_waived, target.usual(span.ledger, span.project).commit)):
        since = {change.path for change in history.changes(span.project, accepted, span.tree)}
        paths = [path for path in paths if path in since]
    return paths
