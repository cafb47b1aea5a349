"""Access tokens that are bought with a lasting key, and renewed before they expire."""

import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from opora.queries.llm.faults import ProviderError
from opora.queries.llm.keys import Secrets, is_header_safe
from opora.queries.llm.providers.endpoint import Endpoint

RENEW_EARLY_S = 60

T = TypeVar("T")


class Grant(NamedTuple):
    token: str
    expires_at: float


class AccessToken:
    def __init__(self, request: Callable[[], Grant], secrets: Secrets) -> None:
        self._request, self._secrets = request, secrets
        self._renewing = threading.Lock()
        self._grant = Grant("", 0)

    def use(self, send: Callable[[str], T]) -> T:
        token = self._current()
        try:
            return send(token)
        except ProviderError as error:
            if error.fault != "auth":
                raise
        # A token can be withdrawn before its time.
        return send(self._current(refused=token))

    def _current(self, refused: str | None = None) -> str:
        with self._renewing:
            token, expires_at = self._grant
            if token == refused or time.time() > expires_at - RENEW_EARLY_S:
                grant = self._request()
                if not is_header_safe(grant.token):
                    raise ProviderError("malformed", "auth_url: its reply is not a token")
                self._secrets.add(grant.token)
                self._grant = grant
            return self._grant.token


def ask_for_grant(auth: Endpoint, shape: type[T], headers: dict[str, str], **content: Any) -> T:
    try:
        return auth.post(shape, headers, **content)
    except ProviderError as error:
        # A 400 here is a wrong key or scope, not a fault of this one prompt.
        fault = "auth" if error.fault == "bad_request" else error.fault
        # A grant that could not be read may still hold a token.
        detail = "its reply is not a token" if fault == "malformed" else error.detail
        raise ProviderError(fault, f"auth_url: {detail}", error.retry_after_s) from None
