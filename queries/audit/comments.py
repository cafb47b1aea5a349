"""A file's text without its comments, which outlive the code that they speak of."""

import re

# Strings are matched too, and kept, so that the `//` of an address starts no comment.
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`\n]*+`"""
_HASH = r"(?<!\S)\#(?![\[!{])[^\n]*"
_SLASHES = r"(?<![^\s;,{}()])(?://(?!go:)[^\n]*|/\*.*?\*/)"
_MARKUP = r"<!--.*?-->|\{\#\s.*?\#\}"
_LONG_STRING = r'""".*?"""|' r"'''.*?'''"
# One that opens a file or a body. Any other long string may be a query or a template.
_DOCSTRING = rf"(?:\A|(?<=:\n))\s*[ru]?(?:{_LONG_STRING})"

_SYNTAX = {
    "py pyi": f"{_DOCSTRING}|{_HASH}",
    "rb rake sh bash ps1 tf graphql graphqls": _HASH,
    "js jsx mjs cjs ts tsx go java kt kts scala groovy gradle cs rs swift": _SLASHES,
    "c h cc cpp hpp proto prisma bsl os css scss less": _SLASHES,
    "php": f"{_SLASHES}|{_HASH}",
    "sql": r"--[^\n]*|/\*.*?\*/",
    "html htm vue svelte jinja j2 tmpl xml": f"{_MARKUP}|{_SLASHES}",
}
_PATTERNS = {suffix: own for suffixes, own in _SYNTAX.items() for suffix in suffixes.split()}


def without_comments(text: str, path: str) -> str:
    r"""Every line keeps its number.

    >>> without_comments('get("http://shop") /* was\nfetch */ // old', "cart.js")
    'get("http://shop") \n '
    """
    comment = _PATTERNS.get(path.rpartition(".")[2])
    if comment is None:
        return text
    return re.sub(f"(?s)({comment})|{_LONG_STRING}|{_STRING}", _kept, text)


def _kept(found: re.Match[str]) -> str:
    return "\n" * found[1].count("\n") if found[1] else found[0]
