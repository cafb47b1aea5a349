"""The two kinds of contract: checked where a user's data comes in, and plain between stages."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Self

import msgspec
from pydantic import BaseModel, ConfigDict


class Contract(BaseModel):
    # Validators are built on first use, so that one `ask` pays only for the contracts it needs.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Record(msgspec.Struct, frozen=True):
    """Made by our own code, dozens for a question, so nothing is checked or converted.

    It is copied and dumped by a Contract's methods, so that a caller need not know which it holds.
    """

    def model_copy(self, *, update: Mapping[str, Any]) -> Self:
        return msgspec.structs.replace(self, **update)

    def model_dump(
        self, *, mode: Literal["json"] = "json", exclude: Collection[str] = ()
    ) -> dict[str, Any]:
        return msgspec.json.decode(as_json(self, exclude), type=dict[str, Any])

    def model_dump_json(self) -> str:
        return as_json(self)


def as_json(contract: Contract | Record, exclude: Collection[str] = ()) -> str:
    if isinstance(contract, Contract):
        return contract.model_dump_json(exclude=set(exclude) or None)
    fields = msgspec.structs.asdict(contract)
    for name in exclude:
        del fields[name]
    return _ENCODER.encode(fields).decode()


def _as_raw(contract: Contract) -> msgspec.Raw:
    return msgspec.Raw(contract.__pydantic_serializer__.to_json(contract))


_ENCODER = msgspec.json.Encoder(enc_hook=_as_raw)
