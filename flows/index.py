"""The order of the indexing steps, written once for every engine. `_index` is the whole of it.

Polars and DuckDB are imported only once there is work for them: finding that nothing has changed
takes less time than importing them does.
"""

import logging
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from opora.flows.engines.local import Engine, alongside
from opora.flows.steps.publication import Publisher
from opora.flows.steps.requests import IndexRequest
from opora.flows.steps.stopwatch import Stopwatch
from opora.layers.build.manifest import LATEST, Build, Predecessor, keep_only
from opora.layers.build.parsers import start_parser
from opora.layers.build.planning import Plan, is_worth_spreading, plan_build
from opora.layers.build.registry import DERIVED
from opora.layers.build.search_folders import is_ready, keep_search_indexes, search_folder
from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest_bytes
from opora.layers.core.seals import DamagedError, is_whole
from opora.layers.core.workspace import Workspace, delete, indexing
from opora.layers.sources.checkout import Checkout, check_out, source_name
from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings
from opora.layers.warehouse.history import copied_history, read_history

log = logging.getLogger(__name__)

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
    request: IndexRequest,
    workspace: Workspace,
    settings: IndexSettings,
    engine: Engine,
    rebuild: bool = False,
) -> IndexSummary:
    """With `rebuild`, nothing that earlier builds made is used, and their rows are replaced."""
    watch = Stopwatch()
    engine = engine.about(request.name or source_name(request.source))
    checkout = engine.run("check out", partial(_check_out, request, workspace))
    repo = request.name or checkout.name
    publisher = Publisher(workspace, repo, checkout, replaces=rebuild)
    index = partial(_index, publisher, request.coverage, settings, engine, watch)
    with workspace.lock(indexing(repo)):
        if rebuild:
            delete(publisher.folder)
            keep_search_indexes(workspace, repo, [])
        try:
            return index()
        except DamagedError as error:
            log.warning("%s: %s; building anew.", error.where, error.what)
            publisher.roll_back()
            delete(publisher.folder / LATEST)
            return index()
        finally:
            publisher.roll_back()


def _index(
    publisher: Publisher,
    coverage: Path | None,
    settings: IndexSettings,
    engine: Engine,
    watch: Stopwatch,
) -> IndexSummary:
    plan = engine.run("scan", partial(_scan, publisher, coverage, settings))
    watch.lap("scan")
    build, parsed_files, last_steps = plan.before, 0, ["scan"]

    if build is None or not plan.is_done:
        _prepare(plan, engine)
        from opora.flows.steps.building import Builder

        builder = Builder(plan, publisher.folder, engine)
        builder.extract(publisher.checkout.root, settings)
        with _writing_segments(publisher, builder.build, engine, is_worth_spreading(plan.shards)):
            watch.lap("parse")
            builder.link()
            watch.lap("link")
            if engine.name == "local":  # under Prefect, all writing belongs to the `publish` task
                publisher.start_early(builder.build)
            builder.derive(coverage)
        watch.lap("derive")
        build, parsed_files, last_steps = builder.build, builder.parsed_files, list(DERIVED)

    earlier = None if plan.is_done else plan.predecessor
    with alongside(partial(_index_for_search, publisher, build, earlier, engine, last_steps)):
        publish = partial(publisher.publish, build, earlier, parsed_files)
        snapshot, is_new = engine.run("publish", publish, after=last_steps)
    engine.release()  # only now, so that a worker could build a large search index
    head = engine.run("tidy", partial(_tidy, publisher.workspace, build), after=["publish"])
    is_head = head == build.snapshot_id
    watch.lap("publish")
    return IndexSummary(
        build.repo, build.snapshot_id, is_new, is_head, snapshot.files, parsed_files, watch.laps
    )


def _check_out(request: IndexRequest, workspace: Workspace) -> Checkout:
    """Refuses what could never be published, before any work."""
    if request.name is not None and not request.name.strip():
        raise InputError("a repository's name cannot be empty", "Give --name a value.")
    if copied_history(workspace) is None:
        from opora.layers.warehouse.reader import refuse_foreign_file

        refuse_foreign_file(workspace)
    if request.coverage:
        from opora.layers.code.c5_test_mappings.coverage_contexts import check_coverage_file

        check_coverage_file(request.coverage)
    return check_out(request.source, request.ref, workspace.mirrors)


def _scan(publisher: Publisher, coverage: Path | None, settings: IndexSettings) -> Plan:
    entries = scan(publisher.checkout.root, settings)
    coverage_id = digest_bytes(coverage.read_bytes()) if coverage else ""
    plan = plan_build(publisher.repo, publisher.folder, entries, settings, coverage_id)
    if not plan.is_done or not entries:
        publisher.refuse_emptied(entries, settings.allow_shrink or plan.excludes_more)
    return plan


def _prepare(plan: Plan, engine: Engine) -> None:
    """Have whatever will parse get ready while this process imports the layers."""
    changed_shards = sum(not shard.is_unchanged for shard in plan.shards)
    if is_worth_spreading(plan.shards):
        engine.prepare("opora.layers.build.extraction", changed_shards)
    elif changed_shards:
        start_parser()


def _writing_segments(
    publisher: Publisher, build: Build, engine: Engine, spread: bool
) -> AbstractContextManager[None]:
    """Workers write many at once. A few are written beside the block, on its spare core."""
    from opora.layers.build.search_indexes import index_segment, segment_jobs

    jobs = segment_jobs(publisher.workspace, build)
    missing = [job for job in jobs if not is_whole(job.target)]
    if spread or engine.name != "local":
        engine.map("search segment", index_segment, missing, spread=spread)
        return nullcontext()
    return alongside(lambda: list(map(index_segment, missing)))


def _index_for_search(
    publisher: Publisher,
    build: Build,
    earlier: Predecessor | None,
    engine: Engine,
    after: list[str],
) -> None:
    if not is_ready(search_folder(publisher.workspace, build.repo, build.snapshot_id)):
        from opora.layers.build.search_indexes import SearchIndexJob, index_for_search

        job = SearchIndexJob(publisher.workspace, build.repo, earlier)
        after = [*after, "search segment"]
        engine.map("search index", index_for_search, [job], spread=False, after=after)


def _tidy(workspace: Workspace, build: Build) -> str:
    """Drop old folders and search indexes, and tell of faults. Returns the repository's head."""
    keep_only(workspace.build_folder(build.repo), build)
    history = read_history(workspace)
    own = [each.snapshot_id for each in history.snapshots if each.repo == build.repo]
    head = history.heads[build.repo]
    keep_search_indexes(
        workspace, build.repo, [build.snapshot_id, head, *own[-KEPT_SEARCH_INDEXES:]]
    )
    if failed := build.failed_paths():
        log.warning(
            "%s: a fault left %d of its files partial, such as %s. `opora status` gives the "
            "reasons, and the next index tries again.",
            *(build.repo, len(failed), min(failed)),
        )
    return head
