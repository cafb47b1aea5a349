"""From a log's rows to its distinct questions, in SQL that spills to disk."""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder, file_list, quoted
from opora.layers.warehouse.connections import Connection
from opora.layers.warehouse.history import Snapshot
from opora.queries.logs.staging import StagedLog
from opora.queries.replay.repo_names import RepoNames
from opora.queries.team.roles import named_role

log = logging.getLogger(__name__)
sql = SqlFolder(__file__)

# One worker holds so many turns at a time.
TURNS_PER_SHARD = 200_000
_SHOWN_SPELLINGS = 5


class Counts(NamedTuple):
    questions: int
    distinct_questions: int
    distinct_answers: int
    rejected: int
    skipped: int
    commonest_rejection: str | None


class Plan:
    """Writes a run's rows, queries, logged answers and unused rows as Parquet files in a folder."""

    def __init__(self, db: Connection, staged: StagedLog, folder: Path) -> None:
        self.db, self.folder = db, folder
        self.rows = folder / "rows.parquet"
        self.queries = folder / "queries.parquet"
        self.answers = folder / "answers.parquet"
        self.unused = folder / "unused.parquet"
        self.to_remember = [self.rows, self.unused]  # by a schedule, as replayed
        self._set(log_files=file_list(staged.rows), unused_files=file_list([staged.unused]))
        db.execute(sql("start"))
        for (spelling,) in db.execute(sql("role_labels")).fetchall():
            db.execute("INSERT INTO roles VALUES (?, ?)", [spelling, named_role(spelling)])

    def recognise_repos(self, names: RepoNames) -> None:
        """Have `place` take `Shop`, `acme/shop` or a clone URL in the log for `shop`."""
        written = self.db.execute("SELECT DISTINCT repo FROM log_rows WHERE repo IS NOT NULL")
        found = {text: repo for (text,) in written.fetchall() if (repo := names.find(text))}
        if respelt := [[text, repo] for text, repo in sorted(found.items()) if text != repo]:
            self.db.executemany("INSERT INTO repo_spellings VALUES (?, ?)", respelt)
            shown = ", ".join(f"{text} as {repo}" for text, repo in respelt[:_SHOWN_SPELLINGS])
            log.info("The log's repositories are read so: %s.", shown)

    def place(self, repo: str | None, heads: Mapping[str, str], *, route_only: bool) -> None:
        """Give each row its repository and that one's head. Routing alone needs neither."""
        self._set(repo=repo, route_only=route_only)
        for name, head in heads.items():
            self.db.execute("INSERT INTO heads VALUES (?, ?)", [name, head])
        self.db.execute(sql("place"))
        if self._count("SELECT count(*) FROM (FROM placed LIMIT 1)"):
            return
        named = [name for (name,) in self.db.execute(sql("unknown_repos")).fetchall()]
        raise InputError(
            f"the log asks about {', '.join(named)}, which the warehouse does not hold",
            "Index it under that name (--name), or list the name under [aliases]. "
            f"The warehouse has: {', '.join(heads)}.",
        )

    def go_back_in_time(self, snapshots: Sequence[Snapshot]) -> None:
        """Give each dated row the snapshot that was current when it was asked."""
        timeline = {(s.repo, s.current_from): s.snapshot_id for s in snapshots}
        for (repo, since), snapshot_id in timeline.items():
            self.db.execute("INSERT INTO timeline VALUES (?, ?, ?)", [repo, since, snapshot_id])
        undated, early = self.db.execute(sql("outside_timeline")).fetchall()[0]
        if undated:
            log.warning("%d questions have no time; the latest snapshot answers them.", undated)
        if early:
            log.warning(
                "%d questions are older than the first snapshot, which answers them.", early
            )
        self.db.execute(sql("place_as_of"))

    def spans(self) -> list[tuple[str | None, str | None, datetime, int]]:
        """Each repository and snapshot, with its last dated row's time and the number of them."""
        return self.db.execute(sql("spans")).fetchall()

    def leave_out(self, replayed_keys: Path, marks: Path) -> None:
        """Drop the rows that were replayed before. They still count as a conversation's past."""
        insert = "INSERT INTO replayed FROM read_parquet(?, hive_partitioning = false)"
        self.db.execute(insert, [file_list([replayed_keys])])
        self.to_remember.append(marks)

    def conversation_shards(self) -> list[Path]:
        """Folders of turns; a conversation lies whole in one of them."""
        turns = self._count("SELECT count(conversation_id) FROM log_rows")
        if not turns:
            return []
        self._set(shards=-(-turns // TURNS_PER_SHARD))
        target = self.folder / "conversations"
        self._copy("conversation_shards", target, ", PARTITION_BY (shard)")
        return sorted(target.glob("*"))

    def write(self, followed: Sequence[Path], *, shuffled: bool) -> Counts:
        """`shuffled` makes the first queries a fair sample, for a token budget that may run out."""
        self._set(shuffled=shuffled)
        if followed:
            self._set(
                turn_files=file_list(folder / "turns.parquet" for folder in followed),
                route_files=file_list(folder / "routes.parquet" for folder in followed),
            )
            self.db.execute(sql("followed"))
        # Ids and times never repeat, so the writer should soon give up on a dictionary of them.
        self._copy("rows", self.rows, ", DICTIONARY_SIZE_LIMIT 2048")
        self._set(row_files=file_list([self.rows]))
        self._copy("queries", self.queries, ", ROW_GROUP_SIZE 10240")
        self._copy("answers", self.answers, ", ROW_GROUP_SIZE 10240")
        self._copy("unused", self.unused)
        self._set(
            query_files=file_list([self.queries]),
            answer_files=file_list([self.answers]),
            left_files=file_list([self.unused]),
        )
        return Counts(*self.db.execute(sql("counts")).fetchall()[0])

    def snapshots(self) -> list[tuple[str, str]]:
        """The repositories and snapshot ids that the rows were given."""
        return self.db.execute(sql("snapshots")).fetchall()

    def _set(self, **variables: str | int | list[str] | None) -> None:
        for name, value in variables.items():
            self.db.execute(f"SET VARIABLE {name} = ?", [value])

    def _count(self, query: str) -> int:
        return int(self.db.execute(query).fetchall()[0][0])

    def _copy(self, query: str, target: Path, options: str = "") -> None:
        self.db.execute(f"COPY (\n{sql(query)}) TO {quoted(target)} (FORMAT parquet{options})")
