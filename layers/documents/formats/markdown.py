"""Markdown and MDX: CommonMark's blocks and GitHub's tables, by markdown-it."""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from opora.layers.documents.formats import sphinx
from opora.layers.documents.formats.markdown_dialects import split_front_matter, to_commonmark
from opora.layers.documents.formats.markdown_inline import InlineReader
from opora.layers.documents.formats.rst import RstReader
from opora.layers.documents.outline import Anchor, Block, Hyperlink, Outline, Span

_ALERT = re.compile(r"\[!([\w-]+)\] *(.*)\n?")
_EXPLICIT_ID = re.compile(r"\{(?:/\*|:)? *#([\w.:-]+)[^{}]*\}")
_MYST_LABEL = re.compile(r"^\(([\w.:-]+)\)=$", re.MULTILINE)
_MYST_DIRECTIVE = re.compile(r"\{([\w:-]+)\} *(.*)")
_MKDOCSTRINGS = re.compile(r"::: +([\w.]+)")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>(.*?)</h\1>", re.DOTALL)


def read_markdown(lines: list[str], is_mdx: bool = False) -> Outline:
    front_matter, lines = split_front_matter(lines)
    outline = Outline(title=front_matter.get("title", ""))
    outline.anchors += [
        Anchor(front_matter[key], "slug")
        for key in ("slug", "id", "permalink")
        if key in front_matter
    ]
    environment: dict[str, Any] = {}
    # markdown-it would count a lone carriage return as a line end.
    text = "\n".join(to_commonmark(lines, is_mdx)).replace("\r", " ")
    tokens = _parser(is_mdx).parse(text, environment)
    references = environment.get("references", {})
    _MarkdownReader(outline, InlineReader(outline, references)).read(tokens)
    outline.links += [
        Hyperlink(reference["map"][0] + 1, "link", reference["href"])
        for label, reference in references.items()
        if not label.startswith("^")  # a footnote
    ]
    return outline


@cache
def _parser(is_mdx: bool) -> MarkdownIt:
    # Its inline tokens have no lines, so InlineReader reads the prose instead.
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    # In MDX indentation means nothing, and Markdown goes on inside tags.
    return parser.disable(["code", "html_block"]) if is_mdx else parser


class _MarkdownReader:
    def __init__(self, outline: Outline, inline: InlineReader) -> None:
        self.outline, self.inline = outline, inline
        self.containers: list[Block] = []
        self.columns: list[str] = []

    @property
    def parent(self) -> Block | None:
        return self.containers[-1] if self.containers else None

    def read(self, tokens: list[Token]) -> None:
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else 0
            match token.type:
                case "heading_open":
                    self._add_heading(line, int(token.tag[1]), tokens[index + 1].content)
                case "paragraph_open":
                    self._add_paragraph(line, tokens[index + 1].content)
                case "html_block":
                    self._add_html(line, token.content)
                case "fence" | "code_block":
                    self._add_code(line + (token.type == "fence"), token.info, token.content)
                case "list_item_open":
                    number = max(int(token.info), 1) if token.info else 0
                    self.containers.append(
                        self.outline.add("item", line, self.parent, number=number)
                    )
                case "blockquote_open":
                    self.containers.append(self.outline.add("note", line, self.parent))
                case "list_item_close" | "blockquote_close":
                    self.containers.pop()
                case "tr_open":
                    self._add_row(line, tokens, index)

    def _add_heading(self, line: int, level: int, text: str) -> None:
        heading = self.outline.add("heading", line, number=level)
        heading.text = self._read_prose(heading, text)
        self.outline.open_section(heading)

    def _add_html(self, line: int, html: str) -> None:
        if heading := _HTML_HEADING.fullmatch(html.strip()):
            self._add_heading(line, int(heading[1]), heading[0])
        elif not html.lstrip().startswith(("<!--", "<script", "<style", "<pre")):
            self._add_paragraph(line, html)

    def _add_paragraph(self, line: int, text: str) -> None:
        parent = self.parent
        if parent and parent.kind == "note" and (alert := _ALERT.match(text)):
            parent.label, parent.text = alert[1].lower(), alert[2]
            line, text = line + alert[0].count("\n"), text[alert.end() :]
        if documented := _MKDOCSTRINGS.match(text):
            block = self.outline.add("object", line, parent, documented[1], "autodoc")
            self.outline.spans.append(Span(block, line, documented[1], "auto:obj"))
        elif "\n: " in text:
            name, _, definition = text.partition("\n: ")
            term = self.outline.add("term", line, parent)
            term.text = self._read_prose(term, name)
            body = self.outline.add("paragraph", line + name.count("\n") + 1, term)
            body.text = self._read_prose(body, definition)
        elif text:
            block = self.outline.add("paragraph", line, parent)
            block.text = self._read_prose(block, text)

    def _read_prose(self, block: Block, text: str) -> str:
        for pattern, kind in ((_EXPLICIT_ID, "fragment"), (_MYST_LABEL, "label")):
            self.outline.anchors += [Anchor(name.lower(), kind) for name in pattern.findall(text)]
            text = pattern.sub("", text)
        return self.inline.read(block, text, block.line)

    def _add_code(self, line: int, info: str, text: str) -> None:
        directive = _MYST_DIRECTIVE.fullmatch(info.strip())
        if not directive or directive[1] in sphinx.CODE_DIRECTIVES:
            language, _, caption = (directive[2] if directive else info).strip().partition(" ")
            code = self.outline.add("code", line, self.parent, text.rstrip(), language.lower())
            code.cells = {"caption": caption} if caption else None
        elif directive[1] == "eval-rst":
            RstReader(self.outline, text.split("\n"), line).read()
        else:
            name = directive[1].removeprefix("py:")
            block = sphinx.read_directive(self.outline, line - 1, self.parent, name, directive[2])
            if name in ("toctree", "autosummary"):
                entries = enumerate(map(str.strip, text.split("\n")), line)
                pages = [entry for entry in entries if not re.match(r"---|\w+:( |$)", entry[1])]
                sphinx.read_entries(self.outline, block, pages)
            else:
                body = self.outline.add("paragraph", line, block)
                body.text = self._read_prose(body, text)

    def _add_row(self, line: int, tokens: list[Token], index: int) -> None:
        row = self.outline.add("row", line, self.parent)
        is_heading = tokens[index + 1].type == "th_open"
        cells = []
        while tokens[index].type != "tr_close":
            if tokens[index].type == "inline":
                cells.append(self.inline.read(row, tokens[index].content, line))
            index += 1
        row.fill_row(cells, [] if is_heading else self.columns)
        if is_heading:
            self.columns = cells
