"""Sorting and cutting rows of numbers, several times quicker than by groups and columns."""

import numpy as np
import polars as pl

_LEVELS = 2**14
_NODES = 2**25


def ordered(rows: pl.DataFrame, group: str, level: pl.Expr, member: str) -> pl.DataFrame:
    """Sorted by three whole numbers packed into one. The level is small; the others are nodes."""
    key = (pl.col(group).cast(pl.UInt64) * _LEVELS + level.cast(pl.UInt64)) * _NODES + pl.col(
        member
    )
    return rows[np.argsort(rows.select(key).to_series().to_numpy())]


def first_of_each(rows: pl.DataFrame, column: str, count: int) -> pl.DataFrame:
    """The first rows for each value of a column that the rows are sorted by."""
    values = rows[column].to_numpy()
    keep = np.ones(len(values), bool)
    keep[count:] = values[count:] != values[:-count]
    return rows.filter(keep)
