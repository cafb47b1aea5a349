"""The [gate] section."""

from pydantic import Field, model_validator

from opora.layers.core.settings import SettingsModel


class GateSettings(SettingsModel):
    # Below this the router was guessing, and the verdict is at best partial.
    min_router_confidence: float = Field(default=0.3, ge=0, le=1)
    # The share of a subject in words, weighted by rarity, that the best evidence must cover.
    sufficient_coverage: float = Field(default=0.65, ge=0, le=1)
    partial_coverage: float = Field(default=0.55, ge=0, le=1)
    # The mean of the signs that the evidence is about the subject, beyond having its words.
    sufficient_attestation: float = Field(default=0.5, ge=0, le=1)
    partial_attestation: float = Field(default=0.42, ge=0, le=1)
    # The score from which a test counts as reliable.
    reliable_test_score: float = Field(default=0.5, ge=0, le=1)

    @model_validator(mode="after")
    def _in_order(self) -> "GateSettings":
        # Lowering the upper threshold alone simply leaves no room for a partial verdict.
        for figure in ("coverage", "attestation"):
            lower, upper = f"partial_{figure}", f"sufficient_{figure}"
            if lower in self.model_fields_set and getattr(self, lower) > getattr(self, upper):
                raise ValueError(f"{lower} must not be above {upper}")
        return self
