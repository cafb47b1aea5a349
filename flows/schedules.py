"""The [[repositories]] and [[schedules]] sections of opora.toml."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from opora.layers.core.settings import SettingsModel, SettingsPath
from opora.layers.sources.remote import parse_remote


def _url_or_beside_the_settings(source: str, info: ValidationInfo) -> str:
    if parse_remote(source):
        return source
    return str((info.context or {}).get("folder", Path()) / Path(source).expanduser())


Location = Annotated[str, Field(min_length=1), AfterValidator(_url_or_beside_the_settings)]


class RepositorySettings(SettingsModel):
    source: Location
    name: str | None = None
    ref: str | None = None
    coverage: SettingsPath | None = None


class ScheduleSettings(SettingsModel):
    name: str = Field(pattern=r"^[\w.-]+$")
    flow: Literal["reindex", "reroute"]
    cron: str
    timezone: str = "UTC"
    retries: int = Field(default=2, ge=0)
    retry_delay_s: float = Field(default=30, ge=0)
    # How long after its time a firing may finish before `status --check` calls it overdue.
    grace_s: float = Field(default=3600, ge=0, le=1e9)
    # reindex: names from [[repositories]]; all of them if left out.
    repositories: tuple[str, ...] = ()
    # reroute
    log: Location | None = None
    repo: str | None = None
    route_only: bool = False
    as_of: bool = False
    # Shares of the rows, and of the model requests, past which a run fails.
    max_rejected: float | None = Field(default=None, ge=0, le=1)
    max_model_failures: float | None = Field(default=None, ge=0, le=1)

    @model_validator(mode="after")
    def _has_its_input(self) -> Self:
        if self.flow == "reroute" and not self.log:
            raise ValueError("a reroute schedule needs a log")
        return self
