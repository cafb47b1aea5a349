"""Operations on Polars columns that reading a log and writing a dataset share."""

from collections.abc import Callable

import polars as pl


def masked_column(texts: pl.Series, prefilter: str, mask: Callable[[str], str]) -> pl.Series:
    """Masking is slow, so it sees each distinct text once, and only if the prefilter matches."""
    distinct = texts.drop_nulls().unique()
    suspects = distinct.filter(distinct.str.contains(prefilter))
    changes = {text: masked for text in suspects if (masked := mask(text)) != text}
    return texts.replace(changes) if changes else texts


def json_text(values: pl.Expr) -> pl.Expr:
    # Only a struct can be encoded, so each value is put in one and cut out again.
    wrapped = pl.struct(v=values).struct.json_encode()
    return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
