"""Keys: read from the environment, and struck out of whatever a server sends back."""

import base64
import os
import re

from opora.layers.core.errors import InputError
from opora.layers.core.masking import MASK
from opora.queries.llm.settings import ProviderSettings

# A local server's key is often a plain word, such as "test". Masking that everywhere would
# wreck replies about tests, so a shorter key is masked there only after its scheme's name.
MIN_DISTINCTIVE_CHARS = 8


def read_key(provider: ProviderSettings) -> str | None:
    variable = provider.api_key_env
    if variable is None:
        return None
    where = f"provider {provider.label}"
    key = os.environ.get(variable, "").strip()
    if not key:
        # Some keys are valid names, and api_key_env is where people paste them by mistake.
        named = variable if variable.isupper() or len(variable) < 24 else "that api_key_env names"
        raise InputError(
            f"the environment variable {named} is not set",
            "Set it to the provider's key, or take the provider out of the settings.",
            where,
        )
    if not is_header_safe(key):
        raise InputError(
            f"{variable} holds spaces, line breaks or non-ASCII characters",
            "Set it to the key alone, without a scheme such as Bearer.",
            where,
        )
    return key


def is_header_safe(secret: str) -> bool:
    return re.fullmatch(r"[!-~]+", secret) is not None


class Secrets:
    """The keys and access tokens of a run."""

    def __init__(self) -> None:
        self._secrets: list[str] = []

    def add(self, secret: str) -> None:
        self._secrets += [secret, *_basic_password(secret)]

    def mask_reply(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= MIN_DISTINCTIVE_CHARS:
                text = text.replace(secret, MASK)
            else:
                text = re.sub(rf"(Bearer|Api-Key|Basic) {re.escape(secret)}", rf"\1 {MASK}", text)
        return text

    def mask_error(self, text: str) -> str:
        """Mask every word that holds a piece of a secret: servers echo keys cut or escaped."""
        return re.sub(r"[^\s\"']+", lambda word: self._masked(word[0]), text)

    def _masked(self, word: str) -> str:
        for secret in self._secrets:
            size = min(len(secret), MIN_DISTINCTIVE_CHARS)
            if any(word[at : at + size] in secret for at in range(len(word) - size + 1)):
                return MASK
        return word


def _basic_password(key: str) -> list[str]:
    """The client secret inside a GigaChat key, which is `id:secret` in base64."""
    try:
        password = base64.b64decode(key, validate=True).decode("ascii").partition(":")[2]
    except ValueError:
        return []
    return [password] if len(password) >= MIN_DISTINCTIVE_CHARS else []
