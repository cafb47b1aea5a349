"""Reads a reply back into the sections that its prompt contract asked for."""

import re
from collections.abc import Sequence

from opora.queries.llm.prompts import MAX_WORDS

# Models write a heading as "### Summary", "**Summary**", "1. Summary" or "Summary: text".
_HEADING = r"^[ \t#*_]*(?:\d[.)][ *_]*)?{}[ \t*_]*(?::[ \t*_]*?(?=\s|$)|$)"
_ITEM_MARK = re.compile(r"( *)(?:[-*+•]|\d{1,2}[.)])\s+")


def read_sections(reply: str, headings: Sequence[str]) -> list[str] | None:
    """The text under each heading; None unless all are there, in order, filled and short enough."""
    if len(reply.split()) >= MAX_WORDS:
        return None
    sections, rest = [], reply.replace("\r\n", "\n")
    for heading in headings:
        spelt_either_way = re.escape(heading).replace("ё", "[её]")
        found = re.search(_HEADING.format(spelt_either_way), rest, re.IGNORECASE | re.MULTILINE)
        if found is None:
            return None
        sections.append(rest[: found.start()])
        rest = rest[found.end() :]
    bodies = [body.strip() for body in (*sections[1:], rest)]
    return bodies if all(re.search(r"\w", body) for body in bodies) else None


def read_items(section: str) -> tuple[str, ...]:
    """A list's items, each on one line with whatever is nested in it. Else its paragraphs."""
    items: list[str] = []
    in_item = False
    for line in section.split("\n"):
        mark = _ITEM_MARK.match(line)
        text = line[mark.end() if mark else 0 :].strip()
        if not re.search(r"\w", text):
            in_item = False
        elif items and (line.startswith(("  ", "\t")) or (in_item and not mark)):
            items[-1] += f" {text}"
        else:
            items.append(text)
            in_item = True
    return tuple(items)
