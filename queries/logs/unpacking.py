"""Looking into streams, gzip files and ZIP archives, none of which may expand without limit."""

import gzip
import io
import zipfile
import zlib
from typing import IO, Any

from opora.layers.core.errors import InputError
from opora.queries.logs.files import OpenLog, is_real_file
from opora.queries.logs.settings import LogSettings

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
# Below this size no ratio is suspicious: a few identical rows compress very well.
HARMLESS_BYTES = 2**19


def check_archive(archive: zipfile.ZipFile, log: OpenLog) -> None:
    """Refuse a bomb by its directory: zipfile never unpacks more than a member declares."""
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise InputError("the archive has a password", "Unpack it first.", log.name)
    unpacked = sum(member.file_size for member in members)
    packed = sum(member.compress_size for member in members)
    _check_expansion(packed, unpacked, log.name, log.settings)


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
    if is_real_file(stream):
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    return head, io.BufferedReader(_Replayed(head, stream))
