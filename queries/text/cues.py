"""Cues: weighted patterns of words, each of which speaks for or against one signal."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from math import isfinite
from typing import NamedTuple

from opora.layers.core.words import fold
from opora.queries.text.lexicon import is_class
from opora.queries.text.tokens import SHAPES, WORD_SHAPES
from opora.queries.text.vocabulary import Line, Vocabulary


class Step(NamedTuple):
    """One word's place in a pattern."""

    marks: tuple[str, ...]
    negated: bool = False  # takes any word without these marks
    optional: bool = False
    repeats: bool = False
    phrasing: bool = False  # the word is how the question is put, not what it is about
    captured: bool = False


@dataclass(frozen=True, eq=False)  # Compared by identity, which makes a cheap cache key.
class Cue:
    signal: str
    weight: float
    pattern: str
    steps: tuple[Step, ...]


_SHAPES, _WORD_SHAPES = frozenset(SHAPES), frozenset(WORD_SHAPES)
_GAPS = {
    "..": (Step(("PAUSE", "END"), negated=True, optional=True),) * 3,
    "...": (Step(("END",), negated=True, optional=True, repeats=True),),
    "....": (Step((), negated=True, optional=True, repeats=True),),
}


class CueReader:
    """Parses [cues SIGNAL] sections."""

    def __init__(self, classes: Mapping[str, list[str]]) -> None:
        self._member_classes = {
            name: list(filter(is_class, entries)) for name, entries in classes.items()
        }
        self._steps: dict[str, tuple[Step, ...]] = dict(_GAPS)
        self._marks_of: dict[str, tuple[str, ...]] = {}

    def read(self, vocabulary: Vocabulary, signals: Collection[str]) -> list[Cue]:
        cues: dict[tuple[str, str], Cue] = {}
        for block in vocabulary.blocks("cues"):
            signal = block.argument
            if signal not in signals and not signal.startswith(_families(signals)):
                raise block.heading.error(f'unknown signal "{signal}"{_hint(signal, signals)}')
            for line in block.lines():
                cue = self._parse(signal, line)
                cues[signal, cue.pattern] = cue  # A later line reweighs an earlier one.
        return [cue for cue in cues.values() if cue.weight]

    def _parse(self, signal: str, line: Line) -> Cue:
        first, *parts = line.text.split()
        weight = _number(first)
        if weight is None or not parts:
            raise line.error(f'expected a weight and a pattern, like "5 who calls": "{line.text}"')
        for part in parts:
            if part not in self._steps:
                self._steps[part] = (self._step(part, line),)
        steps = tuple([step for part in parts for step in self._steps[part]])
        if steps[0].optional or steps[-1].optional:
            raise line.error("a pattern cannot begin or end with a gap or an optional word")
        return Cue(signal, weight, " ".join(parts), steps)

    def _step(self, part: str, line: Line) -> Step:
        marks: list[str] = []
        for entry in part.strip("!?()<>").split("|"):
            if entry not in self._marks_of:
                if not entry.strip("*~"):
                    raise line.error(f'"{part}" has an empty alternative')
                mark = _known(entry, self._member_classes, line)
                self._marks_of[entry] = (mark, *filter(_SHAPES.__contains__, self._members(mark)))
            marks += self._marks_of[entry]
        return Step(
            tuple(marks),
            negated=part[0] == "!",
            optional=part[-1] == "?",
            # A step that takes any word takes the subject's.
            phrasing=part[0] not in "!(<" and _WORD_SHAPES.isdisjoint(marks),
            captured=part[0] == "<",
        )

    def _members(self, mark: str, within: tuple[str, ...] = ()) -> Iterator[str]:
        """The lexicon knows which classes a word is in, but not which shapes a class takes in."""
        for member in self._member_classes.get(mark, ()):
            if member not in within:
                yield member
                yield from self._members(member, (*within, mark))


def read_classes(vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Each class with its entries: words, and the names of classes that it takes in."""
    lines = [(line, *line.halves("TEST: spec specs")) for line in vocabulary.lines("words")]
    classes: dict[str, list[str]] = {name.strip(): [] for _, name, _ in lines}
    for line, name, text in lines:
        if not is_class(name):
            raise line.error(f'a class is named in capitals, unlike "{name}"')
        entries = text.split()
        if text != text.lower():
            entries = [_known(entry, classes, line) for entry in entries]
        classes[name.strip()] += entries
    return classes


def _known(entry: str, classes: Collection[str], line: Line) -> str:
    """A word in lower case, or the name of a class that exists."""
    if not is_class(entry):
        return fold(entry)
    if entry not in classes and entry not in SHAPES:
        hint = _hint(entry, [*classes, *SHAPES])
        raise line.error(f'unknown class "{entry}"{hint}', "Write plain words in lower case.")
    return entry


def _families(signals: Collection[str]) -> tuple[str, ...]:
    """A signal that ends in a colon takes any value after it, as in "entrypoint:http"."""
    return tuple(signal for signal in signals if signal.endswith(":"))


def _number(text: str) -> float | None:
    try:
        return number if isfinite(number := float(text)) else None
    except ValueError:
        return None


def _hint(wrong: str, known: Collection[str]) -> str:
    close = get_close_matches(wrong.upper(), known, 1) or get_close_matches(wrong, known, 1)
    return f' (did you mean "{close[0]}"?)' if close else ""
