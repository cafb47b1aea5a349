"""D2: what the documents state: requirements, defaults, deprecations, warnings."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from opora.layers.core.table import Table
from opora.layers.documents.columns import cells_by_meaning, row_name
from opora.layers.documents.d1_document_catalog import CataloguedDocument
from opora.layers.documents.outline import CODE_SPAN, Block, Outline, one_line
from opora.layers.documents.sentences import sentences, statement
from opora.layers.documents.vocabulary import entry, pattern, words

# "The `timeout` option ...": a name among a sentence's first words is what it is about.
_OPENING_NAME = re.compile(r"(?:(?!is |are |to )[\w']+,? ){0,3}`([^\W\d][\w.()-]*|--[\w-]+)`")
_LITERALS = {"True", "False", "None", "true", "false", "null"}


class DocFact(NamedTuple):
    kind: str  # requirement, default, limit, deprecation, warning or change
    subject: str
    text: str
    path: str
    line: int


D2 = Table("d2_doc_facts", DocFact)

# A fact's kind, subject (empty for "whatever this part is about"), text and line.
_Stated = tuple[str, str, str, int]


def state_facts(document: CataloguedDocument, outline: Outline) -> list[DocFact]:
    facts = []
    quoted_whole: set[Block] = set()
    for block in outline.blocks:
        if block.kind == "paragraph" and block not in quoted_whole:
            stated = _in_paragraph(block)
        elif block.kind == "note" and block.label in entry("admonitions"):
            stated = _in_admonition(block)
            quoted_whole.update(block.children[:1])
        elif block.kind == "row" and block.cells:
            stated = _in_row(block)
        else:
            continue
        for kind, subject, text, line in stated:
            # What a changelog says was true of some release; only a deprecation lasts.
            if document.kind != "changelog" or kind == "deprecation":
                subject = subject or _topic(block) or document.title
                facts.append(DocFact(kind, subject, statement(text), document.path, line))
    return facts


def _in_paragraph(block: Block) -> Iterator[_Stated]:
    if pattern("facts.warning_opening").match(block.text):
        yield "warning", "", block.text, block.line
    elif possible := _possible_kinds(block.text, entry("facts.kinds")):
        for offset, sentence in sentences(block.text):
            if kind := _kind_of(sentence, possible):
                text = one_line(sentence)
                subject = _subject(text, kind)
                yield kind, subject, _completed(text, block), block.line_at(offset)
    elif _is_listed_requirement(block):
        yield "requirement", "", block.text, block.line


def _possible_kinds(text: str, kinds: Iterable[str]) -> list[str]:
    """The kinds whose trigger words the text has. Their patterns cost twenty times more to try."""
    has, is_ascii = text.lower().__contains__, text.isascii()
    return [kind for kind in kinds if any(map(has, _triggers(kind, is_ascii)))]


@cache
def _triggers(kind: str, only_ascii: bool) -> list[str]:
    return [word for word in words(f"facts.triggers.{kind}") if word.isascii() or not only_ascii]


def _kind_of(sentence: str, kinds: Iterable[str]) -> str | None:
    if not (possible := _possible_kinds(sentence, kinds)):
        return None
    prose = CODE_SPAN.sub("`code`", sentence)
    kind = next((each for each in possible if pattern(f"facts.kinds.{each}").search(prose)), None)
    if kind is None or prose.endswith("?") or pattern("facts.not_stated").search(prose):
        return None
    return kind


def _is_listed_requirement(block: Block) -> bool:
    item = block.parent
    if not (item and item.kind == "item" and item.parent is None and block.headings):
        return False
    heading = block.headings[-1]
    return item.children[0] is block and bool(pattern("facts.requirements_heading").match(heading))


def _subject(sentence: str, kind: str) -> str:
    opening = _OPENING_NAME.match(sentence)
    if kind == "deprecation" and (named := opening or CODE_SPAN.search(sentence)):
        return named[1]
    if not opening or opening[1] in _LITERALS:
        return ""
    # In "Defaults to `utf8`" and "You must call `save`" the name is not the subject.
    return "" if pattern(f"facts.kinds.{kind}").search(opening[0]) else opening[1]


def _completed(sentence: str, block: Block) -> str:
    """A sentence that ends in a colon, with the list or example that finishes it."""
    following = block.following
    if not sentence.endswith(":") or following is None:
        return sentence
    if following.kind == "code":
        return f"{sentence} `{following.text}`"
    items = []
    while following and following.kind in ("item", "term"):
        items.append((following.text or following.first_paragraph()).rstrip(".;,"))
        following = following.following
    return f"{sentence} {'; '.join(items)}"


def _in_admonition(note: Block) -> Iterator[_Stated]:
    kind = entry("admonitions")[note.label]
    opening = f"{entry('versions')[note.label]} " if note.label in entry("versions") else ""
    title = f"{opening}{note.text}" if note.text else ""
    first = note.children[0] if note.children else None
    body = _completed(one_line(first.text), first) if first and first.kind == "paragraph" else ""
    text = ": ".join(part for part in (title, body) if part)
    if text or kind == "deprecation":
        yield kind, "", text or "Deprecated.", note.line


def _in_row(row: Block) -> Iterator[_Stated]:
    cells, name = cells_by_meaning(row), row_name(row)
    where = f" ({row.subject})" if row.subject else ""
    if not name:
        return
    if (default := cells.get("default")) and default.strip("`") != name:
        yield "default", name, f"`{name}`{where}: default {default}", row.line
    for column, kind in (("required", "requirement"), ("deprecated", "deprecation")):
        if pattern("facts.yes").match(cells.get(column, "")):
            yield kind, name, f"`{name}`{where}: {column}", row.line
    if description := cells.get("description"):
        for _, sentence in sentences(description):
            if stated := _kind_of(sentence, entry("facts.kinds")):
                yield stated, name, f"`{name}`{where}: {sentence}", row.line


def _topic(block: Block) -> str:
    """What the text around a block is about: a defined name, a declared object or a heading."""
    for outer in block.ancestors():
        if outer.kind == "term":
            return one_line(outer.text).replace("`", "").removeprefix("param ")
        if outer.kind == "object":
            return outer.subject
        if outer.kind == "item" and (name := CODE_SPAN.match(outer.first_paragraph())):
            return name[1]
    above = block.preceding
    is_bare_declaration = above and above.kind == "object" and not above.children
    if above and is_bare_declaration and not above.label.startswith(("module", "auto")):
        return above.subject
    return block.headings[-1] if block.headings else ""
