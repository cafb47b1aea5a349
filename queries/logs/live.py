"""Questions that are asked live: tidied as a log's are when it is read, and appended to one."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from opora.layers.core.errors import InputError
from opora.layers.core.masking import mask_secrets

log = logging.getLogger(__name__)

# Colour codes, controls other than tab and newline, and zero-width spaces. Both suit Polars too.
INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff]"
HARD_SPACES = "[\u00a0\u202f]"


def as_typed(text: str | None) -> str | None:
    """
    >>> as_typed(" \\x1b[1mopen\\x1b[0m\\u00a0app.py\\r\\n")
    'open app.py'
    """
    if not text:
        return None
    text = re.sub(r"\r\n?", "\n", str(text).encode(errors="replace").decode())
    text = re.sub(HARD_SPACES, " ", re.sub(INVISIBLE, "", text))
    return mask_secrets(unicodedata.normalize("NFC", text).strip()) or None


class LiveLog:
    """A JSONL log that `replay` reads. Opened for each row, so that it can be rotated."""

    def __init__(self, file: Path) -> None:
        self._file = file.expanduser().absolute()
        try:
            with self._file.open("a+b") as opened:
                start = os.pread(opened.fileno(), 1, 0)
        except OSError as error:
            raise InputError(str(error.strerror), "Name another log.", where=file) from None
        if start not in (b"", b"{"):
            raise InputError("this file is not a JSONL log", "Name another, or a new one.", file)

    def append(self, fields: Mapping[str, str | None]) -> None:
        row = {"id": os.urandom(8).hex()} | {name: value for name, value in fields.items() if value}
        line = json.dumps(row, ensure_ascii=False)
        try:
            # One unbuffered write, so that rows from several threads or processes never mix.
            with self._file.open("a+b", buffering=0) as file:
                size = file.tell()
                is_torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
                file.write((b"\n" if is_torn else b"") + line.encode() + b"\n")
        except OSError as error:
            # The asker has a good answer, and should not lose it to a full disk.
            log.warning("%s: a question was not logged: %s.", self._file, error.strerror)
