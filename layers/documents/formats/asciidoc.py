"""AsciiDoc, read line by line. Conditions are not evaluated, and includes are links."""

import re
from collections import Counter
from functools import partial
from itertools import count

from opora.layers.documents.outline import (
    Anchor,
    Block,
    Hyperlink,
    Outline,
    rewritten,
)

_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_ATTRIBUTE_ENTRY = re.compile(r":!?([\w-]+)!?:(?: +(.*))?")
_BLOCK_ATTRIBUTES = re.compile(r"\[(.*)\]")
_BLOCK_ID = re.compile(r"""(?:^\[|#|\bid=["']?)([\w:.-]+)""")
_BLOCK_MACRO = re.compile(r"(\w+)::(\S*?)\[.*\]")
_BLOCK_TITLE = re.compile(r"\.([^\s.].*)")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```[\w+-]*")
_CONTAINER = re.compile(r"={4,}|\*{4,}|_{4,}|--")
_TABLE = re.compile(r"\|={3,}")
_ITEM = re.compile(r" *(?:(\*{1,5}|-|<\d+>)|(\.{1,5})|(\d{1,3})\.) +(?=\S)")
_TERM = re.compile(r"(\S.{0,200}?)(?:::{1,3}|;;)(?: +(.*))?")
_ADMONITION = re.compile(rf"({'|'.join(_ADMONITIONS)}): +")
_CELL = re.compile(r"(?:(?:^|(?<=\s))[\d.+*<^>]*[adehlms]?)?(?<!\\)\|")
_COLUMNS = re.compile(r"""\bcols=(?:"([^"]*)"|'([^']*)'|([^,]*))""")
_INLINE = re.compile(
    r"(?P<ticks>`{1,2})\+{0,3}(?P<code>[^`]{1,500}?)\+{0,3}(?P=ticks)"
    r"|<<(?P<reference>[^\s<>,][^<>,]{0,200})(?:, *(?P<label>[^<>]{0,200}))?>>"
    r"|\b(?P<macro>xref|link|image|https?|mailto):(?P<target>[^\s\[]{1,500})\[(?P<text>[^\]]{0,500})\]"
    r"|\[\[(?P<anchor>[\w:.-]+)[^\]]{0,200}\]\]"
    r"|(?<![\w*])\*(?P<strong>[\w`][^*\n]{0,200}?)\*(?![\w*])"
)
_REFERENCE = re.compile(r"\{([\w-]+)\}")


def read_asciidoc(lines: list[str]) -> Outline:
    return _AsciiDocReader(lines).read()


