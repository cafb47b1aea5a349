"""Any log in, uniform Parquet shards out.

There are two passes, because some things depend on the whole log: whether 01/02 is in January,
whether a rating of 1 is good, which question a reply answers, and how many identical rows came
before a row. The first pass reads and judges; the second settles those and gives each row its key.
"""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import quoted
from opora.layers.warehouse.connections import Connection, connect
from opora.queries.logs.batch import BATCH_BYTES, BATCH_ROWS, Batch, Unused, merged
from opora.queries.logs.columns import Columns
from opora.queries.logs.date_orders import DateOrders
from opora.queries.logs.feedback import FeedbackScale
from opora.queries.logs.files import find_files
from opora.queries.logs.readers import read_file
from opora.queries.logs.redaction import masked_rows
from opora.queries.logs.replies import QUESTION_COLUMNS, Replies
from opora.queries.logs.row_keys import RowKeys
from opora.queries.logs.rules import judge
from opora.queries.logs.settings import LogSettings
from opora.queries.logs.spool import Spool, UnusedRows

log = logging.getLogger(__name__)

# A batch keeps its original text, which may be far larger than its rows.
MAX_HELD_BATCHES = 64
MEMORY_LIMIT = "400MB"
SHARD_COLUMNS = (
    "position",
    "row_key",
    "query_id",
    "query",
    "asked_at",
    "repo",
    "conversation_id",
    "user",
    "role",
    "current_file",
    "expected_sub_intent",
    "expected_role",
    "expected_paths",
    "expected_verdict",
    "logged_answer",
    "feedback",
    "extra",
    "source",
    "line",
)


class StagedLog(NamedTuple):
    rows: list[Path]  # shards of SHARD_COLUMNS, in log order
    unused: Path  # kind, source, line, reason, raw
    questions: int
    rejected: int
    skipped: int


def stage_log(
    sources: Sequence[str], settings: LogSettings, folder: Path, *, may_be_empty: bool = False
) -> StagedLog:
    """Read files, folders, globs or "-" into `folder`.

    A log with no question is an InputError, unless it may be empty and nothing in it was rejected.
    """
    files, where = find_files(sources, may_be_empty), ", ".join(sources)
    columns = Columns(settings)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(dir=folder) as name,
        _scratch_database(Path(name)) as db,
        ThreadPoolExecutor(1) as thread,
    ):
        draft = _Draft(settings, db, Path(name), thread)
        for file in files:
            for source, item in read_file(file, settings, columns, Path(name)):
                draft.add(source, item)
        draft.judge_held()
        if draft.questions or draft.unused.counts["reject"]:
            columns.require_mapped(where)
        if not draft.questions and (draft.unused.counts["reject"] or not may_be_empty):
            raise _nothing_to_replay(draft.unused, where)
        shards = draft.finish(folder, columns.rates_in_stars) if draft.questions else []
        unused = draft.unused.write(folder / "unused.parquet")
    counts = draft.unused.counts
    return StagedLog(shards, unused, draft.questions, counts["reject"], counts["skip"])


@contextmanager
def _scratch_database(scratch: Path) -> Iterator[Connection]:
    with connect(scratch / "spill") as db:
        # Each thread needs its share of the memory limit, however many cores there are.
        db.execute("SET threads = 2")
        db.execute(f"SET memory_limit = {quoted(MEMORY_LIMIT)}")
        yield db


