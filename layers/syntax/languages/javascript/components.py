"""The single-file components of Vue and Svelte, read as one TypeScript module each.

Scripts stay as they are. Of the markup, each expression becomes a statement on its own line, and
each component's tag a call. The module itself stands for the component.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import Defined, Expr, Pairs, Result, Text
from opora.layers.syntax.languages.javascript import exports, front_end, types
from opora.layers.syntax.walker import Walker

if TYPE_CHECKING:
    from tree_sitter import Node

# Where some code stands in the markup, and the statement that it becomes.
Statement = tuple[int, str]

_ATTRIBUTES = r"""(?:\s(?:"[^"]*+"|'[^']*+'|[^<>"'])*+)?"""
_BLOCK = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?P<tag>script|style|i18n|docs)(?P<attributes>{_ATTRIBUTES})(?<!/)>"
    r"(?P<body>.*?)(?:</(?P=tag)\s*>|\Z)",
    re.DOTALL,
)
_NOT_CODE = re.compile(r"""\btype=["'](?!module|text/(?:java|type)script)|\blang=["']coffee""")
_VUE_PART = re.compile(
    r"\{\{(?P<shown>(?:(?!\{\{).)*?)\}\}"
    r"|<(?P<tag>[A-Z][\w.]*|[a-z]\w*(?:-\w+)+)(?=[\s/>])"
    r"""|(?<=\s)(?P<directive>(?:v-|[:@#])[^\s="'<>]*)=(?P<value>"[^"]*"|'[^']*')""",
    re.DOTALL,
)
_VUE_LOOP = re.compile(r"\s(?:in|of)\s")
_SVELTE_PART = re.compile(
    r"\{|<(?P<tag>[A-Z][\w.]*|\w+\.[\w.]+)(?=[\s/>])"
    r"|(?<=\s)(?:use|transition|in|out|animate):(?P<function>\w+)(?=[\s=|/>])"
)
_SVELTE_KEYWORD = re.compile(r"\s*(?:\.\.\.|:else\s+if\b|[#:@/]\w+|(?=(?:const|let)\s))")
_SVELTE_BINDING = re.compile(r"\s(?:as|then|catch)\b")
_BRACE_OR_STRING = re.compile(
    r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|(?<=\s)//[^\n]*"""
)


def vue_as_script(text: str) -> str:
    return _as_script(text, _vue_statements)


def svelte_as_script(text: str) -> str:
    return _as_script(text, _svelte_statements)


def _as_script(text: str, statements_in: Callable[[str], Iterator[Statement]]) -> str:
    scripts = [
        (block.start("body"), types.prepare(block["body"]) + ";")
        for block in _BLOCK.finditer(text)
        if block["tag"] == "script" and not _NOT_CODE.search(block["attributes"])
    ]
    markup = _BLOCK.sub(lambda block: " " * len(block[0]), text)
    pieces, line, read, written = [], 0, 0, 0
    for start, code in sorted([*scripts, *statements_in(markup)]):
        line, read = line + text.count("\n", read, start), start
        pieces.append("\n" * (line - written) + code)
        written = max(line, written) + code.count("\n")
    return "".join(pieces)


def _expression(start: int, code: str) -> Iterator[Statement]:
    if code.strip():
        yield start, f"({code.rstrip().rstrip(';')});"


def _vue_statements(markup: str) -> Iterator[Statement]:
    for part in _VUE_PART.finditer(markup):
        directive, start = part["directive"], part.start("value") + 1
        if part["tag"]:
            name = "".join(word[:1].upper() + word[1:] for word in part["tag"].split("-"))
            yield part.start(), f"{name}();"
        elif not directive:
            yield from _expression(part.start("shown"), part["shown"])
        elif directive.startswith(("@", "v-on:")):
            # In a function, so that what it assigns does not replace a variable's own value.
            code = part["value"][1:-1]
            is_value = code.lstrip().startswith(("function", "async"))
            yield start, f"({code});" if is_value else f"() => {{{code}}};"
        elif directive == "v-for":
            if loop := _VUE_LOOP.search(part["value"]):
                yield from _expression(start + loop.end() - 1, part["value"][loop.end() : -1])
        elif not directive.startswith(("#", "v-slot")):
            yield from _expression(start, part["value"][1:-1])


def _svelte_statements(markup: str) -> Iterator[Statement]:
    position = 0
    while part := _SVELTE_PART.search(markup, position):
        position = part.end()
        if name := part["tag"] or part["function"]:
            yield part.start(), f"{name}();"
            continue
        end = _closing_brace(markup, position)
        keyword = _SVELTE_KEYWORD.match(markup, position, end)
        word, start = (keyword[0].strip(), keyword.end()) if keyword else (None, position)
        code, position = markup[start:end], end
        if word in ("#each", "#await"):
            yield from _expression(start, _SVELTE_BINDING.split(code)[0])
        elif word in ("@const", ""):
            yield start, f"() => {{{'const' if word else ''}{code}}};"
        elif word not in ("#snippet", ":then", ":catch") and not code.lstrip().startswith("/"):
            yield from _expression(start, code)


def _closing_brace(markup: str, start: int) -> int:
    depth = 1
    for token in _BRACE_OR_STRING.finditer(markup, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.start()
    return len(markup)


def component(walker: Walker, node: Node) -> None:
    """The handler of the whole file. Vue's options give their methods to `this` and the markup."""
    exports.program(walker, node)
    default = exports.EXPORTS.default
    exported = walker.scope.bindings.get(exports.EXPORTS.prefix + default)
    options: Expr = exported[0].value if exported else None
    if type(options) is Result:  # defineComponent({...})
        options = next(iter(walker.scope.calls[options.call].arguments), None)
    if type(options) is Pairs:
        _, members = front_end.share_this(walker, options, front_end.VUE_MEMBERS)
        for key, value in zip(members.keys, members.values, strict=True):
            if type(key) is Text and key.value not in walker.scope.bindings:
                walker.bind(key.value, value, 1)
    exports.offer(walker, default, Defined(0), 1)
