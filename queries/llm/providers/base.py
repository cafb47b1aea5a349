"""What every provider is asked, and what it gives back."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import msgspec

from opora.queries.llm.budget import estimate_tokens
from opora.queries.llm.keys import Secrets, read_key
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.endpoint import Endpoint
from opora.queries.llm.providers.yandex_iam import IamToken
from opora.queries.llm.settings import ModelSettings, ProviderSettings

Ending = Literal["whole", "truncated", "filtered", "empty"]

# Local servers leave a reasoning model's thoughts in the reply. Where the chat template opens them
# in the prompt, the reply has only their closing tag. In backticks, a tag is being talked about.
_THOUGHTS = re.compile(
    r"\A.*?(?<!`)(?:</think(?:ing)?>|\[/THINK\])|\A\s*(?:<think(?:ing)?>|\[THINK\]).*", re.DOTALL
)


class Completion(msgspec.Struct, frozen=True):
    text: str
    ending: Ending
    prompt_tokens: int = 0  # zero where the server does not say
    completion_tokens: int = 0
    response_time_s: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def tidied(completion: Completion, prompt: Prompt) -> Completion:
    """Without the model's thoughts, and with the tokens guessed where the server gave none."""
    text = _THOUGHTS.sub("", completion.text, count=1).strip()
    return msgspec.structs.replace(
        completion,
        text=text,
        ending="empty" if completion.ending == "whole" and not text else completion.ending,
        prompt_tokens=max(completion.prompt_tokens, 0) or estimate_tokens(*prompt),
        completion_tokens=max(completion.completion_tokens, 0) or estimate_tokens(completion.text),
    )


class Provider(ABC):
    def __init__(self, settings: ProviderSettings, secrets: Secrets) -> None:
        self.settings, self.secrets = settings, secrets
        self.key = read_key(settings)
        if self.key:
            secrets.add(self.key)
        self.endpoint = Endpoint(self.url(), settings)
        renews = settings.auth in ("oauth_token", "service_account")
        self._iam_token = IamToken(settings, self.key, secrets) if renews else None

    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        """One try. Raises ProviderError."""

    def with_key(self, send: Callable[[str | None], Completion]) -> Completion:
        """Send with the key, or with an IAM token that it buys."""
        return self._iam_token.use(send) if self._iam_token else send(self.key)

    def close(self) -> None:
        self.endpoint.close()
        if self._iam_token:
            self._iam_token.close()
