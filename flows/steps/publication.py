"""What a build means for a repository's history, and writing it into the warehouse."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from opora.flows.steps.stopwatch import utc_now
from opora.layers.build.manifest import Build, Predecessor
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.layers.sources.checkout import Checkout
from opora.layers.sources.scan import Entry
from opora.layers.warehouse.commits import CommitLog
from opora.layers.warehouse.history import History, Snapshot, copied_history, read_history

if TYPE_CHECKING:
    from opora.layers.warehouse.connections import Connection

# A source with no more than this share of the head's files has more likely failed than shrunk.
EMPTIED_SHARE = 0.2

_Writing = Callable[["Connection"], None]


class Publisher:
    def __init__(self, workspace: Workspace, repo: str, checkout: Checkout, replaces: bool) -> None:
        """One that `replaces` stores a snapshot's rows even if the warehouse has that snapshot."""
        self.workspace, self.repo, self.checkout = workspace, repo, checkout
        self.replaces = replaces
        self.folder = workspace.build_folder(repo)
        # Of a transaction that `start_early` has left open: what it waits for, and its end.
        self._open: tuple[Future[_Writing], Future[None]] | None = None
        self._stored: list[str] = []

    def refuse_emptied(self, entries: Sequence[Entry], may_shrink: bool) -> None:
        """Such as a share that did not mount, which would replace the head with nothing."""
        head = self._head()
        if not head and not entries:
            raise InputError(
                "there are no files to index",
                "Check the path, its ignore files, and [index] include and exclude.",
                where=self.checkout.source,
            )
        if not head or may_shrink or not self._moves_head(head):
            return
        if len(entries) < head.files and len(entries) <= EMPTIED_SHARE * head.files:
            raise InputError(
                f"it has {len(entries):,} files where {self.repo} had {head.files:,}, "
                "so the head stays as it is",
                "Check that the source is all there. If it is, index it with --allow-shrink.",
                where=self.checkout.source,
            )

    def _head(self) -> Snapshot | None:
        # While a writer holds the warehouse, the work can go ahead on what was last known.
        history = copied_history(self.workspace, even_outdated=True)
        return (history or read_history(self.workspace, or_empty=True)).head(self.repo)

    def start_early(self, linked: Build) -> None:
        """Store a new warehouse's first layers in a thread, until `publish` or `roll_back`.

        Such a warehouse has no readers to keep waiting, so its transaction need not be short.
        """
        if self.workspace.warehouse.exists():
            return
        from opora.layers.warehouse.snapshots import add_parts

        rest: Future[_Writing] = Future()
        self._stored = linked.input_folders()

        def write(db: "Connection") -> None:
            add_parts(db, self._folders(self._stored))
            rest.result()(db)

        thread = ThreadPoolExecutor(1)
        self._open = rest, thread.submit(self._in_transaction, write)
        thread.shutdown(wait=False)

    def publish(
        self, build: Build, earlier: Predecessor | None, parsed_files: int
    ) -> tuple[Snapshot, bool]:
        """Returns the build's snapshot, and whether that was news to the warehouse."""
        try:
            return self._publish(build, earlier, parsed_files)
        finally:
            self.roll_back()

    def _publish(
        self, build: Build, earlier: Predecessor | None, parsed_files: int
    ) -> tuple[Snapshot, bool]:
        checkout = self.checkout
        history = History() if self._open else read_history(self.workspace, or_empty=True)
        head = history.head(self.repo)
        is_head = head is None or self._moves_head(head)
        snapshot = self._snapshot(build, parsed_files, history, is_head)
        is_new = _is_new(history, snapshot, is_head)
        commits = CommitLog(self.repo, checkout.git, checkout.prefix, checkout.commit)
        has_new_commits = commits.stamp not in ("", history.commit_stamps.get(self.repo))

        def write(db: "Connection") -> None:
            from opora.layers.warehouse import snapshots

            self._store_rows(db, build, earlier)
            if is_new:
                snapshots.add_snapshot(db, snapshot)
            if is_new and is_head:
                snapshots.move_head(db, self.repo, checkout.source, build.snapshot_id)
            if has_new_commits:
                commits.store(db)

        if self._open:
            self._open[0].set_result(write)
            self._open[1].result()
        elif is_new or has_new_commits or self.replaces:
            self._in_transaction(write)
        return snapshot, is_new or self.replaces

    def _store_rows(self, db: "Connection", build: Build, earlier: Predecessor | None) -> None:
        from opora.layers.warehouse import snapshots

        snapshot_id, names = build.snapshot_id, build.staged_folders()
        if self.replaces and not self._stored:
            return snapshots.replace_rows(db, snapshot_id, self._folders(names))
        if snapshots.has_rows(db, snapshot_id):
            return None
        if earlier and snapshots.has_rows(db, earlier.snapshot_id):
            before = [*earlier.input_folders, earlier.files_folder]
            gone, come = self._folders(before, but=names), self._folders(names, but=before)
            if gone and snapshots.add_successor(db, snapshot_id, earlier.snapshot_id, gone, come):
                return None
        snapshots.add_parts(db, self._folders(names, but=self._stored))
        return snapshots.list_parts(db, snapshot_id, self._folders(names))

    def _folders(self, names: Sequence[str], but: Sequence[str] = ()) -> list[Path]:
        left_out = set(but)
        return [self.folder / name for name in names if name not in left_out]

    def _in_transaction(self, write: _Writing) -> None:
        from opora.layers.warehouse.publisher import publishing
        from opora.queries.analytics.metrics import query_views

        with publishing(self.workspace, query_views()) as db:
            write(db)

    def roll_back(self) -> None:
        """End what `start_early` began, unless it was published."""
        if self._open:
            (rest, end), self._open = self._open, None
            rest.cancel()
            with suppress(BaseException):
                end.result()
        self._stored = []

    def _moves_head(self, head: Snapshot) -> bool:
        """The source's present state always does; another ref only if it is the later one."""
        checkout = self.checkout
        if checkout.is_tip or head.ref == checkout.ref:
            return True
        return bool(
            head.committed_at
            and checkout.committed_at
            and checkout.committed_at > head.committed_at
        )

    def _snapshot(self, build: Build, parsed: int, history: History, is_head: bool) -> Snapshot:
        now, checkout = utc_now(), self.checkout
        return Snapshot(
            snapshot_id=build.snapshot_id,
            repo=self.repo,
            ref=checkout.ref,
            commit=checkout.commit,
            committed_at=checkout.committed_at,
            indexed_at=now,
            current_from=self._current_from(build, history, is_head, now),
            extractor_version=build.versions.of_rows,
            files=sum(len(shard.files) for shard in build.shards),
            parsed_files=parsed,
        )

    def _current_from(
        self, build: Build, history: History, is_head: bool, now: datetime
    ) -> datetime:
        """A ref dates from its commit, unless that would put a new head behind the old one.

        That is so when a branch is reset: --as-of would go on answering from what was withdrawn.
        """
        if not self.checkout.ref or not self.checkout.committed_at:
            return now
        committed_at = min(self.checkout.committed_at, now)
        if not is_head or history.heads.get(self.repo) == build.snapshot_id:
            return committed_at
        others = (s for s in history.snapshots if s.repo == self.repo)
        is_behind = any(
            # After an upgrade, the same commit's new snapshot takes the old one's place.
            s.current_from >= committed_at
            and (s.commit, s.current_from) != (self.checkout.commit, committed_at)
            for s in others
        )
        return now if is_behind else committed_at


def _is_new(history: History, snapshot: Snapshot, is_head: bool) -> bool:
    since = [s.current_from for s in history.snapshots if s.snapshot_id == snapshot.snapshot_id]
    if not is_head:
        return snapshot.current_from not in since
    # The head's own content counts again if a ref now dates it further back, for --as-of.
    has_moved = history.heads.get(snapshot.repo) != snapshot.snapshot_id
    return has_moved or snapshot.current_from < min(since)
