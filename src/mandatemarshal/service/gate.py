"""Asking whether a commit may leave the machine."""

from mandatemarshal.gate import decision
from mandatemarshal.gate.carrying import Checking
from mandatemarshal.gate.decision import Answer
from mandatemarshal.service.caller import Caller

Coverage = Answer


def check(caller: Caller, revision: str = "HEAD", since: str | None = None) -> Coverage:
    """Return whether reviews cover a commit. One that was rebased is carried, which may run its checks."""
    caller.require_write_access()
    checking: Checking = "confined" if caller.sandboxed else "as-caller"
    return decision.check(caller.ledger, caller.workplace(), revision, since, checking=checking).answer()


def commit_named(caller: Caller, revision: str) -> str:
    """Return the id of the commit that a revision names now."""
    return decision.commit_of(caller.project(), revision)
