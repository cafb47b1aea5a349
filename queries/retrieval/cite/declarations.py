"""Finds the line of a hit that answers, and names the setting, column or step that it declares."""

import re
from typing import Any

from opora.layers.search.places import LINE_KINDS, lines_per_bit
from opora.queries.retrieval.rank.selection import Hit
from opora.queries.retrieval.rank.traits import file_fits
from opora.queries.retrieval.search import Search

_DECLARATIONS = {kind: re.compile(LINE_KINDS[kind]) for kind in ("column", "step", "setting")}
# What stands before the first `=`, `:` or type, without keywords and quotes.
_NAME = re.compile(
    r"""[\s#"'`-]*(?:(?:const|var|let|export|static|final|private|public|readonly|int|long|String"""
    r"""|ENV|ARG|model|(?i:(?:create|alter) table(?: if not exists)?)) +)*"""
    r"""["'`]?([A-Za-z_@][\w./@-]*)"""
)
_MAX_LINE_CHARS = 400


def declaration_at(search: Search, hit: Hit) -> dict[str, Any]:
    """The fields that they give to the hit's item of evidence."""
    record, best_line = search.index.passage(hit.passage), hit.best_line
    if (sharing := lines_per_bit(record.end_line - record.start_line + 1)) > 1:
        last = min(best_line + sharing - 1, hit.last_line)
        best_line += _with_most_words(search, search.index.text(record.file, best_line, last))
    fields: dict[str, Any] = {"best_line": best_line}
    if record.is_document or record.symbol >= 0:  # it has a name already
        return fields
    line = search.index.text(record.file, best_line, best_line)[:_MAX_LINE_CHARS]
    kind = next((kind for kind, pattern in _DECLARATIONS.items() if pattern.search(line)), None)
    if kind and (name := _NAME.match(line)):
        is_dependency = kind == "setting" and file_fits("manifest", search.index.paths[record.file])
        title = " ".join(line.split()) if kind == "step" else name[1]
        fields.update(kind="dependency" if is_dependency else kind, title=title)
    return fields


def _with_most_words(search: Search, text: str) -> int:
    """Which of the text's lines has most of the question's."""
    # A stem may end in a letter that its word lacks: "proxi" for proxy.
    stems = [form[0].removesuffix("i") for c in search.query.concepts for form in c.forms[:3]]
    matches = [sum([stem in line for stem in stems]) for line in text.lower().split("\n")]
    return matches.index(max(matches))
