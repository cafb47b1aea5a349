"""Plain text: one question a line."""

import re
from collections.abc import Iterable

import polars as pl

from opora.queries.logs.batch import EMPTY_ROW, Reading, Unused, batch_of, skip
from opora.queries.logs.files import OpenLog
from opora.queries.logs.lines import split_lines
from opora.queries.logs.vocabulary import vocabulary

# "#" needs its space: "#412 why does it fail" is a question.
_COMMENT = r"^\s*(#+(\s|$)|//|```\w*\s*$|[-=*_]{3,}\s*$)"
_TITLE_WORDS = 10


def why_not_data(line: str) -> str | None:
    if not line.strip(" \t\x00\x1a\xa0"):
        return EMPTY_ROW
    return "comment" if re.match(_COMMENT, line) else None


def read_plain_lines(log: OpenLog, text: Iterable[str]) -> Reading:
    at_top = True
    for block in split_lines(text, log.settings.max_row_chars):
        if isinstance(block, Unused):
            yield block
            continue
        rows = pl.DataFrame({"text": block.texts}).with_row_index("line", block.first)
        is_question = ~pl.col("text").str.contains(rf"{_COMMENT}|^\s*$")
        if at_top and (title := _title(block.texts, log)) is not None:
            is_question &= pl.col("line") != block.first + title
        at_top = False
        for line, passed in rows.filter(~is_question).iter_rows():
            yield skip(line, why_not_data(passed) or "title row", passed)
        lines, questions = rows.filter(is_question)
        yield batch_of(lines.to_list(), {"query": questions}, None, questions.__getitem__)


def _title(texts: list[str], log: OpenLog) -> int | None:
    """The index of the first line, if it names the list instead of belonging to it."""
    index = next((n for n, text in enumerate(texts) if not why_not_data(text)), None)
    if index is None:
        return None
    line, below = texts[index].strip(), "".join(texts[index + 1 : index + 2]).strip()
    words = re.findall(r"\w+", line.lower())
    speaks_of_a_log = len(words) <= _TITLE_WORDS and vocabulary().title_words.intersection(words)
    stands_apart = line.endswith(":") or (not below and index + 2 < len(texts))
    is_title = (
        log.columns.names_a_question([line])
        or re.fullmatch("[-=]{3,}", below)
        or (speaks_of_a_log and stands_apart and "?" not in line)
    )
    return index if is_title else None
