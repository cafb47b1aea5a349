"""Stage timings."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Count the seconds since the last lap towards a stage."""
        now = time.perf_counter()
        self.laps[stage] = round(self.laps.get(stage, 0) + now - self._last, 3)
        self._last = now
