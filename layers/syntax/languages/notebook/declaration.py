"""Notebooks, whose code cells are read as one Python module. The text comes from cells.py."""

import re
from dataclasses import replace
from itertools import accumulate

from msgspec import Struct
from tree_sitter import Node

from opora.layers.syntax.languages.notebook.cells import LINE_BREAK
from opora.layers.syntax.languages.python.declaration import PYTHON
from opora.layers.syntax.languages.python.indentation import within_the_indent_limit
from opora.layers.syntax.walker import Walker

# Python takes a form feed for a space. It marks the end of a line that the file does not have.
_ADDED_LINE_END = "\f\n"
_TIMED = re.compile(r"(?m)^([ \t]*)%(?:time|timeit|prun)[ \t]+(?=\w)")
# `%magic`, `!shell`, `name = !shell` and `name?`, with their continued lines.
_NOT_PYTHON = re.compile(
    r"(?m)^([ \t]*)(?:(?:\w[\w, ]*= *)?(?:%{1,2}[A-Za-z]|!(?!=))(?:.*\\\f?\n)*[^\f\n]*"
    r"|\?{1,2}[\w.]+|[\w.]+\?{1,2}(?=\f?$))"
)
_LINE_FIELDS = ("line", "start_line", "end_line")


def _as_python(text: str) -> str:
    text = _TIMED.sub(r"\1", text.replace("\f", " ").replace(LINE_BREAK, _ADDED_LINE_END))
    text = _NOT_PYTHON.sub(lambda found: f"{found[1]}pass{_line_ends(found[0])}", text)
    return within_the_indent_limit(text)


def _line_ends(text: str) -> str:
    return "".join(re.findall(r"\f?\n", text))


def _module(walker: Walker, node: Node) -> None:
    PYTHON.handlers["module"](walker, node)
    if _ADDED_LINE_END.encode() in walker.source:
        steps = (not line.endswith(b"\f") for line in walker.source.split(b"\n"))
        end_line = walker.scope.end_line
        _renumber(walker.scopes, [0, *accumulate(steps, initial=1)])
        walker.scope.end_line = end_line


def _renumber(facts: object, file_lines: list[int]) -> None:
    """Give every fact the line of the file in place of the line that was parsed."""
    pending, seen = [facts], set()
    while pending:
        item = pending.pop()
        if isinstance(item, list | dict):
            pending += item.values() if isinstance(item, dict) else item
        elif isinstance(item, Struct) and id(item) not in seen:
            seen.add(id(item))
            for name in item.__struct_fields__:
                value = getattr(item, name)
                if name in _LINE_FIELDS:
                    setattr(item, name, file_lines[value])
                elif name == "main_lines" and value:
                    setattr(item, name, tuple(file_lines[each] for each in value))
                else:
                    pending.append(value)


NOTEBOOK = replace(
    PYTHON,
    name="notebook",
    suffixes=(".ipynb",),
    interpreters=(),
    prepare=_as_python,
    handlers={**PYTHON.handlers, "module": _module},
    test_globs=(),
)
