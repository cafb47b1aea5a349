"""What a build means for a repository's history, and writing it into the warehouse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from opora.flows.steps.stopwatch import utc_now
from opora.layers.build.manifest import Build
from opora.layers.core.workspace import Workspace
from opora.layers.sources.checkout import Checkout
from opora.layers.warehouse.history import History, Snapshot, read_history


@dataclass(frozen=True)
class Publication:
    workspace: Workspace
    build: Build
    source: str
    snapshot: Snapshot
    is_head: bool
    is_new: bool

    @classmethod
    def of(cls, workspace: Workspace, build: Build, checkout: Checkout, parsed_files: int) -> Self:
        snapshot = _snapshot(build, checkout, parsed_files)
        history = read_history(workspace, or_empty=True)
        is_head = _moves_head(history, snapshot, checkout)
        is_new = _is_new(history, snapshot, is_head)
        return cls(workspace, build, checkout.source, snapshot, is_head, is_new)

    def publish(self, whole_build: Callable[[], Build]) -> None:
        """The layers that the build has already go in first: `whole_build` may wait for others."""
        if not self.is_new:
            return
        from opora.layers.warehouse import snapshots
        from opora.layers.warehouse.publisher import publishing
        from opora.queries.analytics.metrics import query_views

        snapshot = self.snapshot
        with publishing(self.workspace, query_views()) as db:
            snapshots.add_snapshot(db, snapshot, self._staged_layers(whole_build))
            if self.is_head:
                snapshots.move_head(db, snapshot.repo, self.source, snapshot.snapshot_id)

    def _staged_layers(self, whole_build: Callable[[], Build]) -> Iterator[tuple[str, list[Path]]]:
        from opora.layers.warehouse.tables import LAYERS

        folder = self.workspace.build_folder(self.build.repo)
        staged = {layer: self.build.table_files(folder, layer) for layer in LAYERS}
        yield from ((layer, files) for layer, files in staged.items() if files)
        whole = whole_build()
        yield from ((each, whole.table_files(folder, each)) for each in LAYERS if not staged[each])


def _snapshot(build: Build, checkout: Checkout, parsed_files: int) -> Snapshot:
    now = utc_now()
    return Snapshot(
        snapshot_id=build.snapshot_id,
        repo=build.repo,
        ref=checkout.ref,
        commit=checkout.commit,
        committed_at=checkout.committed_at,
        indexed_at=now,
        current_from=(checkout.committed_at if checkout.ref else None) or now,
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
