"""Conditional compilation. The grammar reads only the first branch of an `#if`."""

import re
from itertools import pairwise

_DIRECTIVE = re.compile(r"[ \t\ufeff]*#[ \t]*(if|elif|else|endif)\b")
_NOT_CODE = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'\\?.'|(?m:^[ \t]*#.*)""")
# Enough to reach back over a doc comment to the code before it.
_LINES_BEFORE = 40


def with_all_branches(text: str) -> str:
    """Blanks the directives. Branches of whole statements or members all stay; else the first."""
    if "#else" not in text and "#elif" not in text:
        return text
    lines = text.split("\n")
    open_groups: list[list[int]] = []
    for number, line in enumerate(lines):
        if directive := _DIRECTIVE.match(line):
            if directive[1] == "if":
                open_groups.append([number])
            elif open_groups:
                open_groups[-1].append(number)
                if directive[1] == "endif":
                    _flatten(lines, open_groups.pop())
    return "\n".join(lines)


def _flatten(lines: list[str], directives: list[int]) -> None:
    first, last = directives[0], directives[-1]
    spans = pairwise(directives)
    before = _code(lines[max(0, first - _LINES_BEFORE) : first])
    are_whole = before[-1:] in ";{}" and all(_is_whole(lines[a + 1 : b]) for a, b in spans)
    for number in directives if are_whole else (first, *range(directives[1], last + 1)):
        lines[number] = ""


def _is_whole(lines: list[str]) -> bool:
    code = _code(lines)
    return code[-1:] in ";}" and all(code.count(a) == code.count(b) for a, b in ("{}", "()"))


def _code(lines: list[str]) -> str:
    return _NOT_CODE.sub("", "\n".join(lines)).strip()
