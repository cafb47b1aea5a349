"""reStructuredText, read by indentation in one pass.

Docutils would be exact, but it is some twenty times slower, loses the lines of inline markup,
and reads the files that a document includes.
"""

import re
from functools import partial

from opora.layers.documents.formats import sphinx
from opora.layers.documents.formats.rst_tables import make_rows, read_table, starts_table
from opora.layers.documents.outline import (
    Anchor,
    Block,
    Hyperlink,
    Outline,
    one_line,
    rewritten,
)

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]+\| +)?([\w:+.-]+?) ?::(?: +(.*))?")
_TARGET = re.compile(r"\.\. +_(?:`([^`]+)`|([^:]+)):(?: +(.*))?")
_OPTION = re.compile(r":([\w-]+):(?: +(.*))?")
_MARKER = re.compile(r"(?:[-*+•]|\(?(\d{1,3}|#)[.)]|(:[^:`]+:))(?: +|$)")
_INLINE = re.compile(
    r"``(?P<literal>.+?)``(?!`)"
    r"|:(?P<role>[\w.+:-]{1,40}):`(?P<content>[^`]+)`"
    r"|`(?P<text>[^`]+)`(?P<reference>__?)?",
    re.DOTALL,
)


def read_rst(lines: list[str]) -> Outline:
    return RstReader(Outline(), lines).read()


