"""Checks our own providers' replies, read as logged answers are, against what they were shown.

That is stricter than the index: a real name that was not in the evidence is a guess all the same.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opora.queries.answers.markdown import span
from opora.queries.audit.cues import known
from opora.queries.audit.reading import Answer, Lines, read_answer, suffix_of
from opora.queries.audit.statements import statements_of
from opora.queries.contracts.answers import AnswerSynthesisInput

_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
_NAME = re.compile(rf"{_WORD.pattern}(?:\.[^\W\d]\w*)*")


class Grounding(NamedTuple):
    known_citations: int
    known_identifiers: int
    unknown_citations: tuple[str, ...]
    unknown_identifiers: tuple[str, ...]

    @property
    def verified_share(self) -> float | None:
        """None for a reply that names nothing, and so cannot be checked."""
        known = self.known_citations + self.known_identifiers
        named = known + len(self.unknown_citations) + len(self.unknown_identifiers)
        return known / named if named else None


def check_grounding(reply: str, synthesis: AnswerSynthesisInput) -> Grounding:
    shown, answer = _Shown(synthesis), read_answer(reply)
    citations = {
        mention.term.value: mention.term.value in shown.text
        for mention in answer.mentions
        if mention.term.form == "address"
    }
    for path, lines in _places(answer):
        citations |= shown.check_place(path, lines)
    common = known("keywords") | known("products")
    names = {name: shown.has_name(name) for name in _names(answer) if name.lower() not in common}
    return Grounding(
        known_citations=sum(citations.values()),
        known_identifiers=sum(names.values()),
        unknown_citations=tuple(place for place, is_known in citations.items() if not is_known),
        unknown_identifiers=tuple(name for name, is_known in names.items() if not is_known),
    )


class _Shown:
    def __init__(self, synthesis: AnswerSynthesisInput) -> None:
        bundle = synthesis.bundle
        asked = (synthesis.question, *synthesis.earlier_ideas)
        agents = (f"{part.agent} {part.role} {part.task}" for part in synthesis.contributions)
        self.text = "\n".join([bundle.fast_context, bundle.deep_context, *asked, *agents])
        self._words = set(_WORD.findall(self.text))
        self._lines: dict[str, set[int]] = {}
        for item in bundle.evidence:
            lines = range(item.start_line, item.end_line + 1)
            self._lines.setdefault(item.path, set()).update(lines)

    def has_name(self, name: str) -> bool:
        return self._words.issuperset(name.split("."))

    def check_place(self, path: str, lines: Lines) -> dict[str, bool]:
        """A path may leave out its leading folders, but every line must be in the evidence."""
        files_meant = [held for at, held in self._lines.items() if f"/{at}".endswith(f"/{path}")]
        if not lines:
            return {path: bool(files_meant) or self._quotes(path)}
        checked = {}
        for first, last in lines:
            place = span(path, first, last)
            is_held = any(held.issuperset(range(first, last + 1)) for held in files_meant)
            # A host and its port look like a place, and so does a line of a pasted traceback.
            checked[place] = is_held or (not files_meant and self._quotes(place))
        return checked

    def _quotes(self, text: str) -> bool:
        return re.search(rf"(?<![\w-]){re.escape(text)}(?![\w-])", self.text) is not None


def _places(answer: Answer) -> Iterator[tuple[str, Lines]]:
    statements = statements_of(answer)
    with_lines = {said.holder for said in statements if said.kind == "lines"}
    for said in statements:
        term = said.subject.term
        if said.kind == "lines" and said.holder:
            yield said.holder.term.value, term.lines
        elif term.form == "path" and said.subject not in with_lines and suffix_of(term.value):
            yield term.value, term.lines


def _names(answer: Answer) -> Iterator[str]:
    """All names between backticks; elsewhere, those that are spelt or called as code."""
    mentions = [*answer.mentions]
    for block in answer.blocks:
        mentions += read_answer(block.code.replace("`", " ")).mentions
    for mention in mentions:
        term = mention.term
        if term.form == "path":
            yield from filter(None, [term.name])
        elif term.form == "name" and not mention.is_marked:
            yield term.value
        elif term.form not in ("address", "lines"):
            yield from _NAME.findall(mention.text)
