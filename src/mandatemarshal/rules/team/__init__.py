"""Talks to the PostgreSQL server that holds a team's mandates. Other packages use only the names listed here.

The driver is loaded only once a server is asked. This machine's copy of the mandates is `rules.replica`.
"""

from mandatemarshal.rules.team.follower import following
from mandatemarshal.rules.team.issuing import issue, restore, revoke
from mandatemarshal.rules.team.membership import Membership, TeamServer, create, join, leave, status, waive
from mandatemarshal.rules.team.refresh import refresh_copy

__all__ = [
    "Membership",
    "TeamServer",
    "create",
    "following",
    "issue",
    "join",
    "leave",
    "refresh_copy",
    "restore",
    "revoke",
    "status",
    "waive",
]
