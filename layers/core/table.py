"""A staged table, declared once by its row type."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, Literal, NewType, Union, get_args, get_origin, get_type_hints

import msgspec
import polars as pl

# A build's tables by name. Each holds one repository, and every row has a `path`.
Tables = Mapping[str, pl.DataFrame]

# A 64-bit digest of whatever it names.
Key = NewType("Key", int)

_SCALARS: dict[object, pl.DataType] = {
    Key: pl.UInt64(),
    str: pl.String(),
    int: pl.Int32(),
    float: pl.Float64(),
    bool: pl.Boolean(),
    bytes: pl.Binary(),
}


@dataclass(frozen=True)
class Table:
    name: str
    row: type[tuple[Any, ...]]

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: _dtype(hint) for name, hint in get_type_hints(self.row).items()})

    def frame(self, rows: Iterable[tuple[Any, ...]] = ()) -> pl.DataFrame:
        # Polars builds columns several times faster than it builds rows.
        columns = list(zip(*rows, strict=True)) or [()] * len(self.schema)
        typed = zip(self.schema.items(), columns, strict=True)
        return pl.DataFrame([_series(name, dtype, values) for (name, dtype), values in typed])

    def conform(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Keep this table's columns, in its order and with its types."""
        return frame.select(pl.col(name).cast(dtype) for name, dtype in self.schema.items())


def _series(name: str, dtype: pl.DataType, values: tuple[Any, ...]) -> pl.Series:
    if not isinstance(dtype, pl.List):
        return pl.Series(name, values, dtype)
    # Polars would make a Series of each list. As JSON they load ten times quicker.
    encoded = pl.Series(name, [msgspec.json.encode(value) for value in values], pl.Binary())
    return encoded.cast(pl.String).str.json_decode(dtype)


def _dtype(hint: Any) -> pl.DataType:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (option for option in get_args(hint) if option is not NoneType)
    if get_origin(hint) in (list, tuple):
        return pl.List(_dtype(get_args(hint)[0]))
    return _SCALARS[str if get_origin(hint) is Literal else hint]
