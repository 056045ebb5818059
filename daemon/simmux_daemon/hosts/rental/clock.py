"""Measures time on a laptop, whose monotonic clock stops during sleep and whose wall clock can be set back."""

import time


class Stopwatch:
    def __init__(self, started_at: float | None = None) -> None:
        self.started_at = time.time() if started_at is None else started_at
        self._created_at = time.monotonic()

    @property
    def awake_seconds(self) -> float:
        """The seconds that this process has run since the stopwatch was created."""
        return time.monotonic() - self._created_at

    @property
    def elapsed_seconds(self) -> float:
        return max(time.time() - self.started_at, self.awake_seconds)
