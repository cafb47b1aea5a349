"""Patterns in the syntax of .gitignore, matched as git matches them: one path at a time.

pathspec would be shorter, but it refuses lines that git accepts, lacks classes such as [[:digit:]],
and can backtrack without end on a pattern with many stars.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

_GLOB_TOKEN = re.compile(r"\\.|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]])*\]|.", re.DOTALL)
_CLASS_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NAMED_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_NEVER = "(?!)"


class _Rule(NamedTuple):
    regex: str
    negated: bool
    anchored: bool  # matched against the whole path, not only the last name


class Patterns:
    """The lines of one ignore file. The last line that matches a path decides."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules = [rule for rule in map(_parse, lines) if rule]
        self._any_name = _any_of(rule.regex for rule in self._rules if not rule.anchored)
        self._any_path = _any_of(rule.regex for rule in self._rules if rule.anchored)

    def __bool__(self) -> bool:
        return bool(self._rules)

    def verdict(self, path: str) -> bool | None:
        """True if listed, False if taken back with `!`, None if not mentioned.

        A folder's path ends in a slash. What lies inside a listed folder is the caller's affair.
        """
        name = path[path.rfind("/", 0, -1) + 1 :]
        if self._any_name.fullmatch(name) or self._any_path.fullmatch(path):
            for rule in reversed(self._rules):
                if re.fullmatch(rule.regex, path if rule.anchored else name):
                    return not rule.negated
        return None

    def covers(self, path: str) -> bool:
        """Whether a path is listed, going by the nearest of itself and its folders to be named."""
        while path:
            if (verdict := self.verdict(path)) is not None:
                return verdict
            path = path[: path.rfind("/", 0, -1) + 1]
        return False


def _any_of(regexes: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(regexes) or _NEVER)


def _parse(line: str) -> _Rule | None:
    pattern = line.rstrip(" ")
    if pattern.endswith("\\") and pattern != line:
        pattern += " "
    if pattern.startswith("#"):
        return None
    negated = pattern.startswith("!")
    pattern = pattern.removeprefix("!")
    ending = "/" if pattern.endswith("/") else "/?"
    pattern = pattern.removesuffix("/")
    if not pattern:
        return None
    *folders, name = _names(pattern.removeprefix("/"))
    # Between two `**`, the first place that fits will do; trying every other could take for ever.
    runs = [""]
    for folder in folders:
        if _is_any_depth(folder):
            runs.append("")
        else:
            runs[-1] += _name_regex(folder) + "/"
    regex = runs[0] + "".join(f"(?>(?:[^/]+/)*?{run})" for run in runs[1:-1])
    if len(runs) > 1:
        regex += "(?:[^/]+/)*" + runs[-1]
    regex += "(?:[^/]+/)*[^/]+" if _is_any_depth(name) else _name_regex(name)
    return _Rule(regex + ending, negated, anchored="/" in pattern)


def _names(pattern: str) -> list[str]:
    """Split at each slash that is not inside brackets."""
    names = [""]
    for token in _GLOB_TOKEN.findall(pattern):
        if token in ("/", r"\/"):
            names.append("")
        else:
            names[-1] += token
    return names


def _is_any_depth(name: str) -> bool:
    return len(name) > 1 and not name.strip("*")


def _name_regex(glob: str) -> str:
    runs = [""]
    for token in _GLOB_TOKEN.findall(glob):
        if token.startswith("*"):
            runs.append("")
        else:
            runs[-1] += _character_regex(token)
    if len(runs) == 1:
        return runs[0]
    first, *middle, last = runs
    start = first or "(?=[^/])"
    return start + "".join(f"(?>[^/]*?{run})" for run in middle) + "[^/]*" + last


def _character_regex(token: str) -> str:
    if token in ("[", "\\"):
        return _NEVER  # left open, which git takes for a pattern that matches nothing
    if token == "?":
        return "[^/]"
    if not token.startswith("["):
        return re.escape(token[-1])
    negated = token[1] in "!^"
    members = ""
    for name, low, high in _CLASS_MEMBER.findall(token[1 + negated : -1]):
        members += _NAMED_CLASSES.get(name, "") + re.escape(low)
        members += f"-{re.escape(high)}" if high > low else ""
    if negated:
        return f"[^/{members}]"
    return f"(?!/)[{members}]" if members else _NEVER
