"""Durations and times mean what people mean by them, or are refused."""

import time
from datetime import date, timedelta

import pytest

from mandatemarshal.base import clock
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import expiry


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("90m", 5400),
        ("2 hours", 7200),
        ("1d", 86400),
        ("for 1 hour and 30 minutes", 5400),
        (" 1H30M ", 5400),
        ("1.5h", 5400),
        ("2 weeks", 1209600),
        (45, 45),
    ],
)
def test_a_duration_counts_from_now(typed, seconds):
    before = time.time()
    assert before - 0.01 <= clock.seconds(expiry.after(typed)) - seconds <= time.time()


@pytest.mark.parametrize(
    "typed",
    ["90", "1:30", "3M", "1,5h", "soon", "", "-5m", "0s", "2099-01-01", "9999999999d", 0, float("nan"), float("inf")],
)
def test_a_duration_that_is_unclear_or_impossible_is_refused(typed):
    with pytest.raises(Refusal, match="TIME_INVALID"):
        expiry.after(typed)


@pytest.mark.parametrize(
    ("typed", "stamp"),
    [
        ("2099-03-04", "2099-03-03T23:00"),
        ("2099-07-04 17:00", "2099-07-04T15:00"),
        ("2099/03/04 5pm", "2099-03-04T16:00"),
        ("2099-03-04 5.30pm", "2099-03-04T16:30"),
        ("25.03.2099 5.45 PM", "2099-03-25T16:45"),
        ("2099-03-04T17:00:00.25Z", "2099-03-04T17:00"),
        ("2099-03-04t17:00z", "2099-03-04T17:00"),
        ("2099-03-04T17:00+09:00", "2099-03-04T08:00"),
        ("2099-03-04 17:00 UTC+9", "2099-03-04T08:00"),
        ("2099-03-04 17:00 UTC", "2099-03-04T17:00"),
        ("2099-03-04 17:00 CET", "2099-03-04T16:00"),
        ("4 March 2099", "2099-03-03T23:00"),
        ("25/03/2099", "2099-03-24T23:00"),
    ],
)
def test_a_time_is_local_unless_it_has_a_zone(berlin, typed, stamp):
    assert expiry.until(typed).startswith(stamp)


def test_a_day_may_be_named(berlin):
    assert "09:00" in clock.local(expiry.until("tomorrow 9am"))
    weekday = time.strftime("%a", time.localtime(time.time() + 3 * 86400))
    assert clock.local(expiry.until(weekday)).startswith(weekday)


@pytest.mark.parametrize(("spelling", "days"), [("%A", 7), ("00:00", 1)])
def test_a_weekday_or_an_hour_that_has_passed_means_the_next_one(spelling, days):
    before = date.today()
    end = date.fromtimestamp(clock.seconds(expiry.until(before.strftime(spelling))))
    assert end - timedelta(days) in (before, date.today())


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ("03/04/2099", "ambiguous"),
        ("1.2.2099", "ambiguous"),
        ("2099-03-04 17:00 IST", "ambiguous"),
        ("2099-10-25 02:30", "clocks change"),
        ("2099-03-29 02:30", "clocks change"),
        ("17", "ambiguous"),
        ("17.30", "ambiguous"),
        ("friday 5.5pm", "ambiguous"),
        ("Monday 2099-03-04", "is a Wednesday"),
        ("2099-03-04T17:00+99:00", "not a time"),
        ("March", "no day"),
        ("2h", "--ttl"),
        ("2020-01-01", "has passed"),
        ("2099-02-30", "not a time"),
        ("2099-13-01", "not a time"),
        ("9999-12-31 23:59", "not a time"),
        ("", "not a time"),
    ],
)
def test_a_time_that_is_ambiguous_past_or_impossible_is_refused(berlin, typed, fault):
    with pytest.raises(Refusal, match=fault):
        expiry.until(typed)
