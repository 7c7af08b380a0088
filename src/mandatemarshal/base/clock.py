"""Times as we store and print them. The ledger orders by sequence, so a clock that jumps reorders nothing."""

import time
from datetime import UTC, datetime


def stamp(seconds: float | None = None) -> str:
    """Format a time, by default now, as UTC ISO 8601 with milliseconds and `Z`. Stamps sort as the times do."""
    moment = datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds(stamped: str) -> float:
    """Return a stamp's time in seconds since the epoch."""
    return datetime.fromisoformat(stamped).timestamp()


def local(stamped: str) -> str:
    """Format a stamp in this machine's time zone, for a person."""
    return datetime.fromisoformat(stamped).astimezone().strftime("%a %Y-%m-%d %H:%M %Z")


def span(length: float) -> str:
    """Format a number of seconds in its two largest units, such as `1h 30m`."""
    rest = max(round(length), 0)
    parts: list[str] = []
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"
