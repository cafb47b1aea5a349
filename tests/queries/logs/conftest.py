import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl
import pytest

from opora.queries.logs.settings import LogSettings
from opora.queries.logs.staging import stage_log


@dataclass
class Staged:
    rows: pl.DataFrame
    unused: pl.DataFrame
    shards: int

    def __getitem__(self, column: str) -> list[Any]:
        return self.rows[column].to_list()

    @property
    def extras(self) -> list[dict[str, Any]]:
        return [json.loads(extra or "{}") for extra in self["extra"]]

    def reasons(self, kind: str) -> list[tuple[int | None, str]]:
        return self.unused.filter(kind=kind).select("line", "reason").rows()


@pytest.fixture
def stage(tmp_path: Path) -> Callable[..., Staged]:
    """Stages paths, with any `[log]` settings as keywords."""
    numbers = count()

    def run(*sources: Path | str, **settings: Any) -> Staged:
        folder = tmp_path / f".staged-{next(numbers)}"
        log = stage_log(list(map(str, sources)), LogSettings(**settings), folder)
        rows = pl.concat(pl.read_parquet(shard) for shard in log.rows)
        staged = Staged(rows, pl.read_parquet(log.unused), len(log.rows))
        assert (log.questions, log.rejected + log.skipped) == (len(rows), len(staged.unused))
        return staged

    return run


@pytest.fixture
def read(stage: Callable[..., Staged], tmp_path: Path) -> Callable[..., Staged]:
    """Stages one file of the given name and content."""

    def run(name: str, content: str | bytes, **settings: Any) -> Staged:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return stage(path, **settings)

    return run
