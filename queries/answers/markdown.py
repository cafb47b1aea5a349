"""The little Markdown that answers use, safe for any text that a repository holds."""

import re

from opora.queries.contracts.evidence import Evidence

# One line of a minified or generated file can be longer than a whole answer.
MAX_LINE_CHARS = 160
MAX_QUOTE_CHARS = 600

_BACKTICKS = re.compile(r"`+")
# Where a highlighter's name for a language is not the file's suffix.
_FENCE_NAMES = {"py": "python", "pyi": "python", "h": "c", "os": "bsl", "txt": "", "cfg": "ini"}


def location(item: Evidence) -> str:
    return span(item.path, item.start_line, item.end_line)


def span(path: str, first_line: int, last_line: int) -> str:
    return f"{path}:{first_line}-{last_line}" if last_line > first_line else f"{path}:{first_line}"


def cite(item: Evidence) -> str:
    place = code(span(item.path, item.start_line, true_end(item)))
    return f"{code(item.repo)} {place}" if item.repo else place


def true_end(item: Evidence) -> int:
    """The item's last line, counting any that retrieval cut from its text."""
    return item.end_line + item.omitted_lines


def code(text: str) -> str:
    """Inline code that no backtick or line break in the text can end."""
    if "\n" in text:
        text = " ".join(text.split())
    if "`" not in text:
        return f"`{text}`"
    ticks = backticks_around(text, at_least=2)
    return f"{ticks} {text} {ticks}"


def fence(text: str, path: str) -> str:
    """A code block that no fence inside the text can close."""
    ticks = backticks_around(text, at_least=3) if "```" in text else "```"
    suffix = path.rpartition(".")[2] if "." in path else ""
    name = _FENCE_NAMES.get(suffix, suffix) if suffix.isalnum() else ""
    return f"{ticks}{name}\n{text}\n{ticks}"


def quote(prose: str) -> str:
    return f"> {one_line(prose, MAX_QUOTE_CHARS)}"


def clip(text: str, max_chars: int = MAX_LINE_CHARS) -> str:
    return text if len(text) <= max_chars else text[: max_chars - 1].rstrip() + "…"


def one_line(prose: str, max_chars: int = 2 * MAX_LINE_CHARS) -> str:
    return clip(" ".join(prose.split()) if "\n" in prose else prose, max_chars)


def first_line(text: str) -> str:
    return clip(text.lstrip().partition("\n")[0].rstrip())


def first_sentence(prose: str) -> str:
    sentence, stop, _ = one_line(prose).partition(". ")
    return clip(sentence + stop[:1])


def backticks_around(text: str, at_least: int) -> str:
    """A run of backticks that is longer than any in the text."""
    return "`" * max([at_least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
