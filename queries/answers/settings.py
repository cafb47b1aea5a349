"""The [answers] section of opora.toml."""

from pydantic import Field

from opora.layers.core.settings import SettingsModel


class AnswerSettings(SettingsModel):
    # Fast and deep context together. The default leaves room for a reply in an 8,000-token window.
    context_budget_chars: int = Field(default=12_000, ge=500)
    # Keeps one long class from pushing everything else out of the deep context.
    max_item_chars: int = Field(default=4_000, ge=100)
