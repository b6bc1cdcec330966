"""A rate limit that allows bursts."""

import math
import time


class RateLimit:
    def __init__(self, per_second: float, burst: float, longest_wait: float = math.inf) -> None:
        self._per_second = per_second
        self._burst = burst
        self._deepest_debt = longest_wait * per_second
        self._left = burst
        self._counted_at = time.monotonic()

    @property
    def is_full(self) -> bool:
        self.spend(0)
        return self._left >= self._burst

    def spend(self, amount: float) -> float:
        """Use `amount`, and return the seconds to wait before using more."""
        now = time.monotonic()
        earned = (now - self._counted_at) * self._per_second
        self._left = max(min(self._burst, self._left + earned) - amount, -self._deepest_debt)
        self._counted_at = now
        return max(0, -self._left / self._per_second)
