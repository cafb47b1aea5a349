"""The [index] section of opora.toml."""

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from opora.layers.core.settings import SettingsModel


class IndexSettings(SettingsModel):
    # Patterns in the syntax of .gitignore. An empty `include` means every file.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    # A larger file is skipped unread.
    max_file_bytes: PositiveInt = 5_000_000
    # A larger file is searchable as text, but is not parsed.
    max_parse_bytes: PositiveInt = 2_000_000
    parse_time_limit_s: PositiveFloat = 20.0
    # Suffix to language name, over the built-in table: {".pyx" = "python"}.
    languages: dict[str, str] = Field(default_factory=dict)
    # Index a source even if it has lost nearly all of its files.
    allow_shrink: bool = False
    # Worker processes; by default, one for each core.
    workers: PositiveInt | None = None

    @field_validator("languages")
    @classmethod
    def _dotted_and_lower_case(cls, languages: dict[str, str]) -> dict[str, str]:
        return {"." + suffix.lstrip("*.").lower(): name for suffix, name in languages.items()}
