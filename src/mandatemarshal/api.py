"""The Python API: the same jobs as the commands, with the same records, refusals and notion of the Owner.

    from mandatemarshal import api

    receipt = api.work("fix the date parser", own=["src/"], checks=["pytest -q"])
    print(receipt.status, receipt.hold)

A refusal is raised as `Refusal`. A run that is held is not an error: its receipt says why.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from mandatemarshal import inbox as _inbox
from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.gate import decision as _gate
from mandatemarshal.gate.decision import Answer as Coverage
from mandatemarshal.guard import preflight as _preflight
from mandatemarshal.guard.decision import Decision
from mandatemarshal.inbox import Item
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, drafting, expiry, issuing
from mandatemarshal.rules import storage as rule_storage
from mandatemarshal.rules.rule import Rule
from mandatemarshal.rules.team import refresh
from mandatemarshal.runs.escalation import Decision as Resolution
from mandatemarshal.runs.receipt import Receipt
from mandatemarshal.service import review as _review
from mandatemarshal.service import run_views, runs
from mandatemarshal.service import work as _work
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.overview import Overview, overview
from mandatemarshal.worktree.project import locate

__all__ = [
    "Coverage",
    "Decision",
    "Item",
    "Overview",
    "Receipt",
    "Refusal",
    "Rule",
    "gate",
    "inbox",
    "mandates",
    "preflight",
    "receipt",
    "resolve",
    "resume",
    "review",
    "revoke_mandate",
    "set_mandate",
    "status",
    "work",
]

Path = str | os.PathLike[str]


def work(
    objective: str,
    *,
    own: Sequence[str] = (),
    checks: Sequence[str] = (),
    packet: Path | None = None,
    max_fixes: int | None = None,
    project: Path = ".",
) -> Receipt:
    """Take an objective to a reviewed result. With neither `own` nor a `packet` file, a planner chooses the paths."""
    source = None if packet is None else os.fspath(packet)
    request = _work.WorkRequest(objective, _many(own), False, source, _many(checks), max_fixes)
    with _caller(project) as caller:
        return _work.work(caller, request)


def review(*, checks: Sequence[str] = (), objective: str | None = None, project: Path = ".") -> Receipt | Coverage:
    """Verify and review the changes already made. If earlier reviews cover them all, return the gate's answer."""
    with _caller(project) as caller:
        return _review.review(caller, objective, _many(checks))


def resume(run_id: str) -> Receipt:
    with _caller() as caller:
        return _work.resume(caller, run_id)


def resolve(run_id: str, decision: Resolution, note: str) -> Receipt:
    """Answer an escalation. Owner only."""
    with _caller() as caller:
        return runs.resolve(caller, run_id, decision, note)


def receipt(run_id: str) -> Receipt:
    with _caller() as caller:
        return run_views.show(caller, run_id)


def gate(revision: str = "HEAD", *, since: str | None = None, project: Path = ".") -> Coverage:
    """Whether a commit may leave the machine."""
    with _ledger() as ledger:
        return _gate.check(ledger, locate(os.fspath(project)), revision, since, checking="as-caller").answer()


def set_mandate(
    text: str,
    *,
    scope: str = "*",
    ttl: str | float | None = None,
    enforce: bool = False,
    deny_actions: Sequence[str] = (),
    protect: Sequence[str] = (),
) -> Rule:
    """Give every session an order. `ttl` is seconds, or a duration such as `90m`. Owner only."""
    identity.require_owner("set a mandate")
    draft = drafting.draft(
        "mandate",
        text,
        scope=scope,
        expires_at=None if ttl is None else expiry.after(ttl),
        enforce=enforce,
        deny_actions=_many(deny_actions),
        protect=_many(protect),
    )
    with _ledger() as ledger:
        return issuing.issue(ledger, draft)


def revoke_mandate(mandate_id: str) -> Rule:
    """Owner only."""
    identity.require_owner("revoke a mandate")
    with _ledger() as ledger:
        return issuing.revoke(ledger, mandate_id)


def mandates(scope: str | None = None) -> list[Rule]:
    """The active mandates, with the team's read first. `AGENT:ada` gives that agent's and everyone's."""
    with _ledger() as ledger:
        refresh.attempt(ledger)
        return rule_storage.mandates(ledger, None if scope is None else agents.parse_scope(scope))


def preflight(action: str, *, body: str | None = None, agent: str | None = None, project: Path = ".") -> Decision:
    """Whether a public action may go ahead, and under which rules."""
    with _ledger() as ledger:
        return _preflight.check(ledger, action, os.path.abspath(project), body, agent)


def status() -> Overview:
    with _ledger() as ledger:
        return overview(ledger)


def inbox() -> list[Item]:
    with _ledger() as ledger:
        return _inbox.waiting(ledger)


@contextmanager
def _caller(project: Path | None = None) -> Iterator[Caller]:
    """Yield this process as a caller, and turn the operating system's failures into refusals."""
    try:
        with closing(Caller.here().at(project)) as caller:
            yield caller
    except OSError as error:
        raise from_os_error(error) from error


@contextmanager
def _ledger() -> Iterator[Ledger]:
    try:
        with Ledger() as ledger:
            yield ledger
    except OSError as error:
        raise from_os_error(error) from error


def _many(items: Sequence[str]) -> list[str]:
    """A string is a sequence too, and must not become one item for each letter."""
    return [items] if isinstance(items, str) else list(items)
