"""The steps from changed files to staged layers: extract, link, and derive each other layer."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from msgspec.structs import replace

from opora.flows.engines.local import Engine
from opora.layers.build.derivation import Change, LayerJob, derive_layer, stage_files
from opora.layers.build.extraction import Extracted, ExtractionJob, extract_shard
from opora.layers.build.linking import LinkJob, dependent_paths, forget_linker, link_shard
from opora.layers.build.manifest import LATEST, NEXT, Derived, Subproject
from opora.layers.build.planning import Plan, is_worth_spreading
from opora.layers.build.projects import checksums
from opora.layers.build.registry import DERIVED, Layer, Scope
from opora.layers.build.subprojects import find_large_folders, find_subprojects
from opora.layers.core import seals
from opora.layers.core.ids import digest
from opora.layers.sources.settings import IndexSettings

# Below this, starting workers takes longer than the work.
SPREAD_FROM_LINKED_FILES = 300


class Builder:
    """Each step adds its folders to `build`."""

    def __init__(self, plan: Plan, folder: Path, engine: Engine) -> None:
        self.plan, self.folder, self.engine = plan, folder, engine
        self.build = plan.build
        self.parsed_files = 0
        self._changed_paths: set[str] = set()
        self._changed_keys: set[str] = set()
        self._is_large = False

    def extract(self, root: Path, settings: IndexSettings) -> None:
        build, plans = self.build, self.plan.shards
        is_first = self.plan.before is None
        jobs = [
            ExtractionJob(build.repo, root, self.folder, build.versions, settings, plan, is_first)
            for plan in plans
            if not plan.is_unchanged
        ]
        spread = is_worth_spreading(plans)
        done = iter(self.engine.map("extract", extract_shard, jobs, spread=spread))
        results = [Extracted(plan.before) if plan.is_unchanged else next(done) for plan in plans]
        for result in results:
            self.parsed_files += result.parsed_files
            self._changed_paths |= result.changed_paths
            self._changed_keys |= result.changed_keys
        shards = [result.shard for result in results]
        contents = (f"{p}\0{state.content_id}" for s in shards for p, state in s.files.items())
        self.build = replace(
            build,
            shards=shards,
            content_id=digest(*contents),
            large_folders=find_large_folders(shards),
        )

    @property
    def _is_divided_anew(self) -> bool:
        """The large folders say where the linker looks for namesakes, so all rests on them."""
        before = self.plan.before
        return before is not None and before.large_folders != self.build.large_folders

    def link(self) -> None:
        build = self.build
        stale = dependent_paths(self.folder, build.shards, self._changed_keys)
        stale.update(self._changed_paths)
        stale.update(*(s.link_faults if s.linked else s.files for s in build.shards))
        if self._is_divided_anew:
            stale.update(build.files())
        state = digest(build.versions.linked, build.content_id, *build.large_folders)
        jobs = [
            LinkJob(self.folder, state, shard, frozenset(paths))
            for shard, plan in zip(build.shards, self.plan.shards, strict=True)
            if (paths := shard.files.keys() & stale)
            or not shard.linked
            or plan.is_split
            or shard.files.keys() != plan.before.files.keys()
        ]
        seals.save(self.folder / NEXT, build)
        self._is_large = len(stale) >= SPREAD_FROM_LINKED_FILES
        try:
            done = self.engine.map(
                "link", link_shard, jobs, spread=self._is_large, after=["extract"]
            )
        finally:
            # What the linker has learnt is of no more use, and is most of the memory.
            forget_linker()
            self.engine.release()
        linked = {shard.first_path: shard for shard in done}
        self.build = replace(build, shards=[linked.get(s.first_path, s) for s in build.shards])

    def derive(self, coverage: Path | None) -> None:
        """Each layer starts once its inputs are there. The build is then the latest."""
        known = self.plan.before.reach if self.plan.before else {}
        subprojects, reach = find_subprojects(self.folder, self.build, known)
        self.build = replace(self.build, reach=reach)
        seals.save(self.folder / NEXT, self.build)
        # After an upgrade or damage, a monorepo's layers would not fit in one process.
        is_made_anew = self.plan.before is not None and self.plan.predecessor is None
        spread = self._is_large or (is_made_anew and len(subprojects) > 1)
        layers: dict[str, Future[list[Derived]]] = {}

        def derive(layer: Layer) -> list[Derived]:
            earlier = [name for name in layer.inputs if name in DERIVED]
            inputs = [each for name in earlier for each in layers[name].result()]
            own = subprojects if layer.scope is Scope.SUBPROJECT else [Subproject()]
            jobs = [self._layer_job(layer, each, inputs, coverage) for each in own]
            after = ["link", *earlier]
            return self.engine.map(layer.name, derive_layer, jobs, spread=spread, after=after)

        with ThreadPoolExecutor(len(DERIVED)) as threads:
            for name, layer in DERIVED.items():
                layers[name] = threads.submit(copy_context().run, derive, layer)
        self._finish([each for layer in layers.values() for each in layer.result()])

    def _layer_job(
        self, layer: Layer, subproject: Subproject, inputs: list[Derived], coverage: Path | None
    ) -> LayerJob:
        build = replace(self.build, derived=inputs)
        before = None if self._is_divided_anew else self.plan.before
        earlier, change = None, Change([], [], [])
        if before and before.versions.derived.get(layer.name) == build.versions.derived[layer.name]:
            same = (
                d for d in before.derived if (d.layer, d.subproject) == (layer.name, subproject)
            )
            earlier = next((each for each in same if not each.faults), None)
            old, new = before.input_folders(), build.input_folders()
            change = Change(_without(old, new), _without(new, old), checksums(self._changed_keys))
        return LayerJob(
            self.folder,
            layer.name,
            subproject,
            inputs,
            earlier,
            change,
            coverage,
            build.coverage_id,
        )

    def _finish(self, derived: list[Derived]) -> None:
        build = replace(self.build, derived=derived)
        # With its faults in the id, a snapshot gives way to the one in which they are mended.
        state = (build.versions.of_rows, build.coverage_id, build.content_id)
        self.build = replace(
            build,
            files_folder=stage_files(self.folder, build),
            snapshot_id=digest(build.repo, *state, *sorted(build.faults().items())),
        )
        seals.save(self.folder / LATEST, self.build)


def _without(names: list[str], others: list[str]) -> list[str]:
    left_out = set(others)
    return [name for name in names if name not in left_out]