class _AsciiDocReader:
    """Each `_read_*` method takes the index of a block's first line and returns the next index."""

    def __init__(self, lines: list[str]) -> None:
        self.outline = Outline()
        self.lines = [*(line.rstrip() for line in lines), ""]
        self.attributes: dict[str, str] = {}
        self.style = ""  # the [attributes] written above the coming block
        self.containers: list[tuple[str, Block | None]] = []  # each with its closing line
        self.items: list[tuple[str, Block]] = []  # the open items, each with its kind of mark
        self.numbers: Counter[str] = Counter()

    @property
    def parent(self) -> Block | None:
        notes = (block for _, block in reversed(self.containers) if block)
        return self.items[-1][1] if self.items else next(notes, None)

    def read(self) -> Outline:
        at = 0
        is_attached = False  # whether the coming block goes on with the open item
        while at < len(self.lines):
            line = self.lines[at]
            if line in ("", "+"):
                is_attached = line == "+"
                at += 1
            elif self._note_directive(at):
                at += 1
            else:
                if not is_attached and not _ITEM.match(line):
                    self.items.clear()
                    self.numbers.clear()
                at, self.style, is_attached = self._read_block(at), "", True
        return self.outline

    def _note_directive(self, at: int) -> bool:
        """Take in a line that is not shown itself, if this is one."""
        line = self.lines[at]
        if entry := _ATTRIBUTE_ENTRY.fullmatch(line):
            self.attributes[entry[1]] = entry[2] or ""
        elif attributes := _BLOCK_ATTRIBUTES.fullmatch(line):
            self.outline.anchors += [
                Anchor(n, "fragment") for n in _BLOCK_ID.findall(attributes[1])
            ]
            self.style += "" if line.startswith("[[") else attributes[1] + ","
        elif macro := _BLOCK_MACRO.fullmatch(line):
            if macro[1] == "include":
                self._add_link(at + 1, "include", macro[2])
        elif title := _BLOCK_TITLE.fullmatch(line):
            self._add_paragraph(at, self.parent, title[1] + ":")
        else:
            return line.startswith("//") and not _VERBATIM.fullmatch(line)
        return True

    def _read_block(self, at: int) -> int:
        line = self.lines[at]
        if _VERBATIM.fullmatch(line):
            return self._read_verbatim(at)
        if _TABLE.fullmatch(line):
            return self._read_table(at)
        if _CONTAINER.fullmatch(line):
            if self.containers and self.containers[-1][0] == line:
                self.containers.pop()
            else:
                self.containers.append((line, self._note(at, self.style.partition(",")[0])))
            return at + 1
        if marked := _HEADING.fullmatch(line):
            heading = self.outline.add("heading", at + 1, number=len(marked[1]))
            heading.text = self._read_inline(heading, marked[2].rstrip("= "), at + 1)
            self.outline.open_section(heading)
            return at + 1
        return self._read_prose(at)

    def _read_prose(self, at: int) -> int:
        line = self.lines[at]
        end = next(n for n in count(at + 1) if self._ends_paragraph(n))
        text = "\n".join(self.lines[at:end])
        if mark := _ITEM.match(line):
            self._add_paragraph(at, self._open_item(at, mark), text[mark.end() :])
        elif line[0].isspace() or self.style.startswith(("source", "listing", "literal")):
            self._add_code(at, end)
        elif mark := _ADMONITION.match(line):
            self._add_paragraph(at, self._note(at, mark[1]), text[mark.end() :])
        elif defined := _TERM.fullmatch(line):
            self.items.clear()
            term = self.outline.add("term", at + 1, self.parent)
            term.text = self._read_inline(term, defined[1], at + 1)
            first = at + (not defined[2])
            if meaning := text[defined.start(2) if defined[2] else len(line) + 1 :].strip():
                self._add_paragraph(first, term, meaning)
        else:
            note = self._note(at, self.style.partition(",")[0])
            self._add_paragraph(at, note or self.parent, text)
        return end

    def _ends_paragraph(self, at: int) -> bool:
        line = self.lines[at]
        whole = (_VERBATIM, _CONTAINER, _TABLE, _BLOCK_ATTRIBUTES, _BLOCK_MACRO, _ATTRIBUTE_ENTRY)
        return (
            line in ("", "+")
            or line.startswith("//")
            or bool(_ITEM.match(line))
            or any(pattern.fullmatch(line) for pattern in (*whole, _TERM))
        )

    def _open_item(self, at: int, mark: re.Match[str]) -> Block:
        kind = mark[1] or mark[2] or "1."
        kind = "<1>" if kind.startswith("<") else kind
        kinds = [each for each, _ in self.items]
        if kind in kinds:
            del self.items[kinds.index(kind) :]
        else:
            self.numbers[kind] = 0
        self.numbers[kind] += not mark[1]
        item = self.outline.add("item", at + 1, self.parent, number=self.numbers[kind])
        self.items.append((kind, item))
        return item

    def _note(self, at: int, label: str) -> Block | None:
        if label not in _ADMONITIONS:
            return None
        return self.outline.add("note", at + 1, self.parent, label=label.lower())

    def _closing_line(self, at: int, closer: str) -> int:
        last = len(self.lines) - 1
        return next((n for n in range(at + 1, last) if self.lines[n] == closer), last)

    def _read_verbatim(self, at: int) -> int:
        fence = self.lines[at]
        if fence.startswith("```"):
            fence, self.style = "```", f"source,{fence[3:]}"
        end = self._closing_line(at, fence)
        if fence[0] not in "/+" and end > at + 1:
            self._add_code(at + 1, end)
        return end + 1

    def _add_code(self, at: int, end: int) -> None:
        language = [*self.style.split(","), ""][1].strip().lower()
        text = "\n".join(self.lines[at:end])
        self.outline.add("code", at + 1, self.parent, text, "" if "=" in language else language)

    def _read_table(self, at: int) -> int:
        end = self._closing_line(at, self.lines[at])
        cells: list[tuple[int, str]] = []
        for number in range(at + 1, end):
            continued, *opened = _CELL.split(self.lines[number])
            if cells and continued.strip():
                cells[-1] = (cells[-1][0], f"{cells[-1][1]} {continued.strip()}".strip())
            cells += [(number + 1, cell.strip()) for cell in opened]
        width = self._declared_width() or sum(line == cells[0][0] for line, _ in cells) or 1
        columns: list[str] = []
        for first in range(0, len(cells), width):
            row = self.outline.add("row", cells[first][0], self.parent)
            texts = [self._read_inline(row, text, n) for n, text in cells[first : first + width]]
            row.fill_row(texts, columns)
            columns = columns or texts
        return end + 1

    def _declared_width(self) -> int:
        """From `cols=3`, `cols="1,2a"` or `cols="2*,1"`."""
        declared = _COLUMNS.search(self.style)
        columns = "".join(declared.groups("")) if declared else ""
        if re.fullmatch(r"[0-9]{1,3}", columns):
            return int(columns)
        repeats = (
            re.match(r" *([0-9]{1,3})\*", each) for each in re.split("[,;]", columns) if each
        )
        return sum(int(repeat[1]) if repeat else 1 for repeat in repeats)

    def _add_paragraph(self, at: int, parent: Block | None, text: str) -> None:
        paragraph = self.outline.add("paragraph", at + 1, parent)
        paragraph.text = self._read_inline(paragraph, text, at + 1)

    def _read_inline(self, block: Block, text: str, first_line: int) -> str:
        text = self._with_attributes(text)
        return rewritten(_INLINE, text, first_line, partial(self._read_match, block))

    def _read_match(self, block: Block, match: re.Match[str], line: int) -> str:
        if code := match["code"]:
            return self.outline.add_code_span(block, line, code.strip(), match)
        if match["strong"]:
            return f"**{self._read_inline(block, match['strong'], line)}**"
        if match["anchor"]:
            self.outline.anchors.append(Anchor(match["anchor"], "fragment"))
            return ""
        target = match["reference"] or match["target"]
        # A bare id may belong to any file of the book that includes this one.
        if match["macro"] == "link" or ".adoc" in target:
            self._add_link(line, "link", target)
        return match["label"] or match["text"] or target

    def _add_link(self, line: int, kind: str, target: str) -> None:
        self.outline.links.append(Hyperlink(line, kind, self._with_attributes(target)))

    def _with_attributes(self, text: str) -> str:
        return _REFERENCE.sub(lambda name: self.attributes.get(name[1], name[0]), text)
