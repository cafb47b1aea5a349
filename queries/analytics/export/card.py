"""The dataset card: what the rows are, where they came from, and what was done to them."""

import glob
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
import yaml

from opora.data import DATA
from opora.layers.core.errors import InputError
from opora.layers.core.masking import mask_secrets
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record, records
from opora.queries.analytics.export.contacts import mask_contacts
from opora.queries.analytics.export.request import ExportRequest, Layout
from opora.queries.analytics.export.selection import Selection
from opora.queries.analytics.reference import markup

sql = SqlFolder(__file__)

SEAL = "<!-- Written by opora export -->"


def refuse_foreign_card(file: Path) -> None:
    if file.exists() and SEAL not in file.read_text("utf-8", errors="replace"):
        raise InputError(
            "the dataset card would replace a file that opora did not write",
            "Export to a folder of its own, or add --no-card. Nothing was written.",
            where=file,
        )


def render_card(
    db: Connection,
    run: Record,
    request: ExportRequest,
    layout: Layout,
    selection: Selection,
    schema: pl.Schema,
) -> str:
    mix = records(db, sql("mix"))
    files = [{"split": s, "path": glob.escape(file.name)} for s, file in layout.files.items()]
    front_matter: Record = {
        "pretty_name": f"Opora run {request.run}",
        "language": sorted(row["value"] for row in mix if row["name"] == "language"),
        "task_categories": ["question-answering"],
        "configs": [{"config_name": "default", "data_files": files}],
    }
    if layout.format != "parquet":
        # A loader guesses types from the first rows, and fails on a field that is empty there.
        front_matter["dataset_info"] = {"features": _features(schema)}
    templates = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    templates.filters["code"] = lambda value: markup.code(str(value))
    template = templates.from_string((DATA / "export" / "card.md.jinja").read_text("utf-8"))
    return template.render(
        front_matter=yaml.safe_dump(front_matter, allow_unicode=True, sort_keys=False),
        run=run,
        request=request,
        where=request.where and mask_contacts(mask_secrets(request.where)),
        layout=layout,
        selection=selection,
        mix=mix,
        commits=records(db, "FROM commits ORDER BY ALL"),
        models=records(db, "SELECT DISTINCT model FROM models ORDER BY 1"),
        seal=f"{SEAL}\n",
    )


def _features(fields: Mapping[str, Any]) -> list[Record]:
    """The fields' types, as Hugging Face writes them."""
    return [{"name": name, **_feature(kind)} for name, kind in fields.items()]


def _feature(kind: Any) -> Record:
    if isinstance(kind, pl.Struct):
        return {"struct": _features(kind.to_schema())}
    if isinstance(kind, pl.List):
        (item,) = _feature(kind.inner).values()
        return {"list": item}
    return {"dtype": str(kind).lower()}
