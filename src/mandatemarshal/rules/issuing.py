"""Issues and revokes rules. The service that calls these has made sure that the Owner is asking (T3)."""

from mandatemarshal.base import identity
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import repositories, storage, waivers
from mandatemarshal.rules.rule import TEAM_PREFIX, Kind, Rule, as_json, encode, stream
from mandatemarshal.worktree.project import at


def issue(ledger: Ledger, draft: Rule) -> Rule:
    """Put a rule from `drafting.draft` into force."""
    with ledger.write() as tx:
        return enter(tx, draft)


def enter(tx: Transaction, draft: Rule) -> Rule:
    sequence = tx.ledger.value("SELECT coalesce(max(sequence), 0) + 1 FROM rules")
    author = draft.author or identity.owner_name()
    rule = draft._replace(id=f"{draft.kind[0]}{sequence}", author=author, issued_at=tx.at)
    row = sequence, rule.id, rule.kind, rule.enforce, rule.expires_at or "never", encode(rule)
    tx.execute("INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?)", *row)
    tx.append(stream(rule.id), "rule-issued", as_json(rule))
    if root := rule.project:
        tx.afterwards(lambda: repositories.remember(tx.ledger, at(root)))
    return rule


def revoke(ledger: Ledger, rule_id: str, kind: Kind = "mandate") -> Rule:
    """End a rule now. One that was already revoked is returned as it is."""
    if kind == "mandate" and (team_id := rule_id.strip().lower()).startswith(TEAM_PREFIX):
        from mandatemarshal.rules import team

        return team.revoke(ledger, team_id)
    with ledger.write() as tx:
        rule = storage.find(ledger, rule_id, kind)
        if rule.revoked_at:
            return rule
        rule = rule._replace(revoked_at=tx.at)
        tx.execute("UPDATE rules SET ends = '', record = ? WHERE id = ?", encode(rule), rule.id)
        tx.append(stream(rule.id), "rule-revoked", {"by": identity.owner_name()})
        waivers.drop(tx, rule.id)
    return rule
