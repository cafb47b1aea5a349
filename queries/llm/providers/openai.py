"""Any server with OpenAI's chat completions: llama.cpp, Ollama, vLLM, Yandex's second API."""

import re

import msgspec

from opora.queries.llm.faults import ProviderError
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion, Ending, Provider
from opora.queries.llm.providers.yandex import logging_header, model_uri
from opora.queries.llm.settings import ModelSettings

_CHAT_PATH = "/chat/completions"

_ENDINGS: dict[str | None, Ending] = {
    "length": "truncated",
    "content_filter": "filtered",
    "blacklist": "filtered",  # GigaChat's
}
# Local servers leave a reasoning model's thoughts in the reply.
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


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


class _Response(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class OpenAiCompatible(Provider):
    default_base_url = ""  # the settings require one where the vendor has none

    def url(self) -> str:
        base_url = self.settings.base_url or self.default_base_url
        return base_url.removesuffix(_CHAT_PATH) + _CHAT_PATH

    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        model = self.settings.model
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if folder := self.settings.folder_id:
            model = model_uri(self.settings)
            headers["OpenAI-Project"] = folder
        if model.startswith("gpt://"):
            headers |= logging_header(self.settings)
        return self.chat(model, headers, prompt, options)

    def chat(
        self, model: str, headers: dict[str, str], prompt: Prompt, options: ModelSettings
    ) -> Completion:
        request = {
            "model": model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            "temperature": options.temperature,
            "max_tokens": options.max_tokens,
            "stream": False,
        }
        response = self.endpoint.post(_Response, headers, json=request)
        best = response.choices[0] if response.choices else _Choice()
        if best.finish_reason == "error":
            raise ProviderError("server_error", "the model stopped with an error")
        usage = response.usage or _Usage()
        return Completion(
            _text(best.message),
            "filtered" if best.message.refusal else _ENDINGS.get(best.finish_reason, "whole"),
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )


def _text(message: _Message) -> str:
    content = message.content or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    return _THOUGHTS.sub("", text)
