"""How a command is declared, and what it hands back."""

import argparse
import os
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from mandatemarshal.service.caller import Caller

DONE, REFUSED, USAGE, HELD = 0, 1, 2, 3


class Reply(NamedTuple):
    """A command's result, in both of its forms."""

    data: object
    """Printed as JSON for programs and agents: plain values or records. None prints nothing."""
    words: Callable[[], str]
    """The same for a person at a terminal. Control characters in it are spelled out when it is printed."""
    exit: int = DONE
    brief: "Callable[[], Reply] | None" = None
    """Makes the shorter reply that `--brief` asks for."""


class Argument(NamedTuple):
    names: tuple[str, ...]
    options: dict[str, Any]
    offers: Collection[str]
    """Values for a shell to complete. Unlike `choices`, they leave it to the command to judge what was typed."""


def argument(*names: str, help: str, offers: Collection[str] = (), **options: Any) -> Argument:
    """Declare an argument, as for `add_argument`."""
    return Argument(names, {"help": help, **options}, offers)


RUN = argument("id", help="the run's id, short name or task, or . for this worktree's latest")

# A script that has lost its id must not be handed some other run.
RUN_OR_LATEST = argument(
    "id",
    nargs="?",
    default="." if os.isatty(0) else "",
    help="the run's id or short name, or . for this worktree's latest (the default at a terminal)",
)
CHECK = argument("--check", action="append", default=[], metavar="CMD", help="a command that must exit 0; repeatable")
BRIEF = argument("--brief", action="store_true", help="print only the status, verdict, findings, hold and next step")

Handler = Callable[["Caller", argparse.Namespace], Reply] | Callable[[argparse.Namespace], Reply]
"""It takes a `Caller` first, unless who is asking makes no difference to it."""


class Command(NamedTuple):
    name: str
    handler: Handler
    """The first line of its docstring is the summary; the whole is the help."""
    arguments: tuple[Argument, ...]
    example: str
    owner: bool
    """Whether its help says that it is the Owner's alone. The use case does the refusing (T3)."""
    tool: str | None
    """The MCP tool that does the same, which is named when the home folder is read-only."""

    def run(self, arguments: argparse.Namespace) -> Reply:
        """Call the handler, for whoever started this process."""
        handler: Callable[..., Reply] = self.handler
        if handler.__code__.co_argcount == 1:
            return handler(arguments)
        from mandatemarshal.service.caller import Caller

        return handler(Caller.here(), arguments)


def command(
    name: str, *arguments: Argument, example: str, owner: bool = False, tool: str | None = None
) -> Callable[[Handler], Command]:
    """Declare `mandatemarshal NAME`. `example` is a whole command line without the program's name."""
    return lambda handler: Command(name, handler, arguments, example, owner, tool)
