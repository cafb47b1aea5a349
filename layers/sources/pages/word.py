"""A Word file (.docx): its headings, paragraphs, lists and tables, one on each line."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from opora.layers.sources import pages

# A few kilobytes of archive can unpack to gigabytes.
MAX_PART_BYTES = 50_000_000

_HEADING_STYLE = re.compile(r"(?:heading|заголовок) ?(\d)", re.IGNORECASE)
_CODE_STYLE = re.compile(r"code|verbatim|preformatted|\bкод|листинг", re.IGNORECASE)
_CODE_FONT = re.compile(r"courier|consolas|menlo|\bmono\b", re.IGNORECASE)
_SPACING = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_text(data: bytes) -> str | None:
    """None for a file that is damaged, encrypted or not Word's."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            document, styles, numbering = (
                _part(archive, name) for name in ("document", "styles", "numbering")
            )
        body = document.find("body")
        if body is None:
            return None
        return "".join(f"{line}\n" for line in _Document(styles, numbering).lines(body) if line)
    except MemoryError:
        raise
    except Exception:  # zipfile passes on the errors of each decompressor, OSError among them
        return None


def _part(archive: ZipFile, name: str) -> Element:
    """A part's XML without its namespaces, which differ between the format's two editions."""
    if f"word/{name}.xml" not in archive.namelist():
        return Element(name)
    with archive.open(f"word/{name}.xml") as part:
        root = fromstring(part.read(MAX_PART_BYTES))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        if element.tag == "Fallback":  # a text box once more, for older readers
            element.clear()
    return root


def _value(element: Element, path: str, attribute: str = "val") -> str:
    found = element.find(path)
    return "" if found is None else found.get(attribute, "")


class _Document:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self.styles = {style.get("styleId"): style for style in styles.iter("style")}
        schemes = {each.get("abstractNumId"): each for each in numbering.iter("abstractNum")}
        self.numbered = {
            (instance.get("numId"), level.get("ilvl"))
            for instance in numbering.iter("num")
            for level in schemes.get(_value(instance, "abstractNumId"), instance).iter("lvl")
            if _value(level, "numFmt") not in ("bullet", "none")
        }
        self.counts: Counter[tuple[str, str]] = Counter()

    def lines(self, container: Element) -> Iterator[str]:
        for child in container:
            if child.tag == "p":
                yield self._paragraph(child)
            elif child.tag == "tr":
                cells = child.findall("tc")
                yield pages.row([" ".join(map(self._text, cell.iter("p"))) for cell in cells])
            else:
                yield from self.lines(child)

    def _paragraph(self, paragraph: Element) -> str:
        style = self._style_name(_value(paragraph, "pPr/pStyle"))
        text = self._text(paragraph)
        prose = " ".join(text.split())
        if not prose or style.lower().startswith("toc"):
            return ""
        if style.lower() == "title":
            return pages.TITLE + prose
        if level := _HEADING_STYLE.match(style):
            return pages.heading(int(level[1]) or 1) + prose
        if (outline_level := self._property(paragraph, "outlineLvl")) in list("012345678"):
            return pages.heading(int(outline_level) + 1) + prose
        if _CODE_STYLE.search(style) or re.fullmatch("`[^`]+`", prose):
            return "\n".join(pages.CODE_INDENT + line for line in text.strip("` ").split("\n"))
        return self._item_mark(paragraph) + prose

    def _item_mark(self, paragraph: Element) -> str:
        list_id = self._property(paragraph, "numPr/numId")
        if list_id in ("", "0"):
            return ""
        level = self._property(paragraph, "numPr/ilvl") or "0"
        self.counts[list_id, level] += (list_id, level) in self.numbered
        self.counts[list_id, str(int(level) + 1)] = 0
        return pages.item(self.counts[list_id, level], is_nested=level != "0")

    def _property(self, paragraph: Element, path: str) -> str:
        style = self.styles.get(_value(paragraph, "pPr/pStyle"), paragraph)
        return _value(paragraph, f"pPr/{path}") or _value(style, f"pPr/{path}")

    def _style_name(self, style_id: str) -> str:
        # Russian Word calls its styles "1" and "a3", but gives them their English names.
        return _value(self.styles[style_id], "name") if style_id in self.styles else style_id

    def _text(self, paragraph: Element) -> str:
        parts = []
        for is_code, runs in groupby(paragraph.iter("r"), key=self._is_code):
            pieces = (piece for run in runs for piece in run)
            text = "".join(
                p.text or "" if p.tag == "t" else _SPACING.get(p.tag, "") for p in pieces
            )
            code = text.strip()
            parts.append(text.replace(code, f"`{code}`") if is_code and code else text)
        return "".join(parts)

    def _is_code(self, run: Element) -> bool:
        style = self._style_name(_value(run, "rPr/rStyle"))
        font = _value(run, "rPr/rFonts", "ascii")
        return bool(_CODE_STYLE.search(style) or _CODE_FONT.search(font))
