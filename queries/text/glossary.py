"""What English code may call a word: translations of Russian words, and English synonyms."""

from functools import cached_property

from opora.queries.text.morphology import (
    dictionary_forms,
    phrase_roots,
    related_forms,
    respellings,
    root,
)
from opora.queries.text.vocabulary import Line, Vocabulary, comma_items

# Each entry's alternatives, one comma-parted text for each line that gives some.
Entries = dict[str, list[str]]

MIN_JOINED_LETTERS = 14
MIN_PART_LETTERS = 5


class Glossary:
    """Each half is parsed on first use, so that an English question does not pay for Russian."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def check(self) -> None:
        """Parses everything now, to report a bad line before any work starts."""
        _ = self._translations, self._synonyms

    def alternatives(self, word: str) -> tuple[str, ...]:
        if word.isascii():
            return _listed(self._synonyms, root(word), but=word)
        forms = filter(self._translations.__contains__, related_forms(word))
        first = next(forms, "") or self._meant(word)
        # "Подписывается" is "subscribes", but also "is signed".
        passive = first[:-2] if first.endswith("ся") else ""
        both = (*_listed(self._translations, passive), *_listed(self._translations, first))
        return tuple(dict.fromkeys(both))

    def _meant(self, word: str) -> str:
        """The listed word that this one is a misspelling of, if any."""
        forms = (form for respelt in respellings(word) for form in dictionary_forms(respelt))
        return next(filter(self._translations.__contains__, forms), "")

    def lists(self, word: str) -> bool:
        """Whether this very word is listed, in some inflection, and not just a relative of it."""
        if word.isascii():
            return root(word) in self._synonyms
        return not self._translations.keys().isdisjoint(dictionary_forms(word))

    def is_run_together(self, word: str) -> bool:
        """Whether a long, unknown Russian word ends in a listed one, like "датаначалапериода"."""
        if word.isascii() or len(word) < MIN_JOINED_LETTERS or self.alternatives(word):
            return False
        last_start = len(word) - MIN_PART_LETTERS
        return any(self.lists(word[at:]) for at in range(MIN_PART_LETTERS, last_start + 1))

    def starts_phrase(self, first_root: str) -> bool:
        return first_root in (
            self._english_starts if first_root.isascii() else self._russian_starts
        )

    def phrase(self, roots: str) -> tuple[str, ...]:
        """The alternatives of a phrase, given as the roots of its words."""
        entries = self._synonyms if roots.isascii() else self._translations
        return _listed(entries, roots) if roots in entries else ()

    @cached_property
    def _russian_starts(self) -> set[str]:
        return _first_roots(self._translations)

    @cached_property
    def _english_starts(self) -> set[str]:
        return _first_roots(self._synonyms)

    @cached_property
    def _translations(self) -> Entries:
        entries: Entries = {}
        for line in self._vocabulary.lines("glossary"):
            russian, english = line.halves("корзина: cart, basket")
            for entry in comma_items(russian):
                entries.setdefault(phrase_roots(entry) if " " in entry else entry, []).append(
                    english
                )
        return entries

    @cached_property
    def _synonyms(self) -> Entries:
        entries: Entries = {}
        for line in self._vocabulary.lines("synonyms"):
            asked, offered = _synonym_sides(line)
            for entry in comma_items(asked):
                entries.setdefault(phrase_roots(entry), []).append(offered)
        return entries


def _listed(entries: Entries, key: str, but: str = "") -> tuple[str, ...]:
    """Later lines go first, so that a user's files lead."""
    words = (word for text in reversed(entries.get(key, ())) for word in comma_items(text))
    return tuple(word for word in dict.fromkeys(words) if word != but)


def _first_roots(entries: Entries) -> set[str]:
    return {key.partition(" ")[0] for key in entries if " " in key}


def _synonym_sides(line: Line) -> tuple[str, str]:
    """In "a, b" each word stands for the other; in "a: b" only b stands for a."""
    if ":" in line.text:
        return line.halves("purchase: order")
    if "," not in line.text:
        raise line.error(f'expected words parted by commas, like "db, database": "{line.text}"')
    return line.text, line.text
