"""Writes the pages into a folder that may hold the user's own files."""

from collections.abc import Mapping
from pathlib import Path

from opora.layers.core.errors import InputError, OporaError
from opora.layers.core.ids import digest
from opora.layers.core.workspace import written_whole
from opora.queries.analytics.reference.addresses import MODULES_FOLDER

# A page ends with a digest of its name and text, so one that was edited or copied is the user's.
SEAL = "\n<!-- Written by opora docs: {} -->\n"


def write_pages(pages: Mapping[str, str], folder: Path) -> None:
    """Replace an earlier reference. If anything else is in the way, nothing is written."""
    modules = folder / MODULES_FOLDER
    try:
        _check_room(pages, folder)
        earlier = [f"{MODULES_FOLDER}/{file.name}" for file in modules.glob("*.md")]
        for name in earlier:
            if name not in pages and _is_ours(folder, name):
                (folder / name).unlink()
        modules.mkdir(parents=True, exist_ok=True)
        for name, text in pages.items():
            # Half a page would have no seal, and would stop the next run.
            with written_whole(folder / name) as draft:
                draft.write_text(_sealed(name, text), "utf-8", newline="\n")
    except OSError as error:
        raise OporaError(
            f"the reference could not be written: {error.strerror}",
            "Name a folder that you can write to with --out.",
            where=error.filename or folder,
        ) from error


def _check_room(pages: Mapping[str, str], folder: Path) -> None:
    modules = folder / MODULES_FOLDER
    in_the_way = [p for p in (*folder.parents, folder, modules) if p.exists() and not p.is_dir()]
    in_the_way += [modules] if modules.is_symlink() else []
    for name in pages:
        path = folder / name
        if (path.exists() or path.is_symlink()) and not _is_ours(folder, name):
            in_the_way.append(path)
    if in_the_way:
        others = f" (and so are {len(in_the_way) - 1} more)" if len(in_the_way) > 1 else ""
        raise InputError(
            f"this is in the way{others}: opora did not write it, or it was edited since",
            "Move it, or name another folder with --out. Nothing was written.",
            where=in_the_way[0],
        )


def _sealed(name: str, text: str) -> str:
    return text + SEAL.format(digest(name, text))


def _is_ours(folder: Path, name: str) -> bool:
    path = folder / name
    if path.is_symlink() or not path.is_file():
        return False
    # Read as text, so that a checkout which changed the line ends does not count as an edit.
    content = path.read_text("utf-8", errors="replace")
    return content == _sealed(name, content.rpartition(SEAL.partition("{}")[0])[0])
