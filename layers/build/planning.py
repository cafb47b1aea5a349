"""Dividing a repository's files into shards that stay the same from one build to the next."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from opora.layers.build.manifest import Shard
from opora.layers.sources.scan import Entry

# Large enough to hide a task's overhead, small enough to rewrite for one changed file.
SHARD_BYTES = 1_500_000
# What opening, hashing and listing a file costs, in bytes of parsing.
FILE_OVERHEAD_BYTES = 1_000
# Below this, starting workers takes longer than the parsing.
SPREAD_FROM_BYTES = 2_000_000


@dataclass(frozen=True)
class ShardPlan:
    entries: Sequence[Entry]
    # The same range of paths in the build before; without files or folders if there was none.
    before: Shard

    @property
    def is_unchanged(self) -> bool:
        stamps = {path: state.stamp for path, state in self.before.files.items()}
        return bool(self.before.extracted) and stamps == {e.path: e.stamp for e in self.entries}

    @property
    def touched(self) -> list[Entry]:
        """The files that are new, or may have changed."""
        known = self.before.files
        return [e for e in self.entries if e.path not in known or known[e.path].stamp != e.stamp]


def is_worth_spreading(plans: Sequence[ShardPlan]) -> bool:
    return sum(_weight(entry) for plan in plans for entry in plan.touched) >= SPREAD_FROM_BYTES


def plan_shards(entries: Sequence[Entry], before: Sequence[Shard]) -> list[ShardPlan]:
    """Keep the earlier boundaries, and split a shard only once it has doubled."""
    entries = sorted(entries, key=lambda entry: entry.path)
    paths = [entry.path for entry in entries]
    shards = before or [Shard(first_path="", files={})]
    starts = [bisect_left(paths, shard.first_path) for shard in shards]
    plans = []
    for shard, start, stop in zip(shards, starts, [*starts[1:], len(paths)], strict=True):
        own = entries[start:stop]
        if sum(map(_weight, own)) <= 2 * SHARD_BYTES:
            plans.append(ShardPlan(own, shard))
        else:
            plans.extend(_split(own, shard))
    return plans


def _split(entries: Sequence[Entry], shard: Shard) -> Iterator[ShardPlan]:
    pieces: list[list[Entry]] = [[]]
    filled = 0
    for entry in entries:
        if filled >= SHARD_BYTES:
            pieces.append([])
            filled = 0
        pieces[-1].append(entry)
        filled += _weight(entry)
    firsts = [shard.first_path, *(piece[0].path for piece in pieces[1:])]
    for piece, first, end in zip(pieces, firsts, [*firsts[1:], None], strict=True):
        # Blank stamps make each piece write its own folder, though it reuses the rows.
        files = {
            path: replace(state, stamp="")
            for path, state in shard.files.items()
            if first <= path and (end is None or path < end)
        }
        yield ShardPlan(piece, replace(shard, first_path=first, files=files))


def _weight(entry: Entry) -> int:
    return FILE_OVERHEAD_BYTES + (0 if entry.skip_reason else entry.size)
