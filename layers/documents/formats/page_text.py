"""The text of an HTML page or a Word file, as `layers.sources.pages` writes it."""

import re
from itertools import groupby

from opora.layers.documents.formats.markdown_inline import InlineReader
from opora.layers.documents.outline import Block, Outline
from opora.layers.sources.pages import CODE_INDENT, TITLE

_MARK = re.compile(
    r"(?P<heading>#{1,6}) |(?P<nested>  )?(?:-|(?P<number>\d{1,4})\.) |> \[!(?P<note>\w+)\] "
)


def read_page_text(lines: list[str]) -> Outline:
    reader = _PageReader()
    read_kind = {"code": reader.read_code, "table": reader.read_table, "prose": reader.read_prose}
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    for kind, group in groupby(filled, key=lambda each: _kind_of(each[1])):
        read_kind[kind](list(group))
    return reader.outline


def _kind_of(line: str) -> str:
    if line.startswith(CODE_INDENT):
        return "code"
    return "table" if line.startswith("| ") and line.endswith(" |") else "prose"


class _PageReader:
    def __init__(self) -> None:
        self.outline = Outline()
        self.inline = InlineReader(self.outline, {})
        self.outer_item: Block | None = None

    def read_code(self, lines: list[tuple[int, str]]) -> None:
        texts = {number: line.removeprefix(CODE_INDENT) for number, line in lines}
        text = "\n".join(texts.get(number, "") for number in range(min(texts), max(texts) + 1))
        self.outline.add("code", min(texts), self.outer_item, text)

    def read_table(self, lines: list[tuple[int, str]]) -> None:
        columns: list[str] = []
        for number, line in lines:
            row = self.outline.add("row", number)
            cells = [self.inline.read(row, cell.strip(), number) for cell in line[1:-1].split("|")]
            row.fill_row(cells, columns)
            columns = columns or cells

    def read_prose(self, lines: list[tuple[int, str]]) -> None:
        for number, line in lines:
            mark = _MARK.match(line)
            if not (mark and mark["nested"]):
                self.outer_item = None
            if line.startswith(TITLE) and not self.outline.title and not self.outline.blocks:
                self.outline.title = line.removeprefix(TITLE)
            elif mark:
                self._add_marked(number, mark, line[mark.end() :])
            else:
                self._add_paragraph(number, None, line)

    def _add_marked(self, line: int, mark: re.Match[str], text: str) -> None:
        if mark["heading"]:
            heading = self.outline.add("heading", line, number=len(mark["heading"]))
            heading.text = self.inline.read(heading, text, line)
            self.outline.open_section(heading)
        elif mark["note"]:
            note = self.outline.add("note", line, label=mark["note"].lower())
            self._add_paragraph(line, note, text)
        else:
            item = self.outline.add("item", line, self.outer_item, number=int(mark["number"] or 0))
            self.outer_item = self.outer_item or item
            self._add_paragraph(line, item, text)

    def _add_paragraph(self, line: int, parent: Block | None, text: str) -> None:
        last = self.outline.blocks[-1] if self.outline.blocks else None
        # A page's author may have wrapped a sentence.
        is_wrapped = last and last.kind == "paragraph" and last.line_at(len(last.text)) == line - 1
        if last and is_wrapped and not parent and not last.parent and last.text[-1:] not in ".:!?":
            last.text += "\n" + self.inline.read(last, text, line)
        else:
            paragraph = self.outline.add("paragraph", line, parent)
            paragraph.text = self.inline.read(paragraph, text, line)
