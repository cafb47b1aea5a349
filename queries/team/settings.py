"""The agents, their display names, and the `[team]` section of opora.toml."""

from typing import Self

from pydantic import Field, model_validator

from opora.layers.core.settings import SettingsModel, SettingsPath
from opora.queries.contracts.team import Role


class Agent(SettingsModel):
    name: str = ""  # stable across restarts, unlike the uid; the uid if left out
    role: str = Field(min_length=1)  # one of the five, or any other, such as "organizer"
    uid: str = ""  # derived from the name if left out
    capabilities: tuple[str, ...] = ()  # sub-intents; "*" stands for all of them
    available: bool = True
    load: float = Field(default=0, ge=0, allow_inf_nan=False)
    labels: dict[str, str] = Field(default_factory=dict)
    tools: tuple[str, ...] = ()
    version: str = ""
    status: str = ""  # a passport's phase; Ready or NotReady if left out
    about: str = ""
    # What the agent calls itself. Nobody has checked it, so see `trust_display_names`.
    display_name: str = ""

    @model_validator(mode="after")
    def _is_identified(self) -> Self:
        if not (self.name.strip() or self.uid.strip()):
            raise ValueError("an agent needs a name or a uid")
        return self


class TeamSettings(SettingsModel):
    # These three are top-level keys of opora.toml.
    agents: tuple[Agent, ...] = ()
    agents_file: SettingsPath | None = None  # a file of passports, or a folder of them
    display_names: dict[str, str] = Field(default_factory=dict)

    # Whose own display names are shown and answered to: everyone's, or the listed agents'.
    trust_display_names: bool | tuple[str, ...] = False
    default_role: Role = "developer"
    # The team's own cues, each worth one keyword, written as in data/team/roles/.
    role_keywords: dict[Role, tuple[str, ...]] = Field(default_factory=dict)
