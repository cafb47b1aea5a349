"""Finds weighted words and phrases in a question, whole words only and in any inflection.

A cue is one word or several. `тест*` is any word that starts so, `=поды` is exactly that word, and
a bare word also matches its plural or its Russian cases: "баг" finds "бага" but not "багаж".
`a|b` is either word, and `..` stands for up to three other words.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import Generic, TypeVar

Value = TypeVar("Value")

GAP = ".."
MAX_GAP_WORDS = 3
# Underscores and dots keep a name whole, so that `deploy_config` is not the word "deploy".
_WORD = re.compile(r"\w+(?:\.\w+)*")
_FILLERS = frozenset({"a", "an", "the", "please", "пожалуйста", "мне", "же", "бы", "ка"})
_RUSSIAN_ENDING = re.compile(
    r"(?<=\w\w)(?:[ая]ми|[ое]го|[ое]му|[ыи]ми|[аяыи]х|[аяоеыи]м|[оеы]й|[ое]в|ая|ую|[оы]е|ью"
    r"|[аяоеыиуюьй])$"
)


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower().replace("ё", "е")) if word not in _FILLERS]


def _base(word: str) -> str:
    """The word without its plural or case ending."""
    if not word.isascii():
        return _RUSSIAN_ENDING.sub("", word)
    if len(word) < 4 or word[-1] != "s" or word[-2] == "s":
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


@lru_cache(maxsize=4096)
def _keys(slot: str) -> tuple[str, ...]:
    """The keys of one position in a cue."""
    return tuple(
        word if word == GAP or word[0] == "=" or word[-1] == "*" else _base(word)
        for word in slot.split("|")
        if word
    )


class Cues(Generic[Value]):
    """A trie of cues, each with the values that it stands for."""

    def __init__(self, entries: Iterable[tuple[str, Value]]) -> None:
        # A node is the cue so far, as one string: far cheaper to build than nested objects.
        self._values: dict[str, list[Value]] = {}
        self._unfinished: set[str] = set()
        self._keys: set[str] = set()
        for cue, value in entries:
            self._add(cue, value)
        self._keys_of = lru_cache(maxsize=50_000)(self._match_word)

    def _add(self, cue: str, value: Value) -> None:
        written = cue.lower().replace("ё", "е").replace("-", " ").replace("/", " ").split()
        slots = [_keys(slot) for slot in written if slot not in _FILLERS]
        for length, keys in enumerate(slots, 1):
            self._keys.update(keys)
            nodes = map(" ".join, product(*slots[:length]))
            if length < len(slots):
                self._unfinished.update(nodes)
            else:
                for node in set(nodes):
                    self._values.setdefault(node, []).append(value)

    def _match_word(self, word: str) -> tuple[str, ...]:
        # Only a prefix that has the underscore, such as `test_*`, matches a name from the code.
        shortest = max(word.find("_") + 1, 2)
        stems = (word[:length] + "*" for length in range(shortest, min(len(word), 24) + 1))
        # The word itself counts as a base, since "систем" only looks as if it had an ending.
        keys = dict.fromkeys(("=" + word, word, _base(word), *stems))
        return tuple(key for key in keys if key in self._keys)

    def find(self, text: str) -> list[Value]:
        """The values of the cues in the text; a repeated cue counts once."""
        words = [self._keys_of(word) for word in words_of(text)]
        found: dict[str, list[Value]] = {}
        for position, keys in enumerate(words, 1):
            for key in keys:
                self._follow(key, words, position, found)
        return [value for values in found.values() for value in values]

    def _follow(
        self, node: str, words: list[tuple[str, ...]], position: int, found: dict[str, list[Value]]
    ) -> None:
        if node in self._values:
            found[node] = self._values[node]
        if node not in self._unfinished or position >= len(words):
            return
        for key in words[position]:
            self._follow(f"{node} {key}", words, position + 1, found)
        if (gap := f"{node} {GAP}") in self._unfinished:
            for after, keys in enumerate(words[position : position + MAX_GAP_WORDS + 1], 1):
                for key in keys:
                    self._follow(f"{gap} {key}", words, position + after, found)
