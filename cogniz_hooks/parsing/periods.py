"""Read periods of time as people type them in English, in the user's time zone.

The words around a date are read here. dateutil reads calendar dates and counts months. It is imported
only then, since prompts pass through this module.
"""

import re
import time
from datetime import datetime, timedelta
from typing import NamedTuple

from cogniz_hooks.system.clock import Period
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import one_line

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = "january february march april may june july august september october november december".split()

_ONE_DAY = timedelta(days=1)
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_VAGUE_NUMBERS = {"a": 1, "an": 1, "couple": 2, "few": 3}
_UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks", "mo": "months", "y": "years"}
# "Two weeks ago" means about then: so many days to either side.
_LEEWAY = {"days": 0, "weeks": 3, "months": 15, "years": 182}

_COUNT = rf"(?:\d{{1,4}}|{'|'.join(_NUMBERS)}|(?:a )?(?:couple(?: of)?|few)|an?)"
_UNIT = r"(?:minute|min|hour|day|week|month|year)s?"
_WEEKDAY = "(?:" + "|".join(WEEKDAYS) + ")"
_MONTH = "(?:" + "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)]) + ")"
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_TIME_OF_DAY = r"(?:morning|afternoon|evening|night)"
_CLOCK = r"[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?"
_DATE = "|".join(
    [
        rf"(?:the )?day before yesterday|yesterday(?: {_TIME_OF_DAY})?|(?:earlier )?today|tonight|last night",
        rf"(?:earlier )?this (?:{_TIME_OF_DAY}|week|month|year)|(?:last|this|(?<=over )the) weekend",
        rf"(?:the )?(?:last|past) {_COUNT} {_UNIT}|(?:the last|(?:the |this )?past) {_UNIT}",
        rf"last (?:hour|week|month|year)|{_COUNT} {_UNIT} ago",
        rf"(?:last |this )?{_WEEKDAY}(?: {_TIME_OF_DAY})?(?: (?:of )?last week)?",
        rf"{_YEAR}[-/]\d\d?[-/]\d\d?(?:{_CLOCK})?|{_YEAR}-\d\d|\d\d?[-/.]\d\d?[-/.]{_YEAR}",
        rf"(?:{_MONTH} {_DAY_OF_MONTH}|(?:the )?{_DAY_OF_MONTH} (?:of )?{_MONTH})(?:,? {_YEAR})?",
        rf"(?:last |this ){_MONTH}|{_MONTH} {_YEAR}",
    ]
)
# These are dates only after a word such as "since": not in "may fail", "port 2020" or "1/2 done".
_BARE_DATE = rf"{_MONTH}|{_YEAR}|\d\d?/\d\d?(?:/\d\d)?"
_ANY_DATE = f"{_DATE}|{_BARE_DATE}"
_PERIOD = (
    rf"(?:between|from) (?P<first>{_ANY_DATE}) (?:and|to|until|through) (?P<last>{_ANY_DATE})"
    rf"|(?P<word>since|after|before|until|till|on|in|during|over|from|for) (?P<date>{_ANY_DATE})"
    rf"|(?P<alone>{_DATE})"
)
# Not inside a quotation, a path, a file's name or an identifier.
_IN_A_TEXT = rf"""(?i)(?<![^\s(])(?:{_PERIOD})(?:['’]s)?(?=[.,;:!?)]*(?:\s|$))"""
_EXAMPLES = "yesterday, last week, Tuesday, 3 days ago, March or 2026-03-04"


class UnclearDate(Fault):
    pass


class Mention(NamedTuple):
    """A period that a text names."""

    period: Period
    words: str  # Of its first date, as they were typed.
    rest: str  # The text without it.


def find_period(text: str) -> Mention | None:
    """Of several, as in "yesterday and today", the period that covers all. Raises UnclearDate."""
    text = one_line(text)
    found = [each for each in re.finditer(_IN_A_TEXT, text) if _is_meant_as_a_date(each)]
    if not found:
        return None
    periods = [_period_of(each) for each in found]
    ends = [period.until for period in periods]
    period = Period(min(period.since for period in periods), max(ends) if all(ends) else 0)
    if len(found) > 1 and not all(each.since and each.until for each in periods):  # Since one, until another.
        period = periods[0].within(periods[1])
    for each in reversed(found):
        text = text[: each.start()] + text[each.end() :]
    return Mention(period, found[0]["first"] or found[0]["date"] or found[0]["alone"], one_line(text))


