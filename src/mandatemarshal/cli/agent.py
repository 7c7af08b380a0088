"""`agent`: the name by which a mandate's scope addresses whoever works in a worktree."""

from argparse import Namespace

from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.service import agents
from mandatemarshal.service.caller import Caller


@command("agent name", argument("name", metavar="NAME", help="one word"), example="agent name ada", owner=True)
def name(caller: Caller, given: Namespace) -> Reply:
    """Name the agent in this worktree, so that `--scope AGENT:NAME` reaches it."""
    return _reply(agents.rename(caller, given.name))


@command("agent forget", example="agent forget", owner=True)
def forget(caller: Caller, _: Namespace) -> Reply:
    """Take this worktree's name away."""
    return _reply(agents.rename(caller, None))


@command("agent show", example="agent show")
def show(caller: Caller, _: Namespace) -> Reply:
    """Show the name that an agent has here."""
    return _reply(agents.show(caller))


def _reply(agent: agents.AgentName) -> Reply:
    if agent.name:
        return Reply(agent, lambda: f"The agent in {agent.worktree} is {agent.name}.")
    return Reply(agent, lambda: f"An agent in {agent.worktree} has its host's name.")
