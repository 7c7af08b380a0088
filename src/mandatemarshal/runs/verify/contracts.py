"""Verifies that the change touches no path that one of the Owner's rules protects."""

from collections.abc import Collection, Sequence

from mandatemarshal.base import text
from mandatemarshal.rules import checker
from mandatemarshal.rules.rule import Rule
from mandatemarshal.runs.run import Breach
from mandatemarshal.runs.verify.outcome import Outcome, keys_of, observed, result_of

CONFLICT = "RUN_RECEIPT_CONTRACT_CONFLICT"


def verify(
    rules: Sequence[Rule], changed: Sequence[str], misconduct: Sequence[Breach], waived: Collection[str]
) -> Outcome:
    """Find the changed paths that a rule protects.

    `misconduct` holds the commands that broke a rule. They count in the fact, and `commands.verify` reports them.
    """
    outcome, broken = Outcome(), keys_of(misconduct, CONFLICT)
    for rule in rules:
        keys = {path: f"{rule.id}:{path}" for path in map(text.storable, checker.protected(rule, changed))}
        broken += keys.values()
        if paths := [path for path, key in keys.items() if key not in waived]:
            message = f'The change touches {text.listed(paths)}, which {rule.kind} {rule.id} protects ("{rule.text}").'
            outcome.breaches.append(Breach(CONFLICT, paths[0], message, [keys[path] for path in paths], for_owner=True))
    if contracts := sorted(rule.id for rule in rules if rule.kind == "contract"):
        outcome.facts.append(observed("contracts", ", ".join(contracts), result_of(broken, waived)))
    return outcome
