"""The [audit] section."""

from pydantic import Field

from opora.layers.core.settings import SettingsModel


class AuditSettings(SettingsModel):
    # A longer answer is kept, with one `unchecked` claim in place of its own.
    max_answer_chars: int = Field(default=50_000, ge=0)
    # How many, spread over a repository's history, are read to tell outdated from invented.
    earlier_snapshots: int = Field(default=8, ge=0)
