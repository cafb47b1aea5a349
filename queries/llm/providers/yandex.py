"""YandexGPT, through its own synchronous completion API."""

import msgspec

from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion, Ending, Provider
from opora.queries.llm.settings import ModelSettings, ProviderSettings

BASE_URL = "https://llm.api.cloud.yandex.net"
API_PATH = "/foundationModels/v1"

# Filtering arrives inside an ordinary reply, with a polite refusal for its text.
_ENDINGS: dict[str, Ending] = {
    "ALTERNATIVE_STATUS_CONTENT_FILTER": "filtered",
    "ALTERNATIVE_STATUS_TRUNCATED_FINAL": "truncated",
    "ALTERNATIVE_STATUS_PARTIAL": "truncated",
}


class _Message(msgspec.Struct):
    text: str | None = None


class _Alternative(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    status: str = ""


class _Usage(msgspec.Struct, rename="camel"):
    input_text_tokens: int = 0
    completion_tokens: int = 0


class _Result(msgspec.Struct):
    alternatives: list[_Alternative] = []
    usage: _Usage = msgspec.field(default_factory=_Usage)


class _Response(msgspec.Struct):
    result: _Result


class Yandex(Provider):
    def url(self) -> str:
        return f"{(self.settings.base_url or BASE_URL).removesuffix(API_PATH)}{API_PATH}/completion"

    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        return self.with_key(lambda key: self._complete(key, prompt, options))

    def _complete(self, key: str | None, prompt: Prompt, options: ModelSettings) -> Completion:
        request = {
            "modelUri": model_uri(self.settings),
            "completionOptions": {
                "stream": False,
                "temperature": options.temperature,
                "maxTokens": str(options.max_tokens),
            },
            "messages": [
                {"role": "system", "text": prompt.system},
                {"role": "user", "text": prompt.user},
            ],
        }
        result = self.endpoint.post(_Response, self._headers(key), json=request).result
        best = result.alternatives[0] if result.alternatives else _Alternative()
        return Completion(
            best.message.text or "",
            _ENDINGS.get(best.status, "whole"),
            result.usage.input_text_tokens,
            result.usage.completion_tokens,
        )

    def _headers(self, key: str | None) -> dict[str, str]:
        scheme = "Api-Key" if self.settings.auth == "api_key" else "Bearer"
        headers = {"Authorization": f"{scheme} {key}", **logging_header(self.settings)}
        if self.settings.folder_id:
            headers["x-folder-id"] = self.settings.folder_id
        return headers


def model_uri(settings: ProviderSettings) -> str:
    model = settings.model
    return model if "://" in model else f"gpt://{settings.folder_id}/{model}"


def logging_header(settings: ProviderSettings) -> dict[str, str]:
    """Yandex keeps requests, and so the company's code, unless it is told not to."""
    return {} if settings.data_logging else {"x-data-logging-enabled": "false"}
