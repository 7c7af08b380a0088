"""Live progress on standard error, for a person at a terminal."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, get_args

from mandatemarshal.base import clock, identity, text
from mandatemarshal.base.records import EFFORTS, HostName
from mandatemarshal.cli import output
from mandatemarshal.cli.command import argument
from mandatemarshal.service.caller import Caller, Progress

if TYPE_CHECKING:
    from rich.console import Console

    from mandatemarshal.service.launching import Options
    from mandatemarshal.service.narrative import Line

LAUNCH_ARGUMENTS = (
    argument("--host", choices=get_args(HostName), help="the program that plays the roles (Owner only)"),
    argument("--effort", choices=EFFORTS, help="the authority effort, which the reviewer uses (Owner only)"),
)
_MARKS = {"plain": ("·", "dim"), "good": ("✓", "green"), "bad": ("✗", "red"), "held": ("!", "yellow")}


def launch_options(arguments: Namespace) -> "Options":
    """Read the `LAUNCH_ARGUMENTS`."""
    from mandatemarshal.service.launching import Options

    return Options(arguments.host, arguments.effort)


@contextmanager
def watched(caller: Caller) -> Iterator[Caller]:
    """Yield the caller with a live display of its job's progress, if someone is there to see it."""
    if not sys.stderr.isatty() or identity.marker():
        yield caller
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    from mandatemarshal.service import narrative

    console, spinner, started = Console(stderr=True), Spinner("dots"), time.monotonic()
    doing = "Looking at the worktree"

    def frame() -> Spinner:
        elapsed = clock.span(time.monotonic() - started)
        spinner.update(text=Text(f"{elapsed}  {doing}"[: console.width - 4], style="dim"))
        return spinner

    def on_activity(words: str) -> None:
        nonlocal doing
        doing = text.one_line(text.redact(words))

    def on_event(_: object, event: narrative.Event) -> None:
        on_activity("Looking at the worktree")
        if not (line := narrative.tell(event)).routine:
            show(line, console)

    with Live(get_renderable=frame, console=console, transient=True, redirect_stdout=False):
        yield caller._replace(progress=Progress(on_event, on_activity))
    console.print()


def show(line: "Line", console: "Console | None" = None) -> None:
    """Print a line with its mark in colour, unless NO_COLOR is set."""
    import rich
    from rich.text import Text

    (console or rich.get_console()).print(
        Text.assemble(_MARKS[line.tone], output.wrapped(marked(line))[1:]), soft_wrap=True
    )


def marked(line: "Line") -> str:
    return f"{_MARKS[line.tone][0]} " + text.printable(line.words).replace("\n", "\n    ")
