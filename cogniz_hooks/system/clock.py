"""Times are seconds since the epoch; these turn them into text and back."""

import time
from datetime import datetime, timezone

from cogniz_hooks.system.text import counted

MINUTE, HOUR, DAY = 60, 3600, 86400

_UNITS = (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR), ("minute", MINUTE))


def age(moment: float) -> str:
    elapsed = time.time() - moment
    for unit, seconds in _UNITS:
        if elapsed >= seconds:
            return f"{counted(int(elapsed // seconds), unit)} ago"
    return "just now"


def to_iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).isoformat().replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """Raises ValueError. A time with no zone is taken as UTC."""
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=timezone.utc)
    return moment.timestamp()
