"""Cues: weighted patterns of words, each of which speaks for or against one signal."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from math import isfinite
from typing import NamedTuple

from opora.queries.routing.lexicon import is_class
from opora.queries.routing.vocabulary import Line, Vocabulary


class Step(NamedTuple):
    """One word's place in a pattern."""

    marks: tuple[str, ...]
    negated: bool = False  # takes any word without these marks
    optional: bool = False
    repeats: bool = False
    phrasing: bool = False  # the word is how the question is put, not what it is about
    captured: bool = False


class Cue(NamedTuple):
    signal: str
    weight: float
    pattern: str
    steps: tuple[Step, ...]


_GAPS = {
    "..": (Step(("PAUSE", "END"), negated=True, optional=True),) * 3,
    "...": (Step(("END",), negated=True, optional=True, repeats=True),),
    "....": (Step((), negated=True, optional=True, repeats=True),),
}


class CueReader:
    """Parses [cues SIGNAL] sections. `shapes` are the marks that come from code, not from lists."""

    def __init__(self, classes: Mapping[str, list[str]], shapes: Collection[str]) -> None:
        self._classes, self._shapes = classes, shapes
        self._steps: dict[str, tuple[Step, ...]] = dict(_GAPS)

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
        steps = tuple(step for part in parts for step in self._steps[part])
        if steps[0].optional or steps[-1].optional:
            raise line.error("a pattern cannot begin or end with a gap or an optional word")
        return Cue(signal, weight, " ".join(parts), steps)

    def _step(self, part: str, line: Line) -> Step:
        entries = part.strip("!?()<>").split("|")
        if not all(entry.strip("*~") for entry in entries):
            raise line.error(f'"{part}" has an empty alternative')
        marks = tuple(mark for entry in entries for mark in self._marks(entry, line, ()))
        return Step(
            marks,
            negated=part[0] == "!",
            optional=part[-1] == "?",
            phrasing=part[0] not in "!(<",
            captured=part[0] == "<",
        )

    def _marks(self, entry: str, line: Line, within: tuple[str, ...]) -> Iterator[str]:
        if not is_class(entry):
            yield entry.lower()
            return
        if entry not in self._classes and entry not in self._shapes:
            hint = _hint(entry, [*self._classes, *self._shapes])
            raise line.error(f'unknown class "{entry}"{hint}', "Write plain words in lower case.")
        yield entry
        for member in filter(is_class, self._classes.get(entry, ())):
            if member not in within:
                yield from self._marks(member, line, (*within, entry))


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
