from pydantic import BaseModel, ConfigDict


class Contract(BaseModel):
    # Validators are built on first use, so that one `ask` pays only for the contracts it needs.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
