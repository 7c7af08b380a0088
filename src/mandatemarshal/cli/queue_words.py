"""A queue in words, for `queue` and `status`."""

import os
import shutil

from mandatemarshal.base import clock, text
from mandatemarshal.cli import output
from mandatemarshal.service import narrative
from mandatemarshal.service.queue.tasks import ListedTask, QueueListing, facts

_EMPTY = "The queue has no tasks. `mandatemarshal queue add` adds one."


def table(listed: QueueListing) -> str:
    """One line for each task, in the order in which they were added."""
    if not listed.tasks:
        return _EMPTY
    rows = [
        (task.name, task.state, task.title + (f" (after {', '.join(task.after)})" if task.after else ""))
        for task in listed.tasks
    ]
    notes = [f"{task.name}: {task.note}" for task in listed.tasks if task.state == "waiting" and task.note]
    return "\n".join([*_cut(output.table(rows).split("\n")), *notes, "", _headline(listed), *_advice(listed)])


def report(listed: QueueListing) -> str:
    """Every task's outcome, with those that wait for the Owner first."""
    if not listed.tasks:
        return _EMPTY
    return "\n".join([outcomes(listed), "", _headline(listed), *_advice(listed)])


def outcomes(listed: QueueListing) -> str:
    """The report without its totals and advice."""
    return "\n".join(_task_lines(listed.urgent_first))


def _cut(lines: list[str]) -> list[str]:
    """The lines, each cut to fit the terminal."""
    width = shutil.get_terminal_size().columns - 2
    return [line if len(line) <= width else f"{line[: width - 1]}…" for line in lines]


def status_lines(listed: QueueListing) -> list[str]:
    return _cut(_task_lines(listed.urgent_first))


def heading(listed: QueueListing) -> str:
    state = ", running" if listed.running else ""
    return f"Queue in {text.one_line(os.path.basename(listed.project))}{state}: {_headline(listed)}"


def _headline(listed: QueueListing) -> str:
    spent = f"agents worked {narrative.spending(listed.usage)}" if listed.usage.seconds else ""
    parts = [listed.summary, f"landing on {listed.into}" if listed.into else "", spent]
    parts += [f"a usage limit ends {clock.local(listed.limited_until)}"] if listed.limited_until else []
    return "; ".join(filter(None, parts))


def _task_lines(tasks: list[ListedTask]) -> list[str]:
    lines = []
    for task in tasks:
        where = f"{task.branch} at {task.commit[:10]}" if task.commit else task.name
        lines.append(f"{task.state:<8} {text.one_line(where)}: {text.opening(text.one_line(task.title), 100)}")
        held_for = task.hold.message if task.hold else ""
        details = [held_for, task.note or "", "; ".join(facts(task))]
        details += [f"Signal {each.kind}: {each.message}" for each in task.signals if each.message not in held_for]
        lines += [f"{'':<9}{text.one_line(detail)}" for detail in details if detail]
    return lines


def _advice(listed: QueueListing) -> list[str]:
    states = {task.state for task in listed.tasks}
    if "held" in states:
        return ["Next: `mandatemarshal inbox`"]
    return ["Next: `mandatemarshal queue run`"] if "waiting" in states and not listed.running else []
