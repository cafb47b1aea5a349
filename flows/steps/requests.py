"""What a user asked for, whether by a command, a flow or a schedule."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class IndexRequest:
    source: str
    name: str | None = None
    ref: str | None = None
    coverage: Path | None = None


@dataclass(frozen=True)
class ReplayRequest:
    logs: tuple[str, ...]
    repo: str | None = None
    run: str | None = None
    route_only: bool = False
    as_of: bool = False
    replace: bool = False
    dry_run: bool = False
    # Requests to models go into this folder's files, and replies come from them.
    batch: Path | None = None
    # With a schedule, only the rows that it has not replayed before.
    schedule: str | None = None
    # Shares, of rows and of requests to models, above which the run fails.
    max_rejected: float | None = None
    max_model_failures: float | None = None

    @property
    def log_bytes(self) -> int:
        """Of those that are plain files."""
        # Unlike Path.is_file, this does not raise for a name that the system refuses.
        return sum(Path(log).stat().st_size for log in self.logs if os.path.isfile(log))  # noqa: PTH113

    @property
    def log_name(self) -> str:
        names = (log if log == "-" else str(Path(log).absolute()) for log in self.logs)
        return ", ".join(names).encode(errors="backslashreplace").decode()
