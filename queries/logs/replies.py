"""Giving each question the reply that another row holds, perhaps in another file."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from opora.layers.core.frames import json_text
from opora.layers.core.sql_files import SqlFolder, file_list
from opora.layers.warehouse.connections import Connection
from opora.queries.logs.spool import Spool

sql = SqlFolder(__file__)

# What pairing needs to know of a question.
QUESTION_COLUMNS = ("position", "source", "conversation_id", "message")
_REPLIES_PER_PART = 250_000


class Replies:
    def __init__(self, db: Connection, scratch: Path) -> None:
        self._db, self._scratch = db, scratch
        self._spool = Spool(scratch / "replies", _REPLIES_PER_PART)
        self._paired = scratch / "paired.parquet"
        self._count = 0

    def add(self, replies: pl.DataFrame) -> None:
        """Each has the `position` of the last question before it in the log."""
        self._spool.add(replies.with_row_index("number", self._count))
        self._count += len(replies)

    def pair(self, questions: Iterator[pl.DataFrame], asked_at: pl.Expr) -> None:
        if not self._count:
            return
        # The texts stay out of the database, which could not hold a large log's.
        replies = (
            part.select("number", *QUESTION_COLUMNS, asked_at=asked_at).collect()
            for part in self._spool.parts()
        )
        files = {
            "questions": self._saved("asked", questions),
            "replies": self._saved("said", replies),
        }
        self._db.execute(sql("pair_replies"), files | {"paired": str(self._paired)})

    def _saved(self, name: str, frames: Iterator[pl.DataFrame]) -> list[str]:
        paths = []
        for number, frame in enumerate(frames):
            paths.append(self._scratch / f"{name}-{number}.parquet")
            frame.write_parquet(paths[-1], compression="lz4")
        return file_list(paths)

    def attach(self, shard: pl.DataFrame) -> pl.DataFrame:
        """The questions with their replies."""
        if not self._count:
            return shard
        within = pl.col("position").is_between(shard["position"][0], shard["position"][-1])
        wanted = pl.scan_parquet(self._paired, glob=False).filter(within).collect()
        said = (
            pl.concat(self._spool.parts())
            .filter(pl.col("number").is_in(wanted["number"].implode()))
            .select(
                *("number", "day_first", "logged_answer", "is_echo", "feedback", "bare_number"),
                model=pl.col("extra").str.json_path_match("$.model"),
            )
        )
        replies = said.collect().join(wanted, on="number").sort("day_first", "number")
        text = pl.col("logged_answer")
        paired = replies.group_by("position").agg(
            pl.col("feedback", "bare_number", "model").drop_nulls().last(),
            answer=text.filter(~pl.col("is_echo")).str.join("\n\n"),
            echo=text.drop_nulls().first(),
        )
        rows = shard.join(paired, on="position", how="left", suffix="_said", maintain_order="left")
        extra, model = pl.col("extra"), pl.col("model")
        rest = pl.coalesce("," + extra.str.strip_prefix("{"), pl.lit("}"))
        lacks_model = model.is_not_null() & extra.str.json_path_match("$.model").is_null()
        own, answer = text, pl.col("answer").replace("", None)
        both = pl.when(own != answer).then(own + "\n\n" + answer)
        return rows.with_columns(
            *(pl.coalesce(name, f"{name}_said") for name in ("feedback", "bare_number")),
            logged_answer=pl.coalesce(both, own, answer, "echo"),
            extra=pl.when(lacks_model).then('{"model":' + json_text(model) + rest).otherwise(extra),
        )
