"""Reads what an MCP client says about itself and about each call.

The server runs outside its host's sandbox, with an environment that the host chose. So nothing about the caller is
inferred from what the environment lacks (T3).
"""

from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Route
from mandatemarshal.hosts import registry
from mandatemarshal.service.caller import HostTurn

_HOSTS = {spec.mcp_client: name for name, spec in SPECS.items()}


def host_of(client: str | None) -> str | None:
    """Return the host behind the name that an MCP client gives itself."""
    return _HOSTS.get(client or "")


def turn_of(meta: object) -> HostTurn:
    """Read the turn that a host describes in a request's `_meta`."""
    if not isinstance(meta, dict):
        return HostTurn()
    for host in SPECS:
        fields = registry.hooks(host).mcp_turn(meta)
        if said := {key: value[:200] for key, value in fields.items() if isinstance(value, str)}:
            route = Route(said["model"], said.get("effort")) if said.get("model") else None
            return HostTurn(said.get("thread"), said.get("root"), route, said.get("sandbox") == "read-only", host)
    return HostTurn()