def read_period(text: str) -> Period:
    """Of a text that is meant as a period and nothing else. Raises UnclearDate."""
    return _period_of(_whole(text))


def read_bounds(since: str, until: str) -> Period:
    """From the start of one date to the end of another. Either may be empty. Raises UnclearDate."""
    start = end = 0.0
    if since:
        start = _period_of(_whole(since), is_a_bound=True).since
    if until:
        end = _period_of(_whole(until), is_a_bound=True).until
    if (since and not start) or (until and not end):
        raise UnclearDate(f"give a date without `before` or `after`, such as {_EXAMPLES}")
    if end and start >= end:
        raise UnclearDate(f"{since!r} is later than {until!r}")
    return Period(start, end)


def _whole(text: str) -> re.Match[str]:
    """Where only a date is expected, short forms such as `3d`, `2 weeks` and `tue` are dates too."""
    words = one_line(text).lower()
    words = re.sub(r"(?<=[a-z])[._-](?=\w)|(?<=\d)[._](?=[a-z])", " ", words)  # As git takes `3.days.ago`.
    if short := re.fullmatch(rf"(\d+) ?({_UNIT}|{'|'.join(_UNITS)})(?: ago)?", words):
        words = f"{short[1]} {_UNITS.get(short[2], short[2])} ago"
    for weekday in WEEKDAYS:
        words = re.sub(rf"\b{weekday[:3]}\b", weekday, words)
    if words == "now":
        words = "0 minutes ago"
    found = re.fullmatch(_PERIOD, words) or re.fullmatch(_PERIOD, f"in {words}")
    if not found:
        raise UnclearDate(f"{text!r} is no date in the past that can be read; try {_EXAMPLES}")
    return found


