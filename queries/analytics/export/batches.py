"""The chosen rows with their contexts, masked, a bounded batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import polars as pl

from opora.layers.core import masking
from opora.layers.core.frames import masked_column
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record
from opora.queries.analytics.export import contacts

sql = SqlFolder(__file__)

# A row may cite tens of kilobytes of code; one without contexts is a hundred times smaller.
BATCH_ROWS = 2_000
ROUTE_ONLY_BATCH_ROWS = 50_000
# The same code is cited over and over.
REMEMBERED_TEXTS = 8_192

_USERS_TEXT = ("question", "answer", "query_id", "conversation_id")
_REPOSITORY_TEXT = ("title", "text")

Masks = dict[str, Callable[[str], str]]  # each under its prefilter


def read_batches(
    db: Connection, run: Record, rows: int, mask_contacts: bool
) -> Iterator[pl.DataFrame]:
    # Stored text is masked already, but a model's answer is not, and the rules may be newer.
    masks: Masks = {masking.SECRET_PREFILTER: lru_cache(REMEMBERED_TEXTS)(masking.mask_secrets)}
    if mask_contacts:
        masks[contacts.CONTACT_PREFILTER] = lru_cache(REMEMBERED_TEXTS)(contacts.mask_contacts)
    db.execute(sql("gather_texts"))
    db.execute(sql("commits"), {"finished_at": run["finished_at"]})
    provenance = {name: run[name] for name in ("run", "router_version")}
    size = ROUTE_ONLY_BATCH_ROWS if run["route_only"] else BATCH_ROWS
    for first in range(1, rows + 1, size):
        within = {"first": first, "last": first + size - 1}
        batch = pl.DataFrame(db.sql(sql("batch_rows"), params=within | provenance))
        contexts = pl.DataFrame(db.sql(sql("batch_contexts"), params=within))
        yield _joined(
            _masked(batch, _USERS_TEXT, masks), _masked(contexts, _REPOSITORY_TEXT, masks)
        )


def _masked(frame: pl.DataFrame, columns: Sequence[str], masks: Masks) -> pl.DataFrame:
    for prefilter, mask in masks.items():
        frame = frame.with_columns(masked_column(frame[name], prefilter, mask) for name in columns)
    return frame


def _joined(batch: pl.DataFrame, contexts: pl.DataFrame) -> pl.DataFrame:
    lists = contexts.group_by("number").agg(contexts=pl.struct(pl.exclude("number")))
    columns = batch.columns[1:]
    columns.insert(columns.index("answer"), "contexts")
    return (
        batch.join(lists, on="number", how="left", maintain_order="left")
        .with_columns(
            pl.col("contexts", "expected_paths").fill_null([]),
            pl.col("asked_at").dt.replace_time_zone("UTC"),
        )
        .select(columns)
    )
