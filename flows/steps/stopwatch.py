"""The time, and stage timings."""

import time
from datetime import UTC, datetime


def utc_now() -> datetime:
    """Without a zone, as the warehouse stores every time."""
    return datetime.now(UTC).replace(tzinfo=None)


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Count the seconds since the last lap towards a stage."""
        now = time.perf_counter()
        self.laps[stage] = round(self.laps.get(stage, 0) + now - self._last, 3)
        self._last = now
