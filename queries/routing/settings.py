"""The [router] section of opora.toml."""

from pathlib import Path

from pydantic import Field

from opora.layers.core.settings import SettingsModel, SettingsPath, defaults


class Thresholds(SettingsModel):
    # What a sub-intent's cues must outweigh, or the question is GENERAL_QA.
    fallback_score: float = Field(default=2, gt=0)
    # The share of its weight that each cue adds after the strongest: cues often overlap.
    further_cue_share: float = Field(default=0.15, ge=0, le=1)
    # With a smaller lead than this, the learnt weights of the words are added. 0 is never.
    settled_lead: float = Field(default=3, ge=0)
    # A question is LONG when its first clause has this many words, and an ESSAY by its first
    # sentence. One word counts for little in either.
    long_clause_words: int = Field(default=13, ge=1)
    essay_words: int = Field(default=19, ge=1)
    # Shorter words are never taken for a misspelt cue: too many real words are one letter away.
    typo_min_letters: int = Field(default=4, ge=3)
    max_terms: int = Field(default=32, ge=1)


class RouterSettings(SettingsModel):
    # Read after the bundled vocabulary, in this order.
    vocabulary: tuple[SettingsPath, ...] = ()
    thresholds: Thresholds = defaults(Thresholds)
    # A folder that `opora tune` wrote.
    weights: SettingsPath | None = None
    # "module:attribute" of a router to use instead of the bundled one.
    plugin: str | None = None
    # Where the plug-in's module is looked for first. By default, beside the settings file.
    plugin_folder: SettingsPath = Field(default=Path(), validate_default=True)
