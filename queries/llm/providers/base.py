"""What every provider is asked, and what it gives back."""

from abc import ABC, abstractmethod
from typing import Literal

import msgspec

from opora.queries.llm.keys import Secrets, read_key
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.endpoint import Endpoint
from opora.queries.llm.settings import ModelSettings, ProviderSettings

Ending = Literal["whole", "truncated", "filtered", "empty"]


class Completion(msgspec.Struct, frozen=True):
    text: str
    ending: Ending
    prompt_tokens: int = 0  # zero where the server does not say
    completion_tokens: int = 0
    response_time_s: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Provider(ABC):
    def __init__(self, settings: ProviderSettings, secrets: Secrets) -> None:
        self.settings, self.secrets = settings, secrets
        self.key = read_key(settings)
        if self.key:
            secrets.add(self.key)
        self.endpoint = Endpoint(self.url(), settings)

    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def complete(self, prompt: Prompt, options: ModelSettings) -> Completion:
        """One try. Raises ProviderError."""

    def close(self) -> None:
        self.endpoint.close()
