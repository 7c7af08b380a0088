"""`mcp`: the server, the proxy, and bearer tokens. The SDK is imported only to serve."""

import sys
from argparse import Namespace

import msgspec

from mandatemarshal.base import clock, identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.service import agents, tokens
from mandatemarshal.service.caller import Caller

_AGENT = argument("--agent", metavar="NAME", help="the agent whose mandates apply")


@command(
    "mcp serve",
    _AGENT,
    argument("--owner", action="store_true", help=f"set and revoke mandates unasked, given {identity.TOKEN}"),
    argument("--http", metavar="HOST:PORT", help="serve the mandate tools over HTTP; a port alone means loopback"),
    example="mcp --agent ada",
)
def serve(given: Namespace) -> Reply:
    """Serve the tools to one session, on standard input and output.

    A host starts this; `mandatemarshal install` tells it how. With --http, agents on other machines reach the mandate
    tools and preflight, each with a token from `mcp token add`.
    """
    if given.http is None:
        from mandatemarshal.mcp import stdio

        if given.owner and (identity.marker() or not identity.has_owner_token()):
            _say(f"--owner has no effect: it needs a valid {identity.TOKEN}, outside any agent's environment.")
        if sys.stdin.isatty():
            _say("Waiting for an MCP client on standard input. `mandatemarshal install` has a host start this for you.")
        stdio.serve(_agent(given), for_owner=given.owner)
    elif given.owner or given.agent:
        raise Refusal("ARGUMENT_INVALID", "over HTTP a token says who is calling", "Leave out --agent and --owner.")
    else:
        from mandatemarshal.mcp import http

        http.serve(given.http, _say)
    return Reply(None, str)


@command(
    "mcp proxy",
    _AGENT,
    argument("command", nargs="+", metavar="COMMAND", help="the server and its arguments, after --"),
    example="mcp proxy -- cat",
)
def proxy(given: Namespace) -> Reply:
    """Put the Owner's rules in front of another stdio server, for a client that has no hooks.

    A public call such as create_issue is bounced once with any rule that the session has not seen, and stopped if it
    breaks an enforced one. Everything else passes unchanged. It exits as the server does.
    """
    from mandatemarshal.mcp.proxy import relay

    return Reply(None, str, relay(given.command, _agent(given)))


@command(
    "mcp token",
    argument("action", choices=("add", "list", "revoke"), help="what to do"),
    argument("subject", nargs="?", metavar="AGENT|ID", help="the agent's name for add, the token's id for revoke"),
    example="mcp token add ada",
    owner=True,
)
def token(caller: Caller, given: Namespace) -> Reply:
    """Add, list or revoke the bearer tokens of `mcp --http`.

    A token is shown once and speaks for one agent. Revoking it takes effect at that agent's next request.
    """
    if (given.subject is None) != (given.action == "list"):
        raise Refusal("ARGUMENT_INVALID", "the forms are `token add AGENT`, `token list` and `token revoke ID`")
    if given.action == "add":
        made, secret = tokens.issue(caller, given.subject)
        words = f"{secret}\nThis is token {made.id}, for {made.agent}. It is shown once."
        return Reply(msgspec.to_builtins(made) | {"token": secret}, lambda: words)
    if given.action == "revoke":
        ended = tokens.revoke(caller, given.subject)
        return Reply(ended, lambda: _table([ended]))
    known = tokens.ever(caller)
    return Reply({"tokens": known}, lambda: _table(known) or "No tokens.")


def _agent(given: Namespace) -> str | None:
    return None if given.agent is None else agents.parse_name(given.agent)


def _table(listed: list[tokens.BearerToken]) -> str:
    return output.table(
        (
            each.id,
            each.agent,
            f"{'revoked' if each.revoked_at else 'added'} {clock.local(each.revoked_at or each.issued_at)}",
        )
        for each in listed
    )


def _say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)
