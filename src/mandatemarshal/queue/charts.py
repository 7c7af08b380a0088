"""The geometry of the report's two drawings: the order of the tasks, and the timeline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Literal, NamedTuple

from mandatemarshal.base import clock
from mandatemarshal.queue.listing import ListedTask
from mandatemarshal.runs import events

BOX_WIDTH, BOX_HEIGHT = 168, 44
_COLUMN, _ROW = BOX_WIDTH + 48, BOX_HEIGHT + 14
_IDLE_SECONDS = 1800
"""A pause this long begins a new timeline, so that one night is not a sliver of a week."""

Activity = Literal["planner", "implementer", "checks", "reviewer"]


class Box(NamedTuple):
    task: ListedTask
    x: int
    y: int


class Graph(NamedTuple):
    """Tasks that are connected by `after`, with those that come first on the left."""

    boxes: list[Box]
    edges: list[str]
    """SVG paths."""
    width: int
    height: int


class Stretch(NamedTuple):
    """A time during which one role or check worked on a task."""

    start: float
    end: float
    task: str
    activity: Activity


class Bar(NamedTuple):
    """A stretch, in percent of its timeline."""

    left: float
    width: float
    activity: Activity
    length: str


class Timeline(NamedTuple):
    start: str
    length: str
    rows: dict[str, list[Bar]]


def graphs(tasks: Sequence[ListedTask]) -> list[Graph]:
    """One drawing for each group of connected tasks. A task that stands alone is in none."""
    by_name = {task.name: task for task in tasks}
    group_of: dict[str, list[str]] = {}
    depth: dict[str, int] = {}
    for name in TopologicalSorter({task.name: task.after for task in tasks}).static_order():
        after = by_name[name].after
        depth[name] = 1 + max((depth[each] for each in after), default=-1)
        joined = [
            member for group in {id(group_of[each]): group_of[each] for each in after}.values() for member in group
        ]
        joined.append(name)
        group_of |= dict.fromkeys(joined, joined)
    groups = {id(group_of[task.name]): group_of[task.name] for task in tasks}.values()
    return [_graph([by_name[name] for name in group], depth) for group in groups if len(group) > 1]


def _graph(tasks: Sequence[ListedTask], depth: Mapping[str, int]) -> Graph:
    boxes: dict[str, Box] = {}
    filled: Counter[int] = Counter()
    for task in tasks:
        column = depth[task.name]
        row = max(filled[column], min((boxes[name].y // _ROW for name in task.after), default=0))
        boxes[task.name] = Box(task, column * _COLUMN, row * _ROW)
        filled[column] = row + 1
        # An edge that skips columns runs through them at its source's height, so later boxes keep off that row.
        for name in task.after:
            for skipped in range(depth[name] + 1, column):
                filled[skipped] = max(filled[skipped], boxes[name].y // _ROW + 1)
    edges = [_edge(boxes[name], box) for box in boxes.values() for name in box.task.after]
    width, height = max(box.x for box in boxes.values()), max(box.y for box in boxes.values())
    return Graph(list(boxes.values()), edges, width + BOX_WIDTH, height + BOX_HEIGHT)


def _edge(source: Box, target: Box) -> str:
    y1, y2 = source.y + BOX_HEIGHT // 2, target.y + BOX_HEIGHT // 2
    bend = target.x - (_COLUMN - BOX_WIDTH)
    middle = (bend + target.x) // 2
    return f"M{source.x + BOX_WIDTH} {y1}H{bend}C{middle} {y1} {middle} {y2} {target.x} {y2}"


def stretches(task: str, history: Sequence[tuple[str, events.Event]]) -> Iterator[Stretch]:
    """The launches and checks in a run's history."""
    for at, event in history:
        end = clock.seconds(at)
        if isinstance(event, events.CheckRan):
            yield Stretch(end - event.result.seconds, end, task, "checks")
        elif isinstance(event, events.RoleLaunched) and event.launch.usage:
            roles: dict[str, Activity] = {"packet-planner": "planner", "fresh-reviewer": "reviewer"}
            yield Stretch(end - event.launch.usage.seconds, end, task, roles.get(event.launch.role, "implementer"))


def timelines(all_stretches: Sequence[Stretch]) -> list[Timeline]:
    """One timeline for each period of work, newest first."""
    periods: list[list[Stretch]] = []
    busy_until = 0.0
    for stretch in sorted(all_stretches):
        if stretch.start > busy_until + _IDLE_SECONDS:
            periods.append([])
        periods[-1].append(stretch)
        busy_until = max(busy_until, stretch.end)
    return [_timeline(period) for period in reversed(periods)]


def _timeline(period: Sequence[Stretch]) -> Timeline:
    start = period[0].start
    length = max(max(stretch.end for stretch in period) - start, 0.001)
    rows: dict[str, list[Bar]] = {}
    for each in period:
        left, width = 100 * (each.start - start) / length, 100 * (each.end - each.start) / length
        bar = Bar(round(left, 2), round(width, 2), each.activity, clock.span(each.end - each.start))
        rows.setdefault(each.task, []).append(bar)
    return Timeline(clock.local(clock.stamp(start)), clock.span(length), rows)
