"""`contract`: a project's permanent rules."""

from argparse import Namespace

from mandatemarshal.cli import rule_options
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.service import contracts
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import as_json, confirmation

_PROJECT = argument("--project", default=".", metavar="PATH", help="the project (default: this one)")


@command(
    "contract add",
    argument("text", metavar="TEXT", help="the rule, as every session and reviewer will read it"),
    *rule_options.CHECKS,
    rule_options.repeatable("--check", "CMD", "a command that every change must pass"),
    argument("--keep-tests", action="store_true", help="a change that breaks an existing test waits for you"),
    _PROJECT,
    example="contract add 'The public schema is frozen' --protect schema/",
    owner=True,
)
def add(caller: Caller, given: Namespace) -> Reply:
    """Give this project a permanent rule.

    With no check, reviewers judge it and nothing is blocked. Each check can be repeated.
    """
    enforcement = rule_options.enforcement(given)
    rule = contracts.add(caller.at(given.project), given.text, enforcement, given.check, keep_tests=given.keep_tests)
    return Reply(confirmation(rule), lambda: rule_options.confirmed(rule))


@command(
    "contract list",
    argument("--all", action="store_true", help="also those that were removed"),
    _PROJECT,
    example="contract list",
)
def list_contracts(caller: Caller, given: Namespace) -> Reply:
    """List this project's contracts, with those in the base's mandatemarshal.toml."""
    rules, note = contracts.listing(caller.at(given.project), removed_too=given.all)
    listed = {"contracts": [as_json(rule) for rule in rules]} | ({"note": note} if note else {})
    return Reply(listed, lambda: rule_options.listing(rules, "No contracts.") + (f"\n\n{note}" if note else ""))


@command(
    "contract remove",
    argument("id", metavar="ID", help="as `contract list` shows it"),
    example="contract remove c2",
    owner=True,
)
def remove(caller: Caller, given: Namespace) -> Reply:
    """End a contract. Its history stays."""
    rule = contracts.remove(caller, given.id)
    return Reply(as_json(rule), lambda: rule_options.entry(rule))


@command(
    "contract adopt",
    argument("convention", metavar="CONVENTION", help="an accepted convention, or . for this project's newest"),
    argument("--text", help="your own wording, in place of the candidate's"),
    example="contract adopt cv-1a2b3c4d",
    owner=True,
)
def adopt(caller: Caller, given: Namespace) -> Reply:
    """Make an accepted convention a contract, with a link to its dissent."""
    rule = contracts.adopt(caller, given.convention, given.text)
    return Reply(as_json(rule), lambda: rule_options.entry(rule))
