"""Finding a log's files (paths, folders, globs, stdin, archives) and opening them."""

import glob
import io
import os
import re
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from opora.layers.core.errors import InputError
from opora.queries.logs.columns import Columns
from opora.queries.logs.settings import LogSettings

STDIN = "-"


@dataclass(frozen=True)
class LogFile:
    name: str
    open: Callable[[], IO[bytes]]
    named: bool  # by the user, rather than found in a folder, an archive or by a glob

    @property
    def path(self) -> PurePosixPath:
        """The name without what compression and rotation add to it."""
        return PurePosixPath(re.sub(r"(?i)(\.\d+)?(\.gz)?$", "", self.name.replace("\\", "/")))


@dataclass(frozen=True)
class OpenLog:
    """One file, decompressed and ready for its reader."""

    file: LogFile
    stream: IO[bytes]
    settings: LogSettings
    columns: Columns
    scratch: Path

    @property
    def name(self) -> str:
        return self.file.name

    @contextmanager
    def on_disk(self) -> Iterator[IO[bytes]]:
        """The content as a real file, for the formats that are read from their end."""
        if is_real_file(self.stream):
            yield self.stream
            return
        with TemporaryFile(dir=self.scratch) as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


def is_real_file(stream: IO[bytes]) -> bool:
    return isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable()


def find_files(sources: Sequence[str], may_be_none: bool = False) -> list[LogFile]:
    """The files that the sources name, in order, each once."""
    found: dict[str, LogFile] = {}
    for source in sources:
        if source == STDIN:
            found[STDIN] = LogFile("stdin", _open_stdin, named=True)
            continue
        for path, named in _paths(source, may_be_none):
            file = LogFile(_printable(str(path)), partial(_open_path, path), named)
            found.setdefault(os.path.realpath(path), file)
    return list(found.values())


def _open_path(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_stdin() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("nothing is piped in", "Pipe a log in, or name its file.", "stdin")
    return sys.stdin.buffer


def _paths(source: str, may_be_none: bool) -> list[tuple[Path, bool]]:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib raises on an unknown ~name)
    if source and os.path.exists(path):  # noqa: PTH110 (pathlib raises on an overlong name)
        if not path.is_dir():
            return [(path, True)]
        matches, problem = [path], "the folder holds no files"
    else:
        matches = [Path(match) for match in glob.glob(str(path), recursive=True) if source]  # noqa: PTH207
        problem = "no file matches" if glob.has_magic(source) else "no such file or folder"
    files = [file for match in matches for file in _files_under(match)]
    if not files and not (may_be_none and _may_be_rotated(path)):
        raise InputError(problem, "Give a log file, a folder, a glob, or - for stdin.", source)
    return [(file, False) for file in sorted(files, key=lambda file: _natural(file.as_posix()))]


def _may_be_rotated(source: Path) -> bool:
    """Between a rotation and the next question there may be no file.

    A lost folder is a fault, and so is a name that no rotated file bears.
    """
    folder = next(path for path in (source, *source.parents) if not glob.has_magic(str(path)))
    if os.path.isdir(folder):  # noqa: PTH112 (pathlib raises on an overlong name)
        return True
    # Such as chats.jsonl.1, chats.jsonl-20260301.gz or chats.2026-03-01.jsonl.
    rotated = f"{glob.escape(str(source.parent / source.stem))}*[._-][0-9]*"
    return folder == source and bool(glob.glob(rotated))  # noqa: PTH207


def _files_under(path: Path) -> Iterable[Path]:
    if not path.is_dir():
        return [path]
    inside = (file for file in path.rglob("*") if file.is_file())
    return (file for file in inside if not _is_hidden(file.relative_to(path).parts))


def _is_hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


def _natural(name: str) -> list[str]:
    """A key that sorts part-2 before part-10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name]


def _printable(name: str) -> str:
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def archive_members(archive: zipfile.ZipFile, name: str) -> list[LogFile]:
    members = sorted(archive.infolist(), key=lambda member: _natural(member.filename))
    return [
        LogFile(f"{name}/{member.filename}", partial(archive.open, member), named=False)
        for member in members
        if not member.is_dir() and not _is_hidden(PurePosixPath(member.filename).parts)
    ]
