"""Brings D2 to D6 into one shape, since retrieval asks the same of each: what a line says."""

import polars as pl

from opora.layers.core.table import Tables

NOTE_TABLES = (
    *("d2_doc_facts", "d3_doc_entities", "d4_doc_workflows"),
    *("d5_doc_relations", "d6_doc_code_links"),
)
_TEXT_COLUMNS = ("layer", "kind", "title", "detail", "name", "symbol_id", "target_path")


def document_notes(tables: Tables) -> pl.DataFrame:
    """`name` is what a question may call the row by."""
    kind, subject, name = pl.col("kind"), pl.col("subject"), pl.col("name")
    text, definition, target = pl.col("text"), pl.col("definition"), pl.col("target")
    facts, entities = tables["d2_doc_facts"], tables["d3_doc_entities"]
    step = pl.format("{}. {}", "step", "text")
    links = tables["d5_doc_relations"].filter(~pl.col("broken"))
    mentions = tables["d6_doc_code_links"].filter(pl.col("status") == "linked")
    return pl.concat(
        [
            _notes(facts, "D2", kind=kind, title=subject, detail=text, name=subject),
            _notes(entities, "D3", kind=kind, title=name, detail=definition, name=name),
            _notes(
                tables["d4_doc_workflows"],
                "D4",
                kind=pl.lit("step"),
                title=pl.col("workflow"),
                detail=step,
            ),
            _notes(links, "D5", kind=kind, detail=target, target_path=target),
            _notes(
                mentions,
                "D6",
                kind=kind,
                detail=pl.col("mention"),
                symbol_id=pl.col("symbol_id"),
                name=pl.when(kind == "path").then("target_path"),
            ),
        ]
    )


def _notes(rows: pl.DataFrame, layer: str, **given: pl.Expr) -> pl.DataFrame:
    given["layer"] = pl.lit(layer)
    columns = {name: given.get(name, pl.lit(None, pl.String)) for name in _TEXT_COLUMNS}
    return rows.select("path", "line", **columns)
