"""A commit's files, written out as a folder that never changes afterwards.

Blobs are copied as git stores them. A real checkout would run the filters that the repository's
attributes name, and could change under a process that is still reading another ref.
"""

import errno
import json
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from opora.layers.core.workspace import delete
from opora.layers.sources import reasons
from opora.layers.sources.file_kinds import MAX_FOLDER_DEPTH
from opora.layers.sources.git import SUBMODULE_MODE, SYMLINK_MODE, Git, GitError

# Long enough for any index that is still reading an older export to finish.
KEEP_UNUSED_S = 6 * 3600

_FILES = "files"
_LISTING = "opora-export.json"
_COPY_BYTES = 1 << 20


class Listing(NamedTuple):
    blobs: dict[str, str]  # the blob id of each file written
    left_out: dict[str, str]  # the reason for each path that was not
    sizes: dict[str, int]  # of each file written, by which a damaged one is noticed


def export_tree(git: Git, tree_id: str, exports: Path) -> Path:
    """The folder that holds a tree's files. The caller holds the lock on `exports`."""
    exports.mkdir(exist_ok=True)
    export, unfinished = exports / tree_id, exports / "unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    others = sorted(set(exports.iterdir()) - {export}, key=lambda other: other.stat().st_mtime)
    if not _is_whole(export):
        delete(export)
        listing = _write_tree(git, tree_id, unfinished / _FILES, others[-1] if others else None)
        (unfinished / _LISTING).write_text(json.dumps(listing))
        unfinished.rename(export)
    os.utime(export)
    for other in others:
        if time.time() - other.stat().st_mtime > KEEP_UNUSED_S:
            # Renamed first, so that a kill cannot leave half a tree under a finished name.
            shutil.rmtree(other.rename(unfinished))
    return export / _FILES


def read_listing(root: Path) -> Listing | None:
    """What an exported folder holds; None for any other folder."""
    listing = root.parent / _LISTING
    if root.name != _FILES or not listing.is_file():
        return None
    try:
        return Listing(*json.loads(listing.read_bytes()))
    except (TypeError, ValueError):
        return None


def _is_whole(export: Path) -> bool:
    listing = read_listing(export / _FILES)
    return listing is not None and all(
        _size(f"{export}/{_FILES}/{path}") == size for path, size in listing.sizes.items()
    )


def _size(file: str) -> int | None:
    try:
        return os.lstat(file).st_size
    except OSError:
        return None


def _write_tree(git: Git, tree_id: str, root: Path, previous: Path | None) -> Listing:
    root.mkdir(parents=True)
    listing = _list_tree(git, tree_id)
    earlier = previous and read_listing(previous / _FILES)
    made = {""}
    missing = {}
    for path, blob in list(listing.blobs.items()):
        try:
            _make_folders(root, path, made)
            twin = f"{previous}/{_FILES}/{path}"
            unchanged = earlier and earlier.blobs.get(path) == blob
            is_sound = earlier and unchanged and _size(twin) == earlier.sizes[path]
            if not (is_sound and _link(twin, f"{root}/{path}")):
                (root / path).touch(exist_ok=False)
                missing[path] = blob
        except OSError as error:
            # Git allows names that this file system may not: too long, or alike but for case.
            if error.errno not in (errno.ENAMETOOLONG, errno.EEXIST, errno.EILSEQ, errno.ENOTDIR):
                raise
            del listing.blobs[path]
            listing.left_out[path] = reasons.UNREADABLE
    _write_blobs(git, missing, root)
    listing.sizes.update({path: (root / path).stat().st_size for path in listing.blobs})
    return listing


def _list_tree(git: Git, tree_id: str) -> Listing:
    listing = Listing({}, {}, {})
    for (mode, _, blob), path in git.records("ls-tree", "-rz", "--full-tree", tree_id):
        parts = path.split("/")
        if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
            listing.left_out[path] = reasons.UNREADABLE
        elif len(parts) > MAX_FOLDER_DEPTH + 1:
            listing.left_out["/".join(parts[: MAX_FOLDER_DEPTH + 1])] = reasons.TOO_DEEP
        elif mode == SUBMODULE_MODE:
            listing.left_out[path] = reasons.SUBMODULE
        elif mode == SYMLINK_MODE:
            listing.left_out[path] = reasons.SYMLINK
        else:
            listing.blobs[path] = blob
    return listing


def _make_folders(root: Path, path: str, made: set[str]) -> None:
    folder = path.rpartition("/")[0]
    if folder not in made:
        (root / folder).mkdir(parents=True, exist_ok=True)
        made.add(folder)


def _link(existing: str, new: str) -> bool:
    """Share a file with the previous export, where the file system allows it."""
    with suppress(OSError):
        os.link(existing, new)
        return True
    return False


def _write_blobs(git: Git, blobs: dict[str, str], root: Path) -> None:
    # The requests come from a file, so neither side can block on the other's full pipe.
    with tempfile.TemporaryFile(dir=root.parent) as requests:
        requests.write("".join(f"{blob}\n" for blob in blobs.values()).encode())
        requests.seek(0)
        with git.start("cat-file", "--batch", "--buffer", stdin=requests) as process:
            assert process.stdout is not None
            for path in blobs:
                if not _copy_blob(process.stdout, root / path):
                    raise GitError(
                        f"git does not have the content of {path!r}.",
                        "If this is a partial clone, index its URL instead.",
                        git.git_dir,
                    )


def _copy_blob(replies: IO[bytes], target: Path) -> bool:
    header = replies.readline().split()
    if len(header) != 3:
        return False
    remaining = int(header[2])
    with target.open("wb") as file:
        while remaining and (block := replies.read(min(remaining, _COPY_BYTES))):
            remaining -= file.write(block)
    return replies.read(1) == b"\n"
