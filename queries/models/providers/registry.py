"""The kinds of provider."""

from opora.queries.models.keys import Secrets
from opora.queries.models.providers.base import Provider
from opora.queries.models.providers.gigachat import GigaChat
from opora.queries.models.providers.openai import OpenAiCompatible
from opora.queries.models.providers.yandex import Yandex
from opora.queries.models.settings import ProviderKind, ProviderSettings

PROVIDERS: dict[ProviderKind, type[Provider]] = {
    "yandex": Yandex,
    "gigachat": GigaChat,
    "openai": OpenAiCompatible,
}


def open_provider(settings: ProviderSettings, secrets: Secrets) -> Provider:
    """Reads the key and the CA file. Nothing is sent yet."""
    return PROVIDERS[settings.kind](settings, secrets)
