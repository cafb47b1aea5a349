"""The base of every section of opora.toml."""

from pathlib import Path
from typing import Annotated, TypeVar, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

S = TypeVar("S", bound="SettingsModel")


class SettingsModel(BaseModel):
    # A misspelt key is an error: ignoring it would silently run with the default.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def defaults(section: type[S]) -> S:
    """A field that holds a section with its defaults, which need no validator to be built."""
    return cast(S, Field(default_factory=section.model_construct))


def _beside_the_settings(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


# A relative path in the settings counts from the settings file, wherever the command runs.
SettingsPath = Annotated[Path, AfterValidator(_beside_the_settings)]
