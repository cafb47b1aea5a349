"""From what people say, in English or Russian, to what code calls it (data/vocabulary/thesaurus).

A line is one sense: `what people say: what code calls the same thing | what else it says there`.
"""

from functools import cache, cached_property
from typing import NamedTuple

from opora.queries.text.morphology import (
    dictionary_forms,
    phrase_roots,
    related_forms,
    respellings,
)
from opora.queries.text.vocabulary import BUNDLED, comma_items

FOLDER = BUNDLED / "thesaurus"
# A Russian word may be an inflection of several; beyond the likeliest they are accidents.
_MAX_LEMMAS = 2


class Sense(NamedTuple):
    topic: str  # its file's name
    said: tuple[str, ...]  # the English among what people say
    equivalents: tuple[str, ...]  # the likeliest first
    related: tuple[str, ...]


class Thesaurus:
    """Each language is indexed on first use, and a line is parsed when a question needs it."""

    def __init__(self) -> None:
        self._lines = [
            (file.stem, line)
            for file in sorted(FOLDER.glob("*.txt"))
            for line in file.read_text("utf-8").splitlines()
            if line and line[0] != "#"
        ]
        self._sense = cache(self._parse)

    def senses(self, text: str) -> list[Sense]:
        """Of a word in any inflection, or of a phrase. The text is in lower case."""
        if text.isascii() or " " in text:
            return self.phrase(phrase_roots(text))
        lemmas = [form for form in dict.fromkeys(dictionary_forms(text)) if form in self._russian]
        return self._senses_at([n for lemma in lemmas[:_MAX_LEMMAS] for n in self._russian[lemma]])

    def guessed_senses(self, word: str) -> list[Sense]:
        """Of the word that an unlisted Russian one is derived from, or is a misspelling of."""
        respelt = (form for other in respellings(word) for form in dictionary_forms(other))
        for forms in (related_forms(word), respelt):
            if lemma := next(filter(self._russian.__contains__, forms), ""):
                return self._senses_at(self._russian[lemma])
        return []

    def phrase(self, roots: str) -> list[Sense]:
        """Of a phrase that is given as the roots of its words."""
        return self._senses_at((self._english if roots.isascii() else self._russian).get(roots, []))

    def _senses_at(self, numbers: list[int]) -> list[Sense]:
        return list(map(self._sense, dict.fromkeys(numbers)))

    @cached_property
    def _english(self) -> dict[str, list[int]]:
        return self._index(english=True)

    @cached_property
    def _russian(self) -> dict[str, list[int]]:
        return self._index(english=False)

    def _index(self, english: bool) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for number, (_, line) in enumerate(self._lines):
            for entry in line.partition(":")[0].replace("-", " ").replace("'", "").split(", "):
                if entry.isascii() == english:
                    key = phrase_roots(entry) if english or " " in entry else entry
                    index.setdefault(key, []).append(number)
        return index

    def _parse(self, number: int) -> Sense:
        topic, line = self._lines[number]
        said, _, offered = line.partition(":")
        equivalents, _, related = offered.partition("|")
        english = tuple(filter(str.isascii, comma_items(said)))
        return Sense(topic, english, comma_items(equivalents), comma_items(related))
