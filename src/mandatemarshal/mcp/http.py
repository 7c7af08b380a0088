"""Serves the mandate tools and `preflight` over Streamable HTTP, to agents that have no install of their own."""

import ipaddress
import os
import re
import socket
import time
from collections.abc import Callable

import anyio.to_thread
import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.mcp import mandates
from mandatemarshal.mcp.server import Context, Door
from mandatemarshal.service import team, tokens
from mandatemarshal.service.caller import Caller

RATE, BURST = 10, 60
"""Requests a second for each token, and how many may come at once."""

_MOST_CONNECTIONS = 256
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def serve(address: str, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is told the URL, and any caution, once connections are taken."""
    os.environ.setdefault("AI_AGENT", "mcp")  # The terminal that this was started from makes no caller the Owner.
    listener = _listen(address)
    host, port = listener.getsockname()[:2]
    local, name = ipaddress.ip_address(host).is_loopback, f"[{host}]" if ":" in host else host
    hosts = [f"{each}{suffix}" for each in (name, *_LOOPBACK_NAMES) for suffix in ("", ":*")]
    here = Caller.in_sandbox(os.getcwd())._replace(remote=True)

    def identify(context: Context) -> Caller:
        assert context.request
        return here._replace(agent=context.request.scope["agent"])

    app = (
        Door(mandates.REMOTE, identify)
        .server()
        .streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=documents.SIZE_LIMIT,
            # No web page has any business here, so no Origin is allowed.
            transport_security=TransportSecuritySettings(allowed_hosts=hosts, validate_host=local),
        )
    )
    caution = "" if local else "\nThis is plain HTTP beyond this machine. Tokens are safe only behind TLS or a VPN."
    announce(f"Serving http://{name}:{port}/mcp{caution}")
    settings = uvicorn.Config(
        _Admission(app, here),
        log_level="error",
        ws="none",
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )
    with team.following():
        uvicorn.Server(settings).run([listener])


class _Admission:
    """Lets in a request that has a live token and is within that token's rate. A revocation counts at once."""

    def __init__(self, app: ASGIApp, here: Caller) -> None:
        self._app, self._here = app, here
        self._paid_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        turned_away = await self._judge(scope) if scope["type"] == "http" else None
        await (turned_away or self._app)(scope, receive, send)

    async def _judge(self, scope: Scope) -> JSONResponse | None:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        try:
            token = await anyio.to_thread.run_sync(lambda: tokens.presented(self._here, secret))
        except Refusal as refusal:
            return _response(503, Refusal(refusal.code, "the server cannot read its ledger", "Tell the Owner."), {})
        if token is None or scheme.lower() != "bearer":
            unknown = Refusal("TOKEN_INVALID", "the bearer token is missing, unknown or revoked", "Ask the Owner.")
            return _response(401, unknown, {"WWW-Authenticate": 'Bearer realm="mandatemarshal"'})
        now = time.monotonic()
        paid_until = max(self._paid_until.get(token.id, now), now) + 1 / RATE
        if paid_until - now > BURST / RATE:
            hasty = Refusal("RATE_LIMITED", f"a token may make {RATE} requests a second", "Try again in a second.")
            return _response(429, hasty, {"Retry-After": "1"})
        self._paid_until[token.id], scope["agent"] = paid_until, token.agent
        return None


def _response(status: int, refusal: Refusal, headers: dict[str, str]) -> JSONResponse:
    return JSONResponse({"error": refusal.code, "error_description": refusal.message}, status, headers)


def _listen(address: str) -> socket.socket:
    found = re.fullmatch(r"(?:(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):)?([0-9]{1,5})", address.strip())
    if not found or int(found[3]) > 65535:
        raise Refusal(
            "ADDRESS_INVALID", f"{address[:100]!r} is not HOST:PORT", "Write it like 127.0.0.1:8765, or 8765."
        )
    family = socket.AF_INET6 if found[1] else socket.AF_INET
    try:
        listener = socket.create_server((found[1] or found[2] or "127.0.0.1", int(found[3])), family=family)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits for an ACK.
        return listener
    except (OSError, UnicodeError) as error:
        raise Refusal("ADDRESS_UNAVAILABLE", f"cannot listen on {address}: {error}", "Choose another.") from error
