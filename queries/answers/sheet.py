"""An answer being written. A shape takes each part of the evidence once, and lays it out."""

from collections.abc import Sequence

from opora.queries.answers.entries import entry
from opora.queries.answers.markdown import MAX_LINE_CHARS, clip, code, fence, span, true_end
from opora.queries.answers.phrases import Phrases
from opora.queries.contracts.answers import EvidenceBundle
from opora.queries.contracts.evidence import Evidence, Part

MAX_ENTRIES = 50
# In a list that accompanies the answer, such as the callers under an explanation.
MAX_SIDE_ENTRIES = 12
# So few more lines are better shown than announced.
SPARE_LINES = 8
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

    @property
    def subject(self) -> str | None:
        """The first thing asked about that exists, as inline code. A path may be only its scope."""
        known = [t for t in self.bundle.targets if t.status not in ("absent", "misspelt")]
        if not known:
            return None
        target = next((target for target in known if target.kind != "path"), known[0])
        return code(target.matches[0] if len(target.matches) == 1 else target.asked)

    def has(self, part: Part) -> bool:
        return part in self._unwritten

    def take(self, part: Part) -> list[Evidence]:
        return self._unwritten.pop(part, [])

    def left_out(self, part: Part) -> int:
        """How many more of this part retrieval found than it returned."""
        returned = sum(item.part == part for item in self.bundle.evidence)
        return max(0, self.bundle.totals.get(part, 0) - returned)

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
        if not item.text.strip():
            return
        lines = item.text.split("\n")
        if len(lines) > max_lines + SPARE_LINES:
            del lines[max_lines:]
        next_line = item.start_line + len(lines)
        if max(map(len, lines)) > 2 * MAX_LINE_CHARS:
            lines = [clip(line, 2 * MAX_LINE_CHARS) for line in lines]
        self.write(fence("\n".join(lines).strip("\n"), item.path))
        if next_line <= (last_line := true_end(item)):
            rest = self.say.count(last_line - next_line + 1, "line")
            where = code(span(item.path, next_line, last_line))
            self.write(self.say("code_cut", lines=rest, where=where))

    def list_the_rest(self) -> None:
        """List whatever the shape did not take, so that no evidence goes unmentioned."""
        for part in SIDE_LIST_ORDER:
            if items := self.take(part):
                # A search has no total worth telling: it ranks everything.
                left_out = 0 if part in ("match", "doc", "file") else self.left_out(part)
                self.write_list(self.say.label("parts", part), items, left_out, MAX_SIDE_ENTRIES)

    def text(self) -> str:
        return "\n\n".join(self._blocks)
