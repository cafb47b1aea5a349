"""Protocol Buffers: a service is an interface with methods, and a message a struct with fields.

No tree-sitter grammar for it is published as a wheel. Its statements all end in `;` or open a
block, which is enough to find what they define.
"""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from opora.layers.syntax.doc_comments import comment_text
from opora.layers.syntax.expressions import Expr, Name, Text
from opora.layers.syntax.facts import Parameter, Scope, Variable
from opora.layers.syntax.language import Files, Language, Namespace
from opora.layers.syntax.paths import nearest_first
from opora.layers.syntax.walker import MAX_DEPTH, MAX_SIGNATURE_CHARS, Walker

# The module's variable that holds the name after `package`.
PACKAGE = "package"

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))
    |"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[\w.]+|\S""",
    re.VERBOSE,
)
_KINDS = {"service": "interface", "message": "struct", "enum": "enum"}
_IGNORED = frozenset({"syntax", "edition", "option", "reserved", "extensions"})
_NOT_TYPES = re.compile(
    r"optional|required|repeated|stream|returns|map|group|double|float|bool|string|bytes"
    r"|(?:[su]?int|s?fixed)(?:32|64)|\W"
)


class _Statement(NamedTuple):
    words: list[str]  # without its options in brackets
    end: str  # one of ; { }
    text: str
    line: int
    end_line: int
    doc: str | None


def _statements(source: str) -> Iterator[_Statement]:
    words: list[str] = []
    comments: list[str] = []
    line = first_line = 1
    read = start = brackets = code_line = comment_line = 0
    for token in _TOKEN.finditer(source):
        word = token[0]
        line, read = line + source.count("\n", read, token.start()), token.start()
        if not words and line > comment_line + 1:
            comments = []  # a blank line separates them from what follows
        if token["comment"]:
            if not words and line > code_line:
                comments.append(word)
                comment_line = line + word.count("\n")
            continue
        if not words:
            start, first_line = token.start(), line
        code_line = line
        if word in "[]" or brackets:
            brackets = max(brackets + (word == "[") - (word == "]"), 0)
        elif word in ";{}":
            text = " ".join(source[start : token.start()].split())[:MAX_SIGNATURE_CHARS]
            doc = comment_text("\n".join(comments).encode())
            yield _Statement(words, word, text, first_line, line, doc)
            words, comments = [], []
        else:
            words.append(word)


def _scan(walker: Walker) -> None:
    _block(walker, _statements(walker.source.decode()), 0)


def _block(walker: Walker, statements: Iterator[_Statement], depth: int) -> int:
    """Reads up to the closing brace, and returns its line."""
    for each in statements:
        keyword, name = [*each.words, "", ""][:2]
        if each.end == "}" and depth:
            return each.end_line
        is_definition = (keyword in _KINDS and each.end == "{") or keyword == "rpc"
        if is_definition and name.isidentifier() and depth < MAX_DEPTH:
            _definition(walker, each, statements, depth)
        elif each.end == "{" and keyword == "oneof" and depth < MAX_DEPTH:
            _block(walker, statements, depth + 1)
        elif each.end == "{":
            _skip_block(statements)
        elif keyword not in _IGNORED:
            _simple(walker, each)
    if depth:
        walker.problem = "syntax error: a block is not closed"
    return walker.scopes[0].end_line


def _skip_block(statements: Iterator[_Statement]) -> None:
    depth = 1
    while depth and (each := next(statements, None)):
        depth += (each.end == "{") - (each.end == "}")


def _definition(
    walker: Walker, header: _Statement, statements: Iterator[_Statement], depth: int
) -> None:
    keyword, name, *rest = header.words
    kind, line = _KINDS.get(keyword, "method"), header.line
    scope = Scope(kind, name, walker.position, line, line, header.end_line, header.text, header.doc)
    if keyword == "rpc":
        request, reply = [*_types(rest, line), None, None][:2]
        scope.parameters, scope.annotation = [Parameter("request", request)], reply
    with walker.inside(scope):
        scope.reads += _types(rest, line)
        if header.end == "{":
            scope.end_line = _block(walker, statements, depth + 1)


def _simple(walker: Walker, statement: _Statement) -> None:
    words, line = statement.words, statement.line
    value: Expr = None
    if words[:1] == ["import"]:
        walker.bind_import("*", words[-1].strip("\"'"), None, line)
        return
    if words[:1] == [PACKAGE] and not walker.position:
        name, value = PACKAGE, Text(words[-1])
    elif "=" in words[1:] and walker.position:
        *declared, name = words[: words.index("=", 1)]
        walker.scope.reads += _types(declared, line)
    else:
        return
    walker.bind(name, value, line)
    walker.scope.variables.append(
        Variable(name, line, statement.end_line, statement.text, statement.doc)
    )


def _types(words: list[str], line: int) -> list[Name]:
    """By their last names, which `import` brings in whatever their packages are."""
    return [Name(word.rpartition(".")[2], line) for word in words if not _NOT_TYPES.fullmatch(word)]


def _locate(files: Files, path: str, module: str) -> Namespace | None:
    """An import is relative to some folder that the compiler was given."""
    found = nearest_first(dirname(path), files.ending(module)) if module.strip("/") else ()
    return Namespace(found[0].removesuffix(".proto"), found[:1]) if found else None


PROTO = Language(
    name="proto",
    suffixes=(".proto",),
    grammar="",
    handlers={},
    scan=_scan,
    locate=_locate,
    implicit_members=True,
)