class _Draft:
    """The log as read so far."""

    def __init__(
        self, settings: LogSettings, db: Connection, scratch: Path, thread: Executor
    ) -> None:
        self.questions = 0
        self.unused = UnusedRows(scratch)
        self._settings, self._keys = settings, RowKeys(db, scratch)
        self._replies = Replies(db, scratch)
        self._spool = Spool(scratch / "draft", settings.shard_rows)
        self._date_orders = DateOrders()
        self._scale = FeedbackScale(settings.feedback_scale)
        self._held: list[tuple[str, Batch]] = []
        self._held_rows = self._held_bytes = 0
        self._has_warned = False
        self._thread = thread
        self._storing: Future[None] | None = None

    def add(self, source: str, item: Batch | Unused) -> None:
        if isinstance(item, Unused):
            self.unused.add(source, item)
            return
        # Judging has a fixed cost, and a Slack export is thousands of files of a few rows.
        self._held.append((source, item))
        self._held_rows += len(item.lines)
        self._held_bytes += sum([int(texts.estimated_size()) for texts in item.texts.values()])
        is_full = self._held_rows >= BATCH_ROWS or self._held_bytes >= BATCH_BYTES
        if is_full or len(self._held) >= MAX_HELD_BATCHES:
            self.judge_held()

    def judge_held(self) -> None:
        if self._held_rows:
            rows, replies, unused = judge(merged(self._held), self._settings)
            for source, row in unused:
                self.unused.add(source, row)
            self._keep_replies(replies)
            self._keep(rows)
        self._held, self._held_rows, self._held_bytes = [], 0, 0

    def _keep_replies(self, replies: pl.DataFrame) -> None:
        if len(replies):
            self._scale.observe(replies)
            after = pl.col("position") + self.questions
            self._replies.add(masked_rows(replies.with_columns(position=after)))

    def _keep(self, rows: pl.DataFrame) -> None:
        self._date_orders.observe(rows)
        self._scale.observe(rows)
        self._warn_of_odd_verdicts(rows)
        first, self.questions = self.questions + 1, self.questions + len(rows)
        positions = pl.int_range(first, first + len(rows), dtype=pl.Int64)
        # Storing is mostly outside Python, so another core does it while the next batch is read.
        self._await_storing()
        self._storing = self._thread.submit(self._store, rows.with_columns(position=positions))

    def _store(self, rows: pl.DataFrame) -> None:
        rows = rows.drop("timestamp").with_columns(content=self._keys.contents(rows))
        self._spool.add(masked_rows(rows))

    def _await_storing(self) -> None:
        if self._storing:
            self._storing.result()

    def _warn_of_odd_verdicts(self, rows: pl.DataFrame) -> None:
        odd = rows.filter(
            pl.col("written_verdict").is_not_null(), pl.col("expected_verdict").is_null()
        )
        if len(odd) and not self._has_warned:
            self._has_warned = True
            what = "expected_verdict is neither sufficient nor insufficient, so it is not read"
            log.warning("%s:%d: %s.", odd["source"][0], odd["line"][0], what)

    def finish(self, folder: Path, rates_in_stars: bool) -> list[Path]:
        is_month_first = pl.col("source").is_in(self._date_orders.month_first_sources())
        day, month = pl.col("day_first"), pl.col("month_first")
        asked_at = pl.coalesce(pl.when(is_month_first).then(month), day, month)
        self._await_storing()
        parts = self._spool.parts()

        def dated(*names: str) -> Iterator[pl.DataFrame]:
            for part in parts:
                yield part.select(*names, asked_at=asked_at).collect()

        self._keys.count_repeats(dated("position", "content"))
        self._replies.pair(dated(*QUESTION_COLUMNS), asked_at)
        shards = [folder / f"rows-{number:05}.parquet" for number in range(len(parts))]
        for shard, rows in zip(shards, dated("*"), strict=True):
            query_id = pl.coalesce("id", pl.col("position").cast(pl.String))
            rows = self._replies.attach(rows).with_columns(
                row_key=self._keys.keys(rows),
                query_id=query_id,
                feedback=self._scale.feedback(rates_in_stars),
            )
            rows.select(SHARD_COLUMNS).write_parquet(shard, compression="lz4")
        return shards


def _nothing_to_replay(unused: UnusedRows, where: str) -> InputError:
    if example := unused.examples.get("reject"):
        source, row = example
        what = f"no usable question ({unused.counts['reject']:,} rejected); the first: {row.reason}"
        place = f"{source}:{row.line}" if row.line else source
        return InputError(what, "Repair the log, or see --help for how it is read.", place)
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in unused.skip_reasons.items())
    what = f"the log is empty: it holds no question (skipped {reasons})"
    return InputError(what if reasons else "the log is empty", "Give a log with questions.", where)
