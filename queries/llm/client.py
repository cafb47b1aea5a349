"""One link of the chain: a provider, within its concurrency limit, with retries and rests."""

import logging
import threading
import time

from msgspec.structs import replace

from opora.queries.answers.markdown import clip
from opora.queries.llm.faults import PASSING, ProviderError, retry_suggestion
from opora.queries.llm.health import Health
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion, Provider, tidied
from opora.queries.llm.settings import ModelSettings

MAX_DETAIL_CHARS = 300

log = logging.getLogger(__name__)


class Client:
    def __init__(self, provider: Provider, settings: ModelSettings) -> None:
        self._provider, self._settings = provider, settings
        self._slots = threading.Semaphore(provider.settings.concurrency)
        self._health = Health(settings)
        self._stopped = threading.Event()
        self._quiet_until = 0.0

    def ask(self, prompt: Prompt) -> Completion:
        """Raises ProviderError. Neither that nor the completion holds a key."""
        with self._slots:
            # Asked after the wait for a slot, during which the provider may have gone down.
            self._health.admit()
            try:
                completion = self._ask_with_retries(prompt)
            except ProviderError as error:
                raise self._noted(error) from None
            self._health.replied()
            return completion

    def stop(self) -> None:
        """Send nothing more, but let the requests under way finish."""
        self._stopped.set()

    def close(self) -> None:
        self.stop()
        self._provider.close()

    def _ask_with_retries(self, prompt: Prompt) -> Completion:
        for tries in range(self._settings.retries):
            try:
                return self._ask_once(prompt)
            except ProviderError as error:
                too_long = (error.retry_after_s or 0) > self._settings.max_retry_after_s
                if error.fault not in PASSING or too_long:
                    raise
                if error.retry_after_s is None:
                    self._stopped.wait(self._settings.retry_pause_s * 2**tries)
        return self._ask_once(prompt)

    def _ask_once(self, prompt: Prompt) -> Completion:
        self._stopped.wait(max(0, self._quiet_until - time.monotonic()))
        if self._stopped.is_set():
            raise ProviderError("unreachable", "the run was stopped")
        started = time.monotonic()
        try:
            completion = self._provider.complete(prompt, self._settings)
        except ProviderError as error:
            # Retry-After is meant for the whole client, so every question waits it out.
            if error.retry_after_s and error.retry_after_s <= self._settings.max_retry_after_s:
                self._quiet_until = time.monotonic() + error.retry_after_s
            raise
        text = self._provider.secrets.mask_reply(completion.text)
        seconds = round(time.monotonic() - started, 4)
        return tidied(replace(completion, text=text, response_time_s=seconds), prompt)

    def _noted(self, error: ProviderError) -> ProviderError:
        """The error with its keys masked, once it has been counted against the provider."""
        detail = " ".join(self._provider.secrets.mask_error(error.detail).split())
        error = ProviderError(error.fault, clip(detail, MAX_DETAIL_CHARS), error.retry_after_s)
        if error.fault == "bad_request":
            self._health.replied()  # it is up, and refuses this one prompt
        elif self._health.failed(error) and not self._stopped.is_set():
            log.warning(
                "%s is passed over for a while: %s. %s",
                self._provider.settings.label,
                error.detail.rstrip("."),
                retry_suggestion(error.fault, self._provider.settings),
            )
        return error
