"""The [gate] section."""

from functools import cached_property

from pydantic import Field, model_validator

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.core.settings import SettingsModel, SettingsPath

_MEASURED = [f"{v}_{of}" for v in ("sufficient", "partial") for of in ("coverage", "attestation")]


class GateSettings(SettingsModel):
    # The estimated chance that the leading evidence answers the question.
    sufficient_p_right: float = Field(default=0.72, ge=0, le=1)
    partial_p_right: float = Field(default=0.5, ge=0, le=1)
    # A folder that `opora tune` wrote.
    weights: SettingsPath | None = None
    # Below this the router was guessing, and the verdict is at best partial.
    min_router_confidence: float = Field(default=0.3, ge=0, le=1)
    # The share of a subject in words, weighted by rarity, that the best evidence must cover.
    sufficient_coverage: float = Field(default=0.65, ge=0, le=1)
    partial_coverage: float = Field(default=0.55, ge=0, le=1)
    # The mean of the signs that the evidence is about the subject, beyond having its words.
    sufficient_attestation: float = Field(default=0.5, ge=0, le=1)
    partial_attestation: float = Field(default=0.42, ge=0, le=1)
    # The score from which a test counts as reliable.
    reliable_test_score: float = Field(default=RELIABLE, ge=0, le=1)

    @cached_property
    def judges_by_coverage(self) -> bool:
        """Whoever moves a threshold of coverage or attestation wants those to decide."""
        fields = type(self).model_fields
        return any(getattr(self, name) != fields[name].default for name in _MEASURED)

    @model_validator(mode="after")
    def _in_order(self) -> "GateSettings":
        # Lowering the upper threshold alone simply leaves no room for a partial verdict.
        for figure in ("p_right", "coverage", "attestation"):
            lower, upper = f"partial_{figure}", f"sufficient_{figure}"
            if lower in self.model_fields_set and getattr(self, lower) > getattr(self, upper):
                raise ValueError(f"{lower} must not be above {upper}")
        return self
