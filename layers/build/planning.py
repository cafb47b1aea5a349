"""What a build has to do. Files go in shards that stay the same from one build to the next."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from opora.layers.build.manifest import LATEST, Build, Predecessor, Shard, without_damage
from opora.layers.build.registry import Versions, current_versions
from opora.layers.core import seals
from opora.layers.core.ids import digest
from opora.layers.core.versions import installation
from opora.layers.sources import reasons
from opora.layers.sources.scan import Entry
from opora.layers.sources.settings import IndexSettings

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
    # A piece of a shard must write folders of its own, though it reuses the rows.
    is_split: bool = False

    @cached_property
    def is_unchanged(self) -> bool:
        if self.is_split or not self.before.extracted:
            return False
        return len(self.entries) == len(self.before.files) and not self.touched

    @property
    def touched(self) -> list[Entry]:
        """The files that are new, may have changed, or have lost their rows."""
        known = self.before.files if self.before.extracted else {}
        return [e for e in self.entries if e.path not in known or known[e.path].stamp != e.stamp]


@dataclass(frozen=True)
class Plan:
    build: Build  # the next, so far without shards
    before: Build | None
    shards: list[ShardPlan]

    @property
    def is_done(self) -> bool:
        """Whether the build before will do as it is."""
        before, build = self.before, self.build
        if before is None or not before.snapshot_id or before.faults():
            return False
        is_alike = (before.versions, before.coverage_id) == (build.versions, build.coverage_id)
        return is_alike and all(shard.is_unchanged for shard in self.shards)

    @property
    def predecessor(self) -> Predecessor | None:
        """The build before, if it is whole and the same code made it."""
        before = self.before
        if before is None or not before.snapshot_id or before.versions != self.build.versions:
            return None
        return Predecessor(before.snapshot_id, before.input_folders(), before.files_folder)

    @property
    def excludes_more(self) -> bool:
        """Whether the user has left out something that the build before did not."""
        return self.before is not None and any(
            entry.skip_reason == reasons.EXCLUDED and entry.path not in shard.before.files
            for shard in self.shards
            for entry in shard.entries
        )


def plan_build(
    repo: str, folder: Path, entries: Sequence[Entry], settings: IndexSettings, coverage_id: str
) -> Plan:
    before = seals.load(folder / LATEST, Build)
    reading = settings.model_dump_json(include={"languages", "max_parse_bytes"})
    setup = digest(installation(), reading, settings.parse_time_limit_s)
    if before and before.installation == setup:
        versions = before.versions
    else:
        versions = current_versions(reading, settings.parse_time_limit_s)
    if before and before.versions == versions and before.installation != setup:
        before = replace(before, installation=setup)
        seals.save(folder / LATEST, before)
    # Only facts of one version can tell what an edit has changed.
    is_usable = before and before.versions.facts == versions.facts
    before = without_damage(before, folder) if before and is_usable else None
    shards = plan_shards(entries, _current_shards(before, versions) if before else ())
    return Plan(Build(repo, setup, versions, coverage_id), before, shards)


def _current_shards(build: Build, now: Versions) -> list[Shard]:
    """Its shards, without the folders that other code made."""
    then, shards = build.versions, build.shards
    if (then.extracted, then.terms) != (now.extracted, now.terms):
        shards = [replace(shard, extracted="") for shard in shards]
    if then.linked != now.linked:
        shards = [replace(shard, linked="") for shard in shards]
    return shards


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
        files = {
            path: state
            for path, state in shard.files.items()
            if first <= path and (end is None or path < end)
        }
        yield ShardPlan(piece, replace(shard, first_path=first, files=files), is_split=True)


def _weight(entry: Entry) -> int:
    return FILE_OVERHEAD_BYTES + (0 if entry.skip_reason else entry.size)
