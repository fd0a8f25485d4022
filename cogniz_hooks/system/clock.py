"""Times are seconds since the epoch; these turn them into text and back."""

import time
from datetime import datetime, timezone
from typing import NamedTuple

from cogniz_hooks.system.text import counted

MINUTE, HOUR, DAY = 60, 3600, 86400

_UNITS = (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR), ("minute", MINUTE))


class Period(NamedTuple):
    """In seconds since the epoch. 0 leaves that side open."""

    since: float = 0
    until: float = 0  # The first moment that is left out.

    def __str__(self) -> str:
        """Such as "on Tue 3 Mar 2026", so that the user sees how their words were read."""
        first, last = _day_at(self.since), _day_at(max(self.until - 1, 0))
        if not self.until:
            return f"since {first}"
        if not self.since:
            return f"until {last}"
        if first == last:
            return f"on {first}"
        return f"from {first} to {last}"

    def within(self, other: "Period") -> "Period":
        ends = [end for end in (self.until, other.until) if end]
        return Period(max(self.since, other.since), min(ends, default=0))


def age(moment: float) -> str:
    elapsed = time.time() - moment
    for unit, seconds in _UNITS:
        if elapsed >= seconds:
            return f"{counted(int(elapsed // seconds), unit)} ago"
    return "just now"


def local_time(moment: float) -> str:
    return time.strftime("%a %Y-%m-%d %H:%M", time.localtime(moment))


def to_iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).isoformat().replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """Raises ValueError. A time with no zone is taken as UTC."""
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=timezone.utc)
    return moment.timestamp()


def _day_at(moment: float) -> str:
    day = datetime.fromtimestamp(moment)
    return f"{day:%a} {day.day} {day:%b %Y}"
