"""Finds weighted words and phrases in a question, whole words only and in any inflection.

A cue is one word or several. `тест*` is any word that starts so, `=поды` is exactly that word, and
a bare word also matches its plural or its Russian cases: "баг" finds "бага" but not "багаж".
`a|b` is either word, and `..` stands for up to three other words.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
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


def _keys(slot: str) -> tuple[str, ...]:
    """The keys of one position in a cue."""
    keys = (
        word if word == GAP or word[0] == "=" or word[-1] == "*" else _base(word)
        for word in slot.split("|")
        if word
    )
    return tuple(dict.fromkeys(keys))


class _Node(Generic[Value]):
    __slots__ = ("next", "values")

    def __init__(self) -> None:
        self.next: dict[str, _Node[Value]] = {}
        self.values: list[Value] = []


# The keys that a word matches, and the nodes of the cues that it begins.
_Word = tuple[list[str], list[_Node[Value]]]


class Cues(Generic[Value]):
    """A trie of cues, each with the values that it stands for."""

    def __init__(self, entries: Iterable[tuple[str, Value]]) -> None:
        self._root: _Node[Value] = _Node()
        self._keys: set[str] = set()
        for cue, value in entries:
            self._add(cue, value)
        self._longest_key = max(map(len, self._keys), default=0)
        self._word = lru_cache(maxsize=50_000)(self._match_word)

    def find(self, text: str) -> list[Value]:
        """The values of the cues in the text; a repeated cue counts once."""
        words = list(map(self._word, words_of(text)))
        found: dict[_Node[Value], None] = {}
        for position, (_, begun) in enumerate(words, 1):
            for node in begun:
                found[node] = None
                if node.next:
                    _follow(node, words, position, found)
        return [value for node in found for value in node.values]

    def _add(self, cue: str, value: Value) -> None:
        nodes = [self._root]
        for slot in cue.lower().replace("ё", "е").replace("-", " ").replace("/", " ").split():
            if slot not in _FILLERS:
                keys = _keys(slot)
                self._keys.update(keys)
                nodes = [node.next.setdefault(key, _Node()) for node in nodes for key in keys]
        for node in nodes:
            node.values.append(value)

    def _match_word(self, word: str) -> _Word[Value]:
        # Only a prefix that has the underscore, such as `test_*`, matches a name from the code.
        shortest = max(word.find("_") + 1, 2)
        longest = min(len(word), self._longest_key)
        stems = [word[:length] + "*" for length in range(shortest, longest + 1)]
        # The word itself counts as a base, since "систем" only looks as if it had an ending.
        candidates = dict.fromkeys(("=" + word, word, _base(word), *stems))
        keys = [key for key in candidates if key in self._keys]
        return keys, [self._root.next[key] for key in keys if key in self._root.next]


def _follow(
    node: _Node[Value],
    words: list[_Word[Value]],
    position: int,
    found: dict[_Node[Value], None],
    reach: int = 1,
) -> None:
    """Go on from a node with any of the next `reach` words."""
    following = node.next
    for after, (keys, _) in enumerate(words[position : position + reach], position + 1):
        for key in keys:
            if key in following:
                found[following[key]] = None
                _follow(following[key], words, after, found)
    if GAP in following:
        _follow(following[GAP], words, position, found, reach=MAX_GAP_WORDS + 1)
