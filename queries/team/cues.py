"""The team's keywords: a short way to write cues, which `queries.text` then matches.

As in any cue, `тест*` is a word that starts so, `a|b` is either word, and `..` stands for up to
three other words. Here a bare word also takes its plural or its Russian cases, so that "баг" finds
"бага" but not "багаж", and `=поды` is exactly that word.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from opora.layers.core.words import fold
from opora.queries.text.cues import Cue, Step
from opora.queries.text.lexicon import Marks
from opora.queries.text.matching import CueMatcher
from opora.queries.text.morphology import root

MAX_PREFIX_CHARS = 24

_GAP = (Step((), negated=True, optional=True),) * 3
# Underscores and dots keep a name whole, so that `deploy_config` is not the word "deploy".
_WORD = re.compile(r"\w+(?:\.\w+)*")
_FILLERS = frozenset({"a", "an", "the", "please", "пожалуйста", "мне", "же", "бы", "ка"})


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word not in _FILLERS]


class Keywords:
    def __init__(self, entries: Iterable[tuple[str, float, str]]) -> None:
        """Each entry is a signal, a weight and a keyword or phrase."""
        phrases = []
        # Most are lone words, and one question needs only those with its words' initials.
        self._lone_words: dict[str, list[tuple[str, float, str]]] = defaultdict(list)
        for signal, weight, keyword in entries:
            written = fold(keyword).replace("-", " ").replace("/", " ").strip(". ").split()
            places = [place for place in written if place not in _FILLERS]
            if len(places) > 1:
                steps = tuple(step for place in places for step in _steps(place))
                phrases.append(Cue(signal, weight, keyword, steps))
            elif places:
                for word in filter(None, places[0].split("|")):
                    self._lone_words[word.lstrip("=")[:1]].append((signal, weight, word))
        self._signals = tuple({cue.signal: None for cue in phrases})
        self._phrases = CueMatcher(phrases)
        self._phrase_marks = frozenset(self._phrases.marks)
        self._lone_cues = cache(self._index_lone_words)
        self._word = lru_cache(maxsize=50_000)(self._read_word)

    def find(self, text: str) -> list[Cue]:
        """A repeated keyword counts once."""
        words = list(map(self._word, words_of(text)))
        phrases = self._phrases.match(tuple([marks for marks, _ in words])).cues(*self._signals)
        return [*{cue: None for _, cues in words for cue in cues}, *phrases]

    def _read_word(self, word: str) -> tuple[Marks, list[Cue]]:
        # Only a prefix that has the underscore, such as `test_*`, matches a name from the code.
        ends = range(max(word.find("_") + 1, 2), min(len(word), MAX_PREFIX_CHARS) + 1)
        # The word itself counts as a stem, since "систем" only looks as if it had an ending.
        marks = dict.fromkeys([word, f"{word}~", _mark(word), *(f"{word[:n]}*" for n in ends)])
        lone = self._lone_cues(word[0])
        cues = [cue for mark in marks for cue in lone.get(mark, {}).values()]
        return self._phrase_marks.intersection(marks), cues

    def _index_lone_words(self, initial: str) -> dict[str, dict[tuple[str, float], Cue]]:
        cues: dict[str, dict[tuple[str, float], Cue]] = defaultdict(dict)
        for signal, weight, word in self._lone_words.get(initial, ()):
            # Two forms of a word have one mark, and count once.
            cues[_mark(word)][signal, weight] = Cue(signal, weight, word, _steps(word))
        return cues


def _steps(place: str) -> tuple[Step, ...]:
    return _GAP if place == ".." else (Step(tuple(map(_mark, filter(None, place.split("|"))))),)


def _mark(word: str) -> str:
    if word[0] == "=" or word[-1] == "*":
        return word.removeprefix("=")
    # The English stemmer would take "product" for "production".
    return f"{_singular(word) if word.isascii() else root(word)}~"


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word[-2] == "s":
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]
