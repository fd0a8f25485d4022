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

_ONE_HOUR, _ONE_DAY = timedelta(hours=1), timedelta(days=1)
_CALENDAR_UNITS = {
    "week": (1, "weeks"),
    "month": (1, "months"),
    "quarter": (3, "months"),
    "year": (12, "months"),
}
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty""".split()
_OTHER_NUMBERS = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 3, "thirty": 30}
_UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks", "mo": "months", "y": "years"}
# "Two weeks ago" means about then: so many days to either side.
_LEEWAY = {"days": 0, "weeks": 3, "months": 15, "years": 182}

_COUNT = rf"(?:\d{{1,4}}|{'|'.join(_NUMBERS)}|(?:a )?(?:couple(?: of)?|few)|several|thirty|an?)"
_UNIT = r"(?:minute|min|hour|day|week|month|year)s?"
_WEEKDAY = "(?:" + "|".join(WEEKDAYS) + ")"
_SHORT_WEEKDAY = r"(?:mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_MONTH = "(?:" + "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)]) + ")"
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_TIME_OF_DAY = r"(?:morning|afternoon|evening|night)"
_CLOCK = r"[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?"
_DAY_AND_MONTH = rf"(?:{_MONTH} {_DAY_OF_MONTH}|(?:the )?{_DAY_OF_MONTH} (?:of )?{_MONTH})(?:,? {_YEAR})?"
_DAYS_OF_A_MONTH = rf"{_MONTH} {_DAY_OF_MONTH}(?: ?[-–] ?| to ){_DAY_OF_MONTH}"
_DATE = "|".join(
    [
        rf"(?:the )?day before yesterday|yesterday(?: {_TIME_OF_DAY})?|(?:earlier )?today|tonight|last night",
        rf"(?:earlier )?this (?:{_TIME_OF_DAY}|week|month|year)|(?:last|this|(?<=over )the) weekend",
        rf"(?:the )?(?:last|past) {_COUNT} {_UNIT}|(?:the last|(?:the |this )?past) {_UNIT}",
        rf"last (?:hour|week|month|year)|{_COUNT} {_UNIT} (?:ago|back)|(?:last|this) quarter",
        r"(?:the )?(?:week|month|year) before last",
        rf"(?:last |this )?{_WEEKDAY}(?: {_TIME_OF_DAY})?(?: (?:of )?last week)?|last {_SHORT_WEEKDAY}",
        rf"{_YEAR}[-/]\d\d?[-/]\d\d?(?:{_CLOCK})?|{_YEAR}-\d\d|\d\d?[-/.]\d\d?[-/.]{_YEAR}",
        rf"{_DAYS_OF_A_MONTH}|(?:(?:the )?week of )?{_DAY_AND_MONTH}",
        rf"(?:last |this ){_MONTH}|{_MONTH} (?:{_YEAR}|(?:of )?(?:last|this) year)",
    ]
)
# A month's name is a date only after a word such as "since", and so not in "may fail". The same goes for
# these, which also must have no noun after them: "after 2000 ms", "on the 3rd try", "for sat solvers".
_DOUBTFUL_DATE = rf"{_YEAR}|\d\d?/\d\d?(?:/\d\d)?|the \d\d?(?:st|nd|rd|th)|{_SHORT_WEEKDAY}"
_ANY_DATE = f"{_DATE}|{_MONTH}|{_DOUBTFUL_DATE}"
# People misremember parts of a period, so "late last week" and "yesterday at 3pm" mean all of it.
_PART = r"(?:(?:early|mid|late)(?: in)?[ -]|(?:at )?(?:the )?(?:start|beginning|middle|end) of )"
_HOUR = r" (?:at|around|after|before) (?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|noon|lunch)"
_PERIOD = (
    rf"(?:(?P<opening>between|from) )?(?P<first>{_ANY_DATE})"
    rf"(?: (?:to|until|till|through|[-–]) |\.\.|(?(opening) and |–))(?P<last>{_ANY_DATE})"
    rf"|(?:(?P<word>since|after|before|until|till|on|in|during|over|from|for) )?(?P<part>{_PART})?"
    rf"(?P<date>{_ANY_DATE})(?:{_HOUR})?"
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
    return Mention(period, found[0]["first"] or found[0]["date"], one_line(text))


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
    """Where only a date is expected, short forms such as `3d` and `2 weeks` are dates too."""
    words = one_line(text).lower()
    words = re.sub(r"(?<=[a-z])[._-](?=\w)|(?<=\d)[._](?=[a-z])", " ", words)  # As git takes `3.days.ago`.
    if short := re.fullmatch(rf"(\d+) ?({_UNIT}|{'|'.join(_UNITS)})(?: ago)?", words):
        words = f"{short[1]} {_UNITS.get(short[2], short[2])} ago"
    if words == "now":
        words = "0 minutes ago"
    found = re.fullmatch(_PERIOD, words)
    if not found:
        raise UnclearDate(f"{text!r} is no date in the past that can be read; try {_EXAMPLES}")
    return found


def _is_meant_as_a_date(found: re.Match[str]) -> bool:
    """Not in a quotation, not of a schedule, and not a number that counts something."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if any(before.count(mark) % 2 for mark in '"`'):
        return False
    if before.lower().endswith(("next ", "every ", "each ")):
        return False
    date = (found["last"] or found["date"]).lower()
    is_introduced = bool(found["word"] or found["opening"])
    if "/" in date and found[0] == found.string:  # Nothing else was typed.
        return True
    if re.fullmatch(_MONTH, date):
        return is_introduced or bool(found["part"] or found["first"])
    if not re.fullmatch(_DOUBTFUL_DATE, date):
        return True
    if date.isdigit() and int(date) > time.localtime(time.time()).tm_year:
        return False
    has_a_noun = re.match(r"(?i) (?!(?:on|about|in|for|with|and|to)\b)", after)
    return is_introduced and not has_a_noun


def _period_of(found: re.Match[str], *, is_a_bound: bool = False) -> Period:
    now = datetime.fromtimestamp(time.time())
    word = (found["word"] or "").lower()
    try:
        if found["first"]:
            start, end = _range(found["first"].lower(), found["last"].lower(), now)
        else:
            is_a_bound = is_a_bound or word in ("since", "after", "before", "until", "till")
            start, end = _span(found["date"].lower(), now, is_exact=is_a_bound)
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
    if start >= end and re.search(rf"\b{_MONTH}\b", last) and not re.search(f"{_YEAR}|last|this", last):
        # "From March 10 to March 15", asked on the 11th, is still under way.
        _, end = _span(last, _shifted(start, 1, "years"), is_exact=True)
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
    if words[-1] in ("ago", "back"):
        return _ago(words[:-1], now, is_exact=is_exact)
    if weekday := re.search(rf"\b(?:{_WEEKDAY}|{_SHORT_WEEKDAY})\b", date):
        return _day(_weekday(weekday[0], words, today))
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
    if words[0] == "this" and words[1] in _CALENDAR_UNITS:
        return _calendar_unit(words[1], today, back=0)[0], today + _ONE_DAY
    if words[0] == "last" and words[1] in _CALENDAR_UNITS:
        return _calendar_unit(words[1], today, back=1)
    if words[-1] == "last":  # "The week before last".
        return _calendar_unit(words[0], today, back=2)
    if words[0] == "week":  # "The week of March 4".
        day, _ = _calendar_date(date.partition("week of ")[2], today)
        return _calendar_unit("week", day, back=0)
    if re.fullmatch(_DAYS_OF_A_MONTH, date):
        first_day, last_day = re.findall(r"\d+", date)
        return _range(f"{words[0]} {first_day}", f"{words[0]} {last_day}", now)
    start, end = _calendar_date(date, today)
    if start == end and not is_exact:  # A time of day.
        return start - _ONE_HOUR, end + _ONE_HOUR
    return start, end


def _calendar_unit(name: str, day: datetime, *, back: int) -> tuple[datetime, datetime]:
    """The week, month, quarter or year of a day, or the one so many before that."""
    count, unit = _CALENDAR_UNITS[name]
    if unit == "weeks":
        start = day - day.weekday() * _ONE_DAY
    else:
        start = day.replace(month=day.month - (day.month - 1) % count, day=1)
    start = _shifted(start, -back * count, unit)
    return start, _shifted(start, count, unit)


def _ago(words: list[str], now: datetime, *, is_exact: bool) -> tuple[datetime, datetime]:
    """`words` end in a unit, which may follow a number."""
    unit = next(unit for start, unit in _UNITS.items() if words[-1].startswith(start))
    number = words[-2]
    if number.isdigit():
        count = int(number)
    elif number in _NUMBERS:
        count = _NUMBERS.index(number) + 1
    else:
        count = _OTHER_NUMBERS.get(number, 1)
    then = _shifted(now, -count, unit)
    if unit not in _LEEWAY:
        leeway = timedelta(hours=0 if is_exact else 1)
        return then - leeway, then + leeway
    days = _LEEWAY[unit]
    if number in ("couple", "few", "several"):
        days = 2 * days + count - 1
    leeway = timedelta(days=0 if is_exact else days)
    return _midnight(then) - leeway, _midnight(then) + _ONE_DAY + leeway


def _weekday(name: str, words: list[str], today: datetime) -> datetime:
    """The last such day before today, unless the words say which week."""
    days_back = today.weekday() - [weekday[:3] for weekday in WEEKDAYS].index(name[:3])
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
    if ordinal := re.fullmatch(r"the (\d+)\w\w", date):
        for days_back in range(62):
            if (today - days_back * _ONE_DAY).day == int(ordinal[1]):
                return _day(today - days_back * _ONE_DAY)
        raise ValueError(date)
    date = re.sub(r"(?:of )?this year", str(today.year), date)
    date = re.sub(r"(?:of )?last year", str(today.year - 1), date)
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
