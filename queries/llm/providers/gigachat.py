"""GigaChat: chat completions behind an access token that lasts half an hour."""

import threading
import time
import uuid

import msgspec

from opora.queries.llm.faults import ProviderError
from opora.queries.llm.keys import Secrets, is_header_safe
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion
from opora.queries.llm.providers.endpoint import Endpoint
from opora.queries.llm.providers.openai import OpenAiCompatible
from opora.queries.llm.settings import ModelSettings, ProviderSettings

AUTH_URL = "https://ngw.devices.sberbank.ru:9443/api/v2/oauth"
TOKEN_LIFE_S = 30 * 60
RENEW_EARLY_S = 60
# As seconds this is the year 5138 and as milliseconds 1973, so it tells the two units apart.
MILLISECONDS_FROM = 1e11


class _Grant(msgspec.Struct):
    access_token: str = ""
    expires_at: float = 0
    # The older names of the same two.
    tok: str = ""
    exp: float = 0


class GigaChat(OpenAiCompatible):
    default_base_url = "https://api.giga.chat/v1"

    def __init__(self, settings: ProviderSettings, secrets: Secrets) -> None:
        super().__init__(settings, secrets)
        self._auth = Endpoint(settings.auth_url or AUTH_URL, settings)
        self._renewing = threading.Lock()
        self._token, self._expires_at = "", 0.0

    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        token = self._current_token()
        try:
            return self._chat_with(token, prompt, options)
        except ProviderError as error:
            if error.fault != "auth":
                raise
        # A token can be withdrawn before its time.
        return self._chat_with(self._current_token(refused=token), prompt, options)

    def close(self) -> None:
        super().close()
        self._auth.close()

    def _chat_with(self, token: str, prompt: Prompt, options: ModelSettings) -> Completion:
        return self.chat(self.settings.model, {"Authorization": f"Bearer {token}"}, prompt, options)

    def _current_token(self, refused: str | None = None) -> str:
        with self._renewing:
            if self._token == refused or time.time() > self._expires_at - RENEW_EARLY_S:
                self._renew()
            return self._token

    def _renew(self) -> None:
        headers = {
            "Authorization": f"Basic {self.key}",  # the key is issued already encoded
            "RqUID": str(uuid.uuid4()),
            "Accept": "application/json",
        }
        try:
            grant = self._auth.post(_Grant, headers, data={"scope": self.settings.scope})
        except ProviderError as error:
            # A 400 here is a wrong key or scope, not a fault of this one prompt.
            fault = "auth" if error.fault == "bad_request" else error.fault
            # A grant that could not be read may still hold a token.
            detail = "its reply is not a token" if fault == "malformed" else error.detail
            raise ProviderError(fault, f"auth_url: {detail}", error.retry_after_s) from None
        token = grant.access_token or grant.tok
        if not is_header_safe(token):
            raise ProviderError("malformed", "auth_url: its reply is not a token")
        self.secrets.add(token)
        expiry = grant.expires_at or grant.exp or time.time() + TOKEN_LIFE_S
        self._token = token
        self._expires_at = expiry / 1000 if expiry > MILLISECONDS_FROM else expiry
