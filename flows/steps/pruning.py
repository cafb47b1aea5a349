"""Dropping what is no longer wanted, from the warehouse and from the folder beside it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from opora.flows.steps.run_names import replaying
from opora.layers.build.manifest import forget_old_facts
from opora.layers.build.search_folders import keep_search_indexes
from opora.layers.core.workspace import BusyError, Workspace, delete, indexing
from opora.layers.sources.checkout import forget_source
from opora.layers.warehouse import runs, snapshots
from opora.layers.warehouse.history import History, Snapshot, read_history
from opora.layers.warehouse.publisher import compact, publishing
from opora.layers.warehouse.reader import open_warehouse
from opora.queries.analytics.metrics import query_views
from opora.queries.replay.attempts import unfinished_runs


@dataclass(frozen=True)
class Retention:
    """A thing goes when it is past every limit that applies to it, and at least one does."""

    snapshots: int | None = None  # for each repository
    runs: int | None = None
    age: timedelta | None = None

    def is_past(self, count: int | None, newer: int, last_wanted: datetime, now: datetime) -> bool:
        """`count` is how many of its kind are kept, and `newer` how many came after it."""
        limits = [] if count is None else [newer >= count]
        limits += [] if self.age is None else [now - last_wanted >= self.age]
        return bool(limits) and all(limits)


@dataclass(frozen=True)
class Outdated:
    snapshots: list[Snapshot]
    runs: list[str]
    unfinished_runs: list[str]

    def described(self) -> list[str]:
        return [
            *(
                f"snapshot {s.snapshot_id} of {s.repo}, {s.current_from:%Y-%m-%d}"
                for s in self.snapshots
            ),
            *(f"run {run}" for run in self.runs),
            *(f"unfinished run {run}" for run in self.unfinished_runs),
        ]


def find_outdated(workspace: Workspace, keep: Retention, now: datetime) -> Outdated:
    with open_warehouse(workspace.warehouse) as db:
        history, finished = snapshots.stored_history(db), runs.finish_times(db)
    return Outdated(
        snapshots=[s for repo in history.heads for s in _old_snapshots(history, repo, keep, now)],
        runs=[
            run
            for newer, (run, finished_at) in enumerate(finished.items())
            # Age alone never takes the latest run.
            if (newer or keep.runs == 0) and keep.is_past(keep.runs, newer, finished_at, now)
        ],
        unfinished_runs=[
            attempt.run
            for attempt in unfinished_runs(workspace)
            if keep.is_past(None, 0, attempt.started_at, now)
        ],
    )


def _old_snapshots(history: History, repo: str, keep: Retention, now: datetime) -> list[Snapshot]:
    head = history.head(repo)
    others = [s for s in history.snapshots if s.repo == repo and s is not head]
    others.sort(key=lambda snapshot: snapshot.current_from, reverse=True)
    # A snapshot ages from when the next one took over: until then --as-of needs it.
    successors = [head, *others]
    return [
        snapshot
        for newer, (snapshot, successor) in enumerate(zip(others, successors, strict=False), 1)
        if successor
        and keep.is_past(
            keep.snapshots, newer, max(snapshot.indexed_at, successor.current_from), now
        )
    ]


def prune(workspace: Workspace, outdated: Outdated) -> None:
    """The steps that need no room come first, as the disk may be full."""
    for run in outdated.unfinished_runs:
        with suppress(BusyError), workspace.lock(replaying(run), wait=False):
            delete(workspace.run_folder(run))
    for repo in read_history(workspace).heads:
        with suppress(BusyError), workspace.lock(indexing(repo), wait=False):
            keep_search_indexes(workspace, repo, [read_history(workspace).heads[repo]])
            forget_old_facts(workspace.build_folder(repo))
    with publishing(workspace, query_views()) as db:
        snapshots.drop_snapshots(db, outdated.snapshots)
        runs.drop_runs(db, outdated.runs)
    compact(workspace)


def remove_repository(workspace: Workspace, repo: str) -> None:
    read_history(workspace).choose(repo)
    with workspace.lock(indexing(repo)):
        with publishing(workspace, query_views()) as db:
            sources = snapshots.read_sources(db)
            snapshots.remove_repository(db, repo)
        delete(workspace.build_folder(repo))
        keep_search_indexes(workspace, repo, [])
        if (source := sources.pop(repo, None)) and source not in sources.values():
            forget_source(source, workspace.mirrors)
