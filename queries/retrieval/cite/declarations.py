"""Finds the line of a hit that answers, and names the setting, column or step that it declares."""

import re
from typing import Any

from opora.layers.search.places import LINE_KINDS, lines_per_bit
from opora.queries.retrieval.rank.best_line import best_line_in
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
    """Fields for the hit's item of evidence: its best line, and what that line declares."""
    record, best_line = search.index.passage(hit.passage), hit.best_line
    if lines_per_bit(record.end_line - record.start_line + 1) > 1:
        first, last = max(hit.first_line, record.start_line), min(hit.last_line, record.end_line)
        at = best_line_in(search.index.text(record.file, first, last), search.query)
        best_line = best_line if at is None else first + at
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
