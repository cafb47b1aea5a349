"""The tables of the `internal` schema other than the layers', each declared once by its row type.

To add a table, declare its row and list it in TABLES; to add a column, add a field. A warehouse
gains what it lacks when it is next written to (schema.py), with nulls in the rows that it has.

Nothing has a key or an index: they make bulk loads five times slower and the file four times
larger, and the publisher is the only writer.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, NamedTuple

from opora.layers.core.table import Key
from opora.layers.warehouse.commits import COMMIT_TABLES
from opora.layers.warehouse.history import Snapshot

# A field's SQL type follows from its Python type, unless it is annotated with one.
Count = Annotated[int, "BIGINT"]
Json = Annotated[str, "JSON"]
# Left to choose, DuckDB takes twice the time and room. A file without this reads the same.
LongText = Annotated[str, "VARCHAR USING COMPRESSION zstd"]


class Meta(NamedTuple):
    key: str
    value: str


class Repository(NamedTuple):
    repo: str
    source: str
    head_id: str


class SnapshotPart(NamedTuple):
    """A part is one file's rows in one layer, named by their content. Snapshots share parts."""

    snapshot_id: str
    layer: str
    part_id: Key


@dataclass(frozen=True, kw_only=True)
class Run:
    run: str
    started_at: datetime
    finished_at: datetime
    status: str = "finished"  # or "failed", over a limit; it enters the warehouse only when whole
    engine: str
    log: str
    schedule: str | None
    route_only: bool
    router_version: str
    settings: Json
    agents: Json
    questions: Count
    distinct_questions: Count
    rejected: Count
    skipped: Count
    timings: Json


class LogRow(NamedTuple):
    """Filled from the staged rows' columns of the same names."""

    run: str
    row_key: str
    position: Count
    query_id: str
    repo: str | None
    snapshot_id: str | None
    asked_at: datetime | None
    conversation_id: str | None
    user: str | None
    expected_sub_intent: str | None
    expected_role: str | None
    expected_paths: tuple[str, ...] | None
    extra: Json
    outcome_id: Key
    logged_answer: LongText | None
    feedback: float | None
    expected_verdict: str | None
    repo_source: str | None
    topic: str | None  # of a row with an answer or a rating: the likest question that is most asked


class Label(NamedTuple):
    """Attached to a finished run. Each field that is not null stands in for the log's own."""

    run: str
    row_key: str
    expected_sub_intent: str | None
    expected_role: str | None
    expected_paths: tuple[str, ...] | None
    expected_verdict: str | None
    wrong_paths: tuple[str, ...] | None  # places that do not answer the question


class ClaimRow(NamedTuple):
    run: str
    row_key: str
    number: int  # in the order of the answer
    kind: str
    text: str
    status: str
    repo: str | None
    path: str | None
    line: int | None
    detail: str


class OutcomeRow(NamedTuple):
    outcome_id: Key
    query: str
    current_file: str | None
    language: str
    domain: str
    intent: str
    sub_intent: str
    confidence: float
    keyword_hints: tuple[str, ...]
    path_scope: tuple[str, ...]
    layers: tuple[str, ...]
    conversation_mode: str
    role: str
    selected_agent: str
    priority_score: float
    diagnostics_id: Key
    assignment_id: Key
    # The rest stay empty with --route-only.
    verdict: str | None = None
    failure_reasons: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    support: float | None = None
    answer_source: str | None = None
    answer_id: Key | None = None
    evidence_id: Key | None = None
    analysis_id: Key | None = None
    reply_id: Key | None = None
    p_right: float | None = None
    searches_id: Key | None = None


class EvidenceRow(NamedTuple):
    evidence_id: Key
    rank: int
    layer: str
    part: str
    path: str
    start_line: int
    end_line: int
    symbol_id: str | None
    title: str
    score: float
    ranked_by: str
    text_id: Key
    # Null where they are the log row's own.
    repo: str | None
    snapshot_id: str | None
    # The names are one text, with commas between: a text that many rows repeat costs little.
    feature_names: str | None
    feature_values: tuple[float | None, ...]


class Text(NamedTuple):
    text_id: Key
    text: LongText


class UnusedRow(NamedTuple):
    run: str
    kind: str  # reject or skip
    source: str
    line: Count
    reason: str
    raw: str


class ReplayedKey(NamedTuple):
    """What a schedule has replayed. It outlives pruned runs, whose rows must not count as new."""

    schedule: str
    row_key: str


TABLES: dict[str, type] = {
    "meta": Meta,
    "repositories": Repository,
    # A snapshot's id comes from its content, so returning to an earlier state repeats an id.
    "snapshots": Snapshot,
    "snapshot_parts": SnapshotPart,
    **COMMIT_TABLES,
    # A table with a `run` column loses a run's rows when that run is dropped.
    "runs": Run,
    "log_rows": LogRow,
    "labels": Label,
    "claims": ClaimRow,
    "unused_rows": UnusedRow,
    "replayed_keys": ReplayedKey,
    # These are named by their content, and shared by rows and runs.
    "outcomes": OutcomeRow,
    "evidence_lists": EvidenceRow,
    "texts": Text,
}
