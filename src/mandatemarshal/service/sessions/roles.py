"""Tells which role in a run the caller of a hook plays. Hooks import this."""

import contextlib

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import Literal
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import project_lookup
from mandatemarshal.runs import writers

SubagentRole = Literal["routine-implementer", "complex-implementer", "fresh-reviewer"]


def profile_name(profile: str) -> str:
    """The name as `hosts.models` spells it, without hyphens or a plugin's prefix."""
    name = profile.lower().replace("-", "_")
    plugin, _, own = name.rpartition(":")
    return f"mandatemarshal_{own.removeprefix('mandatemarshal_')}" if plugin == "mandatemarshal" else name


def of_profile(profile: str) -> SubagentRole | None:
    name = profile_name(profile)
    known: tuple[SubagentRole, ...] = ("routine-implementer", "complex-implementer", "fresh-reviewer")
    return next((role for role in known if name.startswith(f"mandatemarshal_{role.replace('-', '_')}")), None)


def of_caller(ledger: Ledger, payload: Payload) -> str | None:
    """The caller's role: from our launch, from its profile, or as the Parent named it. None for any other caller."""
    if (launched := identity.launched_role()) is not None:
        return launched or "role"
    if not payload.subagent:
        return None
    if role := of_profile(payload.profile):
        return role
    with contextlib.suppress(Refusal):  # The decision reports a ledger that cannot be read.
        top = project_lookup.around(payload.folder).top
        if writers.is_reviewing(ledger, top, payload.subagent):
            return "fresh-reviewer"
        if writers.is_implementing(ledger, top, payload.subagent):
            return "implementer"
    return None
