"""A repository's latest build: which files it saw, and which staged folders hold their rows.

Staged folders are immutable and named by their inputs. So the next build shares the unchanged
ones, a retried task does no harm, and an interrupted build leaves the one before it whole.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from opora.layers.core.workspace import delete_all_but, written_whole

LATEST = "latest.build"


class FileState(msgspec.Struct, array_like=True, frozen=True, gc=False):
    stamp: str
    content_id: str
    language: str | None  # that it was parsed as


class Shard(msgspec.Struct, frozen=True):
    """The files from `first_path` up to the next shard's."""

    first_path: str
    files: dict[str, FileState]
    extracted: str = ""
    linked: str = ""


class Build(msgspec.Struct, frozen=True):
    repo: str
    version: str  # of the extractor and the settings
    snapshot_id: str
    coverage_id: str
    shards: list[Shard]
    derived: list[str] = []

    def files(self) -> dict[str, FileState]:
        return {path: state for shard in self.shards for path, state in shard.files.items()}

    def staged_folders(self) -> list[str]:
        by_shard = [name for shard in self.shards for name in (shard.extracted, shard.linked)]
        return [name for name in (*by_shard, *self.derived) if name]

    def table_files(self, folder: Path, table: str) -> list[Path]:
        """A table's Parquet files, in the order of their paths."""
        files = (folder / name / f"{table}.parquet" for name in self.staged_folders())
        return [file for file in files if file.exists()]

    def save(self, file: Path) -> None:
        with written_whole(file) as draft:
            draft.write_bytes(msgspec.msgpack.encode(self))


def read_build(file: Path) -> Build:
    return msgspec.msgpack.decode(file.read_bytes(), type=Build)


def latest_build(folder: Path, version: str) -> Build | None:
    """The build to start from: none if other code or settings made it, or a part is gone."""
    try:
        build = read_build(folder / LATEST)
    except (OSError, msgspec.DecodeError):
        return None
    is_whole = all((folder / name).is_dir() for name in build.staged_folders())
    return build if build.version == version and is_whole else None


def keep_only(folder: Path, build: Build) -> None:
    """Make this the latest build, and clear what earlier or interrupted ones left."""
    build.save(folder / LATEST)
    delete_all_but(folder, {LATEST, facts_folder_name(build.version), *build.staged_folders()})


def facts_folder_name(version: str) -> str:
    return f"facts-{version}"


def forget_old_facts(folder: Path) -> None:
    """Drop the parsed facts of file versions that the latest build does not have."""
    with suppress(OSError, msgspec.DecodeError):
        build = read_build(folder / LATEST)
        in_use = {state.content_id for state in build.files().values()}
        delete_all_but(folder / facts_folder_name(build.version), in_use)
