"""How often a key may call this instance."""

import math


class RateLimit:
    """A token bucket for each key, which holds a minute's requests."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}

    def seconds_to_wait(self, key_id: str, now: float) -> int:
        """Zero admits the request, and counts it."""
        per_second = self.per_minute / 60
        left, counted_at = self._buckets.get(key_id, (self.per_minute, now))
        left = min(self.per_minute, left + (now - counted_at) * per_second)
        if left < 1:
            return math.ceil((1 - left) / per_second)
        self._buckets[key_id] = (left - 1, now)
        return 0
