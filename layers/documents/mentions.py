"""What in a document might name code: symbols, paths, routes and commands. D6 looks them up."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from opora.layers.core.table import Table
from opora.layers.documents.commands import commands_in, is_inline_command
from opora.layers.documents.d1_document_catalog import CataloguedDocument
from opora.layers.documents.examples import imports_in
from opora.layers.documents.outline import Block, Outline, Span, one_line
from opora.layers.documents.vocabulary import entry, pattern, words

HTTP_METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_ROUTE = re.compile(rf"(?:({HTTP_METHODS}) +)?(/[\w/{{}}<>():.-]*)(?:\?\S*)?(?: HTTP/\S+)?")
_SYMBOL = re.compile(r"@?([^\W\d]\w*(?:(?:\.|::|#)[^\W\d]\w*)*)(\(.*\))?")
_PATH = re.compile(r"(?:\./)?((?:[\w.@-]+/)*[\w.@-]*)(?::\d+(?:-\d+)?|::?[\w.:]+|#L\d+)?")
# In prose that is not marked up, only shapes that nothing else has.
_UNMARKED = re.compile(
    rf"`[^`]*`|(?<![\w/.:-])((?:{HTTP_METHODS}) /[\w/{{}}<>:-]*[\w/}}>]"
    r"|(?:[\w-]+/)+[\w-]+\.[a-z]{1,4}\b(?![/-])|[^\W\d][\w.]*\w\(\))"
)
_HINT_OF_UNMARKED = re.compile(r"/|\(\)")
_PAST_NOTES = ("deprecated", "versionchanged", "versionremoved")


class Mention(NamedTuple):
    path: str
    line: int
    mention: str  # as written
    kind: str  # symbol, path, route or command
    name: str  # what to look up
    role: str  # class, func, ... if the text says so; for a route, its method
    markup: str  # span, call, role, declared, auto, import or endpoint
    module: str  # the page's current module
    owner: str  # the object being described
    is_history: bool  # told of an earlier version, so a missing target is no fault


DOC_MENTIONS = Table("doc_mentions", Mention)


def list_mentions(document: CataloguedDocument, outline: Outline) -> list[Mention]:
    is_history = document.kind in ("changelog", "decision") or bool(
        pattern("mentions.past_page").search(f"{document.path} {document.title}")
    )
    mentions: dict[tuple[int, str], Mention] = {}
    for span in (*outline.spans, *_unmarked_spans(outline)):
        text, block = one_line(span.text), span.block
        if not (found := _classify(text, span.role)) or _is_a_parameter(span):
            continue
        kind, name, role, markup = found
        if kind == "symbol" and not role:
            role = _role_from_words(span)
        owner = "" if markup in ("auto", "declared") else block.subject
        mentions[span.line, text] = Mention(
            document.path, span.line, text, kind, name, role, markup, block.module, owner,
            is_history or _is_history(block),
        )  # fmt: skip
    return sorted(mentions.values())


def _unmarked_spans(outline: Outline) -> Iterator[Span]:
    for block in outline.blocks:
        if block.kind == "code":
            for line, module, name in imports_in(block):
                yield Span(block, line, f"{module}.{name}" if module else name, "import:obj")
            for command in commands_in(block):
                if is_inline_command(command.text):
                    yield Span(block, command.line, command.text)
        elif block.kind in ("paragraph", "heading", "row") and _HINT_OF_UNMARKED.search(block.text):
            for match in _UNMARKED.finditer(block.text):
                if match[1]:
                    yield Span(block, block.line_at(match.start()), match[1])


@lru_cache(maxsize=8192)
def _classify(text: str, written_role: str) -> tuple[str, str, str, str] | None:
    """A mention's kind, name, role and markup."""
    markup, _, role = written_role.rpartition(":")
    if role in entry("mentions.roles"):
        symbol = _SYMBOL.fullmatch(text)
        return symbol and ("symbol", symbol[1], entry("mentions.roles")[role], markup or "role")
    if role not in ("", "endpoint", "file", "source", "code", "literal", "setting", "envvar"):
        return None
    if route := _ROUTE.fullmatch(text):
        return "route", route[2], route[1] or "", "endpoint" if role == "endpoint" else "span"
    path = _PATH.fullmatch(text.replace("\\", "/"))
    if path and _is_a_path(path[1]):
        return "path", path[1], "", "role" if role == "source" else "span"
    if " " in text and is_inline_command(text):
        return "command", text, "", "span"
    symbol = _SYMBOL.fullmatch(text)
    if not symbol or symbol[1] in words("mentions.keywords") or role in ("file", "source"):
        return None
    is_call = symbol[2] or text.startswith("@")
    return "symbol", re.sub("::|#", ".", symbol[1]), "", "call" if is_call else "span"


def _is_a_path(text: str) -> bool:
    name = text.rpartition("/")[2]
    has_suffix = "." in name and name.rpartition(".")[2] in words("mentions.suffixes")
    return has_suffix or "/" in text or name in words("mentions.file_names")


def _is_a_parameter(span: Span) -> bool:
    """Within `f(timeout)`'s description, `timeout` is the parameter and not some namesake."""
    if span.role or not span.block.subject or not span.text.isidentifier():
        return False
    signatures = (outer.text for outer in span.block.ancestors() if outer.kind == "object")
    return any(span.text in re.findall(r"\w+", text.partition("(")[2]) for text in signatures)


def _role_from_words(span: Span) -> str:
    """The role that "the `Order` class" or "функция `charge`" gives."""
    nouns = entry("mentions.nouns")
    after, before = span.after.split(None, 1)[:1], span.before.rsplit(None, 1)[-1:]
    neighbours = [word.rstrip(".,:") for word in after if span.after[0].isspace()] + before
    return next((str(nouns[word.lower()]) for word in neighbours if word.lower() in nouns), "")


def _is_history(block: Block) -> bool:
    in_version_note = any(outer.label in _PAST_NOTES for outer in block.ancestors())
    return in_version_note or _is_about_the_past(block.headings)


@lru_cache(maxsize=64)
def _is_about_the_past(headings: tuple[str, ...]) -> bool:
    return bool(pattern("mentions.past_page").search(" / ".join(headings)))
