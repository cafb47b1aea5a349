"""D3: the terms, settings, endpoints and commands that the documents define."""

import re
from typing import NamedTuple

from opora.layers.core.table import Table
from opora.layers.documents.columns import cells_by_meaning, row_name
from opora.layers.documents.commands import is_inline_command
from opora.layers.documents.d1_document_catalog import CataloguedDocument
from opora.layers.documents.mentions import HTTP_METHODS
from opora.layers.documents.outline import Block, Outline, one_line
from opora.layers.documents.sentences import statement
from opora.layers.documents.vocabulary import first_match, pattern

MAX_TERM_WORDS = 4

_ENDPOINT = re.compile(rf"(?:{HTTP_METHODS}) +/\S*")
_SETTING = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_OPTION = re.compile(r"(?:-\w(?: \S+)?, )?--\w[\w-]*(?:[ =,] ?[A-Z<\[{-].*)?")
_NAME_THEN_DEFINITION = re.compile(
    r"(?:(?:\*\*)?`(?P<code>[^`]+)`(?:\*\*)?|\*\*(?P<bold>[^*`]+?)\*\*"
    r"|(?P<plain>\w[\w /{}-]{1,40}?))"
    r"(?:\s+\([^()]*\))?(?P<separator>\s+(?:[—–]|--?)\s+|:\s+|(?<=:\*\*)\s+|\s+(?=is an? ))"
    r"(?P<definition>\S.*)",
    re.DOTALL,
)


class DocEntity(NamedTuple):
    name: str
    kind: str  # term, setting, endpoint, command, option, or what a directive declares
    definition: str
    path: str
    line: int


D3 = Table("d3_doc_entities", DocEntity)

# A name, its kind (None if it is nothing that D3 lists) and its definition.
_Defined = tuple[str, str | None, str]
_NOTHING: _Defined = ("", None, "")


def list_entities(document: CataloguedDocument, outline: Outline) -> list[DocEntity]:
    if document.kind == "changelog":
        return []
    entities: dict[tuple[str, str], DocEntity] = {}
    for block in outline.blocks:
        name, kind, definition = _READERS[block.kind](block) if block.kind in _READERS else _NOTHING
        # A name is often declared and then repeated as a heading.
        key = name, definition
        if name and kind and (definition or kind == "endpoint") and key not in entities:
            entities[key] = DocEntity(name, kind, statement(definition), document.path, block.line)
    return list(entities.values())


def _declared(block: Block) -> _Defined:
    kind = first_match("entities.directives", block.label) or block.label.removeprefix("auto")
    if kind == "data" and block.subject.isupper():
        kind = "setting"
    name = block.subject.split("=")[0].strip()
    if block.children or kind == "endpoint":
        return name, kind, _opening_text(block.children[0] if block.children else None)
    return name, kind, _text_after(block)


def _text_after(declaration: Block) -> str:
    """The description of a directive that has no body: the prose that follows it."""
    following = declaration.following
    if declaration.label == "module" or declaration.label.startswith("auto"):
        return ""
    while following and following.kind == "object" and not following.children:
        following = following.following
    if following and following.kind == "object":
        same = following.label == declaration.label and following.line - declaration.line < 4
        return _opening_text(following.children[0]) if same else ""
    if following and following.kind == "heading":
        # The next section is this one's description only if it is named after it.
        name = declaration.subject.rpartition(".")[2]
        return _opening_text(following.following) if name in following.text else ""
    return _opening_text(following)


def _opening_text(block: Block | None) -> str:
    """The first paragraph from here that describes, past version notes and "Default: 5"."""
    while block and block.kind not in ("heading", "object"):
        if block.kind == "paragraph" and not pattern("entities.preamble").match(block.text):
            return block.text
        block = block.following
    return ""


def _headed(heading: Block) -> _Defined:
    name = heading.headings[-1]
    if heading.following and heading.following.subject == name:
        return _NOTHING  # the declaration below says more
    if endpoint := _ENDPOINT.search(name):
        return endpoint[0], "endpoint", _opening_text(heading.following)
    is_code = heading.text == f"`{name}`"
    kind = _kind_by_shape(name, is_code)
    if not kind and len(heading.headings) > 1:
        listed = first_match("entities.sections", heading.headings[-2])
        kind = listed if is_code or (listed == "term" and _is_short(name)) else None
    return name, kind, _opening_text(heading.following) if kind else ""


def _defined_term(term: Block) -> _Defined:
    text = one_line(term.text.split("\n")[0])
    name, definition = text.replace("`", "").rstrip(":"), term.first_paragraph()
    if term.parent and term.parent.label == "glossary":
        return name, "term", definition
    if term.label == "field":
        return _NOTHING
    kind = _kind_of(name, "`" in text, term)
    is_plain_term = "`" not in text and _is_short(name) and name[-1:].isalpha()
    return name, kind or ("term" if is_plain_term and not term.parent else None), definition


def _defined_in_row(row: Block) -> _Defined:
    cells, name = cells_by_meaning(row), row_name(row)
    definition = cells.get("description", "")
    route = cells.get("endpoint", "").strip("`")
    if route.startswith("/"):
        return f"{cells.get('method', '').strip('`*')} {route}".strip(), "endpoint", definition
    named = next((kind for kind in ("setting", "command", "term") if kind in cells), None)
    is_code = row.text.startswith("`")
    if named:
        name = cells[named].strip("`* ")
        return name, _kind_by_shape(name, is_code) or named, definition
    return name, _kind_of(name, is_code, row), definition


def _defined_in_prose(paragraph: Block) -> _Defined:
    match = _NAME_THEN_DEFINITION.match(paragraph.text)
    if not match:
        return _NOTHING
    name = one_line(match["code"] or match["bold"] or match["plain"]).rstrip(":")
    definition, separator = match["definition"], match["separator"].strip()
    kind = _kind_of(name, bool(match["code"]), paragraph)
    if not kind and not match["code"] and _is_short(name):
        says_so = pattern("entities.is_defined_as").match(definition) and separator != ":"
        kind = "term" if says_so and (match["bold"] or separator) else None
        if match["bold"] and separator in ("—", "–"):
            kind = "term"
    if not separator and not match["bold"]:
        return _NOTHING
    return name, None if pattern("entities.not_a_name").fullmatch(name) else kind, definition


def _kind_of(name: str, is_code: bool, block: Block) -> str | None:
    """What a defined name is: by its shape, else by the section that lists it."""
    if kind := _kind_by_shape(name, is_code):
        return kind
    if block.subject or not block.headings:
        return None
    listed = first_match("entities.sections", block.headings[-1])
    is_a_name = is_code and name[:1].isalpha() and "(" not in name
    fits = _is_short(name) if listed == "term" else is_a_name
    return listed if fits else None


def _kind_by_shape(name: str, is_code: bool) -> str | None:
    if _ENDPOINT.fullmatch(name):
        return "endpoint"
    if _SETTING.fullmatch(name):
        return "setting"
    if _OPTION.fullmatch(name):
        return "option"
    return "command" if is_code and is_inline_command(name) else None


def _is_short(name: str) -> bool:
    return len(name.split()) <= MAX_TERM_WORDS


_READERS = {
    "object": _declared,
    "heading": _headed,
    "term": _defined_term,
    "row": _defined_in_row,
    "paragraph": _defined_in_prose,
}
