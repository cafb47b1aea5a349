"""What makes a row a question, in any format: its fields tidied, or the reason why not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from opora.queries.logs.batch import Kind, Merged, Unused
from opora.queries.logs.decoding import UNDECODABLE
from opora.queries.logs.feedback import read_ratings
from opora.queries.logs.labels import paths_named, verdict_named
from opora.queries.logs.live import HARD_SPACES, INVISIBLE
from opora.queries.logs.settings import FIELDS, LogField, LogSettings
from opora.queries.logs.times import read_times
from opora.queries.logs.values import map_distinct
from opora.queries.logs.vocabulary import vocabulary

ID_FIELDS = ("id", "conversation_id", "user")
# Anything but ASCII and plain Russian letters may need tidying; most batches have none.
_UNUSUAL = r"[^\t\n\x20-\x7eЁА-яё]"


class Rule(NamedTuple):
    kind: Kind
    reason: str
    holds: pl.Expr


class Judged(NamedTuple):
    questions: pl.DataFrame
    replies: pl.DataFrame  # each with the number of questions before it, as `position`
    unused: Iterator[tuple[str, Unused]]  # each with its source


def judge(batch: Merged, settings: LogSettings) -> Judged:
    rows = batch.rows.with_columns(_tidied(field, batch.rows[field]) for field in FIELDS)
    rows = rows.hstack(read_times(rows["timestamp"], settings.timezone))
    if settings.date_order:
        chosen = pl.col(settings.date_order.replace("-", "_"))
        rows = rows.with_columns(day_first=chosen, month_first=chosen)
    rules = _rules(settings)
    broken = pl.coalesce(pl.when(rule.holds).then(number) for number, rule in enumerate(rules))
    rows = rows.with_columns(broken=broken).with_row_index()
    is_question = pl.col("broken").is_null()
    # An export has accounted for its replies already.
    failed = rows.filter(~is_question, pl.col("reply").is_null())
    unused = (
        (source, Unused(rules[rule].kind, line, rules[rule].reason, batch.raw(index)))
        for index, source, line, rule in failed["index", "source", "line", "broken"].iter_rows()
    )
    replies = rows.with_columns(position=is_question.cum_sum().cast(pl.Int64)).filter(~is_question)
    questions = rows.filter(is_question).drop("index", "broken", "reply")
    return Judged(_finished(questions), _replies_among(replies, settings), unused)


def _replies_among(rows: pl.DataFrame, settings: LogSettings) -> pl.DataFrame:
    """Those of an export, and in a table with a row for each turn, the assistant's rows."""
    is_assistant = pl.col("role").str.to_lowercase().is_in(vocabulary().assistants)
    is_bot = (
        pl.col("user").is_in(list(settings.skip_users)) & pl.col("conversation_id").is_not_null()
    )
    rows = rows.filter(pl.col("reply").is_not_null() | is_assistant | is_bot)
    if rows.is_empty():
        return rows
    return _finished(rows).with_columns(
        logged_answer=pl.coalesce("logged_answer", "query"),
        is_echo=pl.col("reply").eq_missing("echo"),
    )


def _rules(settings: LogSettings) -> list[Rule]:
    """In order: the first that holds gives a row's reason."""
    query, words = pl.col("query"), vocabulary()
    no_time = pl.all_horizontal(pl.col("day_first", "month_first").is_null())
    adds_up = rf"(?i)^({'|'.join(words.totals)}):?$"
    signs_off = rf"(?i)^({'|'.join(words.footers)})\b[^?]{{0,60}}\d[-./]\d\d[-./]\d[^?]{{0,30}}$"
    limit = settings.max_question_chars
    return [
        Rule("skip", "not a user's turn", pl.col("role").str.to_lowercase().is_in(words.repliers)),
        Rule("skip", "skipped user", pl.col("user").is_in(list(settings.skip_users))),
        Rule("skip", "totals row", pl.coalesce(query, "id", "timestamp").str.contains(adds_up)),
        Rule("skip", "footer", query.str.contains(signs_off)),
        Rule("reject", "no question: the field is missing, empty or not text", query.is_null()),
        Rule(
            "reject",
            f"question is over {limit:,} characters (max_question_chars)",
            query.str.len_chars() > limit,
        ),
        Rule(
            "reject",
            "bytes that are not in the file's encoding; name it with --encoding",
            query.str.contains(UNDECODABLE, literal=True),
        ),
        Rule(
            "reject",
            "the timestamp is not a date; name another column with --column timestamp=NAME, "
            "or none with --column timestamp=",
            pl.col("timestamp").is_not_null() & no_time,
        ),
    ]


def _tidied(field: LogField, texts: pl.Series) -> pl.Series:
    """Each step is taken only by a batch that needs it, and most need none."""
    if texts.null_count() == len(texts):
        return texts
    if (unusual := texts.str.contains(_UNUSUAL).arg_true()).len():
        texts = texts.clone().scatter(unusual, _as_typed(texts.gather(unusual)))
        if field != "query":
            texts = texts.str.replace_all(UNDECODABLE, "\ufffd", literal=True)
    texts = texts.str.strip_chars()
    if field in ID_FIELDS and texts.str.contains(".0", literal=True).any():
        texts = texts.str.replace(r"^(-?\d+)\.0+$", "$1")
    nothing = [""] if field == "query" else ["", *vocabulary().placeholders]
    is_nothing = texts.str.contains(rf"(?i)^({'|'.join(map(re.escape, nothing))})$")
    return texts.set(is_nothing.fill_null(False), None) if is_nothing.any() else texts


def _as_typed(texts: pl.Series) -> pl.Series:
    """Without what terminals, web pages and macOS add to a text on its way."""
    texts = texts.str.replace_all(r"\r\n?", "\n").str.replace_all(INVISIBLE, "")
    return texts.str.replace_all(HARD_SPACES, " ").str.normalize("NFC")


def _finished(rows: pl.DataFrame) -> pl.DataFrame:
    role, extra = pl.col("role"), pl.col("extra")
    return rows.with_columns(
        *read_ratings(rows["feedback"]),
        # In a log of chat turns, "user" says who speaks; it is no team role.
        role=pl.when(~role.str.to_lowercase().is_in(vocabulary().askers)).then(role),
        expected_sub_intent=pl.col("expected_sub_intent")
        .str.to_uppercase()
        .str.replace_all(r"[\s-]+", "_"),
        expected_paths=map_distinct(rows["expected_paths"], paths_named, pl.List(pl.String)),
        written_verdict="expected_verdict",
        expected_verdict=map_distinct(rows["expected_verdict"], verdict_named, pl.String()),
        extra=pl.when(extra != "{}").then(
            extra.str.replace_all(UNDECODABLE, "\ufffd", literal=True)
        ),
    )
