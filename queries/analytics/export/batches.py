"""The chosen rows with their contexts, past and claims, masked, a bounded batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import polars as pl

from opora.layers.core import masking
from opora.layers.core.frames import masked_column
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record
from opora.queries.analytics.export import contacts
from opora.queries.analytics.export.request import ExportRequest

sql = SqlFolder(__file__)

# A row may cite tens of kilobytes of code; one without contexts is a hundred times smaller.
BATCH_ROWS = 2_000
ROUTE_ONLY_BATCH_ROWS = 50_000
# The same code is cited over and over.
REMEMBERED_TEXTS = 8_192

# Of a row's history. A chat with a bot may be one conversation for years.
EARLIER_TURNS = 5

_USERS_TEXT = ("question", "answer", "logged_answer", "query_id", "conversation_id")
# Each list in a row, with its fields that hold free text.
_LISTS = {
    "contexts": ("title", "text"),
    "claims": ("text", "detail"),
    "history": ("question", "answer"),
}

# Each mask, by the pattern that picks out the texts which may need it.
Masks = dict[str, Callable[[str], str]]


def read_batches(
    db: Connection, run: Record, rows: int, request: ExportRequest
) -> Iterator[pl.DataFrame]:
    # Stored text is masked already, but a model's answer is not, and the rules may be newer.
    masks: Masks = {masking.SECRET_PREFILTER: lru_cache(REMEMBERED_TEXTS)(masking.mask_secrets)}
    if request.mask_contacts:
        masks[contacts.CONTACT_PREFILTER] = lru_cache(REMEMBERED_TEXTS)(contacts.mask_contacts)
    db.execute(sql("gather_texts"))
    db.execute(sql("gather_history"), {"run": request.run, "turns": EARLIER_TURNS})
    db.execute(sql("gather_earlier_answers"), {"run": request.run, "logged": request.is_logged})
    db.execute(sql("commits"), {"finished_at": run["finished_at"]})
    provenance = {name: run[name] for name in ("run", "router_version")}
    size = ROUTE_ONLY_BATCH_ROWS if run["route_only"] else BATCH_ROWS
    for first in range(1, rows + 1, size):
        within = {"first": first, "last": first + size - 1}
        batch = pl.DataFrame(db.sql(sql("batch_rows"), params=within | provenance))
        batch = _masked(batch, _USERS_TEXT, masks)
        for name, texts in _LISTS.items():
            items = pl.DataFrame(db.sql(sql(f"batch_{name}"), params=within))
            batch = _with_list(batch, name, _masked(items, texts, masks))
        yield batch.drop("number").with_columns(
            pl.col(*_LISTS, "expected_paths", "wrong_paths").fill_null([]),
            pl.col("asked_at").dt.replace_time_zone("UTC"),
        )


def _masked(frame: pl.DataFrame, columns: Sequence[str], masks: Masks) -> pl.DataFrame:
    for prefilter, mask in masks.items():
        frame = frame.with_columns(masked_column(frame[name], prefilter, mask) for name in columns)
    return frame


def _with_list(batch: pl.DataFrame, name: str, items: pl.DataFrame) -> pl.DataFrame:
    lists = items.group_by("number").agg(pl.struct(pl.exclude("number")).alias(name))
    listed = batch.select("number").join(lists, on="number", how="left", maintain_order="left")
    return batch.with_columns(listed[name])
