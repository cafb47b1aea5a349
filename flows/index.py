"""The order of the indexing steps, written once for every engine.

Polars and DuckDB are imported only once there is work for them: finding that nothing has changed
takes less time than importing them does.
"""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from opora.flows.engines.local import Engine, alongside
from opora.flows.steps.publication import Publication
from opora.flows.steps.requests import IndexRequest
from opora.flows.steps.stopwatch import Stopwatch
from opora.layers.build.manifest import LATEST, Build, latest_build
from opora.layers.build.planning import ShardPlan, is_worth_spreading, plan_shards
from opora.layers.build.search_folders import keep_search_indexes, search_folder
from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest, digest_bytes
from opora.layers.core.versions import extractor_version
from opora.layers.core.workspace import Workspace, indexing
from opora.layers.sources.checkout import Checkout, check_out
from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings
from opora.layers.warehouse.history import copied_history, read_history

# Those of older snapshots are rebuilt if --as-of needs them.
KEPT_SEARCH_INDEXES = 3


@dataclass(frozen=True)
class IndexSummary:
    repo: str
    snapshot_id: str
    is_new: bool
    is_head: bool
    files: int
    parsed_files: int
    timings: dict[str, float]

    def __str__(self) -> str:
        change = f"{self.parsed_files:,} parsed" if self.is_new else "nothing changed"
        head = "" if self.is_head else " (an earlier state: the head stays where it is)"
        return (
            f"{self.repo}: {self.files:,} files, {change}, "
            f"{sum(self.timings.values()):.1f} s; snapshot {self.snapshot_id}{head}"
        )


def index_repository(
    request: IndexRequest, workspace: Workspace, settings: IndexSettings, engine: Engine
) -> IndexSummary:
    watch = Stopwatch()
    coverage_id = _check(request, workspace)
    checkout = check_out(request.source, request.ref, workspace.mirrors)
    repo = request.name or checkout.name
    with workspace.lock(indexing(repo)):
        folder = workspace.build_folder(repo)
        version = digest(extractor_version(), settings.model_dump_json(exclude={"workers"}))
        build = latest_build(folder, version)
        plans = _plan(checkout, settings, build)
        watch.lap("scan")

        if build and build.coverage_id == coverage_id and all(p.is_unchanged for p in plans):
            publication = Publication.of(workspace, build, checkout, parsed_files=0)
            _publish(publication, build, engine)
        else:
            if is_worth_spreading(plans):
                changed_shards = sum(not plan.is_unchanged for plan in plans)
                engine.prepare("opora.layers.build.extraction", changed_shards)
            from opora.flows.steps.building import Builder

            builder = Builder(repo, version, folder, engine, watch)
            build = builder.link(checkout.root, plans, build, settings, coverage_id)
            publication = Publication.of(workspace, build, checkout, builder.parsed_files)
            _finish_and_publish(
                publication, partial(builder.finish, build, request.coverage), engine
            )

        snapshot = publication.snapshot
        history = read_history(workspace)
        recent = [s.snapshot_id for s in history.snapshots if s.repo == repo][-KEPT_SEARCH_INDEXES:]
        keep_search_indexes(workspace, repo, [snapshot.snapshot_id, history.heads[repo], *recent])
        watch.lap("publish")
    is_head = history.heads[repo] == snapshot.snapshot_id
    return IndexSummary(
        repo,
        snapshot.snapshot_id,
        publication.is_new,
        is_head,
        snapshot.files,
        snapshot.parsed_files,
        watch.laps,
    )


def _check(request: IndexRequest, workspace: Workspace) -> str:
    """Refuse what could never be published, before any work. Returns the coverage file's id."""
    if request.name is not None and not request.name.strip():
        raise InputError("a repository's name cannot be empty", "Give --name a value.")
    if copied_history(workspace) is None:
        from opora.layers.warehouse.reader import refuse_foreign_file

        refuse_foreign_file(workspace)
    return _coverage_id(request.coverage)


def _plan(checkout: Checkout, settings: IndexSettings, before: Build | None) -> list[ShardPlan]:
    entries = scan(checkout.root, settings)
    if not entries and not before:
        raise InputError(
            "there are no files to index",
            "Check the path, its ignore files, and [index] include and exclude.",
            where=checkout.source,
        )
    return plan_shards(entries, before.shards if before else ())


def _finish_and_publish(
    publication: Publication, finish: Callable[[], Build], engine: Engine
) -> None:
    if publication.workspace.warehouse.exists():
        _publish(publication, finish(), engine)
        return
    # A new warehouse has no readers to keep waiting, so its transaction need not be short.
    whole: Future[Build] = Future()
    with alongside(partial(publication.publish, whole.result)):
        try:
            whole.set_result(finish())
        finally:
            whole.cancel()  # if there is no result, the publisher rolls back
        _index_for_search(publication.workspace, whole.result(), engine)


def _publish(publication: Publication, whole: Build, engine: Engine) -> None:
    with alongside(partial(_index_for_search, publication.workspace, whole, engine)):
        publication.publish(lambda: whole)


def _index_for_search(workspace: Workspace, build: Build, engine: Engine) -> None:
    target = search_folder(workspace, build.repo, build.snapshot_id)
    if not target.exists():
        from opora.layers.build.search_indexes import SearchIndexJob, index_for_search

        job = SearchIndexJob(workspace.build_folder(build.repo) / LATEST, target)
        engine.map("search index", index_for_search, [job], spread=False)


def _coverage_id(file: Path | None) -> str:
    if file is None:
        return ""
    from opora.layers.code.c5_test_mappings.coverage_contexts import check_coverage_file

    check_coverage_file(file)
    return digest_bytes(file.read_bytes())
