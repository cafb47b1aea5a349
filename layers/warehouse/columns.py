"""The SQL columns that a row type declares."""

from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from opora.layers.core.table import Key

_SCALARS: dict[object, str] = {
    Key: "UBIGINT",
    str: "VARCHAR",
    int: "INTEGER",
    float: "DOUBLE",
    bool: "BOOLEAN",
    bytes: "BLOB",
    datetime: "TIMESTAMP",
}


def columns_of(row: type) -> dict[str, str]:
    """Each field's SQL type, by its name."""
    hints = get_type_hints(row, include_extras=True)
    return {name: _sql_type(hint) for name, hint in hints.items()}


def _sql_type(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return str(arguments[1])
    if origin in (Union, UnionType):
        (kind,) = (option for option in arguments if option is not NoneType)
        return _sql_type(kind)
    if origin in (list, tuple):
        return f"{_sql_type(arguments[0])}[]"
    return _SCALARS[hint]
