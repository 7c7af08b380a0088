"""The name by which a mandate's scope addresses whoever works in a worktree."""

from mandatemarshal.base.records import Record
from mandatemarshal.rules import agents
from mandatemarshal.rules.agents import parse_name as parse_name
from mandatemarshal.service.caller import Caller


class AgentName(Record):
    worktree: str
    name: str | None = None
    """Without one, an agent goes by its host's name."""


def show(caller: Caller) -> AgentName:
    """Return the name that an agent has in the caller's worktree."""
    project = caller.project()
    return AgentName(project.top, caller.agent_name(project))


def rename(caller: Caller, name: str | None) -> AgentName:
    """Name the agent in the caller's worktree, or with None take the name away, as the Owner."""
    caller.require_owner("name an agent")
    project, chosen = caller.workplace(), None if name is None else parse_name(name)
    agents.bind(caller.ledger, project, chosen)
    return AgentName(project.top, chosen)
