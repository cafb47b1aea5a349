"""What makes a row a question, in any format: its fields tidied, or the reason why not."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from opora.queries.logs.batch import Batch, Unused
from opora.queries.logs.decoding import UNDECODABLE
from opora.queries.logs.formats.plain_lines import EMPTY_ROW
from opora.queries.logs.settings import FIELDS, LogField, LogSettings
from opora.queries.logs.times import read_times
from opora.queries.logs.values import as_text, embedded
from opora.queries.logs.vocabulary import vocabulary

ID_FIELDS = ("id", "conversation_id", "user")
# Colour codes, controls other than tab and newline, and zero-width spaces.
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff]"
# Anything but ASCII and plain Russian letters may need tidying; most batches have none.
_UNUSUAL = r"[^\t\n\x20-\x7eЁА-яё]"
_PATH_SEPARATOR = r"\s*[;,|\n]\s*"

Rule = tuple[pl.Expr, str, str]  # when, kind, reason


def judge(batch: Batch, settings: LogSettings) -> tuple[pl.DataFrame, Iterator[Unused]]:
    """A batch's questions, and its other rows."""
    rows = batch.rows.with_columns(_tidied(field, batch.rows[field]) for field in FIELDS)
    rows = rows.hstack(read_times(rows["timestamp"], settings.timezone))
    if settings.date_order:
        chosen = pl.col(settings.date_order.replace("-", "_"))
        rows = rows.with_columns(day_first=chosen, month_first=chosen)
    rules = _rules(settings)
    broken = pl.coalesce(pl.when(rule[0]).then(number) for number, rule in enumerate(rules))
    rows = rows.with_columns(broken=broken).with_row_index()
    unused = (
        Unused(rules[rule][1], line, rules[rule][2], batch.raw(index))  # type: ignore[arg-type]
        for index, line, rule in rows.select("index", "line", "broken").drop_nulls().iter_rows()
    )
    questions = rows.filter(pl.col("broken").is_null()).drop("index", "broken")
    return _finished(questions), unused


def _rules(settings: LogSettings) -> list[Rule]:
    """In order: the first that holds gives a row's reason."""
    query, words = pl.col("query"), vocabulary()
    no_extra = pl.col("extra").fill_null("{}") == "{}"
    no_time = pl.all_horizontal(pl.col("day_first", "month_first").is_null())
    adds_up = rf"(?i)^({'|'.join(words.totals)}):?$"
    limit = settings.max_question_chars
    return [
        (pl.all_horizontal(pl.col(FIELDS).is_null()) & no_extra, "skip", EMPTY_ROW),
        (pl.col("role").str.to_lowercase().is_in(words.repliers), "skip", "not a user's turn"),
        (pl.col("user").is_in(list(settings.skip_users)), "skip", "skipped user"),
        (
            query.str.contains(adds_up) | (query.is_null() & pl.col("id").str.contains(adds_up)),
            "skip",
            "totals row",
        ),
        (query.is_null(), "reject", "no question: the field is missing, empty or not text"),
        (
            query.str.len_chars() > limit,
            "reject",
            f"question is over {limit:,} characters (max_question_chars)",
        ),
        (
            query.str.contains(UNDECODABLE, literal=True),
            "reject",
            "bytes that are not in the file's encoding; name it with --encoding",
        ),
        (
            pl.col("timestamp").is_not_null() & no_time,
            "reject",
            "the timestamp is not a date; name another column with --column timestamp=NAME, "
            "or none with --column timestamp=",
        ),
    ]


def _tidied(field: LogField, texts: pl.Series) -> pl.Series:
    if texts.null_count() == len(texts):
        return texts
    text = pl.col(field)
    if texts.str.contains(_UNUSUAL).any():
        text = text.str.replace_all(r"\r\n?", "\n").str.replace_all(_INVISIBLE, "")
        text = text.str.replace_all("[\u00a0\u202f]", " ").str.normalize("NFC")
        if field != "query":
            text = text.str.replace_all(UNDECODABLE, "\ufffd", literal=True)
    text = text.str.strip_chars()
    if field in ID_FIELDS:
        text = text.str.replace(r"^(-?\d+)\.0+$", "$1")
    nothing = [] if field == "query" else vocabulary().placeholders
    is_nothing = rf"(?i)^({'|'.join(map(re.escape, nothing))})$"
    tidied = texts.to_frame().select(text)
    return tidied.select(pl.when(~pl.col(field).str.contains(is_nothing)).then(field)).to_series()


def _finished(rows: pl.DataFrame) -> pl.DataFrame:
    role, extra = pl.col("role"), pl.col("extra")
    return rows.with_columns(
        # In a log of chat turns, "user" says who speaks; it is no team role.
        role=pl.when(~role.str.to_lowercase().is_in(vocabulary().askers)).then(role),
        expected_sub_intent=pl.col("expected_sub_intent")
        .str.to_uppercase()
        .str.replace_all(r"[\s-]+", "_"),
        expected_paths=_path_lists(rows["expected_paths"]),
        extra=pl.when(extra != "{}").then(
            extra.str.replace_all(UNDECODABLE, "\ufffd", literal=True)
        ),
    )


def _path_lists(texts: pl.Series) -> pl.Series:
    """Labels repeat, so each distinct one is read once."""
    distinct = texts.drop_nulls().unique()
    lists = pl.Series([_paths(text) for text in distinct], dtype=pl.List(pl.String))
    known = pl.DataFrame({"text": distinct, "paths": lists})
    return texts.to_frame("text").join(known, on="text", how="left", maintain_order="left")["paths"]


def _paths(text: str) -> list[str] | None:
    """From a JSON list, a Python list as pandas writes one, or a separated string."""
    items: Any = embedded(text)
    if not isinstance(items, list):
        is_printed = text.startswith("['") and text.endswith("']")
        items = re.findall("'([^']*)'", text) if is_printed else re.split(_PATH_SEPARATOR, text)
    paths = ((as_text(item) or "").strip().replace("\\", "/").removeprefix("./") for item in items)
    return [path for path in paths if path] or None
