"""`hook`: what the installed hooks run, by way of the command line."""

from argparse import Namespace

from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.hooks import door


@command(
    "hook",
    argument("host", choices=SPECS, help="whose payload and answer these are"),
    argument("--agent", metavar="NAME", help="the name by which a mandate's scope addresses this host's sessions"),
    argument("--wake", action="store_true", help="wait for a new mandate, then exit 2 to wake the session with it"),
    example="hook claude --agent ada",
)
def hook(given: Namespace) -> Reply:
    """Read one hook payload on standard input, and answer in that host's JSON.

    It exits 0 whatever goes wrong, and then denies only what may be public.
    """
    return Reply(None, str, door.serve(given.host, given.agent, wake=given.wake))
