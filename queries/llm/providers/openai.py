"""Any server with OpenAI's chat completions: llama.cpp, Ollama, vLLM, Yandex's second API."""

from typing import Any

import msgspec

from opora.queries.llm.faults import ProviderError
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion, Ending, Provider
from opora.queries.llm.providers.yandex import logging_header, model_uri
from opora.queries.llm.settings import ModelSettings, ProviderSettings

_CHAT_PATH = "/chat/completions"

_ENDINGS: dict[str | None, Ending] = {
    "length": "truncated",
    "content_filter": "filtered",
    "blacklist": "filtered",  # GigaChat's
}


class _TextPart(msgspec.Struct):
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_TextPart] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class ChatResponse(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class OpenAiCompatible(Provider):
    default_base_url = ""  # the settings require one where the vendor has none

    def url(self) -> str:
        base_url = self.settings.base_url or self.default_base_url
        return base_url.removesuffix(_CHAT_PATH) + _CHAT_PATH

    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        return self.with_key(lambda key: self.chat(self._headers(key), prompt, options))

    def _headers(self, key: str | None) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        if folder := self.settings.folder_id:
            headers["OpenAI-Project"] = folder
        if _model_name(self.settings).startswith("gpt://"):
            headers |= logging_header(self.settings)
        return headers

    def chat(self, headers: dict[str, str], prompt: Prompt, options: ModelSettings) -> Completion:
        settings = self.settings
        request = request_body(settings, prompt, options)
        try:
            return completion_of(self.endpoint.post(ChatResponse, headers, json=request))
        except ProviderError as error:
            if settings.reasoning or not _wants_reasoning_limits(error):
                raise
        self.settings = settings.model_copy(update={"reasoning": True})
        return self.chat(headers, prompt, options)


def request_body(
    provider: ProviderSettings, prompt: Prompt, options: ModelSettings
) -> dict[str, Any]:
    limits = (
        {"max_completion_tokens": options.max_tokens}
        if provider.reasoning
        else {"temperature": options.temperature, "max_tokens": options.max_tokens}
    )
    return {
        "model": _model_name(provider),
        "messages": [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.user},
        ],
        **limits,
        "stream": False,
    }


def completion_of(response: ChatResponse) -> Completion:
    best = response.choices[0] if response.choices else _Choice()
    if best.finish_reason == "error":
        raise ProviderError("server_error", "the model stopped with an error")
    usage, content = response.usage or _Usage(), best.message.content or ""
    return Completion(
        content if isinstance(content, str) else "".join(part.text for part in content),
        "filtered" if best.message.refusal else _ENDINGS.get(best.finish_reason, "whole"),
        usage.prompt_tokens or 0,
        usage.completion_tokens or 0,
    )


def _model_name(provider: ProviderSettings) -> str:
    return model_uri(provider) if provider.folder_id else provider.model


def _wants_reasoning_limits(error: ProviderError) -> bool:
    """Whether the server refused `temperature` or `max_tokens`, as reasoning models do."""
    said = error.detail.lower()
    refuses_a_limit = "support" in said and ("temperature" in said or "max_tokens" in said)
    # vLLM names both limits when a prompt is too long, which the other name would not mend.
    asks_for_the_other = "max_completion_tokens" in said and "too large" not in said
    return error.fault == "bad_request" and (refuses_a_limit or asks_for_the_other)
