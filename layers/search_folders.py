"""Where each snapshot's search index lives."""

from pathlib import Path

from opora.layers.versions import LAYERS, code_version
from opora.layers.workspace import Workspace


def search_folder(workspace: Workspace, snapshot_id: str) -> Path:
    return workspace.search_indexes / f"{snapshot_id}-{code_version(LAYERS / 'search')}"


def ready_search_folder(workspace: Workspace, snapshot_id: str) -> Path:
    """The folder, rebuilt first if it was pruned, or the warehouse was copied without it."""
    folder = search_folder(workspace, snapshot_id)
    if not folder.exists():
        from opora.layers.indexing.search_indexes import restore_search_index

        restore_search_index(workspace, snapshot_id, folder)
    return folder
