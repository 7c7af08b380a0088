"""Bearer tokens for the HTTP server. Each is bound to one agent's name, and only its hash is stored."""

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents

_SELECT = "SELECT 't' || sequence, agent, issued_at, revoked_at FROM bearer_tokens"


class Token(Record):
    id: str
    agent: str
    issued_at: str
    revoked_at: str | None = None


def issue(ledger: Ledger, agent: str) -> tuple[Token, str]:
    """A new token, and its secret."""
    name, secret = agents.parse_name(agent), identity.new_secret("mmb")
    with ledger.write() as tx:
        sql = "INSERT INTO bearer_tokens (fingerprint, agent, issued_at) VALUES (?, ?, ?) RETURNING 't' || sequence"
        token = Token(tx.execute(sql, identity.fingerprint(secret), name, tx.at)[0][0], name, tx.at)
        tx.append(f"token:{token.id}", "token-issued", {"agent": name})
    return token, secret


def revoke(ledger: Ledger, token_id: str) -> Token:
    """One that was already revoked is returned as it is."""
    with ledger.write() as tx:
        token = next((each for each in ever(ledger) if each.id == token_id.strip().lower()), None)
        if token is None:  # What was typed is not quoted, since it may be the secret itself.
            raise Refusal("TOKEN_NOT_FOUND", "no token has that id", "See `mandatemarshal mcp token list`.")
        if token.revoked_at is None:
            token.revoked_at = tx.at
            tx.execute("UPDATE bearer_tokens SET revoked_at = ? WHERE 't' || sequence = ?", tx.at, token.id)
            tx.append(f"token:{token.id}", "token-revoked")
    return token


def ever(ledger: Ledger) -> list[Token]:
    return [Token(*row) for row in ledger.rows(f"{_SELECT} ORDER BY sequence")]


def presented(ledger: Ledger, secret: str) -> Token | None:
    """The unrevoked token with this secret."""
    rows = ledger.rows(f"{_SELECT} WHERE fingerprint = ? AND revoked_at IS NULL", identity.fingerprint(secret))
    return Token(*rows[0]) if rows else None
