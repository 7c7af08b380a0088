"""The rules and checks that judge every run in a project: the ledger's, and those committed in the base (M6)."""

from collections.abc import Sequence

from mandatemarshal.base import patterns
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import contracts, target
from mandatemarshal.gate.review_base import Base, find_base
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, policy, start_commit, storage
from mandatemarshal.rules.rule import Rule
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store


class RulesInForce:
    def __init__(self, ledger: Ledger, store: Store, base: Base, agent: str | None = None) -> None:
        self._policy = policy.load(store, base.tree)
        kept = storage.in_force(ledger, store.project, agent or agents.agent_name(ledger, store.project))
        committed = with_gained(ledger, store, base, self._policy.contracts)
        self.rules: list[Rule] = list({rule.id: rule for rule in (*kept, *committed)}.values())
        self.prepare = [CheckSpec(command, "`prepare` in mandatemarshal.toml") for command in self._policy.prepare]

    def checks(self, changed: Sequence[str]) -> list[CheckSpec]:
        return contracts.checks(self.rules) + [
            CheckSpec(check.command, "[[check]] in mandatemarshal.toml", check.network)
            for check in self._policy.checks
            if not check.paths or patterns.select(patterns.forgiving(patterns.compile_patterns(check.paths)), changed)
        ]


def with_gained(ledger: Ledger, store: Store, base: Base, at_base: list[Rule]) -> list[Rule]:
    """The base's contracts, and those that the target has gained since. Of one in both, the base's has the checks."""
    tip = base.commit and target.usual(ledger, store.project).commit
    known = {rule.id for rule in at_base}
    return at_base + [rule for rule in contracts.gained(store, base.commit, tip) if rule.id not in known]


def standing_checks(ledger: Ledger, store: Store, base: Base, changed: Sequence[str]) -> list[CheckSpec]:
    return RulesInForce(ledger, store, base).checks(changed)


def rules(ledger: Ledger, project: Project) -> list[Rule]:
    """The rules that a run would meet if it began now."""
    start_commit.remember(ledger, project)
    store = Store(project)
    return RulesInForce(ledger, store, find_base(ledger, store, git.resolve(project, "HEAD"))).rules
