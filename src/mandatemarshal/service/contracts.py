"""Contracts: a project's permanent rules."""

from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base.errors import Refusal
from mandatemarshal.checks.running import require_usable
from mandatemarshal.guard import contracts
from mandatemarshal.rules import drafting, issuing, policy, storage
from mandatemarshal.rules.rule import POLICY_FILE, Rule
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import ADVICE, Enforcement


class Contracts(NamedTuple):
    contracts: list[Rule]
    note: str | None
    """Set when the worktree's mandatemarshal.toml has contracts that do not bind yet."""


def add(
    caller: Caller,
    text: str,
    enforcement: Enforcement = ADVICE,
    checks: Sequence[str] = (),
    *,
    keep_tests: bool = False,
) -> Rule:
    """Give the project a permanent rule, as the Owner. Every change must pass its `checks`.

    With `keep_tests`, a change that breaks the base's tests escalates before any review.
    """
    caller.require_owner("add a contract")
    for command in filter(str.strip, checks):
        require_usable(command)
    project = caller.workplace()
    draft = drafting.draft(
        "contract", text, project=project, check_commands=checks, keep_tests=keep_tests, **enforcement._asdict()
    )
    return issuing.issue(caller.ledger, draft)


def adopt(caller: Caller, convention: str, text: str | None = None) -> Rule:
    """Make an accepted convention a contract, as the Owner."""
    from mandatemarshal.conventions import adoption

    caller.require_owner("adopt a contract")
    return adoption.adopt(caller.ledger, caller.workplace(), convention, text)


def remove(caller: Caller, contract_id: str) -> Rule:
    """End a contract, as the Owner."""
    caller.require_owner("remove a contract")
    if contract_id.strip().lower().startswith("c-"):
        next_step = "Take it out of that file on the target branch."
        raise Refusal("RULE_NOT_FOUND", f"{contract_id} is the id of a contract in {POLICY_FILE}", next_step)
    return issuing.revoke(caller.ledger, contract_id, "contract")


def listing(caller: Caller, *, removed_too: bool = False) -> Contracts:
    """Return the project's contracts: the ledger's, then those in the base's mandatemarshal.toml."""
    ledger, project = caller.ledger, caller.project()
    recorded = storage.ever(ledger) if removed_too else storage.active(ledger)
    in_file = contracts.from_base(ledger, project, afresh=True)
    own = [rule for rule in recorded if rule.kind == "contract" and storage.is_for(rule, project)]
    return Contracts([*own, *in_file], policy.pending(project, in_file))
