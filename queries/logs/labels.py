"""How labels are spelt, in a log or in a file of labels."""

import re
from typing import Any

from opora.queries.logs.columns import plain
from opora.queries.logs.values import as_text, embedded, first
from opora.queries.logs.vocabulary import vocabulary

_SEPARATOR = r"\s*[;,|\n]\s*"
_LINES = r"L?(\d{1,9})(?:\s*(?:[-–—]|\.\.)\s*L?(\d{1,9}))?"
_PATH_WITH_LINES = re.compile(rf"(.+?)[:#]{_LINES}")


def verdict_named(text: str) -> str | None:
    """`sufficient` or `insufficient`, if that is what the text means."""
    spelt = vocabulary().verdicts.items()
    return next((verdict for verdict, words in spelt if plain(text) in map(plain, words)), None)


def paths_named(text: str) -> list[str] | None:
    """From a JSON list, a Python list as pandas writes one, or a separated string.

    Each entry is `path`, `path:10` or `path:10-25`.
    """
    items: Any = embedded(text)
    if not isinstance(items, list):
        is_printed = text.startswith("['") and text.endswith("']")
        items = re.findall("'([^']*)'", text) if is_printed else re.split(_SEPARATOR, text)
    entries: list[str] = []
    for entry in filter(None, map(_entry_text, items)):
        before = _PATH_WITH_LINES.fullmatch(entries[-1]) if entries else None
        # "pay.py:10-25, 40-44" names two places in one file.
        is_more_lines = before and re.fullmatch(_LINES, entry)
        entries.append(
            _with_plain_lines(f"{before[1]}:{entry}" if before and is_more_lines else entry)
        )
    return entries or None


def _entry_text(item: Any) -> str:
    if isinstance(item, dict) and (path := first(item, "path", "file")):
        ends = first(item, "start_line", "start", "line"), first(item, "end_line", "end")
        lines = "-".join(filter(None, map(as_text, ends)))
        item = f"{path}:{lines}" if lines else path
    return (as_text(item) or "").strip().replace("\\", "/").removeprefix("./")


def _with_plain_lines(entry: str) -> str:
    if not (match := _PATH_WITH_LINES.fullmatch(entry)):
        return entry
    lines = sorted({int(match[2]), int(match[3] or match[2])})
    return f"{match[1]}:{'-'.join(map(str, lines))}"
