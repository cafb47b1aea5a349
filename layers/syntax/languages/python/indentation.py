"""The grammar keeps indentation levels in a fixed buffer, and past 500 it crashes the process."""

import re

# Python itself refuses more than 100.
MAX_LEVELS = 200

_INDENT = re.compile(r"\n([ \t\f]+)")
_INDENTED_LINE = re.compile(r"\n([ \t\f]+)[^\n]*")


def within_the_indent_limit(text: str) -> str:
    """Turn each line that is indented too deeply into a syntax error, as Python does."""
    if "\t" not in text and "\f" not in text and " " * MAX_LEVELS not in text:
        return text
    indents = set(_INDENT.findall(text))
    if len(indents) <= MAX_LEVELS:
        return text
    allowed = set(sorted(indents, key=lambda indent: (len(indent), indent))[:MAX_LEVELS])
    return _INDENTED_LINE.sub(lambda line: line[0] if line[1] in allowed else "\n?", text)
