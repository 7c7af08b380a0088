"""A job's progress on standard error: live rows for a person at a terminal, and otherwise a line for each event."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, get_args

from mandatemarshal.base import clock, identity, text
from mandatemarshal.base.records import EFFORTS, HostName
from mandatemarshal.cli import output
from mandatemarshal.cli.command import argument
from mandatemarshal.service.caller import Caller

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from mandatemarshal.service.launching import LaunchOptions
    from mandatemarshal.service.narrative import Line
    from mandatemarshal.service.unattended import Update

LAUNCH_ARGUMENTS = (
    argument("--host", choices=get_args(HostName), help="the program that plays the roles (Owner only)"),
    argument("--effort", choices=EFFORTS, help="the authority effort, which the reviewer uses (Owner only)"),
)
DETACH = argument("--detach", action="store_true", help="go on in the background, after this terminal has closed")
_MARKS = {"plain": ("·", "dim"), "good": ("✓", "green"), "bad": ("✗", "red"), "held": ("!", "yellow")}
_NARROW = 70
"""Columns below which a row leaves out its tokens."""


def launch_options(arguments: Namespace) -> "LaunchOptions":
    """Read the `LAUNCH_ARGUMENTS`."""
    from mandatemarshal.service.launching import LaunchOptions

    return LaunchOptions(arguments.host, arguments.effort)


@contextmanager
def watched(caller: Caller, *, logged: bool = False) -> Iterator[Caller]:
    """Yield the caller with a live display of its job. With nobody there to see it, a long job is `logged` instead."""
    is_seen = sys.stderr.isatty() and not identity.marker()
    if not (is_seen or logged):
        yield caller
        return
    from mandatemarshal.service.unattended import progress_to

    with _live_rows() if is_seen else nullcontext(_log) as take:
        yield caller._replace(progress=progress_to(take))


def detached(log: str) -> str:
    """Say how to follow a job that has gone into the background."""
    return f"It goes on in the background, and `mandatemarshal status` follows it.\nIts log: {log}"


def show(line: "Line", console: "Console | None" = None) -> None:
    """Print a line with its mark in colour, unless NO_COLOR is set."""
    import rich
    from rich.text import Text

    (console or rich.get_console()).print(
        Text.assemble(_MARKS[line.tone], output.wrapped(marked(line))[1:]), soft_wrap=True
    )


def marked(line: "Line") -> str:
    return f"{_MARKS[line.tone][0]} " + text.printable(line.words).replace("\n", "\n    ")


def _log(update: "Update") -> None:
    """Print an event as one line, with its time. A log that nobody reads any more must not end the job."""
    if update.line:
        words = text.opening(text.one_line(text.redact(_named(update))), 2000)
        with suppress(OSError):
            print(time.strftime("%H:%M:%S"), words, file=sys.stderr, flush=True)


def _named(update: "Update") -> str:
    return f"{update.task}: {update.line}" if update.task else update.line or ""


class _Row:
    """What is known of one task that is at work."""

    def __init__(self) -> None:
        self.started, self.step, self.activity, self.tokens = time.monotonic(), "starting", "", 0
        self.waits_until: str | None = None
        self.is_shown = True

    def take(self, update: "Update") -> None:
        self.step, self.tokens = update.step or self.step, update.tokens or self.tokens
        self.activity = self.activity if update.activity is None else update.activity
        self.waits_until, self.is_shown = update.waits_until, not update.ended

    def doing(self) -> str:
        if self.waits_until is None:
            return self.activity
        return f"{clock.span(clock.seconds(self.waits_until) - time.time())} to go: {self.activity}"


@contextmanager
def _live_rows() -> Iterator[Callable[["Update"], None]]:
    """Yield a function that takes updates. Events scroll by above one row for each task that is at work."""
    from rich.console import Console, JustifyMethod
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Table
    from rich.text import Text

    from mandatemarshal.service.narrative import Line

    console, spinner = Console(stderr=True), Spinner("dots")
    rows = {"": _Row()}

    def frame() -> "RenderableType":
        grid = Table.grid(padding=(0, 1), expand=True)
        for number in range(5):
            justify: JustifyMethod = "right" if number > 2 else "left"
            grid.add_column(no_wrap=True, justify=justify, max_width=max(console.width // 4, 16))
        grid.add_column(no_wrap=True, ratio=1)
        for name, row in list(rows.items()):
            if row.is_shown:
                tokens = f"{row.tokens:,} tokens" if row.tokens and console.width >= _NARROW else ""
                step = Text("waiting", "yellow") if row.waits_until else Text(row.step)
                dimmed = (
                    Text(words, "dim") for words in (clock.span(time.monotonic() - row.started), tokens, row.doing())
                )
                grid.add_row(spinner, Text(name, "bold"), step, *dimmed)
        return grid

    def take(update: "Update") -> None:
        if update.task:
            rows[""].is_shown = False
        rows.setdefault(update.task, _Row()).take(update)
        if update.line and not update.only_logged:
            show(Line(_named(update), update.tone), console)

    with Live(get_renderable=frame, console=console, transient=True, redirect_stdout=False):
        yield take
    console.print()
