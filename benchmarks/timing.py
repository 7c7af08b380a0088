"""Runs jobs in turn, takes medians, and holds them against budgets.

A job is a callable that does its work once, checks the answer and returns a `Sample`. With `weigh=True` it also
measures memory, and its time is not used.
"""

import statistics
import sys
from collections.abc import Callable
from typing import NamedTuple

HOOK_MB, COMMAND_MB = 30, 150
HALF = 0.5
"""Of an alternative's time, wherever it does the same work."""
LINEAR = 10
"""For ten times the input."""


class WrongAnswer(Exception):
    pass


class Sample(NamedTuple):
    seconds: float
    megabytes: float = 0


class Rival(NamedTuple):
    name: str
    job: Callable[..., Sample]
    ratio: float | None = None
    """The most that ours may take, as a multiple of this one's time."""
    added: float | None = None
    """Or the most seconds that ours may add to it."""


class Row(NamedTuple):
    work: str
    seconds: float | None = None
    megabytes: float = 0
    against: str = ""
    baseline: float | None = None
    budget: str = ""
    misses: tuple[str, ...] = ()


def race(work, ours, *rivals, rounds=9, memory=COMMAND_MB, within=None):
    """A row for each rival, or one alone. `within` is a budget in seconds."""
    try:
        figure, *baselines = _in_turn([ours, *(rival.job for rival in rivals)], rounds)
    except WrongAnswer as wrong:
        print(f"{work}: {wrong}", file=sys.stderr)
        return [Row(work, misses=("wrong answer",))]
    pairs = list(zip(rivals, baselines, strict=True)) or [(None, None)]
    return [judge(work, figure, memory, within, rival, baseline) for rival, baseline in pairs]


def cycle(steps, rounds=5, memory=COMMAND_MB):
    """A row for each of these named jobs, which lead back to where the first can run again."""
    figures = _in_turn(list(steps.values()), rounds)
    return [judge(work, figure, memory) for work, figure in zip(steps, figures, strict=True)]


def judge(work, figure, memory=COMMAND_MB, within=None, rival=None, baseline=None):
    limits = {}
    if rival and rival.ratio:
        limits[f"ratio {rival.ratio:g}"] = figure.seconds <= rival.ratio * baseline.seconds
    if rival and rival.added:
        limits[f"+{rival.added * 1000:g} ms"] = figure.seconds < baseline.seconds + rival.added
    if within:
        limits[f"{within * 1000:,g} ms"] = figure.seconds <= within
    budget = ", ".join(limits)
    if figure.megabytes:
        limits[f"{memory} MB"] = figure.megabytes < memory
    misses = tuple(limit for limit, held in limits.items() if not held)
    return Row(work, *figure, rival.name if rival else "", baseline and baseline.seconds, budget, misses)


def _in_turn(jobs, rounds):
    """The first round warms the caches and is weighed. The rest are timed."""
    peaks = [job(weigh=True).megabytes for job in jobs]
    times = zip(*([job().seconds for job in jobs] for _ in range(rounds)), strict=True)
    return [Sample(statistics.median(taken), peak) for taken, peak in zip(times, peaks, strict=True)]
