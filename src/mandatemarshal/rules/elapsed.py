"""Measures elapsed time on a machine whose clock may be wrong or may jump. Hooks import this."""

import time

from mandatemarshal.base.fast_typing import NamedTuple

_SINCE_BOOT = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
"""Nobody can set it, and it goes on during sleep. On macOS the monotonic clock does that."""


class Moment(NamedTuple):
    uptime: float
    wall: float


def now() -> Moment:
    return Moment(time.clock_gettime(_SINCE_BOOT), time.time())


def at_least_since(then: Moment) -> float:
    """The seconds that have surely passed, also across a restart. Expiry uses this, so no mandate ends early."""
    uptime = now().uptime
    return uptime - then.uptime if uptime >= then.uptime else uptime


def maybe_since(then: Moment) -> float:
    """The seconds that may have passed, counting time spent switched off. A copy's age uses this."""
    return max(at_least_since(then), abs(now().wall - then.wall))
