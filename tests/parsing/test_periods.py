"""Dates as people type them, read on Wednesday 11 March 2026 in New York, three days after clocks changed."""

import time
from datetime import datetime

import pytest

from cogniz_hooks.parsing.periods import UnclearDate, find_period, read_bounds, read_period
from cogniz_hooks.system.clock import HOUR, to_iso


@pytest.fixture(autouse=True)
def wednesday_night():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        patch.setattr(time, "time", datetime(2026, 3, 11, 22, 30).timestamp)
        yield
    time.tzset()


def days(period):
    """Its first and last day, with the year only where that is not 2026."""
    ends = [period.since, period.until and period.until - 1]
    shown = [str(datetime.fromtimestamp(end).date()).removeprefix("2026-") if end else "" for end in ends]
    return "..".join(dict.fromkeys(shown))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("today", "03-11"),
        ("Yesterday", "03-10"),
        ("the day before yesterday", "03-09"),
        ("last night", "03-10..03-11"),
        ("on Tuesday", "03-10"),
        ("on Wednesday", "03-04"),
        ("last Friday", "03-06"),
        ("Tuesday last week", "03-03"),
        ("3 days ago", "03-08"),
        ("two weeks ago", "02-22..02-28"),
        ("since two weeks ago", "02-25.."),
        ("this week", "03-09..03-11"),
        ("last week", "03-02..03-08"),
        ("in the last 3 days", "03-08..03-11"),
        ("over the past week", "03-04..03-11"),
        ("over the weekend", "03-07..03-08"),
        ("last month", "02-01..02-28"),
        ("last year", "2025-01-01..2025-12-31"),
        ("since March", "03-01.."),
        ("last March", "2025-03-01..2025-03-31"),
        ("in November", "2025-11-01..2025-11-30"),
        ("before February", "..01-31"),
        ("on the 4th of March", "03-04"),
        ("Dec 24", "2025-12-24"),
        ("March 4, 2024", "2024-03-04"),
        ("2026-03-04", "03-04"),
        ("2026-02", "02-01..02-28"),
        ("13/02/2026", "02-13"),
        ("from Monday to Friday", "03-02..03-06"),
        ("between March 1 and March 5", "03-01..03-05"),
        ("yesterday and today", "03-10..03-11"),
        ("today and yesterday", "03-10..03-11"),
        ("on Tues", "03-10"),
        ("last fri", "03-06"),
        ("on the 30th", "01-30"),
        ("since the 3rd", "03-03.."),
        ("3 days back", "03-08"),
        ("fifteen days ago", "02-24"),
        ("the week before last", "02-23..03-01"),
        ("in the week of Dec 31", "2025-12-29..01-04"),
        ("last quarter", "2025-10-01..2025-12-31"),
        ("in February last year", "2025-02-01..2025-02-28"),
        ("in early December", "2025-12-01..2025-12-31"),
        ("at the end of February", "02-01..02-28"),
        ("March 2-4", "03-02..03-04"),
        ("from March 10 to 12", "03-10..03-12"),
        ("Friday to Monday", "03-06..03-09"),
        ("Dec 28 - Jan 2", "2025-12-28..01-02"),
        ("2026-03-02..2026-03-04", "03-02..03-04"),
    ],
)
def test_a_period_in_a_question(words, expected):
    assert days(find_period(f"What did we do {words}?").period) == expected


@pytest.mark.parametrize("words", ["late last week", "yesterday at 3pm", "Monday through Tuesday"])
def test_no_word_of_a_date_is_left_for_the_topic(words):
    assert find_period(f"retry {words}").rest == "retry"


def test_a_short_date_needs_no_word_before_it_where_it_stands_alone():
    assert days(find_period("12/30").period) == "2025-12-30"
    assert find_period("only 12/30 pass") is None


def test_a_time_of_day_means_about_then():
    since, until = find_period("What did we do on 2026-03-04 10:00?").period
    assert until - since == 2 * HOUR


def test_a_day_runs_between_the_users_midnights():
    since, until = read_period("Sunday")
    assert to_iso(since) == "2026-03-08T05:00:00Z"
    assert until - since == 23 * HOUR


@pytest.mark.parametrize(
    "text",
    [
        "it may fail",
        "timeout after 2000 ms",
        "logs/2026-03-04.txt",
        "is_today",
        'the "last week" tab',
        "v1.2.3",
        "the cron runs every Monday",
        "release next Tuesday",
        "chunks in 2048",
        "raise 2000 to 2020",
        "fails on the 3rd try",
        "bindings for sat solvers",
        "port 2020",
    ],
)
def test_what_is_no_date(text):
    assert find_period(text) is None


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [("3d", "", "03-08.."), ("2.weeks.ago", "tue", "02-25..03-10"), ("", "February", "..02-28")],
)
def test_bounds_take_in_both_their_dates(since, until, expected):
    assert days(read_bounds(since, until)) == expected


@pytest.mark.parametrize(
    ("since", "until", "message"),
    [
        ("03/04/2026", "", "4 March or 3 April"),
        ("2026-02-30", "", "not in the calendar"),
        ("9999 years ago", "", "not in the calendar"),
        ("tomorrow", "", "no date"),
        ("5 dogs", "", "no date"),
        ("today", "last week", "later than"),
    ],
)
def test_an_unclear_date_gets_a_message(since, until, message):
    with pytest.raises(UnclearDate, match=message):
        read_bounds(since, until)
