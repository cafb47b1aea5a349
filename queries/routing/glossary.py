"""What English code may call a word: translations of Russian words, and English synonyms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from opora.queries.routing.stems import stem
from opora.queries.routing.vocabulary import Line, Vocabulary

# "список" is "списка" in other cases, and "ошибка" is "ошибок".
_FLEETING_VOWEL = re.compile(r"(?<=..[^аеиоуыэюя])[ое](?=[кнлцм]$)")
_VERB_PREFIX = re.compile(
    r"(?:пере|пред|недо|под|раз|рас|про|при|авто|за|от|по|до|вы|на|с|у)(?=.{5})"
)
# What may follow a listed word in one derived from it: "кеш" gives "кешируются".
_DERIVED = re.compile(
    r"(?:[иы]ров|[иы]ру|ов|ев|[иы]в|[ая]ци|[еая]н|ир|ск|н|к|ч|щ|ш|[аеиоуыюяьй])[а-я]{0,9}"
)
MIN_ROOT_LETTERS = 4


class Glossary:
    """Each half is parsed on first use, so that an English question does not pay for Russian."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def check(self) -> None:
        """Parses everything now, to report a bad line before any work starts."""
        _ = self._translations, self._synonyms

    def alternatives(self, word: str) -> tuple[str, ...]:
        if word.isascii():
            return tuple(other for other in self._synonyms.get(key(word), ()) if other != word)
        return self._first_listed(_roots(word))

    def lists(self, word: str) -> bool:
        """Whether this very word is listed, in some inflection."""
        return key(word) in (self._synonyms if word.isascii() else self._translations)

    def phrase(self, keys: str) -> tuple[str, ...]:
        """The alternatives of a phrase, given as its words' keys."""
        return self._synonyms.get(keys, ()) if keys.isascii() else self._first_listed(iter([keys]))

    def _first_listed(self, keys: Iterator[str]) -> tuple[str, ...]:
        listed = next(filter(None, map(self._translations.get, keys)), ())
        return tuple(dict.fromkeys(word for english in listed for word in _items(english)))

    @cached_property
    def _translations(self) -> dict[str, list[str]]:
        """English sides by key. Later lines go first, so that a user's files lead."""
        by_key: dict[str, list[str]] = defaultdict(list)
        by_word: dict[str, list[str]] = defaultdict(list)
        for line in self._vocabulary.lines("glossary"):
            russian, english = line.halves("корзина: cart, basket")
            for entry in _items(russian.lower()):
                if " " in entry:
                    by_key[" ".join(map(key, entry.split()))].insert(0, english)
                else:
                    by_key[key(entry)].insert(0, english)
                    by_word[f"={entry}"].insert(0, english)
        return {**by_key, **by_word}

    @cached_property
    def _synonyms(self) -> dict[str, tuple[str, ...]]:
        synonyms: dict[str, tuple[str, ...]] = {}
        for line in self._vocabulary.lines("synonyms"):
            asked, offered = _synonym_sides(line)
            for entry in asked:
                keys = " ".join(map(key, entry.split()))
                others = (other for other in offered if other != entry)
                synonyms[keys] = tuple(dict.fromkeys((*others, *synonyms.get(keys, ()))))
        return synonyms


def key(word: str) -> str:
    """The same for all inflections of a word, which a Snowball stem alone is not."""
    if word.isascii():
        return stem(word)
    if word[-1] in "нлмт" and word[-2:-1] in "еи" and len(word) <= 6 and stem(word + "ом") == word:
        return word  # Snowball would take "токен" for a participle, and cut it to "ток".
    root = stem(word)
    return _FLEETING_VOWEL.sub("", root) if root[-1] in "кц" else root


def _roots(word: str) -> Iterator[str]:
    """Keys under which a Russian word may be listed, surest first."""
    yield f"={word}"
    yield key(word)
    yield f"={stem(word)}"
    yield _FLEETING_VOWEL.sub("", word)
    yield from _shorter_roots(word)
    if prefix := _VERB_PREFIX.match(word):
        yield key(word[prefix.end() :])
        yield from _shorter_roots(word[prefix.end() :])


def _shorter_roots(word: str) -> Iterator[str]:
    for end in range(len(word) - 1, MIN_ROOT_LETTERS - 1, -1):
        # A long root is evidence enough; a short one could open an unrelated word.
        if _DERIVED.fullmatch(word, end) and (end > 5 or len(word) - end <= end):
            yield word[:end]


def _synonym_sides(line: Line) -> tuple[list[str], list[str]]:
    """In "a, b" each word stands for the other; in "a: b" only b stands for a."""
    if ":" in line.text:
        asked, offered = line.halves("purchase: order")
        return _items(asked.lower()), _items(offered.lower())
    group = _items(line.text.lower())
    if len(group) < 2:
        raise line.error(f'expected words parted by commas, like "db, database": "{line.text}"')
    return group, group


def _items(text: str) -> list[str]:
    return [item for part in text.split(",") if (item := part.strip())]