class RstReader:
    """Each `_read_*` method takes the index of a block's first line and returns the next index."""

    def __init__(self, outline: Outline, lines: list[str], first_line: int = 1) -> None:
        self.outline, self.first_line = outline, first_line
        # Two blank lines at the end let every rule look ahead without checking bounds.
        padded = [*(line.expandtabs().rstrip() for line in lines), "", ""]
        self.texts = [line.lstrip() for line in padded]
        self.indents = [
            len(line) - len(text) for line, text in zip(padded, self.texts, strict=True)
        ]
        self.end = len(lines)
        self.containers: list[tuple[int, Block]] = []
        self.list_tables: list[Block] = []
        self.heading_styles: list[str] = []

    @property
    def parent(self) -> Block | None:
        return self.containers[-1][1] if self.containers else None

    def read(self) -> Outline:
        at = 0
        while at < self.end:
            if not self.texts[at]:
                at += 1
                continue
            while self.containers and self.containers[-1][0] >= self.indents[at]:
                self.containers.pop()
            at = self._read_block(at)
        for table in self.list_tables:
            make_rows(table)
        return self.outline

    def _read_block(self, at: int) -> int:
        text = self.texts[at]
        if after_heading := self._read_heading(at):
            return after_heading
        if text[0].isalpha():
            return self._read_paragraph(at)
        if text == ".." or text.startswith(".. "):
            return self._read_explicit_markup(at)
        if text.startswith((">>>", "$ ")):
            return self._add_code(at, self.texts.index("", at), "")
        if starts_table(text):
            return self._read_table(at)
        if marker := _MARKER.match(text):
            return self._open_item(at, marker)
        if len(text) > 3 and _ADORNMENT.fullmatch(text):
            return at + 1
        return self._read_paragraph(at)

    def _read_heading(self, at: int) -> int | None:
        if self.indents[at]:
            return None
        first, second, third = self.texts[at : at + 3]
        if second and first == third and _ADORNMENT.fullmatch(first):
            self._add_heading(at, second, first[:2])
            return at + 3
        underlined = _ADORNMENT.fullmatch(second) and not self.indents[at + 1]
        if underlined and len(second) >= min(len(first), 3):
            self._add_heading(at, first, second[0])
            return at + 2
        return None

    def _add_heading(self, at: int, text: str, style: str) -> None:
        if style not in self.heading_styles:
            self.heading_styles.append(style)
        level = self.heading_styles.index(style) + 1
        heading = self.outline.add("heading", at + self.first_line, number=level)
        heading.text = self._read_inline(heading, text, heading.line)
        self.outline.open_section(heading)

    def _read_paragraph(self, at: int) -> int:
        texts, indents, end = self.texts, self.indents, at + 1
        while texts[end] and indents[end] == indents[at] and not self._interrupts(end):
            end += 1
        text = "\n".join(texts[at:end])
        if text.endswith("::"):
            if text != "::":
                self._add_paragraph(at, text[:-2].rstrip() if text[-3].isspace() else text[:-1])
            return self._add_code(end, self._end_of_body(end, indents[at]), "")
        parent = self.parent
        in_glossary = parent is not None and parent.label == "glossary"
        if texts[end] and indents[end] > indents[at] and (end == at + 1 or in_glossary):
            term = self.outline.add("term", at + self.first_line, parent)
            term.text = self._read_inline(term, text, term.line)
            self.containers.append((indents[at], term))
        else:
            self._add_paragraph(at, text)
        return end

    def _interrupts(self, at: int) -> bool:
        """Whether a line starts a new block without a blank line before it."""
        return False

    def _add_paragraph(self, at: int, text: str) -> None:
        block = self.outline.add("paragraph", at + self.first_line, self.parent)
        block.text = self._read_inline(block, text, block.line)

    def _open_item(self, at: int, marker: re.Match[str]) -> int:
        ordinal, field = marker.groups()
        line = at + self.first_line
        if field:
            item = self.outline.add("term", line, self.parent, field.strip(":"), "field")
        else:
            # "#." numbers itself; -1 stands for "the next one".
            number = -1 if ordinal == "#" else int(ordinal or 0)
            item = self.outline.add("item", line, self.parent, number=number)
        self.containers.append((self.indents[at], item))
        # What follows the marker is read again, as the item's first block.
        self.texts[at] = self.texts[at][marker.end() :]
        hangs = self.texts[at + 1] and self.indents[at + 1] > self.indents[at]
        if field and hangs:
            self.indents[at] = self.indents[at + 1]
        else:
            self.indents[at] += marker.end()
        return at

    def _read_explicit_markup(self, at: int) -> int:
        text = self.texts[at]
        if directive := _DIRECTIVE.fullmatch(text):
            return self._read_directive(at, directive[1].lower(), directive[2] or "")
        end = self._end_of_body(at + 1, self.indents[at])
        if target := _TARGET.fullmatch(text):
            address = target[3] or (self.texts[at + 1] if end > at + 1 else "")
            name = (target[1] or target[2]).lower()
            if not address:
                self.outline.anchors.append(Anchor(name, "label"))
            elif "://" not in address and not address.endswith("_") and self._is_referred_to(name):
                self.outline.links.append(Hyperlink(at + self.first_line, "link", address))
        return end

    def _is_referred_to(self, target_name: str) -> bool:
        text = " ".join(self.texts).lower()
        return f"{target_name}_" in text or f"{target_name}`_" in text

    def _read_directive(self, at: int, name: str, argument: str) -> int:
        name = name if name.startswith("http:") else name.rpartition(":")[2]
        line, indent = at + self.first_line, self.indents[at]
        body, options = self._read_options(at)
        if "name" in options:
            self.outline.anchors.append(Anchor(options["name"].lower(), "label"))
        if name in sphinx.CODE_DIRECTIVES:
            language = argument or name
            return self._add_code(body, self._end_of_body(body, indent), language, options)
        is_prose = name in sphinx.ADMONITIONS and name not in sphinx.TITLED_ADMONITIONS
        block = sphinx.read_directive(self.outline, line, self.parent, name, argument)
        if name in ("toctree", "autosummary"):
            end = self._end_of_body(body, indent)
            entries = [(n + self.first_line, self.texts[n]) for n in range(body, end)]
            sphinx.read_entries(self.outline, block, entries)
            return end
        if name == "list-table":
            self.list_tables.append(block)
        self.containers.append((indent, block))
        if synopsis := options.get("synopsis"):
            self._add_paragraph(at, synopsis)
        if is_prose and argument:
            block.text, self.texts[at] = "", argument
            self.indents[at] = max(self.indents[at + 1], indent + 1)
            return at
        return body

    def _read_options(self, at: int) -> tuple[int, dict[str, str]]:
        options: dict[str, str] = {}
        end = at + 1
        while self.texts[end] and self.indents[end] > self.indents[at]:
            if option := _OPTION.fullmatch(self.texts[end]):
                options[option[1]] = option[2] or ""
            elif options:
                options[next(reversed(options))] += f" {self.texts[end]}"
            else:
                break
            end += 1
        return end, options

    def _read_table(self, at: int) -> int:
        end, rows = read_table(self.texts, self.indents, at)
        columns: list[str] = []
        for index, cells in rows:
            row = self.outline.add("row", index + self.first_line, self.parent)
            texts = [one_line(self._read_inline(row, cell, row.line)) for cell in cells]
            row.fill_row(texts, columns)
            columns = columns or texts
        return end

    def _end_of_body(self, at: int, indent: int) -> int:
        while at < self.end and (self.indents[at] > indent or not self.texts[at]):
            at += 1
        return at

    def _add_code(
        self, start: int, end: int, language: str, options: dict[str, str] | None = None
    ) -> int:
        while start < end and not self.texts[start]:
            start += 1
        if start < end:
            text = "\n".join(self.texts[start:end]).rstrip()
            code = self.outline.add("code", start + self.first_line, self.parent, text, language)
            code.cells = options or None
        return end

    def _read_inline(self, block: Block, text: str, first_line: int) -> str:
        if "`" not in text:
            return text
        return rewritten(_INLINE, text, first_line, partial(self._read_match, block))

    def _read_match(self, block: Block, match: re.Match[str], line: int) -> str:
        literal, role, content, interpreted, reference = match.groups()
        if role:
            return sphinx.read_role(self.outline, block, line, role, content)
        if reference:
            return self._read_reference(line, interpreted)
        return self.outline.add_code_span(block, line, literal or interpreted, match)

    def _read_reference(self, line: int, text: str) -> str:
        title, target = sphinx.split_title(text)
        if title and not target.endswith("_"):
            self.outline.links.append(Hyperlink(line, "link", target.replace(" ", "")))
        return title or text
