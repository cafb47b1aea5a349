"""Finding a log's files (paths, folders, globs, stdin, archives) and opening them."""

import glob
import gzip
import io
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from opora.layers.errors import InputError
from opora.queries.logs.columns import Columns
from opora.queries.logs.settings import LogSettings

STDIN = "-"
GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
# Below this size no ratio is suspicious: a few identical rows compress very well.
HARMLESS_BYTES = 2**19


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
        if isinstance(getattr(self.stream, "raw", None), io.FileIO) and self.stream.seekable():
            yield self.stream
            return
        with TemporaryFile(dir=self.scratch) as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


def find_files(sources: Sequence[str]) -> list[LogFile]:
    """The files that the sources name, in order, each once."""
    found: dict[str, LogFile] = {}
    for source in sources:
        if source == STDIN:
            found[STDIN] = LogFile("stdin", _open_stdin, named=True)
            continue
        for path, named in _paths(source):
            file = LogFile(_printable(str(path)), partial(_open_path, path), named)
            found.setdefault(os.path.realpath(path), file)
    return list(found.values())


def _open_path(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_stdin() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("nothing is piped in", "Pipe a log in, or name its file.", "stdin")
    return sys.stdin.buffer


def _paths(source: str) -> list[tuple[Path, bool]]:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib raises on an unknown ~name)
    if source and os.path.exists(path):  # noqa: PTH110 (pathlib raises on an overlong name)
        if not path.is_dir():
            return [(path, True)]
        matches, problem = [path], "the folder holds no files"
    else:
        matches = [Path(match) for match in glob.glob(str(path), recursive=True) if source]  # noqa: PTH207
        problem = "no file matches" if glob.has_magic(source) else "no such file or folder"
    files = [file for match in matches for file in _files_under(match)]
    if not files:
        raise InputError(problem, "Give a log file, a folder, a glob, or - for stdin.", source)
    return [(file, False) for file in sorted(files, key=lambda file: _natural(file.as_posix()))]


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


def check_archive(archive: zipfile.ZipFile, log: OpenLog) -> None:
    """Refuse a bomb by its directory: zipfile never unpacks more than a member declares."""
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise InputError("the archive has a password", "Unpack it first.", log.name)
    unpacked = sum(member.file_size for member in members)
    _check_expansion(
        sum(member.compress_size for member in members), unpacked, log.name, log.settings
    )


def _check_expansion(packed: int, unpacked: int, name: str, settings: LogSettings) -> None:
    if unpacked > max(HARMLESS_BYTES, packed * settings.max_expansion):
        raise InputError(
            f"unpacks to over {settings.max_expansion} times its size, as no real log does",
            "If it is one, unpack it first, or raise max_expansion under [log] in the settings.",
            name,
        )


class _Replayed(io.RawIOBase):
    """A stream whose first bytes were read to recognise it: a pipe cannot be rewound."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self.bytes_read += len(data)
        return len(data)


class Gunzipped(io.RawIOBase):
    """Decompresses as far as the data goes, and refuses a bomb."""

    def __init__(self, head: bytes, packed: IO[bytes], name: str, settings: LogSettings) -> None:
        # Most bombs show in their first bytes, before millions of their rows have been read.
        probe = zlib.decompressobj(wbits=31)
        unpacked = len(probe.decompress(head))
        _check_expansion(len(head) - len(probe.unused_data), unpacked, name, settings)
        self._packed = _Replayed(b"", packed)
        self._gzip = gzip.GzipFile(fileobj=self._packed)
        self._name, self._settings = name, settings
        self.cut_short = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = b"" if self.cut_short else self._gzip.read1(len(buffer))
        except EOFError:
            # A log that is still being written ends like this; its rows so far are sound.
            self.cut_short, data = True, b""
        _check_expansion(self._packed.bytes_read, self._gzip.tell(), self._name, self._settings)
        buffer[: len(data)] = data
        return len(data)


def peek(stream: IO[bytes], size: int) -> tuple[bytes, IO[bytes]]:
    """A stream's first bytes, and a stream that still begins with them."""
    head = stream.read(size)
    if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    return head, io.BufferedReader(_Replayed(head, stream))
