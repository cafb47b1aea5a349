"""Remembers that a provider is down, so that each question does not find it out anew."""

import threading
import time
from collections.abc import Callable

from opora.queries.llm.faults import LASTING, ProviderError, RestingError
from opora.queries.llm.settings import ModelSettings

# Each failed trial doubles the rest, up to this many times.
MAX_DOUBLINGS = 4


class Health:
    """A circuit breaker: after a rest, one question tries the provider while others pass it by."""

    def __init__(self, settings: ModelSettings, clock: Callable[[], float] = time.monotonic):
        self._settings, self._clock = settings, clock
        self._lock = threading.Lock()
        self._failures = self._rests = 0
        self._cause: ProviderError | None = None
        self._rest_ends = 0.0
        self._on_trial = False

    def admit(self) -> None:
        """Raises RestingError unless the provider may be asked now."""
        with self._lock:
            if self._cause is None:
                return
            if self._on_trial or self._clock() < self._rest_ends:
                raise RestingError(self._cause.fault, self._cause.detail)
            self._on_trial = True

    def replied(self) -> None:
        with self._lock:
            self._failures = self._rests = 0
            self._cause, self._on_trial = None, False

    def failed(self, error: ProviderError) -> bool:
        """Count a question that got no reply. True if that starts a rest."""
        asked_s = error.retry_after_s or 0
        with self._lock:
            if self._cause is not None and not self._on_trial:
                return False  # it was already under way when the rest began
            self._failures += 1
            if asked_s > self._settings.max_retry_after_s:
                rest_s = asked_s
            elif (
                self._on_trial
                or error.fault in LASTING
                or self._failures >= self._settings.failures_before_rest
            ):
                rest_s = max(asked_s, self._settings.rest_s * 2 ** min(self._rests, MAX_DOUBLINGS))
            else:
                return False
            self._rests += 1
            self._cause, self._on_trial = error, False
            self._rest_ends = self._clock() + rest_s
            return True
