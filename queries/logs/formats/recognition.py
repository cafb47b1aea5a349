"""Which text format a file's first lines are in. The suffix only breaks ties."""

import re

from opora.queries.logs.columns import NotALogError
from opora.queries.logs.files import OpenLog
from opora.queries.logs.formats.delimited import DELIMITERS, locate_header, split_head
from opora.queries.logs.formats.plain_lines import why_not_data
from opora.queries.logs.settings import LogFormat
from opora.queries.logs.values import embedded

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".parquet", ".pq")
PLAIN_SUFFIXES = (".txt", ".log", "")
SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, *PLAIN_SUFFIXES, ".zip")

_JSON_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([\[\]{"]|$))')


def text_format(head: list[str], log: OpenLog) -> LogFormat:
    lines = [line for line in head if not why_not_data(line)]
    if not lines:
        return "lines"
    suffix = log.file.path.suffix.lower()
    whole = [line for line in lines if line.startswith("{") and _is_record(line)]
    if _JSON_OPENING.match(lines[0]):
        has_rows = lines[0].lstrip().startswith("{") and len(lines) > 1 and lines[0].strip() != "{"
        return "jsonl" if has_rows and (whole or lines[1].lstrip().startswith("{")) else "json"
    if len(whole) * 2 >= len(lines) or (whole and suffix in JSON_SUFFIXES):
        return "jsonl"
    header = locate_header(head, log)
    if header and len(header.names) > 1 and _is_table(lines, header.delimiter, header.names):
        return "csv"
    if suffix in JSON_SUFFIXES:
        return "jsonl"
    if suffix in TABLE_SUFFIXES or log.settings.delimiter or _is_unknown_table(lines):
        return "csv"
    if suffix not in PLAIN_SUFFIXES or re.match(r"\s*<[?!\w]+.*>\s*$", lines[0]):
        next_step = "If it has one question a line, say so with --log-format lines."
        raise NotALogError("not a format that a log comes in", next_step, log.name)
    return "lines"


def _is_record(line: str) -> bool:
    return isinstance(embedded(line), dict)


def _is_table(lines: list[str], delimiter: str, names: list[str]) -> bool:
    """Whether the rows bear a header out: "rename id, query and user" alone does not."""
    widths = [len(cells) for cells in split_head(lines, delimiter)]
    return widths.count(len(names)) >= min(len(widths), 2)


def _is_unknown_table(lines: list[str]) -> bool:
    """Whether most lines split alike. In prose, a comma has a space after it."""
    for delimiter in DELIMITERS:
        tight = [line for line in lines if re.search(rf"{re.escape(delimiter)}\S", line)]
        widths = [len(cells) for cells in split_head(tight, delimiter)]
        alike = max(map(widths.count, widths), default=0)
        if alike >= max(2, len(split_head(lines, delimiter)) * 0.7):
            return True
    return False
