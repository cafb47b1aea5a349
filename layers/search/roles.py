"""What a file is to its repository. Ranking and the choice between namesakes depend on it."""

import polars as pl

from opora.layers.sources import reasons

_EXAMPLE_FOLDER = (
    r"(?i)^(?:examples?|samples?|demos?|docs?|bench(?:marks?)?)/|/(?:examples|samples)/"
)
# Java packages are often com.example, and source lives below src/ whatever it is called.
_SOURCE_TREE = r"^(?:[^/]+/)?src/main/"
_BORROWED = (
    r"(?i)(?:^|/)(?:_?vendor(?:ed)?|third[_-]party|[^/]+\.egg-info)/|(?:^|/)PKG-INFO$|\.lock$"
)
# Rows of data speak of anything, and say nothing of what the repository does.
_RECORDS = r"(?i)\.(?:csv|tsv|jsonl|ndjson|log)$"


def is_generated() -> pl.Expr:
    unwritten = [reasons.GENERATED, reasons.LOCK_FILE, reasons.TRANSLATIONS]
    return pl.col("reason").str.split("; ").list.last().is_in(unwritten).fill_null(False)


def file_role(has_symbols: pl.Expr) -> pl.Expr:
    path, document_kind = pl.col("path"), pl.col("document_kind")
    is_example = path.str.contains(_EXAMPLE_FOLDER) & ~path.str.contains(_SOURCE_TREE)
    return (
        pl.when(is_generated() | path.str.contains(_BORROWED) | path.str.contains(_RECORDS))
        .then(pl.lit("generated"))
        .when(pl.col("is_test"))
        .then(pl.lit("test"))
        .when(document_kind == "changelog")
        .then(pl.lit("changelog"))
        .when(document_kind.is_not_null())
        .then(pl.lit("document"))
        .when(is_example)
        .then(pl.lit("example"))
        .when(has_symbols)
        .then(pl.lit("source"))
        .otherwise(pl.lit("config"))
    )
