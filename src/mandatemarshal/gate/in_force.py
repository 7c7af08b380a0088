"""Which rules and checks are in force: the ledger's, and those committed in `mandatemarshal.toml` (M6)."""

from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base import patterns
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import history, review_base
from mandatemarshal.gate.history import Base
from mandatemarshal.gate.review_base import Start
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, policy, start_commit, storage
from mandatemarshal.rules.policy import Policy
from mandatemarshal.rules.rule import Rule
from mandatemarshal.worktree import git
from mandatemarshal.worktree.store import Store


class RulesInForce(NamedTuple):
    recorded: list[Rule]
    """The ledger's mandates and contracts."""
    policy: Policy
    """The base's file."""
    landed: list[Rule]
    """The contracts that bind from the target or the default branch, whatever the base's file says."""

    @property
    def committed(self) -> list[Rule]:
        """The contracts that come from a file. Of one that the base has too, the base's has the checks."""
        at_base = self.policy.contracts
        known = {rule.id for rule in at_base}
        return at_base + [rule for rule in self.landed if rule.id not in known]

    @property
    def rules(self) -> list[Rule]:
        return self.recorded + self.committed

    @property
    def prepare(self) -> list[CheckSpec]:
        return [CheckSpec(command, "`prepare` in mandatemarshal.toml") for command in self.policy.prepare]

    def checks(self, changed: Sequence[str]) -> list[CheckSpec]:
        """The checks that a change to these paths must pass."""
        return checks_of(self.rules) + [
            CheckSpec(check.command, "[[check]] in mandatemarshal.toml", check.network)
            for check in self.policy.checks
            if not check.paths or patterns.select(patterns.forgiving(patterns.compile_patterns(check.paths)), changed)
        ]


def rules_in_force(
    ledger: Ledger, store: Store, start: Start | None = None, agent: str | None = None, also_on: str | None = None
) -> RulesInForce:
    """The rules that bind a change from `start`. By default, those that a run would meet if it began now.

    `also_on` is a branch that the change is for, whose rules count beside those of the checked-out one.
    """
    project = store.project
    start = start or _start_now(ledger, store)
    recorded = storage.in_force(ledger, project, agent or agents.agent_name(ledger, project), also_on)
    at_base = policy.NONE if start.base.tree == store.empty_tree else policy.load(store, start.base.tree)
    return RulesInForce(recorded, at_base, _landed(store, start))


def checks_of(rules: list[Rule]) -> list[CheckSpec]:
    return [CheckSpec(command, f"contract {rule.id}") for rule in rules for command in rule.check_commands]


def _start_now(ledger: Ledger, store: Store) -> Start:
    project = store.project
    head = git.resolve(project, "HEAD")
    start = review_base.find_start(ledger, store, head)
    if head and start.target.commit is None and not start_commit.is_remembered(ledger, project):
        return start._replace(base=Base(history.commit(project, head).tree, head))  # A first run would remember HEAD.
    return start


def _landed(store: Store, start: Start) -> list[Rule]:
    """The contracts that the target has gained since the base left it, and on another target all of the default's.

    A contract's checks may need files that came with it, so they wait until the base has caught up with it.
    """
    project, target, base = store.project, start.target, start.base.commit
    is_other_target = target.branch is not None and target.commit not in target.defaults[-1:]
    found: dict[str, Rule] = {}
    for tip in dict.fromkeys(filter(None, (target.commit, *target.defaults))):
        binds_whole = is_other_target and tip in target.defaults and tip != target.commit
        if (tip == base and not binds_whole) or not (at_tip := policy.last_valid(project, tip).contracts):
            continue
        fork = history.fork(project, base, tip)
        at_fork = policy.last_valid(project, fork.commit).contracts if fork and fork.commit else []
        for rule in at_tip:
            if rule not in at_fork:
                found.setdefault(rule.id, rule._replace(check_commands=()))
            elif binds_whole:
                found[rule.id] = rule
    return list(found.values())
