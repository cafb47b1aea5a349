"""Turns strings into numbers, hashing as few as it can: that is most of what an index costs."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.store import Ints


class Numbered(NamedTuple):
    distinct: pl.Series  # in order
    places: Ints  # of each value, among them


def numbered(values: pl.Series) -> Numbered:
    """For strings without nulls. Those that come as a Categorical are not hashed at all."""
    strings = _coded(values)
    codes = strings.to_physical().to_numpy()
    is_used = np.zeros(int(codes.max(initial=0)) + 1, dtype=bool)
    is_used[codes] = True
    used = np.flatnonzero(is_used)
    distinct = pl.Series(used, dtype=pl.UInt32).cat.to(strings.dtype).cast(pl.String)
    order = distinct.arg_sort()
    places = np.zeros(len(is_used), np.int32)
    places[used.take(order.to_numpy())] = np.arange(len(used))
    return Numbered(distinct.gather(order), places.take(codes))


def _coded(strings: pl.Series) -> pl.Series:
    """The strings as a Categorical, if they are not one yet."""
    if strings.dtype == pl.Categorical:
        return strings
    return strings.cast(pl.Categorical(pl.Categories.random()))


def running_total(sizes: NDArray[np.integer | np.bool_]) -> NDArray[np.int64]:
    """Where each item starts and, last, where they all end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def stable_order(keys: Ints) -> NDArray[np.int64]:
    # Sorting each key with its position packed below it is several times faster than argsort.
    packed = keys.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed
