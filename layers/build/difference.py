"""What sets one build's rows apart from another's, found in time proportional to the change."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import polars as pl

from opora.layers.build.staged import Staged, StagedTables, scan, with_parts
from opora.layers.core.reads import Read, among

# With more files than this, comparing their rows would take as long as making a layer again.
MAX_COMPARED_FILES = 1_000


class Difference:
    """Only the staged folders that one build has and the other lacks are ever opened."""

    def __init__(self, folder: Path, before: Sequence[str], now: Sequence[str]) -> None:
        self._old, self._new = (
            StagedTables(folder / name for name in own if name not in others)
            for own, others in ((before, set(now)), (now, set(before)))
        )

    def paths(self, table: str) -> frozenset[str]:
        """The files whose rows in a table differ."""
        old, new = (tuple(side.staged.get(table, ())) for side in (self._old, self._new))
        return _changed_paths(old, new)

    def leaves_alone(self, table: str, reads: Iterable[Read], paths: Collection[str]) -> bool:
        """Whether each of these reads finds the same in both builds, among some files' rows."""
        reads = [read for read in reads if read.may_find(paths)]
        if not reads:
            return True
        if len(paths) > MAX_COMPARED_FILES:
            return False
        changed = Read(table, where=among("path", paths))
        sides = [side.read(changed) for side in (self._old, self._new) if table in side]
        # Most reads find none of these rows, and one pass tells which.
        conditions = (read.where.expression() if read.where else pl.lit(True) for read in reads)
        finds = pl.concat(sides).select(
            each.any().alias(str(n)) for n, each in enumerate(conditions)
        )
        return all(
            _are_equal([read.joined([read.of(rows)]) for rows in sides]) or self._is_repeated(read)
            for read, finds_some in zip(reads, finds.row(0), strict=True)
            if finds_some
        )

    def _is_repeated(self, read: Read) -> bool:
        """Whether the values that a file has gained or lost are among its neighbours' anyway."""
        sides = (side for side in (self._old, self._new) if read.table in side)
        return read.is_distinct and _are_equal([side.read(read) for side in sides])


def _are_equal(answers: Sequence[pl.DataFrame]) -> bool:
    return answers[0].equals(answers[1]) if len(answers) == 2 else not any(map(len, answers))


# Every derived layer asks, and so does the search index. A folder's name stands for its rows.
@lru_cache(maxsize=64)
def _changed_paths(old: tuple[Staged, ...], new: tuple[Staged, ...]) -> frozenset[str]:
    if not (sides := [_parts(side) for side in (old, new) if side]):
        return frozenset()
    # A part's id covers its path, so a file that has not changed has one id on both sides.
    return frozenset(pl.concat(sides).filter(pl.col("part_id").is_unique())["path"].to_list())


def _parts(staged: tuple[Staged, ...]) -> pl.DataFrame:
    """Each file's `path` and `part_id`."""
    rows = scan(staged)
    if not staged[0].is_in_parts:
        rows = with_parts(rows.collect()).lazy()
    return rows.filter(ordinal=0).select("path", "part_id").collect()
