"""GigaChat: chat completions behind an access token that lasts half an hour."""

import time
import uuid

import msgspec

from opora.queries.llm.keys import Secrets
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion
from opora.queries.llm.providers.endpoint import Endpoint
from opora.queries.llm.providers.openai import OpenAiCompatible
from opora.queries.llm.providers.tokens import AccessToken, Grant, ask_for_grant
from opora.queries.llm.settings import ModelSettings, ProviderSettings

AUTH_URL = "https://ngw.devices.sberbank.ru:9443/api/v2/oauth"
TOKEN_LIFE_S = 30 * 60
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
        self._token = AccessToken(self._buy_token, secrets)

    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        return self._token.use(
            lambda token: self.chat({"Authorization": f"Bearer {token}"}, prompt, options)
        )

    def close(self) -> None:
        super().close()
        self._auth.close()

    def _buy_token(self) -> Grant:
        headers = {
            "Authorization": f"Basic {self.key}",  # the key is issued already encoded
            "RqUID": str(uuid.uuid4()),
            "Accept": "application/json",
        }
        grant = ask_for_grant(self._auth, _Grant, headers, data={"scope": self.settings.scope})
        expiry = grant.expires_at or grant.exp or time.time() + TOKEN_LIFE_S
        expires_at = expiry / 1000 if expiry > MILLISECONDS_FROM else expiry
        return Grant(grant.access_token or grant.tok, expires_at)
