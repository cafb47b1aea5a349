"""An unfinished run: what its first attempt fixed, so that a later one yields the same rows."""

from datetime import datetime
from pathlib import Path

import msgspec

from opora.layers.core.workspace import Workspace, written_whole

_FILE = "attempt.json"


class Attempt(msgspec.Struct, frozen=True):
    run: str
    log: str
    route_only: bool
    started_at: datetime
    heads: dict[str, str]

    def resuming(self, earlier: "Attempt", snapshot_ids: set[str]) -> "Attempt":
        """Keep the earlier heads, though a reindex has moved them, unless they were pruned."""
        kept = {repo: head for repo, head in earlier.heads.items() if head in snapshot_ids}
        return msgspec.structs.replace(self, started_at=earlier.started_at, heads=self.heads | kept)

    def save(self, folder: Path) -> None:
        with written_whole(folder / _FILE) as draft:
            draft.write_bytes(msgspec.json.encode(self))


def read_attempt(folder: Path) -> Attempt | None:
    try:
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=Attempt)
    except (OSError, msgspec.DecodeError):
        return None


def unfinished_runs(workspace: Workspace) -> list[Attempt]:
    attempts = filter(None, map(read_attempt, workspace.runs.glob("*")))
    return sorted(attempts, key=lambda attempt: attempt.started_at)
