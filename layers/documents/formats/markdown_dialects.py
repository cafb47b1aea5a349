"""Rewrites what site generators add to Markdown as plain CommonMark, line for line."""

import re
from dataclasses import dataclass

_FENCE = re.compile(r"(?:[-*+>] +|\d+[.)] +)*(`{3,}(?!.*`)|~{3,})(.*)")
_INDENTED_BOX = re.compile(r"""(?:!!!|\?\?\?\+?) +([\w-]+) *(.*)|=== +(".*")""")
_FENCED_BOX = re.compile(r"(?::{3,}|/{3,} ) ?\{?([a-z][\w-]*)\}?(?![\w.])[ |\[]*(.*?)\]?")
_MYST_BOX = re.compile(r"\{(note|warning|tip|important|caution|danger|attention|hint|seealso"
                       r"|admonition|deprecated|versionadded|versionchanged)\} *(.*)")  # fmt: skip
_COMPONENT_BOX = re.compile(r"<(Note|Warning|Tip|Info|Danger|Caution|Important)>")
_COMPONENT = re.compile(r"</?[A-Z][\w.]*(?:\s[^<>]*)?/?>")
_MODULE_SYNTAX = re.compile(r"import .*['\"];?$|export (?:const|default|function) ")
BOX_INDENT = 4
# Each level lengthens every line within it, and boxes that are never closed pile up.
MAX_BOX_DEPTH = 8


@dataclass(frozen=True)
class _Box:
    indent: int
    closer: str  # the line that ends it; empty if it ends with its indentation


def split_front_matter(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    """The top-level scalars of YAML or TOML front matter, and the lines with it blanked."""
    if not lines or lines[0].rstrip() not in ("---", "+++"):
        return {}, lines
    ends = (n for n, line in enumerate(lines) if n and line.rstrip() in (lines[0].rstrip(), "..."))
    end = next(ends, 0)
    pairs = [re.fullmatch(r"([\w-]+) *[:=] *(.*)", line) for line in lines[1:end]]
    fields = {pair[1]: pair[2].strip("\"' ") for pair in pairs if pair}
    return (fields, [""] * (end + 1) + lines[end + 1 :]) if fields else ({}, lines)


def to_commonmark(lines: list[str], is_mdx: bool) -> list[str]:
    """Turn every kind of admonition into a `> [!KIND] title` quote, and drop MDX's own syntax."""
    boxes: list[_Box] = []
    fence = ""
    rewritten = []
    lines = [line.expandtabs(BOX_INDENT) for line in lines]
    lines = _dedent_components(lines) if is_mdx else lines
    for line, indent in zip(lines, _indents(lines), strict=True):
        text = line.strip()
        while boxes and not boxes[-1].closer and indent <= boxes[-1].indent:
            boxes.pop()
        opened = None
        if fence:
            fence = "" if text.startswith(fence) and not text.strip(fence[0]) else fence
        elif boxes and text and text == boxes[-1].closer:
            boxes.pop()
            line = ""
        elif len(boxes) < MAX_BOX_DEPTH and (opened := _open_box(text)):
            line = f"{' ' * indent}> [!{opened[0]}] {opened[1]}"
        elif match := _FENCE.fullmatch(text):
            fence = match[1]
        elif is_mdx and (_MODULE_SYNTAX.match(line) or _is_layout(text)):
            line = ""
        rewritten.append(_quote(line, boxes))
        if opened:
            boxes.append(_Box(indent, opened[2]))
    return rewritten


def _indents(lines: list[str]) -> list[int]:
    """A blank line counts as indented like the next, so the last ones in a box are outside it."""
    indents = [0]
    for line in reversed(lines):
        indents.append(len(line) - len(line.lstrip()) if line.strip() else indents[-1])
    return indents[:0:-1]


def _dedent_components(lines: list[str]) -> list[str]:
    """A component's children are indented for the eye alone."""
    margins = [0]
    dedented = []
    for line, next_indent in zip(lines, [*_indents(lines), 0][1:], strict=True):
        text = line.strip()
        is_tag = _COMPONENT.fullmatch(text) and not text.endswith("/>")
        if is_tag and text.startswith("</") and len(margins) > 1:
            margins.pop()
        dedented.append(line[: margins[-1]].lstrip() + line[margins[-1] :])
        if is_tag and not text.startswith("</"):
            margins.append(next_indent)
    return dedented


def _is_layout(text: str) -> bool:
    return bool(_COMPONENT.fullmatch(text)) and "href=" not in text


def _open_box(text: str) -> tuple[str, str, str] | None:
    """The kind, title and closing line of the admonition that this line opens."""
    if match := _INDENTED_BOX.fullmatch(text):
        return match[1] or "tab", (match[2] or match[3] or "").strip('"'), ""
    # With a space, "::: name" is mkdocstrings, unless the name is an admonition's.
    match = _FENCED_BOX.fullmatch(text)
    if match and (not text.startswith("::: ") or _MYST_BOX.match(f"{{{match[1]}}}")):
        return match[1], match[2], text[: len(text) - len(text.lstrip(text[0]))]
    if match := _COMPONENT_BOX.fullmatch(text):
        return match[1], "", f"</{match[1]}>"
    if (fence := _FENCE.fullmatch(text)) and (match := _MYST_BOX.fullmatch(fence[2])):
        return match[1], match[2], fence[1]
    return None


def _quote(line: str, boxes: list[_Box]) -> str:
    for box in reversed(boxes):
        margin = box.indent + (0 if box.closer else BOX_INDENT)
        body = line[:margin].lstrip() + line[margin:]
        line = f"{' ' * box.indent}> {body}"
    return line
