"""An answer being written. A shape takes each part of the evidence once, and lays it out."""

from collections.abc import Sequence

from opora.queries.answers.entries import entry
from opora.queries.answers.markdown import MAX_LINE_CHARS, clip, code, fence, span
from opora.queries.answers.phrases import Phrases
from opora.queries.contracts.answers import EvidenceBundle
from opora.queries.contracts.evidence import Evidence, Part

MAX_ENTRIES = 30
# In a list that accompanies the answer, such as the callers under an explanation.
MAX_SIDE_ENTRIES = 8
SIDE_LIST_ORDER = ("member", "entrypoint", "usage", "callee", "fact", "test", "doc")


class Sheet:
    def __init__(self, bundle: EvidenceBundle, say: Phrases) -> None:
        self.bundle, self.say = bundle, say
        self._blocks: list[str] = []
        self._unwritten: dict[Part, list[Evidence]] = {}
        for item in bundle.evidence:
            self._unwritten.setdefault(item.part, []).append(item)

    @property
    def subject(self) -> str | None:
        """The full name of the first thing asked about that exists, as inline code."""
        for target in self.bundle.targets:
            if target.status == "found":
                return code(target.matches[0] if target.matches else target.asked)
        return None

    def take(self, part: Part) -> list[Evidence]:
        return self._unwritten.pop(part, [])

    def total(self, items: Sequence[Evidence]) -> int:
        """How many there are like these, counting those that retrieval left out."""
        return max(len(items), self.bundle.totals.get(items[0].part, 0))

    def write(self, block: str) -> None:
        self._blocks.append(block)

    def write_list(self, heading: str, items: Sequence[Evidence], limit: int = MAX_ENTRIES) -> None:
        shown = items[:limit]
        lines = [heading, *[f"- {entry(item, self.say)}" for item in shown]]
        if (total := self.total(items)) > len(shown):
            lines.append(self.say("list_cut", rest=total - len(shown), total=total))
        self.write("\n".join(lines))

    def write_code(self, item: Evidence, max_lines: int) -> None:
        lines = item.text.split("\n", max_lines)[:max_lines]
        if max(map(len, lines)) > MAX_LINE_CHARS:
            lines = [clip(line) for line in lines]
        self.write(fence("\n".join(lines), item.path))
        next_line = item.start_line + max_lines
        if next_line <= item.end_line:
            rest = self.say.count(item.end_line - next_line + 1, "line")
            where = code(span(item.path, next_line, item.end_line))
            self.write(self.say("code_cut", lines=rest, where=where))

    def list_the_rest(self) -> None:
        """List whatever the shape did not take, so that no evidence goes unmentioned."""
        for part in sorted(self._unwritten, key=_side_list_place):
            self.write_list(self.say.label("parts", part), self.take(part), MAX_SIDE_ENTRIES)

    def text(self) -> str:
        return "\n\n".join(self._blocks) or self.say("nothing_to_show")


def _side_list_place(part: Part) -> int:
    return SIDE_LIST_ORDER.index(part) if part in SIDE_LIST_ORDER else len(SIDE_LIST_ORDER)
