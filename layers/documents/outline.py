"""A document with its markup taken off: what every format is read into, and every layer reads."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

BlockKind = Literal[
    "heading",  # number: its level
    "paragraph",
    "item",  # of a list; number: its place in a numbered list, 0 for a bullet
    "code",  # label: its language
    "row",  # of a table; cells: its texts by column heading
    "term",  # of a definition list or a glossary
    "note",  # an admonition; label: warning, deprecated, ...; text: its title or version
    "object",  # a declared class, option, endpoint, ...; label: which; text: its name
]

CODE_SPAN = re.compile(r"`([^`]+)`")
_CONTEXT_CHARS = 32
_STRONG = re.compile(r"\*\*([\w`][^*]*)\*\*")


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """Prose keeps its `code` and **bold**, and its line breaks, so each place in it has a line."""

    kind: BlockKind
    line: int
    text: str = ""
    label: str = ""
    number: int = 0
    parent: "Block | None" = None
    headings: tuple[str, ...] = ()
    module: str = ""  # the module that the page says it is describing
    subject: str = ""  # the declared object whose description holds this block
    cells: dict[str, str] | None = None
    preceding: "Block | None" = None  # its neighbours under the same parent
    following: "Block | None" = None
    children: "list[Block]" = field(default_factory=list)

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)

    def ancestors(self) -> "Iterator[Block]":
        block = self.parent
        while block:
            yield block
            block = block.parent

    def fill_row(self, texts: list[str], columns: list[str]) -> None:
        """Give a table's row its cells. The row of headings has no `columns` yet."""
        self.text = " | ".join(texts)
        self.cells = dict(zip(columns, texts, strict=False)) or None

    def first_paragraph(self) -> str:
        return next((one_line(c.text) for c in self.children if c.kind == "paragraph"), "")


class Span(NamedTuple):
    """Text that is marked up as code."""

    block: Block
    line: int
    text: str
    role: str = ""  # what the markup says it is: class, func, file, ...
    before: str = ""  # the few words on either side
    after: str = ""


class Hyperlink(NamedTuple):
    line: int
    kind: str  # link, image, doc, ref, toctree or include
    target: str


class Anchor(NamedTuple):
    name: str
    kind: str  # fragment (within its file), label (across a Sphinx project) or slug (a page's URL)


@dataclass
class Outline:
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    links: list[Hyperlink] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    module: str = ""
    _top_level: list[Block] = field(default_factory=list)
    _open_headings: list[Block] = field(default_factory=list)
    _headings: tuple[str, ...] = ()

    def add(
        self,
        kind: BlockKind,
        line: int,
        parent: Block | None = None,
        text: str = "",
        label: str = "",
        number: int = 0,
    ) -> Block:
        block = Block(kind, line, text, label, number, parent, self._headings, self.module)
        block.subject = parent.subject if parent else ""
        siblings = parent.children if parent else self._top_level
        if siblings:
            block.preceding, siblings[-1].following = siblings[-1], block
        siblings.append(block)
        self.blocks.append(block)
        return block

    def add_code_span(self, block: Block, line: int, code: str, found: re.Match[str]) -> str:
        """Record inline code with the words around its match, and return it as it is shown."""
        start, end = found.span()
        before = found.string[max(start - _CONTEXT_CHARS, 0) : start]
        after = found.string[end : end + _CONTEXT_CHARS]
        self.spans.append(Span(block, line, code, "", before, after))
        return f"`{code}`"

    def take_apart(self) -> None:
        """Free the blocks: they point at one another, and workers run with no cycle collector."""
        for block in self.blocks:
            block.parent = block.preceding = block.following = None

    def open_section(self, heading: Block) -> None:
        """Put the blocks that follow under this heading."""
        heading.text = one_line(heading.text)
        outer = [block for block in self._open_headings if block.number < heading.number]
        self._open_headings = [*outer, heading]
        self._headings = tuple(block.text.replace("`", "") for block in self._open_headings)
        heading.headings = self._headings


def rewritten(
    pattern: re.Pattern[str], text: str, first_line: int, read: Callable[[re.Match[str], int], str]
) -> str:
    """Replace each match with `read(match, line)`, padded so that what follows keeps its line."""
    line, counted = first_line, 0

    def replace(match: re.Match[str]) -> str:
        nonlocal line, counted
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        shown = read(match, line)
        return shown + "\n" * (match[0].count("\n") - shown.count("\n"))

    return pattern.sub(replace, text)


def one_line(text: str) -> str:
    """Prose as it is stored: on one line, without emphasis."""
    return " ".join((_STRONG.sub(r"\1", text) if "**" in text else text).split())
