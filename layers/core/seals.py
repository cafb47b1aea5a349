"""Checksums for the work folder, where anything may be deleted, cut short or overwritten.

A small file carries its own. A folder has a seal that lists its files' checksums; a file is read
again to check it only if it was touched since, or the machine was restarted, as after a power cut.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from opora.layers.core.errors import OporaError
from opora.layers.core.workspace import delete, written_whole

T = TypeVar("T")

SEAL = ".seal"
_CHECKSUM_BYTES = 4
_READ_BYTES = 1 << 20


class DamagedError(OporaError):
    """Something that a build relies on is gone from the work folder. Building anew mends it."""


class _Sealed(msgspec.Struct, array_like=True):
    checksum: int
    stamp: str


def write_checked(file: Path, content: bytes) -> None:
    with written_whole(file) as draft:
        draft.write_bytes(_checksum_of(content) + content)


def read_checked(file: Path) -> bytes | None:
    """None if the file is missing or damaged."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    content = stored[_CHECKSUM_BYTES:]
    return content if content and _checksum_of(content) == stored[:_CHECKSUM_BYTES] else None


def save(file: Path, value: object) -> None:
    write_checked(file, msgspec.msgpack.encode(value))


def load(file: Path, kind: type[T]) -> T | None:
    """What `save` wrote. None if it is missing or damaged, or another release wrote it."""
    try:
        return msgspec.msgpack.decode(read_checked(file) or b"", type=kind)
    except msgspec.DecodeError:
        return None


@contextmanager
def sealed_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill with files. It is then sealed, and replaces a damaged `target`."""
    with written_whole(target) as draft:
        draft.mkdir()
        yield draft
        save(draft / SEAL, {f.name: _Sealed(_checksum(f), _stamp(f)) for f in draft.iterdir()})
        if target.exists() and not is_whole(target):
            delete(target)


def is_whole(folder: Path) -> bool:
    """Whether the folder holds what it was sealed with."""
    seal = load(folder / SEAL, dict[str, _Sealed])
    if seal is None:
        return False
    try:
        touched = {
            name: s for name in seal if (s := _stamp(f"{folder}/{name}")) != seal[name].stamp
        }
        if any(_checksum(folder / name) != seal[name].checksum for name in touched):
            return False
    except OSError:
        return False
    if touched:
        for name, stamp in touched.items():
            seal[name].stamp = stamp
        with suppress(OSError):  # a read-only copy is checked each time
            save(folder / SEAL, seal)
    return True


def _checksum_of(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES, "little")


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb", buffering=0) as content:
        while block := content.read(_READ_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _stamp(file: Path | str) -> str:
    status = os.stat(file)  # noqa: PTH116 (making a Path would take longer than this does)
    return f"{status.st_size}:{status.st_ctime_ns}:{_boot_id()}"


@cache
def _boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text()[:8]
    except OSError:
        return ""
