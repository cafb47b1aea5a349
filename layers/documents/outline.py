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

_STRONG = re.compile(r"\*\*([\w`][^*]*)\*\*")


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """Prose keeps its line breaks, so a place in `text` has a line, and its `code` and **bold**."""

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

    def take_apart(self) -> None:
        """Blocks point at one another, and workers run without the cycle collector."""
        for block in self.blocks:
            block.parent = block.preceding = block.following = None

    def open_section(self, heading: Block) -> None:
        """Put the blocks that follow under this heading."""
        heading.text = one_line(heading.text)
        outer = [block for block in self._open_headings if block.number < heading.number]
        self._open_headings = [*outer, heading]
        self._headings = tuple(block.text.replace("`", "") for block in self._open_headings)
        heading.headings = self._headings


class LineCounter:
    """The lines of places in a text, asked for in order, so that each is counted once."""

    def __init__(self, text: str, first_line: int) -> None:
        self.text, self.line, self.offset = text, first_line, 0

    def at(self, offset: int) -> int:
        self.line += self.text.count("\n", self.offset, offset)
        self.offset = offset
        return self.line


def rewritten(
    pattern: re.Pattern[str], text: str, first_line: int, read: Callable[[re.Match[str], int], str]
) -> str:
    """Put for each match what `read` makes of it and its line. What follows keeps its line."""
    lines = LineCounter(text, first_line)

    def replace(match: re.Match[str]) -> str:
        shown = read(match, lines.at(match.start()))
        return shown + "\n" * (match[0].count("\n") - shown.count("\n"))

    return pattern.sub(replace, text)


def one_line(text: str) -> str:
    """Prose as it is stored: on one line, without emphasis."""
    return " ".join((_STRONG.sub(r"\1", text) if "**" in text else text).split())
