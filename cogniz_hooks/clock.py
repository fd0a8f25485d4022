"""Times are seconds since the epoch; these turn them into text and back."""

import time

from cogniz_hooks.text import counted

MINUTE, HOUR, DAY = 60, 3600, 86400

_UNITS = (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR), ("minute", MINUTE))


def age(moment: float) -> str:
    elapsed = time.time() - moment
    for unit, seconds in _UNITS:
        if elapsed >= seconds:
            return f"{counted(int(elapsed // seconds), unit)} ago"
    return "just now"


def to_iso(moment: float) -> str:
    from datetime import datetime, timezone

    return datetime.fromtimestamp(moment, timezone.utc).isoformat().replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """Raises ValueError. A time with no zone is taken as UTC."""
    from datetime import datetime, timezone

    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