def _is_meant_as_a_date(found: re.Match[str]) -> bool:
    """Not in a quotation, and not a number that counts something, as in "after 2000 ms"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if any(before.count(mark) % 2 for mark in '"`'):
        return False
    is_a_number = re.fullmatch(r"\d+(?:/\d+)?", found["last"] or found["date"] or "")
    return not (is_a_number and re.match(r"(?i) (?!(?:on|about|in|for|with|and|to)\b)", after))


def _period_of(found: re.Match[str], *, is_a_bound: bool = False) -> Period:
    now = datetime.fromtimestamp(time.time())
    word = (found["word"] or "").lower()
    try:
        if found["first"]:
            start, end = _range(found["first"].lower(), found["last"].lower(), now)
        else:
            is_a_bound = is_a_bound or word in ("since", "after", "before", "until", "till")
            start, end = _span((found["date"] or found["alone"]).lower(), now, is_exact=is_a_bound)
        since, until = max(start.timestamp(), 1), max(end.timestamp(), 1)
    except (ValueError, OverflowError, OSError):
        raise UnclearDate(f"{found[0]!r} is not in the calendar; try {_EXAMPLES}") from None
    if word == "since":
        return Period(since, 0)
    if word == "after":
        return Period(until, 0)
    if word == "before":
        return Period(0, since)
    if word in ("until", "till"):
        return Period(0, until)
    return Period(since, until)


def _range(first: str, last: str, now: datetime) -> tuple[datetime, datetime]:
    start, _ = _span(first, now, is_exact=True)
    last_start, end = _span(last, now, is_exact=True)
    if start >= end:  # "From Monday to Friday", asked on a Wednesday, is of last week.
        start, _ = _span(first, last_start, is_exact=True)
    if start >= end:
        raise UnclearDate(f"{first!r} is later than {last!r}")
    return start, end


def _span(date: str, now: datetime, *, is_exact: bool) -> tuple[datetime, datetime]:
    """The start and the end of a date, on the local clock."""
    words = [word for word in date.split() if word not in ("the", "of", "earlier")]
    today = _midnight(now)
    monday = today - today.weekday() * _ONE_DAY
    if words[-1] == "ago":
        return _ago(words[:-1], now, is_exact=is_exact)
    for number, weekday in enumerate(WEEKDAYS):
        if weekday in words:
            return _day(_weekday(number, words, today))
    if re.search(rf"(?:past|the last|(?:last|past) {_COUNT}) {_UNIT}$|last hour", date):  # Up to now.
        start, _ = _ago(words, now, is_exact=True)
        return start, today + _ONE_DAY
    if words == ["last", "night"]:
        return today - timedelta(hours=7), today + timedelta(hours=6)
    if "yesterday" in words:
        return _day(today - (2 if "before" in words else 1) * _ONE_DAY)
    if re.fullmatch(rf"today|tonight|this {_TIME_OF_DAY}", " ".join(words)):
        return _day(today)
    if words[-1] == "weekend":
        is_under_way = today.weekday() >= 5 and words[0] != "last"
        end = monday + timedelta(weeks=1) if is_under_way else monday
        return end - 2 * _ONE_DAY, end
    starts = {"week": monday, "month": today.replace(day=1), "year": today.replace(month=1, day=1)}
    if start_of_this := starts.get(words[-1]):
        if words[0] == "this":
            return start_of_this, today + _ONE_DAY
        return _shifted(start_of_this, -1, f"{words[-1]}s"), start_of_this
    return _calendar_date(date, today)


def _ago(words: list[str], now: datetime, *, is_exact: bool) -> tuple[datetime, datetime]:
    """`words` end in a unit, which may follow a number."""
    unit = next(unit for start, unit in _UNITS.items() if words[-1].startswith(start))
    number = words[-2]
    if number.isdigit():
        count = int(number)
    elif number in _NUMBERS:
        count = _NUMBERS.index(number) + 1
    else:
        count = _VAGUE_NUMBERS.get(number, 1)
    then = _shifted(now, -count, unit)
    if unit not in _LEEWAY:
        leeway = timedelta(hours=0 if is_exact else 1)
        return then - leeway, then + leeway
    days = _LEEWAY[unit]
    if number in ("couple", "few"):
        days = 2 * days + count - 1
    leeway = timedelta(days=0 if is_exact else days)
    return _midnight(then) - leeway, _midnight(then) + _ONE_DAY + leeway


def _weekday(number: int, words: list[str], today: datetime) -> datetime:
    """The last such day before today, unless the words say which week."""
    days_back = today.weekday() - number
    if words[-1] == "week":
        return today - (days_back + 7) * _ONE_DAY
    if words[0] == "this" and days_back == 0:
        return today
    return today - (days_back % 7 or 7) * _ONE_DAY


def _calendar_date(date: str, today: datetime) -> tuple[datetime, datetime]:
    """A date without a year is the last such."""
    from dateutil.parser import parse

    if re.fullmatch(_YEAR, date):
        return datetime(int(date), 1, 1), datetime(int(date) + 1, 1, 1)
    text = re.sub(r"^(?:the|last|this) ", "", date).upper()
    start = parse(text, default=today.replace(month=1, day=1))
    if re.fullmatch(r"\d\d?[-/.]\d\d?(?:[-/.]\d+)?", date):
        other = parse(text, default=start, dayfirst=True)
        if other != start:
            raise UnclearDate(
                f"{date} is ambiguous: it can be {start.day} {start:%B} or {other.day} {other:%B}. "
                f"Write it as {start:%Y-%m-%d} or {other:%Y-%m-%d}"
            )
    if ":" in date:
        return start, start
    is_a_month = bool(re.fullmatch(rf"(?:\w+ )?{_MONTH}(?: {_YEAR})?|{_YEAR}-\d\d", date))
    is_a_month = is_a_month and not re.match(rf"{_DAY_OF_MONTH} ", date)
    has_a_year = re.search(rf"{_YEAR}|/\d+/", date)
    is_this_month = (start.year, start.month) == (today.year, today.month)
    if not has_a_year and (start > today or (date.startswith("last") and is_this_month)):
        start = _shifted(start, -1, "years")
    return start, _shifted(start, 1, "months" if is_a_month else "days")


def _shifted(moment: datetime, count: int, unit: str) -> datetime:
    if unit not in ("months", "years"):
        return moment + timedelta(**{unit: count})
    from dateutil.relativedelta import relativedelta

    shifted: datetime = moment + relativedelta(months=count * 12 if unit == "years" else count)
    return shifted


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def _day(midnight: datetime) -> tuple[datetime, datetime]:
    return midnight, midnight + _ONE_DAY
