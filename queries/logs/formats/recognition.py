"""Which text format a file's first lines are in. The suffix only breaks ties."""

import re

from opora.queries.logs.columns import NotALogError
from opora.queries.logs.files import OpenLog
from opora.queries.logs.formats.delimited import DELIMITERS, Header, locate_header, split_head
from opora.queries.logs.formats.plain_lines import why_not_data
from opora.queries.logs.settings import LogFormat
from opora.queries.logs.values import embedded

LINE_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (*LINE_SUFFIXES, ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".parquet", ".pq")
PLAIN_SUFFIXES = (".txt", ".log", "")
SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, *PLAIN_SUFFIXES, ".zip")

_MARKUP_OR_SERVER_LOG = re.compile(r"\s*<[?!\w].*>\s*$|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_JSON_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([\[\]{"]|$))')


def text_format(head: list[str], log: OpenLog) -> LogFormat:
    lines = [line for line in head if not why_not_data(line)]
    if not lines:
        return "lines"
    suffix = log.file.path.suffix.lower()
    whole = list(filter(_is_record, lines))
    if _JSON_OPENING.match(lines[0]):
        return "jsonl" if _has_a_value_a_line(lines, suffix) else "json"
    if len(whole) * 2 >= len(lines) or (whole and suffix in JSON_SUFFIXES):
        return "jsonl"
    header = locate_header(head, log)
    if header and len(header.names) > 1 and _heads_a_table(header, head):
        return "csv"
    if suffix in JSON_SUFFIXES:
        return "jsonl"
    if suffix in TABLE_SUFFIXES or log.settings.delimiter or _is_unknown_table(lines):
        return "csv"
    if suffix not in PLAIN_SUFFIXES or _MARKUP_OR_SERVER_LOG.match(lines[0]):
        next_step = "If it has one question a line, say so with --log-format lines."
        raise NotALogError("not a format that a log comes in", next_step, log.name)
    return "lines"


def _has_a_value_a_line(lines: list[str], suffix: str) -> bool:
    first, *rest = (line.strip() for line in lines)
    if not first.startswith("{") or first == "{":
        return False
    if not rest:
        return suffix in LINE_SUFFIXES
    return _is_record(first) or (not first.endswith("[") and any(map(_is_record, lines[1:])))


def _is_record(line: str) -> bool:
    return line.startswith("{") and isinstance(embedded(line), dict)


def _heads_a_table(header: Header, head: list[str]) -> bool:
    """Whether the rows below agree: "rename id, query, user" may be just a question."""
    if not re.search(rf"{re.escape(header.delimiter)} ", head[header.line - 1]):
        return True
    below = [cells for cells in split_head(head[header.line :], header.delimiter) if cells]
    return sum(len(cells) == len(header.names) for cells in below) * 2 > len(below)


def _is_unknown_table(lines: list[str]) -> bool:
    """Whether most lines split alike. In prose, a comma has a space after it."""
    for delimiter in DELIMITERS:
        tight = [line for line in lines if re.search(rf"{re.escape(delimiter)}\S", line)]
        widths = [len(cells) for cells in split_head(tight, delimiter)]
        alike = max(map(widths.count, widths), default=0)
        if alike >= max(2, len(split_head(lines, delimiter)) * 0.7):
            return True
    return False
