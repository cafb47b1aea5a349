"""The [[providers]] and [models] sections of opora.toml."""

import re
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator, model_validator

from opora.layers.core.settings import SettingsModel, SettingsPath

ProviderKind = Literal["yandex", "gigachat", "openai"]


class ProviderSettings(SettingsModel):
    # A key pasted here by mistake must not be printed back in the error.
    model_config = ConfigDict(hide_input_in_errors=True)

    kind: ProviderKind
    model: str = Field(min_length=1)
    base_url: str | None = None  # none means the vendor's own; `openai` has no default
    api_key_env: str | None = None  # the variable that holds the key; a local server may need none
    ca_file: SettingsPath | None = None
    max_concurrency: int | None = Field(default=None, ge=1, le=256)  # none: the vendor's limit
    timeout_s: float = Field(default=60, gt=0)
    # Send max_completion_tokens and no temperature. A server that insists is obeyed anyway.
    reasoning: bool = False

    # YandexGPT
    folder_id: str | None = Field(default=None, pattern=r"^[!-~]+$")
    # With the last two, IAM tokens are bought and renewed. A service account has a `key_file`.
    auth: Literal["api_key", "iam_token", "oauth_token", "service_account"] = "api_key"
    key_file: SettingsPath | None = None
    data_logging: bool = False

    auth_url: str | None = None  # where tokens are bought; none means the vendor's own

    # GigaChat
    scope: str = "GIGACHAT_API_PERS"

    @property
    def label(self) -> str:
        return f"{self.kind} ({self.model})"

    @property
    def concurrency(self) -> int:
        """Unless set, what the vendor allows its smallest account of this scope."""
        if self.max_concurrency:
            return self.max_concurrency
        if self.kind == "gigachat":
            return 1 if self.scope == "GIGACHAT_API_PERS" else 10
        return 2

    @field_validator("base_url", "auth_url")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must be an http:// or https:// address")
        # Settings are stored with each run.
        if parts.username or parts.password or parts.query:
            raise ValueError("must hold no credentials or query; name the key in api_key_env")
        return url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError("must be the name of an environment variable, not the key itself")
        return name

    @model_validator(mode="after")
    def _complete_for_its_kind(self) -> Self:
        needed = ["base_url"] if self.kind == "openai" else ["api_key_env"]
        if self.auth == "service_account":
            needed = [name for name in needed if name != "api_key_env"] + ["key_file"]
        elif self.key_file:
            raise ValueError('key_file goes with auth = "service_account"')
        elif self.auth == "oauth_token" and self.kind == "openai":
            needed.append("api_key_env")
        if self.kind == "yandex" and "://" not in self.model:
            needed.append("folder_id")
        if absent := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f'a provider of kind "{self.kind}" needs {" and ".join(absent)}')
        return self


class ModelSettings(SettingsModel):
    max_tokens: int = Field(default=1_000, ge=1)  # of one reply
    temperature: float = Field(default=0.1, ge=0, le=1)
    token_budget: int | None = Field(default=None, ge=0)  # of one run; cached replies are free
    # Further tries at one provider after a fault that may clear, and the pause before the first.
    retries: int = Field(default=2, ge=0, le=10)
    retry_pause_s: float = Field(default=0.5, ge=0)
    # A provider that asks for a longer pause than this is passed over until then.
    max_retry_after_s: float = Field(default=30, ge=0)
    # After so many failed questions in a row a provider is left alone for a while.
    failures_before_rest: int = Field(default=2, ge=1)
    rest_s: float = Field(default=60, ge=0)
    # What a row shows when the reply failed a check: the extractive answer, or the reply.
    show_unverified: bool = False
    cache: bool = True
    # Whether a model words the answers. Without it, the extractive answer is shown.
    write_answers: bool = True
    # Whether a model searches and picks the answering lines, where the gate is unsure. This sends
    # it text that the gate has not passed.
    search: bool = False
    search_below: float = Field(default=0.9, ge=0, le=1)  # of p_right, even if `sufficient`
    search_rounds: int = Field(default=2, ge=1, le=5)  # of reading, for one question
    search_context_chars: int = Field(default=10_000, ge=1_000)  # of the excerpts in one round
