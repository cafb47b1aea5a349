"""The steps from changed files to staged layers: extract, link, derive."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from opora.flows.engines.local import Engine
from opora.flows.steps.stopwatch import Stopwatch
from opora.layers.build.derivation import ROUNDS, LayerJob, derive_layer
from opora.layers.build.extraction import Extracted, ExtractionJob, extract_shard
from opora.layers.build.linking import LinkJob, dependent_paths, link_shard
from opora.layers.build.manifest import Build, keep_only
from opora.layers.build.planning import ShardPlan, is_worth_spreading
from opora.layers.build.projects import forget_project
from opora.layers.core.ids import digest
from opora.layers.sources.settings import IndexSettings

# Below this, starting workers takes longer than the work.
SPREAD_FROM_LINKED_FILES = 300


class Builder:
    def __init__(
        self, repo: str, version: str, folder: Path, engine: Engine, watch: Stopwatch
    ) -> None:
        self.repo, self.version, self.folder = repo, version, folder
        self.engine, self.watch = engine, watch
        self.build_file = folder / "next.build"
        self.parsed_files = 0

    def link(
        self,
        root: Path,
        plans: Sequence[ShardPlan],
        before: Build | None,
        settings: IndexSettings,
        coverage_id: str,
    ) -> Build:
        """A build with every layer that is staged shard by shard."""
        extracted = self._extract(root, plans, settings)
        shards = [result.shard for result in extracted]
        contents = (f"{p}\0{state.content_id}" for s in shards for p, state in s.files.items())
        snapshot_id = digest(self.repo, self.version, coverage_id, *contents)
        build = Build(self.repo, self.version, snapshot_id, coverage_id, shards)
        if before and before.snapshot_id == snapshot_id:
            # Files were touched, not changed. A shard that was split still needs its own links.
            build = replace(build, derived=before.derived)
        return self._link(build, plans, extracted)

    def finish(self, build: Build, coverage: Path | None) -> Build:
        """The whole build, which is now the latest."""
        if not build.derived:
            build = self._derive(build, coverage)
        # What the linker has learnt is of no more use, and is most of the memory.
        forget_project()
        self.engine.release()
        keep_only(self.folder, build)
        return build

    def _extract(
        self, root: Path, plans: Sequence[ShardPlan], settings: IndexSettings
    ) -> list[Extracted]:
        jobs = [
            ExtractionJob(self.repo, root, self.folder, self.version, settings, plan)
            for plan in plans
            if not plan.is_unchanged
        ]
        spread = is_worth_spreading(plans)
        done = iter(self.engine.map("parsing", extract_shard, jobs, spread=spread))
        results = [Extracted(plan.before) if plan.is_unchanged else next(done) for plan in plans]
        self.parsed_files = sum(result.parsed_files for result in results)
        self.watch.lap("parse")
        return results

    def _link(self, build: Build, plans: Sequence[ShardPlan], extracted: list[Extracted]) -> Build:
        changed_keys = {key for result in extracted for key in result.changed_keys}
        stale = dependent_paths(self.folder, build.shards, changed_keys)
        stale.update(*(result.changed_paths for result in extracted))
        build.save(self.build_file)
        jobs = [
            LinkJob(
                self.build_file, build.snapshot_id, shard, frozenset(stale & shard.files.keys())
            )
            for shard, plan in zip(build.shards, plans, strict=True)
            if shard.extracted != plan.before.extracted or not stale.isdisjoint(shard.files)
        ]
        spread = len(stale) >= SPREAD_FROM_LINKED_FILES
        linked = {
            s.first_path: s for s in self.engine.map("linking", link_shard, jobs, spread=spread)
        }
        self.watch.lap("link")
        return replace(build, shards=[linked.get(s.first_path, s) for s in build.shards])

    def _derive(self, build: Build, coverage: Path | None) -> Build:
        for layers in ROUNDS:
            build.save(self.build_file)
            jobs = [LayerJob(self.build_file, layer, coverage) for layer in layers]
            folders = self.engine.map("deriving", derive_layer, jobs, spread=False)
            build = replace(build, derived=[*build.derived, *folders])
        self.watch.lap("derive")
        return build
