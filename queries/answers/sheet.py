"""An answer being written. A shape takes each part of the evidence once, and lays it out."""

from collections.abc import Sequence
from dataclasses import replace

from opora.queries.answers.entries import entry
from opora.queries.answers.excerpts import continues, joined, long_docstring
from opora.queries.answers.markdown import cite, clip, code, fence, span, true_end
from opora.queries.answers.phrases import Phrases
from opora.queries.contracts.answers import EvidenceBundle
from opora.queries.contracts.evidence import Evidence, Part

MAX_ENTRIES = 50
# In a list that accompanies the answer, such as the callers under an explanation.
MAX_SIDE_ENTRIES = 12
# So few more lines are better shown than announced.
SPARE_LINES = 8
LINES_BEFORE_THE_BEST = 3
MAX_CODE_LINE_CHARS = 400
SIDE_LIST_ORDER: tuple[Part, ...] = (
    "file",
    "definition",
    "member",
    "entrypoint",
    "usage",
    "callee",
    "hop",
    "fact",
    "test",
    "match",
    "doc",
    "candidate",
)


class Sheet:
    def __init__(self, bundle: EvidenceBundle, say: Phrases) -> None:
        self.bundle, self.say = bundle, say
        self._blocks: list[str] = []
        self._unwritten: dict[Part, list[Evidence]] = {}
        for item in bundle.evidence:
            self._unwritten.setdefault(item.part, []).append(item)
        self._returned = {part: len(items) for part, items in self._unwritten.items()}

    @property
    def subject(self) -> str | None:
        """The first thing asked about that exists, as inline code. A path may be only its scope."""
        known = [t for t in self.bundle.targets if t.status not in ("absent", "misspelt")]
        if not known:
            return None
        target = next((target for target in known if target.kind != "path"), known[0])
        return code(target.matches[0] if len(target.matches) == 1 else target.asked)

    def has(self, part: Part) -> bool:
        return bool(self._unwritten.get(part))

    def take(self, part: Part) -> list[Evidence]:
        items = self._unwritten.pop(part, [])
        return _in_reading_order(items) if part == "usage" and len(items) > 1 else items

    def take_in_order(self, *parts: Part) -> list[Evidence]:
        taken = {id(item) for part in parts for item in self.take(part)}
        return [item for item in self.bundle.evidence if id(item) in taken]

    def take_continuation(self, item: Evidence) -> Evidence:
        """A long definition with the further lines of it that came as a match."""
        for piece in list(self._unwritten.get("match", ())):
            if continues(item, piece):
                self._unwritten["match"].remove(piece)
                (item,) = joined([item, piece])
        return item

    def left_out(self, part: Part) -> int:
        """How many more of this part retrieval found than it returned."""
        return max(0, self.bundle.totals.get(part, 0) - self._returned.get(part, 0))

    def write(self, block: str) -> None:
        self._blocks.append(block)

    def write_list(
        self, heading: str, items: Sequence[Evidence], left_out: int = 0, limit: int = MAX_ENTRIES
    ) -> None:
        if not items:
            return
        lines = [heading, *[f"- {entry(item, self.say)}" for item in items[:limit]]]
        if rest := left_out + max(0, len(items) - limit):
            lines.append(self.say("list_cut", rest=rest, total=len(items) + left_out))
        self.write("\n".join(lines).lstrip())

    def write_code(self, item: Evidence, max_lines: int) -> None:
        """The item from its first line, with a note of what is left."""
        if not item.text or item.text.isspace():
            return
        lines, folded = item.text.split("\n"), 0
        if len(lines) > max_lines and item.part == "definition" and (doc := long_docstring(lines)):
            indent = lines[doc.stop].removesuffix(lines[doc.stop].lstrip())
            lines[doc.start : doc.stop] = [f"{indent}[… {self.say.count(len(doc), 'line')}]"]
            folded = len(doc) - 1
        if len(lines) > max_lines + SPARE_LINES:
            del lines[max_lines:]
        self._write_fenced(lines, item.path)
        next_line = item.start_line + folded + len(lines)
        if next_line <= (last_line := true_end(item)):
            rest = self.say.count(last_line - next_line + 1, "line")
            where = code(span(item.path, next_line, last_line))
            self.write(self.say("code_cut", lines=rest, where=where))

    def write_best_lines(self, items: Sequence[Evidence]) -> None:
        """The line of each that answers. With none for the first, another's must not lead."""
        lines = list(map(_best_line, items))
        if lines and lines[0]:
            self._blocks += filter(None, lines)

    def write_excerpt(self, item: Evidence, max_lines: int) -> None:
        """The stretch of the item that has most to do with the question."""
        is_long = item.end_line - item.start_line >= max_lines + SPARE_LINES
        below = min(item.best_line, item.end_line) - item.start_line
        skipped = below - LINES_BEFORE_THE_BEST if is_long and below > max_lines // 2 else 0
        if not skipped:
            self.write_code(item, max_lines)
            return
        lines = item.text.split("\n")[skipped : skipped + max_lines]
        self._write_fenced(lines, item.path)
        first_line = item.start_line + skipped
        where = code(span(item.path, first_line, first_line + len(lines) - 1))
        self.write(self.say("excerpt", where=where))

    def _write_fenced(self, lines: list[str], path: str) -> None:
        if max(map(len, lines)) > MAX_CODE_LINE_CHARS:
            lines = [clip(line, MAX_CODE_LINE_CHARS) for line in lines]
        self.write(fence("\n".join(lines).strip("\n"), path))

    def list_the_rest(self) -> None:
        """List whatever the shape did not take, so that no evidence goes unmentioned."""
        for part in sorted(self._unwritten, key=SIDE_LIST_ORDER.index):
            # A search has no total worth telling: it ranks everything.
            left_out = 0 if part in ("match", "doc", "file") else self.left_out(part)
            heading = self.say.label("parts", part)
            self.write_list(heading, self.take(part), left_out, MAX_SIDE_ENTRIES)

    def text(self) -> str:
        return "\n\n".join(self._blocks)


def _best_line(item: Evidence) -> str | None:
    """With its place. None if it only introduces the lines that answer, as a heading does."""
    at, lines = item.best_line - item.start_line, item.text.split("\n")
    line = lines[at].strip() if 0 <= at < len(lines) else ""
    is_heading = item.part == "doc" and (at == 0 or line.startswith("#"))
    if not line or is_heading or line.endswith((":", "{", "(", "[")):
        return None
    place = replace(item, start_line=item.best_line, end_line=item.best_line, omitted_lines=0)
    return f"{code(clip(line, MAX_CODE_LINE_CHARS))} ({cite(place)})"


def _in_reading_order(items: list[Evidence]) -> list[Evidence]:
    """File by file, the file with the best item first."""
    places = {path: place for place, path in enumerate(dict.fromkeys(item.path for item in items))}
    return sorted(items, key=lambda item: (places[item.path], item.start_line))
