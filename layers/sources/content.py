"""Reading one scanned file: its text, safe to store, or the reason why there is none."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from opora.layers.core.masking import mask_secrets
from opora.layers.sources import file_kinds, reasons
from opora.layers.sources.decoding import decode
from opora.layers.sources.pages import HTML_SUFFIXES
from opora.layers.sources.scan import Entry
from opora.layers.sources.settings import IndexSettings
from opora.layers.syntax.languages.notebook.cells import cell_text

# Since the scan, a file may have given way to a link, or to a pipe that never ends.
_OPEN_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class Content(NamedTuple):
    """No text means skipped. Text with a reason is kept, though seldom parsed."""

    text: str | None
    reason: str | None

    @property
    def may_be_parsed(self) -> bool:
        # Hand-written code calls a generated API client by name, so its symbols are needed.
        is_client = self.reason == reasons.GENERATED and file_kinds.is_api_client(self.text or "")
        return self.text is not None and (self.reason is None or is_client)


def read_text(root: Path, entry: Entry, settings: IndexSettings) -> Content:
    """Decoded, with line feeds for line ends, and with secrets masked on their own lines."""
    if entry.skip_reason:
        return Content(None, entry.skip_reason)
    data = _bytes_or_reason(f"{root}/{entry.path}", settings.max_file_bytes)
    if isinstance(data, str):
        return Content(None, data)
    name = entry.path.rpartition("/")[2].lower()
    text = _word_text(data) if name.endswith(".docx") else decode(data)
    if text is None:
        return Content(None, reasons.BINARY)
    if (readable := _readable_part(entry.path, text)) is not None:
        text, size = readable, len(readable)
    elif reason := file_kinds.skipped_by_content(name, text):
        return Content(None, reason)
    else:
        size = len(data)
    reason = file_kinds.left_unparsed(name, text)
    if size > settings.max_parse_bytes:
        is_parsable = Content(text, reason).may_be_parsed
        reason = reasons.TOO_LARGE_TO_PARSE if is_parsable else reason
    return Content(mask_secrets(text), reason)


def _word_text(data: bytes) -> str | None:
    from opora.layers.sources.pages.word import word_text

    return word_text(data)


def _readable_part(path: str, text: str) -> str | None:
    """Of a file whose bulk is markup or output, which is neither searched nor parsed."""
    if path.lower().endswith(HTML_SUFFIXES):
        from opora.layers.sources.pages.html import page_text

        return page_text(path, text)
    if path.lower().endswith(".ipynb") and text.lstrip().startswith("{"):
        return cell_text(text)
    return text if path.lower().endswith(".docx") else None


def read_ahead(root: Path, entries: Iterable[Entry]) -> None:
    """Have the system fetch these from the disk while the first of them are being parsed."""
    if sys.platform == "linux":
        for path in (entry.path for entry in entries if not entry.skip_reason):
            with suppress(OSError):
                descriptor = os.open(f"{root}/{path}", _OPEN_FLAGS)
                try:
                    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_WILLNEED)
                finally:
                    os.close(descriptor)


def _bytes_or_reason(path: str, max_bytes: int) -> bytes | str:
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
    except OSError as error:
        return reasons.SYMLINK if error.errno == errno.ELOOP else reasons.of_failure(error)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return reasons.SPECIAL_FILE
        if status.st_size > max_bytes:
            return reasons.TOO_LARGE
        with os.fdopen(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    except OSError as error:
        return reasons.of_failure(error)
    finally:
        os.close(descriptor)
