"""Markdown and Mermaid in which a repository's text stays text."""

import re
from collections.abc import Iterable, Sequence

from opora.queries.answers.markdown import backticks_around, span

MAX_LISTED = 5
MAX_LABEL_CHARS = 60

# An underscore within a word is not emphasis, and reads better left alone.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]#~!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )")
# Mermaid also reads Markdown in a label: emphasis, addresses and list markers.
_MERMAID_SPECIAL = re.compile(r"[^\w .,/():=?-]|(?<![^\W_])_|:(?=//)|^[\d-]")
_CODE_SPAN = re.compile(r"(?::[\w:]+:)?`+~?([^`]+)`+")
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f]+")


def _on_one_line(value: str) -> str:
    return _CONTROL.sub(" ", value)


def text(value: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _on_one_line(value))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def prose(docstring: str) -> str:
    """A docstring's first paragraph. Of its markup, only code spans are kept."""
    paragraph = re.split(r"\n\s*\n", docstring.strip(), maxsplit=1)[0]
    parts = _CODE_SPAN.split(paragraph)
    return "".join(code(part) if place % 2 else text(part) for place, part in enumerate(parts))


def code(value: str) -> str:
    value = _on_one_line(value).strip()
    ticks = backticks_around(value, at_least=1)
    padding = " " if "`" in value or not value else ""
    return f"{ticks}{padding}{value}{padding}{ticks}"


def code_block(value: str, language: str = "") -> str:
    ticks = backticks_around(value, at_least=3)
    return f"{ticks}{language}\n{value}\n{ticks}"


def citation(path: str, line: int, end_line: int = 0) -> str:
    return code(span(path, line, end_line))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Cells hold Markdown. A bar would end one, even inside code."""
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([str(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def listed(items: Sequence[str], limit: int = MAX_LISTED) -> str:
    more = f", and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def page(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def mermaid_label(value: str) -> str:
    value = _on_one_line(value)
    value = value if len(value) <= MAX_LABEL_CHARS else f"{value[: MAX_LABEL_CHARS - 3]}..."
    return '"' + (_MERMAID_SPECIAL.sub(lambda match: f"#{ord(match[0])};", value) or " ") + '"'
