"""Takes pasted Python, JavaScript and Java tracebacks out of a question."""

import re
from typing import NamedTuple

from opora.queries.contracts.routing import Frame
from opora.queries.routing.shapes import as_name, tidy_path

MAX_FRAMES = 8
MAX_ERROR_CHARS = 300

_PYTHON = re.compile(
    r"""File ["'](?P<path>[^"'\n]{1,400})["'], line (?P<line>\d{1,9})"""
    r"(?:, in (?P<function>[\w.<>]{1,200}))?"
)
_PYTEST = re.compile(r"^(?P<path>\S{1,400}\.py):(?P<line>\d{1,9}): in (?P<function>[\w<>]{1,200})")
_JAVA = re.compile(
    r"\bat (?:[\w.@]{1,80}/)?(?P<function>[\w$.<>]{1,400})"
    r"\((?P<path>\w{1,200}\.(?:java|kt|scala|groovy)):(?P<line>\d{1,9})\)"
)
_JAVASCRIPT = re.compile(
    r"\bat (?:(?:async |new )?(?P<function>[\w$.<>]{1,200}) (?:\[as \w{1,80}\] )?\()?"
    r"(?P<path>[^\s()]{1,400}):(?P<line>\d{1,9}):\d+\)?"
)
_ANY_FRAME = re.compile(r", line \d|\.py:\d+: in |:\d+\)|:\d+:\d")
_ERROR = re.compile(
    r"""(?:E +|Caused by: |Uncaught |Exception in thread "[^"]*" )?"""
    r"(?:\w+\.)*(?P<type>\w*(?:Error|Exception|Warning)|[A-Z][a-z]+[A-Z]\w+)"
    r"(?:$|: (?P<message>.*))"
)
_BOILERPLATE = (
    "Traceback (most",
    "During handling of",
    "The above exception",
    "... ",
    "at ",
    "[Prev",
)
_LIBRARY = re.compile(r"-packages[\\/]|node_modules|[\\/][Ll]ib[\\/]python|^node:|^internal/")
_JAVA_LIBRARIES = ("java.", "javax.", "jakarta.", "jdk.", "sun.", "kotlin.", "org.springframework.")


class Traceback(NamedTuple):
    frames: tuple[Frame, ...] = ()  # likeliest first
    error: str | None = None
    message: str | None = None


def split_traceback(text: str) -> tuple[str, Traceback]:
    """What the user wrote around a traceback, and what the traceback says."""
    if not _ANY_FRAME.search(text):
        return text, Traceback()
    prose: list[str] = []
    calls: list[re.Match[str]] = []
    error = None
    for line in text.splitlines():
        if found := _find_calls(line):
            calls += found
            prose.append(f"{line[: found[0].start()]} {line[found[-1].end() :]}")
        elif raised := _ERROR.match(line.strip()[:MAX_ERROR_CHARS]):
            error = raised
        elif not (line.lstrip().startswith(_BOILERPLATE) or (calls and line[:1].isspace())):
            prose.append(line)
    if not calls:
        return text, Traceback()
    raised_as = (error["type"], error["message"]) if error else (None, None)
    return "\n".join(prose), Traceback(_likeliest_first(calls), *raised_as)


def _find_calls(line: str) -> list[re.Match[str]]:
    for pattern in (_PYTHON, _PYTEST, _JAVA, _JAVASCRIPT):
        if found := list(pattern.finditer(line)):
            return found
    return []


def _likeliest_first(calls: list[re.Match[str]]) -> tuple[Frame, ...]:
    """The project's own code before libraries, and within each the innermost call first."""
    innermost_first = calls[::-1] if calls[0].re in (_PYTHON, _PYTEST) else calls
    in_files = [call for call in innermost_first if not call["path"].startswith("<")]
    distinct = {call[0]: call for call in sorted(in_files, key=_is_in_library)}
    return tuple(map(_frame, list(distinct.values())[:MAX_FRAMES]))


def _is_in_library(call: re.Match[str]) -> bool:
    in_java_library = call.re is _JAVA and call["function"].startswith(_JAVA_LIBRARIES)
    return in_java_library or bool(_LIBRARY.search(call["path"]))


def _frame(call: re.Match[str]) -> Frame:
    *owners, function = (call["function"] or "").split(".")
    path = tidy_path(call["path"])
    if call.re is _JAVA:
        path = "/".join([*owners[:-1], path])  # The package says which folder the file is in.
    name = None if "$" in function else as_name(function)
    return Frame(path=path, line=int(call["line"]) or None, function=name)
