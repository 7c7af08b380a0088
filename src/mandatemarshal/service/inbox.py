"""What waits for the Owner. An item is answered by the use case that its answer's command names."""

from mandatemarshal import inbox
from mandatemarshal.inbox import Answer as Answer
from mandatemarshal.inbox import Item as Item
from mandatemarshal.service.caller import Caller


def waiting(caller: Caller) -> list[Item]:
    """Return the items of all projects, oldest first."""
    return inbox.waiting(caller.ledger)
