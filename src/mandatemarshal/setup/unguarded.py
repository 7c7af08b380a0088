"""Notices installed hooks that a host would skip, tells whoever can act, and mends what no Owner chose.

It reads only settings files, so it is quick enough for `status` and for the start of every session.
"""

import os
from typing import NamedTuple

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.hosts import readiness, registry
from mandatemarshal.hosts.settings.entries import Obstacle
from mandatemarshal.setup import installer


class Alert(NamedTuple):
    """Why a session that is starting has no guard."""

    words: str
    can_be_mended: bool
    """Whether mending was, or would be, enough for the next session to have one."""


def for_owner() -> list[str]:
    """One line for each reason why a host's sessions may go unguarded, whatever their project."""
    return [f"{host}: {it.fault}. {it.remedy}" for host in SPECS for it in _obstacles(host, os.sep)]


def for_session(host: str, top: str, transcript: str | None = None, *, mends: bool = True) -> Alert | None:
    """Mend the hooks where we may, and return an alert if the session that is starting has no guard.

    A fault of older hosts counts only if the `transcript` shows that this is one.
    """
    if identity.launched_role() is not None:  # Its launch overrides these settings, and its work is verified anyway.
        return None
    found = [obstacle for obstacle in _obstacles(host, top) if _applies(obstacle, host, transcript)]
    can_be_mended = bool(found) and all(it.can_be_mended for it in found) and _mend(host, dry_run=not mends)
    obstacle = next((obstacle for obstacle in found if obstacle.stops_guard), None)
    if obstacle is None:
        return None
    remedy = "That is now mended: the Owner need only start a new session." if can_be_mended else obstacle.remedy
    words = (
        f"MandateMarshal's guard is not running in this session: {obstacle.fault[:400]}. "
        f"A command that breaks a mandate would not be stopped, so do nothing public, and tell the Owner. {remedy}"
    )
    return Alert(words, can_be_mended)


def _obstacles(host: str, top: str) -> list[Obstacle]:
    try:
        return list(registry.install(host).obstacles(top)) if installer.is_installed(host) else []
    except Refusal as refusal:
        return [Obstacle(refusal.cause, "Run `mandatemarshal doctor`.")]


def _applies(obstacle: Obstacle, host: str, transcript: str | None) -> bool:
    if obstacle.last_version is None:
        return True
    if not (transcript and os.path.isfile(transcript)):
        return False
    version = readiness.version_in(registry.hooks(host).version(transcript))
    return version is not None and version[:2] <= obstacle.last_version


def _mend(host: str, *, dry_run: bool) -> bool:
    try:
        return installer.rewrite_entries(host, dry_run=dry_run)
    except (Refusal, OSError):
        return False
