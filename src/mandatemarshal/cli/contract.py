"""`contract`: a project's permanent rules."""

from argparse import Namespace

from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import rule_options
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.guard import contracts
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import drafting, issuing, policy, storage
from mandatemarshal.rules.rule import POLICY_FILE, as_json
from mandatemarshal.worktree.project import locate

_PROJECT = argument("--project", default=".", metavar="PATH", help="the project (default: this one)")


@command(
    "contract add",
    argument("text", metavar="TEXT", help="the rule, as every session and reviewer will read it"),
    *rule_options.CHECKS,
    rule_options.repeatable("--check", "CMD", "a command that every change must pass"),
    _PROJECT,
    example="contract add 'The public schema is frozen' --protect schema/",
    owner=True,
)
def add(given: Namespace) -> Reply:
    """Give this project a permanent rule.

    With no check, reviewers judge it and nothing is blocked. Each check can be repeated.
    """
    project = locate(given.project)
    draft = drafting.draft(
        "contract", given.text, project=project, check_commands=given.check, **rule_options.checks(given)
    )
    with Ledger() as ledger:
        rule = issuing.issue(ledger, draft)
    return Reply(issuing.confirmation(rule), lambda: rule_options.confirmed(rule))


@command(
    "contract list",
    argument("--all", action="store_true", help="also those that were removed"),
    _PROJECT,
    example="contract list",
)
def list_contracts(given: Namespace) -> Reply:
    """List this project's contracts, with those in the base's mandatemarshal.toml."""
    project = locate(given.project)
    with Ledger() as ledger:
        recorded = storage.ever(ledger) if given.all else storage.active(ledger)
        in_file = contracts.from_base(ledger, project, afresh=True)
    rules = [*(rule for rule in recorded if rule.kind == "contract" and storage.is_for(rule, project)), *in_file]
    listed: dict[str, object] = {"contracts": [as_json(rule) for rule in rules]}
    if pending := policy.pending(project, in_file):
        listed["note"] = pending
    return Reply(listed, lambda: rule_options.listing(rules, "No contracts.") + (f"\n\n{pending}" if pending else ""))


@command(
    "contract remove",
    argument("id", metavar="ID", help="as `contract list` shows it"),
    example="contract remove c2",
    owner=True,
)
def remove(given: Namespace) -> Reply:
    """End a contract. Its history stays."""
    if given.id.strip().lower().startswith("c-"):
        next_step = "Take it out of that file on the target branch."
        raise Refusal("RULE_NOT_FOUND", f"{given.id} is the id of a contract in {POLICY_FILE}", next_step)
    with Ledger() as ledger:
        rule = issuing.revoke(ledger, given.id, "contract")
    return Reply(as_json(rule), lambda: rule_options.entry(rule))
