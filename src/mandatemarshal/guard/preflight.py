"""Asks about one named action before it is taken, for callers that have no hook."""

from mandatemarshal.actions.effects import Action, Body, Effects, Push
from mandatemarshal.guard.decision import Decision, decide
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules.agents import parse_name
from mandatemarshal.rules.drafting import parse_action


def check(
    ledger: Ledger,
    action: str,
    folder: str,
    body: str | None = None,
    agent: str | None = None,
    *,
    host: str | None = None,
    gate: bool = True,
) -> Decision:
    """Judge one named action, without spending a waiver. A `push` is taken to be a plain `git push`."""
    kind, name = parse_action(action), None if agent is None else parse_name(agent)
    sent = None if body is None and kind != "pr.create" else Body(body or "")
    effects = Effects((Action(kind, folder, kind, body=sent, push=Push() if kind == "push" else None),))
    return decide(ledger, effects, folder, agent=name, host=host, gate=gate)
