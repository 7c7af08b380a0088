"""The Owner's token, and the bearer tokens of the HTTP server. Only their hashes are stored."""

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.rules import agents
from mandatemarshal.service.caller import Caller

_SELECT = "SELECT 't' || sequence, agent, issued_at, revoked_at FROM bearer_tokens"


class BearerToken(Record):
    """Speaks for one agent."""

    id: str
    agent: str
    issued_at: str
    revoked_at: str | None = None


def issue_owner_token(caller: Caller) -> str:
    """Make the token that lets a script act as the Owner. It replaces any earlier one."""
    caller.require_owner("make the Owner's token")
    return identity.issue_token()


def issue(caller: Caller, agent: str) -> tuple[BearerToken, str]:
    """Make a bearer token, as the Owner, and return it with its secret."""
    caller.require_owner("add a bearer token")
    name, secret = agents.parse_name(agent), identity.new_secret("mmb")
    with caller.ledger.write() as tx:
        sql = "INSERT INTO bearer_tokens (fingerprint, agent, issued_at) VALUES (?, ?, ?) RETURNING 't' || sequence"
        token = BearerToken(tx.execute(sql, identity.fingerprint(secret), name, tx.at)[0][0], name, tx.at)
        tx.append(f"token:{token.id}", "token-issued", {"agent": name})
    return token, secret


def revoke(caller: Caller, token_id: str) -> BearerToken:
    """End a bearer token, as the Owner. One that was already revoked is returned as it is."""
    caller.require_owner("revoke a bearer token")
    with caller.ledger.write() as tx:
        token = next((each for each in ever(caller) if each.id == token_id.strip().lower()), None)
        if token is None:  # What was typed is not quoted, since it may be the secret itself.
            raise Refusal("TOKEN_NOT_FOUND", "no token has that id", "See `mandatemarshal mcp token list`.")
        if token.revoked_at is None:
            token.revoked_at = tx.at
            tx.execute("UPDATE bearer_tokens SET revoked_at = ? WHERE 't' || sequence = ?", tx.at, token.id)
            tx.append(f"token:{token.id}", "token-revoked")
    return token


def ever(caller: Caller) -> list[BearerToken]:
    """Return every bearer token, revoked or not, to the Owner."""
    caller.require_owner("list the bearer tokens")
    return [BearerToken(*row) for row in caller.ledger.rows(f"{_SELECT} ORDER BY sequence")]


def presented(caller: Caller, secret: str) -> BearerToken | None:
    """Return the unrevoked bearer token with this secret."""
    rows = caller.ledger.rows(f"{_SELECT} WHERE fingerprint = ? AND revoked_at IS NULL", identity.fingerprint(secret))
    return BearerToken(*rows[0]) if rows else None
