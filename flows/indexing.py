"""The order of the indexing steps, written once for every engine.

Polars and DuckDB are imported only once there is work for them: finding that nothing has changed
takes less time than importing them does.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from opora.flows.engines import Engine, alongside
from opora.flows.requests import IndexRequest
from opora.flows.stopwatch import Stopwatch, utc_now
from opora.layers.errors import InputError
from opora.layers.history import History, Snapshot, copied_history, read_history
from opora.layers.ids import digest, digest_bytes
from opora.layers.indexing.build import LATEST, Build, latest_build
from opora.layers.indexing.planning import ShardPlan, is_worth_spreading, plan_shards
from opora.layers.search_folders import keep_search_indexes, search_folder
from opora.layers.sources.checkout import Checkout, check_out
from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings
from opora.layers.versions import extractor_version
from opora.layers.workspace import Workspace, indexing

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

        parsed_files = 0
        if not (build and build.coverage_id == coverage_id and all(p.is_unchanged for p in plans)):
            if is_worth_spreading(plans):
                changed_shards = sum(not plan.is_unchanged for plan in plans)
                engine.prepare("opora.layers.indexing.extraction", changed_shards)
            from opora.flows.building import Builder

            builder = Builder(repo, version, folder, engine, watch)
            build = builder.build(
                checkout.root, plans, build, settings, request.coverage, coverage_id
            )
            parsed_files = builder.parsed_files

        snapshot = _snapshot(build, checkout, request.ref, parsed_files)
        history = read_history(workspace, or_empty=True)
        is_head = _moves_head(history, snapshot, checkout)
        is_new = _is_new(history, snapshot, is_head)
        with alongside(partial(_index_for_search, workspace, build, engine)):
            if is_new:
                _publish(workspace, build, snapshot, checkout.source, is_head)
        history = read_history(workspace)
        recent = [s.snapshot_id for s in history.snapshots if s.repo == repo][-KEPT_SEARCH_INDEXES:]
        keep_search_indexes(workspace, repo, [snapshot.snapshot_id, history.heads[repo], *recent])
        watch.lap("publish")
    is_head = history.heads[repo] == snapshot.snapshot_id
    return IndexSummary(
        repo, snapshot.snapshot_id, is_new, is_head, snapshot.files, parsed_files, watch.laps
    )


def _check(request: IndexRequest, workspace: Workspace) -> str:
    """Refuse what could never be published, before any work. Returns the coverage file's id."""
    if request.name is not None and not request.name.strip():
        raise InputError("a repository's name cannot be empty", "Give --name a value.")
    if copied_history(workspace) is None:
        from opora.layers.warehouse.reading import refuse_foreign_file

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


def _index_for_search(workspace: Workspace, build: Build, engine: Engine) -> None:
    target = search_folder(workspace, build.repo, build.snapshot_id)
    if not target.exists():
        from opora.layers.indexing.search_indexes import SearchIndexJob, index_for_search

        job = SearchIndexJob(workspace.build_folder(build.repo) / LATEST, target)
        engine.map("search index", index_for_search, [job], spread=False)


def _coverage_id(file: Path | None) -> str:
    if file is None:
        return ""
    from opora.layers.code.coverage_contexts import check_coverage_file

    check_coverage_file(file)
    return digest_bytes(file.read_bytes())


def _snapshot(build: Build, checkout: Checkout, ref: str | None, parsed_files: int) -> Snapshot:
    now = utc_now()
    return Snapshot(
        snapshot_id=build.snapshot_id,
        repo=build.repo,
        ref=checkout.ref,
        commit=checkout.commit,
        committed_at=checkout.committed_at,
        indexed_at=now,
        current_from=(checkout.committed_at if ref else None) or now,
        extractor_version=build.version,
        files=sum(len(shard.files) for shard in build.shards),
        parsed_files=parsed_files,
    )


def _moves_head(history: History, snapshot: Snapshot, checkout: Checkout) -> bool:
    """The source's present state always does; another ref only if it is the later one."""
    head = history.head(snapshot.repo)
    if head is None or checkout.is_tip or head.ref == snapshot.ref:
        return True
    return bool(
        head.committed_at and snapshot.committed_at and snapshot.committed_at > head.committed_at
    )


def _is_new(history: History, snapshot: Snapshot, is_head: bool) -> bool:
    since = [s.current_from for s in history.snapshots if s.snapshot_id == snapshot.snapshot_id]
    if not is_head:
        return snapshot.current_from not in since
    # The head's own content counts again if a ref now dates it further back, for --as-of.
    has_moved = history.heads.get(snapshot.repo) != snapshot.snapshot_id
    return has_moved or snapshot.current_from < min(since)


def _publish(
    workspace: Workspace, build: Build, snapshot: Snapshot, source: str, is_head: bool
) -> None:
    from opora.layers.warehouse import snapshots
    from opora.layers.warehouse.publisher import publishing
    from opora.queries.metrics import query_views

    folder = workspace.build_folder(build.repo)
    with publishing(workspace, query_views()) as db:
        snapshots.add_snapshot(db, snapshot, lambda layer: build.table_files(folder, layer))
        if is_head:
            snapshots.move_head(db, snapshot.repo, source, snapshot.snapshot_id)
