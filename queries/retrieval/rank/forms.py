"""The ways in which a repository may write a word of the question, and how far each is trusted."""

import re
from collections import Counter
from collections.abc import Iterator

from opora.layers.core.words import fold, piece_terms, split_identifier, stem, whole_terms
from opora.layers.search.index import SearchIndex
from opora.queries.retrieval.lookup.occurrences import Form, Occurrences
from opora.queries.retrieval.lookup.spelling import Speller

# Beside the word as the question wrote it.
SYNONYM_TRUST = 0.7
GUESS_TRUST = 0.75  # a transliteration with a slip, or what the code seems to call a Russian word
LEAST_TRUST = 0.6  # a mended typo, or the last of many translations
# Of each translation, beside the one before it.
LATER_TRUST = 0.75
# Among shorter words, one slip makes another real word.
_MIN_RESPELT_CHARS = 6
_MAX_RESPELT_FORMS = 4
_MAX_DESCRIBED = 30
# The stemmer parts "ошибка" from "ошибок", and "настройка" from "настроек".
_FLEETING_VOWEL = re.compile(r"(?<=...)[оейь]?к$")


class FormFinder:
    def __init__(self, index: SearchIndex, occurrences: Occurrences) -> None:
        self._index, self._occurrences = index, occurrences
        self._speller = Speller(index.vocabulary)

    def forms(
        self,
        word: str,
        distinctive: bool,
        alternatives: tuple[str, ...],
        spellings: tuple[str, ...],
    ) -> dict[Form, float]:
        """The word's own form first, then its stand-ins, each with its trust."""
        trusts = _given_forms(word, alternatives, spellings)
        # The glossary's words are spelt right. Any other may be mistyped, or a guess.
        is_unlisted = distinctive and not alternatives
        if is_unlisted and not any(map(self._occurrences.are_known, trusts)):
            trust = GUESS_TRUST if spellings else LEAST_TRUST
            trusts |= dict.fromkeys(self._respelt(list(trusts)), trust)
        if not word.isascii():
            for form in self._named_beside(word) if is_unlisted else ():
                trusts.setdefault(form, GUESS_TRUST)
            trusts |= dict.fromkeys(filter(self._occurrences.are_known, _other_stems(word)), 1)
        return trusts

    def _respelt(self, forms: list[Form]) -> list[Form]:
        terms = [form[0] for form in forms if len(form) == 1 and len(form[0]) >= _MIN_RESPELT_CHARS]
        return [(near,) for t in terms[:_MAX_RESPELT_FORMS] for near in self._speller.near(t, 1)]

    def _named_beside(self, word: str) -> list[Form]:
        """What the code calls a Russian word: the rarest word in the names that it describes."""
        index, term, number_of = self._index, stem(word), self._occurrences.number
        passages = self._occurrences.passages_with(word)[:_MAX_DESCRIBED]
        holders = index.passages.column("symbol")[passages].tolist()
        records = [index.symbol(symbol) for symbol in holders if symbol >= 0]
        described = [r.name for r in records if term in fold(r.summary) and r.kind != "module"]
        votes = Counter(
            piece for name in described for piece in piece_terms(name) if piece.isascii()
        )
        numbers = {p: number for p in votes if (number := number_of(p)) is not None}
        ranked = sorted(
            numbers, key=lambda p: (-votes[p], index.passage_postings.count(numbers[p]), p)
        )
        return [(piece,) for piece in ranked[:1]]


def _given_forms(
    word: str, alternatives: tuple[str, ...], spellings: tuple[str, ...]
) -> dict[Form, float]:
    if word.isascii():
        others = [(a, 1 if _is_shortening(word, a) else SYNONYM_TRUST) for a in alternatives]
    else:
        others = [(a, max(LATER_TRUST**n, LEAST_TRUST)) for n, a in enumerate(alternatives)]
    trusts: dict[Form, float] = {}
    for text, trust in ((word, 1), *others, *((spelling, 1) for spelling in spellings)):
        terms = tuple(whole_terms(text))
        # A phrase may be written as separate words, or as one.
        joined = [(stem("".join(split_identifier(text))),)] if len(terms) > 1 else []
        for form in (terms, *joined) if terms else ():
            trusts.setdefault(form, trust)
    return trusts


def _is_shortening(first: str, second: str) -> bool:
    """Whether one is the other with letters left out, and so the same word.

    >>> _is_shortening("standard input", "stdin"), _is_shortening("folder", "dir")
    (True, False)
    """
    short, full = sorted((first, second), key=len)
    letters = iter(full)
    return short[:1] == full[:1] and all(letter in letters for letter in short)


def _other_stems(word: str) -> Iterator[Form]:
    root, is_fleeting = _FLEETING_VOWEL.subn("", stem(word))
    return ((root + ending,) for ending in ("к", "ок", "ек", "йк", "ьк") if is_fleeting)
