"""What an agent may ask of the Owner about rules. Each waits in the inbox and changes nothing until then (T3)."""

import hashlib
import json

from mandatemarshal import inbox
from mandatemarshal.base import clock, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import expiry, issuing, notices, path_waivers, storage, waivers
from mandatemarshal.rules.rule import Rule, decode, describe, effect, encode, stream
from mandatemarshal.worktree.project import Project

MOST_WAITING = 20
REASON_LIMIT = 1000
WAITING = "The request waits in the Owner's inbox. The rule holds until it is answered."

_MOST_PATHS_SHOWN = 200
_KINDS: tuple[inbox.Kind, ...] = ("proposal", "waiver-request")


def propose(ledger: Ledger, draft: Rule, agent: str | None) -> inbox.Item:
    """Ask for a mandate from `drafting.draft`. The same one, asked for twice, waits once."""
    draft = draft._replace(text=text.redact(draft.text))
    lasts = draft.expires_at and clock.span(clock.seconds(draft.expires_at) - clock.seconds(clock.stamp()))
    subject = "p-" + hashlib.sha256(f"{encode(draft._replace(expires_at=None))}{lasts}".encode()).hexdigest()[:8]
    reach = f"for {draft.scope}, in {draft.project or 'every project'}, on {draft.branch or 'every branch'}"
    details = [draft.text, f"It would be {effect(draft)}, {reach}, {f'for {lasts}' if lasts else 'until revoked'}."]
    answers = [inbox.Answer("a", "set this mandate", ["mandate", "accept", subject]), _dismissal(subject)]
    item = inbox.Item("proposal", subject, f"{_who(agent)} proposes a mandate: {draft.text}", answers, details)
    with ledger.write() as tx:
        _post(tx, item, "mandate-proposed")
        tx.execute(
            "INSERT OR REPLACE INTO rule_proposals VALUES (?, ?)", subject, encode(draft._replace(issued_at=tx.at))
        )
    return item


def propose_revocation(ledger: Ledger, rule_id: str, agent: str | None) -> inbox.Item:
    with ledger.write() as tx:
        rule = storage.find(ledger, rule_id, "mandate")
        if storage.state(rule) != "active":
            raise Refusal("RULE_NOT_FOUND", f"{rule.id} is already {storage.state(rule)}")
        answers = [inbox.Answer("r", "revoke it", ["mandate", "revoke", rule.id]), _dismissal(rule.id)]
        summary = f"{_who(agent)} proposes to revoke {rule.id}: {rule.text}"
        item = inbox.Item("proposal", rule.id, summary, answers, [describe(rule)])
        _post(tx, item, "revocation-proposed")
    return item


def request_waiver(ledger: Ledger, rule_id: str, project: Project, reason: str, agent: str | None) -> inbox.Item:
    """Ask to have the denied paths waived, or else one action. A later request for the same rule replaces this one."""
    if not reason.strip() or len(reason) > REASON_LIMIT:
        raise Refusal("REASON_INVALID", f"a reason takes from 1 to {REASON_LIMIT:,} characters")
    worktree, reason = text.storable(project.top), text.redact(reason.strip())
    with ledger.write() as tx:
        rule = waivers.waivable(ledger, rule_id, project)
        subject = f"{rule.id}@{worktree}"
        paths = path_waivers.ask(tx, rule.id, worktree)
        label = "let one run change these paths" if paths else "let one action through"
        waive = inbox.Answer("w", label, ["mandate", "waive", rule.id, "--project", worktree])
        wanted = f"{rule.id} for {text.listed(paths, 5)}" if paths else rule.id
        summary = f"{_who(agent)} asks for a waiver of {wanted}: {reason}"
        details = [describe(rule), *([f"Paths: {text.listed(paths, _MOST_PATHS_SHOWN)}"] if paths else [])]
        item = inbox.Item("waiver-request", subject, summary, [waive, _dismissal(subject)], details, worktree)
        _post(tx, item, "waiver-requested")
    return item


def accept(ledger: Ledger, proposal_id: str) -> Rule:
    """Issue a proposed mandate. Its time to live counts from now."""
    with ledger.write() as tx:
        rows = tx.execute("DELETE FROM rule_proposals WHERE id = ? RETURNING record", proposal_id)
        if not rows:
            raise _not_waiting(proposal_id)
        draft = decode(json.loads(rows[0][0]))
        if draft.expires_at and draft.issued_at:
            lasts = clock.seconds(draft.expires_at) - clock.seconds(draft.issued_at)
            draft = draft._replace(expires_at=expiry.after(max(lasts, 1)))
        inbox.settle(tx, "proposal", proposal_id)
        rule = issuing.enter(tx, draft)
        tx.append(stream(proposal_id), "proposal-accepted", {"id": rule.id})
    return rule


def dismiss(ledger: Ledger, subject: str) -> None:
    with ledger.write() as tx:
        if not any(inbox.settle(tx, kind, subject) for kind in _KINDS):
            raise _not_waiting(subject)
        tx.execute("DELETE FROM rule_proposals WHERE id = ?", subject)
        rule_id, _, worktree = subject.partition("@")
        tx.append(stream(rule_id), "request-dismissed", {"subject": subject})
        if worktree:
            path_waivers.take(tx, rule_id, worktree, requested=True)
            notices.post(tx, worktree, f"The Owner declined to waive {rule_id}. Keep to the rule.", rule=rule_id)


def _post(tx: Transaction, item: inbox.Item, event: str) -> None:
    waiting = [each for each in inbox.waiting(tx.ledger) if each.kind in _KINDS]
    earlier = next((each for each in waiting if each.subject == item.subject), None)
    if earlier is None and len(waiting) >= MOST_WAITING:
        cause = f"{MOST_WAITING} proposals and requests already wait for the Owner"
        raise Refusal("INBOX_FULL", cause, "Go on with other work until some are answered.")
    if earlier is None or (earlier.summary, earlier.details) != (item.summary, item.details):
        inbox.post(tx, item)
        tx.append(stream(item.subject.partition("@")[0]), event, {"summary": text.excerpt(item.summary, 1200)})


def _who(agent: str | None) -> str:
    return f"The agent {text.one_line(agent)[:100]}" if agent else "An agent"


def _dismissal(subject: str) -> inbox.Answer:
    return inbox.Answer("d", "dismiss it", ["mandate", "dismiss", subject])


def _not_waiting(subject: str) -> Refusal:
    return Refusal("REQUEST_NOT_FOUND", f"no request {subject[:200]!r} is waiting", "See `mandatemarshal inbox`.")
