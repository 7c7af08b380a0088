"""The rules in force for a caller, in words, for a session that no hook tells them to."""

from mandatemarshal.guard import contracts
from mandatemarshal.rules import delivery, storage, team
from mandatemarshal.service.caller import Caller


def in_words(caller: Caller, room: int) -> str | None:
    """Return as many of the rules as fit in `room` characters. None if there are some and not one of them fits."""
    ledger, project = caller.ledger, caller.project()
    team.refresh_copy(ledger)
    rules = [*storage.in_force(ledger, project, caller.agent_name(project)), *contracts.from_base(ledger, project)]
    words = delivery.news(ledger, {}, rules, project.top, lambda told: len(told) <= room).words
    return None if rules and not words else words
