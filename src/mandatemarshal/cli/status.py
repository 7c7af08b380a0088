"""`status`."""

import os
import shutil
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from mandatemarshal.base import clock, text
from mandatemarshal.cli import output, queue_words
from mandatemarshal.cli.command import Reply, argument, command
from mandatemarshal.service import narrative, team
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.overview import ConventionStatus, MandateStatus, Overview, RunStatus, overview
from mandatemarshal.service.run_views import short_name, state

_WAITS = {
    "owner": "waits for YOU",
    "planner": "planning",
    "implementer": "implementing",
    "checks": "verifying",
    "reviewer": "in review",
    "parent": "waits for its session",
    "resume": "waits to be resumed",
    "abort": "worktree gone",
}


@command("status", argument("--watch", action="store_true", help="keep it up to date until Ctrl-C"), example="status")
def status(caller: Caller, arguments: Namespace) -> Reply:
    """See the runs in all worktrees, who waits for what, and the mandates with the sessions that have seen them."""
    if arguments.watch:
        follow = _watch if output.for_person(arguments.json) else _stream
        with suppress(KeyboardInterrupt), team.following():
            follow(caller)
        return Reply(None, str)
    now = overview(caller)
    return Reply(now, lambda: _words(now))


def _watch(caller: Caller) -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(auto_refresh=False, screen=True) as live:
        while True:
            lines, height = _words(overview(caller)).split("\n"), live.console.height - 1
            if len(lines) > height:
                lines[height - 1 :] = [f"… and {len(lines) - height + 1} more lines"]
            live.update(Text("\n".join([*lines, "(Ctrl-C ends this)"]), no_wrap=True), refresh=True)
            time.sleep(1)


def _stream(caller: Caller) -> None:
    """Print, for a program, one line of JSON whenever anything but the time has changed."""
    import msgspec

    last = None
    while True:
        now = overview(caller)
        for mandate in now.mandates:
            mandate.seconds_left = None
        if now != last:
            print(text.printable(msgspec.json.encode(last := now).decode(), as_json=True), flush=True)
        time.sleep(1)


def _words(now: Overview) -> str:
    """Lay the overview out. What waits for the Owner comes first, since a short window shows only the top."""
    ceilings = f" (the day's budget: {now.day_budget})" if now.day_budget else ""
    # A task's own line says how it stands. Only while it is at work does its run add anything.
    as_tasks = {task.run_id for queue in now.queues for task in queue.tasks if task.state != "running"}
    runs = [run for run in now.runs if run.run_id not in as_tasks]
    sections = {
        "Sessions may be unguarded": now.unguarded,
        "Waiting for you (mandatemarshal inbox)": [_cut(f"{item.kind}: {item.summary}") for item in now.inbox],
        "Runs": [line for run in runs for line in _run_lines(run)] or ["None is active."],
        "Conventions": [line for held in now.conventions for line in _convention_lines(held)],
        "Mandates": [line for mandate in now.mandates for line in _mandate_lines(mandate)] or ["None."],
        **{queue_words.heading(queue): queue_words.status_lines(queue) for queue in now.queues},
        "Spent today": [narrative.spending(now.spent_today) + ceilings] if now.spent_today.seconds else [],
        "Workspaces (mandatemarshal gc removes the idle ones)": [
            _cut(f"{pool.bytes / 1e6:,.0f} MB in {pool.count} ({pool.leased} with a run) for {pool.project_path}")
            for pool in now.workspaces
        ],
    }
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)


def _run_lines(run: RunStatus) -> list[str]:
    where = os.path.basename(run.project_path) + (f" ({run.branch})" if run.branch else "")
    waits = f"{_WAITS[run.waits_for]}, {clock.span(time.time() - clock.seconds(run.updated_at))}"
    spent = f"{narrative.spending(run.usage)}; {text.counted(run.fix_rounds, 'fix round')}" if run.usage.seconds else ""
    details = [run.objective, run.hold.message if run.hold and run.waits_for == "resume" else None, spent]
    details += [f"Signal {signal.kind}: {signal.message}" for signal in run.signals]
    return [_cut(f"{short_name(run.run_id)} {where}: {state(run.status, run.hold)}, {waits}"), *_indented(details)]


def _convention_lines(held: ConventionStatus) -> list[str]:
    waits = {"seats": "at work", "resume": "stopped", "participants": "waits for its participants"}[held.waits_for]
    left = clock.span(clock.seconds(held.deadline) - time.time())
    heading = f"{held.convention} {os.path.basename(held.project_path)}: {held.phase}, {waits}, {left} left"
    return [_cut(heading), *_indented([held.objective, held.next if held.waits_for == "resume" else None])]


def _mandate_lines(mandate: MandateStatus) -> list[str]:
    left = "until revoked" if mandate.seconds_left is None else f"{clock.span(mandate.seconds_left)} left"
    details = [f"{left}; {mandate.effect}" + ("" if mandate.scope == "*" else f"; for {mandate.scope}")]
    details += [f"waived once in {text.listed(mandate.waived_in)}"] if mandate.waived_in else []
    for label, sessions in (("seen by", mandate.seen_by), ("not yet seen by", mandate.not_seen_by)):
        names = [f"{s.agent or s.host} {s.session[-4:]} in {os.path.basename(s.worktree or '?')}" for s in sessions]
        details += [f"{label} {len(names)}: {text.listed(names)}"] if names else []
    return [_cut(f"{mandate.id} {mandate.text}"), *_indented(details)]


def _indented(details: Sequence[str | None]) -> list[str]:
    return [f"    {_cut(detail)}" for detail in details if detail]


def _cut(words: str) -> str:
    line, width = text.one_line(words), shutil.get_terminal_size().columns - 6
    return line if len(line) <= width else f"{line[: width - 1]}…"
