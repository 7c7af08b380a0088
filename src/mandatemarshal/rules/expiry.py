"""Turns durations and times, as people type them, into the moment at which a rule ends."""

import re
import time
from datetime import date, datetime, timedelta

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal

_LONGEST = 100 * 365 * 86400
_TIME_HELP = "Write it like 2027-03-01, '2027-03-01 17:00' or 2027-03-01T17:00+09:00."
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def after(ttl: str | float) -> str:
    """The stamp that lies a duration, or a number of seconds, from now."""
    return clock.stamp(time.time() + length(ttl))


def length(ttl: str | float) -> float:
    """A duration in seconds."""
    seconds = _duration(ttl.strip()) if isinstance(ttl, str) else ttl
    if not 0 < seconds <= _LONGEST:
        raise _invalid(str(ttl), "must be above zero and under 100 years", "Leave it out for a rule with no end.")
    return seconds


def until(typed: str) -> str:
    """The stamp of a time in the future. With no zone it is local, and a day alone means the start of that day."""
    from dateutil import tz

    moment = _moment(typed)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=tz.tzlocal())
        if not tz.datetime_exists(moment) or tz.datetime_ambiguous(moment):
            raise _invalid(typed, "is ambiguous, since the clocks change in that hour", "Add an offset such as +01:00.")
    stamped = clock.stamp(moment.timestamp())
    if stamped <= clock.stamp():
        raise _invalid(typed, f"means {clock.local(stamped)}, which has passed", _TIME_HELP)
    return stamped


def _duration(typed: str) -> float:
    import pytimeparse2  # type: ignore[import-untyped]

    if re.fullmatch(r"[\d.,]+|\d+:\d+|[\d.]+\s*M", typed):
        raise _invalid(typed, "is ambiguous: its unit is not clear", "Write it like 45s, 90m, '2 hours' or 1d.")
    spelled = re.sub(r"(?i)^(?:in|for) |\band ", "", typed)
    length = pytimeparse2.parse(spelled) if len(typed) <= 100 and not re.search(r"\d,\d", typed) else None
    if not isinstance(length, int | float):
        raise _invalid(typed, "is not a duration", "Write it like 90m, '2 hours' or 1d; a date goes with --until.")
    return length


def _moment(typed: str) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> object:
        if offset is not None:
            return offset
        if name is not None and name not in time.tzname:
            raise _invalid(typed, f"is ambiguous: {name} names no one zone", "Add an offset such as +09:00.")
        return None

    spelled = re.sub(r"(?i)\btomorrow\b", str(date.today() + timedelta(days=1)), typed.strip())
    spelled = re.sub(r"(?i)\btoday\b", str(date.today()), spelled)
    spelled = re.sub(r"(?i)\bnoon\b", "12:00", spelled)
    spelled = re.sub(r"(?i)(?<![\d.:])(\d\d?)\.(\d\d)(?=\s*[ap]\.?m\b)", r"\1:\2", spelled)
    spelled = re.sub(r"(?i)(?:UTC|GMT)\s*(?=[+-]\d)", "", spelled)  # dateutil would reverse the sign, as POSIX does.
    if len(spelled) > 100 or re.fullmatch(r"(?i)\d{1,7}|(?:[\d.]+\s*(?:[hms]|hours?|minutes?)\s*)+", spelled):
        raise _invalid(typed, "is ambiguous as a time", f"{_TIME_HELP} A duration goes with --ttl.")
    if dotted := re.search(r"(?<![\d.:])\d\d?[.,]\d\d?(?!\.?\d)", spelled):  # dateutil would drop the second number.
        raise _invalid(typed, f"is ambiguous: {dotted[0]} may be an hour or a day", _TIME_HELP)
    year_first = re.search(r"(?<!\d)\d{4}(?:[-/.]\d|\d{4})", spelled) and not re.search(r"\d[-/.]\d{4}", spelled[:10])
    orders = [(False, True)] if year_first else [(False, False), (True, False), (False, True)]
    try:
        first, *others = (
            parser.parse(spelled, dayfirst=day, yearfirst=year, tzinfos=zone)  # type: ignore[arg-type]
            for day, year in orders
        )
        # dateutil fills what was left out from a default, so two defaults show what that was.
        one, two = (parser.parse(spelled, default=datetime(2000, n, n), ignoretz=True) for n in (1, 3))
        has_passed = first.timestamp() <= time.time()
    except (ValueError, OverflowError) as error:
        raise _invalid(typed, "is not a time", _TIME_HELP) from error
    if one.month == two.month and one.day != two.day:
        raise _invalid(typed, "is ambiguous: it names no day", _TIME_HELP)
    if not 1970 < first.year < date.today().year + 100:
        raise _invalid(typed, "is not a time within 100 years", _TIME_HELP)
    if rival := next((other for other in others if other != first), None):
        raise _invalid(typed, f"is ambiguous: it may mean {first:%Y-%m-%d} or {rival:%Y-%m-%d}", _TIME_HELP)
    weekday = re.search(rf"\b(?:{'|'.join(_WEEKDAYS)})", spelled.lower())
    if weekday and weekday[0] != _WEEKDAYS[first.weekday()]:
        raise _invalid(typed, f"is ambiguous: {first:%Y-%m-%d} is a {first:%A}", _TIME_HELP)
    if has_passed and one.month != two.month and (weekday or one.day != two.day):  # No date, so it is the next such.
        return first + timedelta(days=7 if weekday else 1)
    return first


def _invalid(typed: str, fault: str, next_step: str) -> Refusal:
    return Refusal("TIME_INVALID", f"{typed[:100]!r} {fault}", next_step)
