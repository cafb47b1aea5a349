"""The kinds of provider."""

from opora.queries.llm.keys import Secrets
from opora.queries.llm.providers.base import Provider
from opora.queries.llm.providers.gigachat import GigaChat
from opora.queries.llm.providers.openai import OpenAiCompatible
from opora.queries.llm.providers.yandex import Yandex
from opora.queries.llm.settings import ProviderKind, ProviderSettings

PROVIDERS: dict[ProviderKind, type[Provider]] = {
    "yandex": Yandex,
    "gigachat": GigaChat,
    "openai": OpenAiCompatible,
}


def open_provider(settings: ProviderSettings, secrets: Secrets) -> Provider:
    """Reads the key and the CA file. Nothing is sent yet."""
    return PROVIDERS[settings.kind](settings, secrets)
