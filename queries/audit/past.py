"""Which earlier snapshots may show that a false statement was once true.

Reading one may mean rebuilding its search index, so a long history is not read whole.
"""

from functools import cache

from opora.layers.core.sql_files import SqlFolder
from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.history import History, Snapshot

sql = SqlFolder(__file__)


class Past:
    def __init__(self, workspace: Workspace, history: History, sample_size: int) -> None:
        self._workspace, self._history, self._sample_size = workspace, history, sample_size
        self._earlier = cache(self._list_earlier)
        self._former_names = cache(self._read_former_names)

    def snapshots_to_try(self, repo: str, name: str) -> list[Snapshot]:
        """The last that had the name, then a few spread over the history, the latest first."""
        earlier = self._earlier(repo)
        snapshots = list(earlier.values())
        if len(snapshots) <= self._sample_size:
            return snapshots
        step = (len(snapshots) - 1) / max(self._sample_size - 1, 1)
        spread = [snapshots[round(number * step)] for number in range(self._sample_size)]
        former = self._former_names(repo)
        last = (former.get(key, "") for key in (name, *reversed(name.split("."))))
        return [earlier[snapshot_id] for snapshot_id in last if snapshot_id in earlier][:1] + spread

    def _list_earlier(self, repo: str) -> dict[str, Snapshot]:
        head = self._history.heads[repo]
        own = (s for s in self._history.snapshots if s.repo == repo and s.snapshot_id != head)
        latest_first = sorted(own, key=lambda s: (s.current_from, s.indexed_at), reverse=True)
        return {snapshot.snapshot_id: snapshot for snapshot in latest_first}

    def _read_former_names(self, repo: str) -> dict[str, str]:
        from opora.layers.warehouse.reader import open_warehouse

        with open_warehouse(self._workspace.warehouse) as db:
            names = db.execute(
                sql("former_names"), {"repo": repo, "head": self._history.heads[repo]}
            )
            return dict(names.fetchall())
