"""The [retrieval] section."""

from pydantic import Field

from opora.layers.core.settings import SettingsModel, SettingsPath


class RetrievalSettings(SettingsModel):
    # Of a list that is the answer itself: uses, tests, entrypoints, hops.
    max_items: int = Field(default=12, ge=1)
    # Of the passages that are ranked for a subject in words.
    max_passages: int = Field(default=8, ge=1)
    # Of each list that surrounds a definition: its members, callers, callees, facts and docs.
    # Also of the passages that each role brings to an idea.
    max_related: int = Field(default=4, ge=1)
    # Of one item's text. A longer one is cut at a line's end, and cites only what is left.
    max_lines: int = Field(default=80, ge=1)
    max_chars: int = Field(default=4_000, ge=200)
    # Of a traced flow.
    max_hops: int = Field(default=8, ge=1)
    # A folder that `opora tune` wrote.
    weights: SettingsPath | None = None
