"""A file of labels by `row_key`. It is read as a log is, so it may be in any of a log's formats."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import polars as pl

from opora.layers.core.errors import InputError
from opora.queries.contracts.routing import SubIntent
from opora.queries.logs.columns import MissingColumnError, NotALogError, plain
from opora.queries.logs.labels import paths_named
from opora.queries.logs.settings import FIELDS, LogSettings
from opora.queries.logs.staging import stage_log
from opora.queries.logs.values import Record, as_text
from opora.queries.logs.vocabulary import vocabulary

LABELS: dict[str, pl.DataType] = {
    "expected_verdict": pl.String(),
    "expected_paths": pl.List(pl.String),
    "wrong_paths": pl.List(pl.String),
    "expected_sub_intent": pl.String(),
    "expected_role": pl.String(),
}
_NOTHING_ATTACHED = "No label was attached."


def read_labels(file: str, scratch: Path, role_named: Callable[[str], str | None]) -> pl.DataFrame:
    """One row for each key with a label. Of two rows for a key, the later has the last word."""
    columns = {field: "" for field in FIELDS if field not in LABELS} | {"query": "row_key"}
    try:
        staged = stage_log([file], LogSettings.model_validate({"columns": columns}), scratch)
    except (NotALogError, MissingColumnError):
        next_step = (
            "Give a table or JSONL with `row_key`, as `opora label RUN --format csv` prints."
        )
        raise InputError("this is no file of labels by row_key", next_step, file) from None
    rejects = pl.read_parquet(staged.unused, glob=False).filter(kind="reject")
    for row in rejects.head(1).to_dicts():
        what = row["reason"].replace("no question", "no row_key")
        raise InputError(what, f"Repair the row. {_NOTHING_ATTACHED}", f"{file}:{row['line']}")
    by_key: dict[str, Record] = {}
    for row in pl.read_parquet(staged.rows, glob=False).iter_rows(named=True):
        if labels := _labels_of(row, role_named):
            by_key.setdefault(row["query"], {"row_key": row["query"]}).update(labels)
    if not by_key:
        raise InputError("no row has a label", f"Fill in any of {', '.join(LABELS)}.", file)
    return pl.DataFrame(list(by_key.values()), {"row_key": pl.String, **LABELS})


def _labels_of(row: Record, role_named: Callable[[str], str | None]) -> Record:
    def refuse(name: str, value: Any, known: str) -> InputError:
        where = f"{row['source']}:{row['line']}"
        return InputError(f"{value!r} is no {name}", f"Write {known}. {_NOTHING_ATTACHED}", where)

    extra = {plain(key): as_text(value) for key, value in json.loads(row["extra"] or "{}").items()}
    written = (extra.get("expectedverdict") or "").strip()
    if not row["expected_verdict"] and written.lower() not in ("", *vocabulary().placeholders):
        raise refuse("verdict", written, "sufficient, or insufficient for 'should be refused'")
    if row["expected_sub_intent"] not in (None, *get_args(SubIntent)):
        raise refuse("sub-intent", row["expected_sub_intent"], ", ".join(get_args(SubIntent)))
    role = row["expected_role"]
    labels = row | {
        "expected_role": role and (role_named(role) or role),
        # Naming the right places takes back an earlier "wrong".
        "wrong_paths": paths_named(extra.get("wrongpaths") or "")
        or ([] if row["expected_paths"] else None),
    }
    return {name: labels[name] for name in LABELS if labels[name] is not None}
