"""Finds and stores an agent's name, which is what a mandate's scope addresses. Hooks import this."""

import os
import re

from mandatemarshal.base import identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import project_lookup
from mandatemarshal.rules.rule import AGENT_PREFIX, EVERYONE
from mandatemarshal.worktree.project import Project

_NAME = r"@?\w[\w.@/+-]{0,99}"


def agent_name(
    ledger: Ledger, project: Project | None, given: str | None = None, host: str | None = None
) -> str | None:
    return given or bound(ledger, project) or os.environ.get("MANDATEMARSHAL_AGENT") or host or identity.host_name()


def bound(ledger: Ledger, project: Project | None) -> str | None:
    """The name that the Owner gave to whichever agent works in this worktree."""
    if project is None:
        return None
    worktree = text.storable(project_lookup.checkout_of(project).top)
    name: str | None = ledger.value("SELECT name FROM agent_names WHERE worktree = ?", worktree)
    return name


def bind(ledger: Ledger, project: Project, name: str | None) -> None:
    """Name the agent in this worktree, or with None take the name away."""
    worktree = text.storable(project.top)
    with ledger.write() as tx:
        tx.execute("DELETE FROM agent_names WHERE worktree = ?", worktree)
        if name is not None:
            tx.execute("INSERT INTO agent_names VALUES (?, ?)", worktree, name)
        tx.append(f"worktree:{worktree}", "agent-named", {"name": name})


def parse_name(typed: str) -> str:
    name = re.sub(f"(?i)^{AGENT_PREFIX}", "", typed.strip()).strip()
    if not re.fullmatch(_NAME, name):
        raise Refusal("AGENT_INVALID", f"{typed[:120]!r} is not an agent's name", "Use one word, such as ada.")
    return name


def parse_scope(typed: str) -> str:
    found = re.fullmatch(rf"(?i)(?:{AGENT_PREFIX}\s*)?\*|{AGENT_PREFIX}\s*({_NAME})", typed.strip())
    if not found:
        next_step = "Write '*' for every agent, or AGENT:ada for one."
        raise Refusal("SCOPE_INVALID", f"{typed[:120]!r} is not a scope", next_step)
    return AGENT_PREFIX + found[1] if found[1] else EVERYONE
