"""Recognising a file by its content, and handing it to the reader of its format."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from opora.layers.core.errors import InputError
from opora.queries.logs.batch import Batch, Reading, Unused, reject, skip
from opora.queries.logs.columns import Columns, NotALogError
from opora.queries.logs.decoding import decode, wide_encoding
from opora.queries.logs.files import LogFile, OpenLog, archive_members
from opora.queries.logs.formats.delimited import read_delimited
from opora.queries.logs.formats.json_document import read_json_document
from opora.queries.logs.formats.json_lines import read_json_lines
from opora.queries.logs.formats.parquet import read_parquet
from opora.queries.logs.formats.plain_lines import read_plain_lines
from opora.queries.logs.formats.recognition import SUFFIXES, text_format
from opora.queries.logs.formats.workbook import check_sheet_sizes, is_workbook, read_workbook
from opora.queries.logs.settings import LogSettings
from opora.queries.logs.unpacking import GZIP_MAGIC, ZIP_MAGIC, Gunzipped, check_archive, peek

HEAD_BYTES = 4096
HEAD_CHARS = 2**20
HEAD_LINES = 200
PARQUET_MAGIC = b"PAR1"
OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
OTHER_MAGIC = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
# What lies beside logs: notes, Spark's markers, and the rest of a Slack or ChatGPT export.
_NOT_A_LOG = re.compile(
    r"(?i)(readme|licen[cs]e|changelog|_success)\b.*|(users|org_users|channels|groups|dms|mpims"
    r"|integration_logs|canvases|lists|file_conversations|huddle_transcripts"
    r"|user|user_settings|shared_conversations|model_comparisons)\.json"
)

NamedReading = Iterator[tuple[str, Batch | Unused]]


def read_file(
    file: LogFile, settings: LogSettings, columns: Columns, scratch: Path, archived: bool = False
) -> NamedReading:
    """Everything in a file, each with the name of its source: the file, or a member of it."""
    is_known = file.path.suffix.lower() in SUFFIXES or settings.format
    if not file.named and (_NOT_A_LOG.fullmatch(file.path.name) or not is_known):
        yield file.name, skip(None, "not a log file")
        return
    with _plain_errors(file.name), file.open() as packed:
        head, stream = peek(packed, HEAD_BYTES)
        gunzipped = None
        if head.startswith(GZIP_MAGIC):
            gunzipped = Gunzipped(head, stream, file.name, settings)
            head, stream = peek(io.BufferedReader(gunzipped), HEAD_BYTES)
        log = OpenLog(file, stream, settings, columns, scratch)
        if head.startswith(ZIP_MAGIC):
            yield from _read_zip(log, archived)
        else:
            yield from _named(file, _read_content(log, head))
        if gunzipped and gunzipped.cut_short:
            yield file.name, reject(None, "the gzip file is cut short: its last rows are missing")


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
    ) as error:
        raise InputError(f"the file is damaged ({error})", "Export it again.", name) from None
    except UnicodeError as error:
        raise InputError(f"cannot be decoded ({error})", "Check --encoding.", name) from None
    except OSError as error:
        what = f"cannot be read ({error.strerror or error})"
        raise InputError(what, "Check the path and its permissions.", name) from None


def _named(file: LogFile, reading: Reading) -> NamedReading:
    try:
        for item in reading:
            yield file.name, item
    except NotALogError as error:
        if file.named:
            raise
        yield file.name, reject(None, f"{error.what}. {error.next_step}")


def _read_zip(log: OpenLog, archived: bool) -> NamedReading:
    with log.on_disk() as file, zipfile.ZipFile(file) as archive:
        check_archive(archive, log)
        if is_workbook(archive):
            check_sheet_sizes(archive, log)
            yield from _named(log.file, read_workbook(log, file))
        elif archived:
            yield log.name, reject(None, "an archive inside an archive; unpack the outer one")
        else:
            for member in archive_members(archive, log.name):
                yield from read_file(member, log.settings, log.columns, log.scratch, archived=True)


def _read_content(log: OpenLog, head: bytes) -> Reading:
    encoding = log.settings.encoding or wide_encoding(head)
    if not head:
        yield skip(None, "empty file")
    elif head.startswith(PARQUET_MAGIC):
        yield from read_parquet(log)
    elif head.startswith(OLD_EXCEL_MAGIC):
        with log.on_disk() as file:
            yield from read_workbook(log, file)
    elif head.startswith(OTHER_MAGIC) or (not encoding and _is_binary(head)):
        next_step = (
            "Give JSONL, JSON, CSV, TSV, Parquet, xlsx or plain text; gzip and ZIP are read."
        )
        raise NotALogError("not a format that a log comes in", next_step, log.name)
    else:
        yield from _read_text(log, decode(log.stream, encoding))


def _is_binary(head: bytes) -> bool:
    return len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head)) > max(len(head) // 20, 2)


def _read_text(log: OpenLog, chunks: Iterator[str]) -> Reading:
    start = ""
    for chunk in chunks:
        start += chunk
        if len(start) >= HEAD_CHARS:
            break
    head = start[:HEAD_CHARS].split("\n", HEAD_LINES)[:HEAD_LINES]
    text = chain([start], chunks)
    match log.settings.format or text_format(head, log):
        case "jsonl":
            yield from read_json_lines(log, text)
        case "json":
            yield from read_json_document(log, text)
        case "csv":
            yield from read_delimited(log, text, head)
        case "lines":
            yield from read_plain_lines(log, text)
        case binary:
            what = f"the content is text, not {binary}"
            raise NotALogError(what, "Leave --log-format out.", log.name)
