"""Dropping what is no longer wanted, from the warehouse and from the folder beside it."""

from collections.abc import Mapping

from opora.layers.sources.checkout import forget_source
from opora.layers.warehouse import snapshots
from opora.layers.warehouse.publisher import publishing
from opora.layers.warehouse.reading import read_history
from opora.layers.workspace import Workspace, delete


def remove_repository(workspace: Workspace, repo: str, views: Mapping[str, str]) -> None:
    history = read_history(workspace)
    history.choose(repo)
    with workspace.lock(f"indexing {repo}"):
        with publishing(workspace, views) as db:
            sources = dict(db.execute("SELECT repo, source FROM internal.repositories").fetchall())
            snapshots.remove_repository(db, repo)
        delete(workspace.build_folder(repo))
        if (source := sources.pop(repo)) not in sources.values():
            forget_source(source, workspace.mirrors)
        for snapshot in history.snapshots:
            if snapshot.repo == repo:
                for folder in workspace.search_indexes.glob(f"{snapshot.snapshot_id}-*"):
                    delete(folder)
