"""Finds weighted words and phrases in a question, whole words only and in any inflection.

A cue is one word or several. `тест*` is any word that starts so, `=поды` is exactly that word, and
a bare word also matches its plural or its Russian cases: "баг" finds "бага" but not "багаж".
`a|b` is either word, and `..` stands for up to three other words.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Generic, TypeVar

from opora.layers.core.words import fold

Value = TypeVar("Value")

GAP = ".."
MAX_GAP_WORDS = 3
MAX_PREFIX_CHARS = 24
# Underscores and dots keep a name whole, so that `deploy_config` is not the word "deploy".
_WORD = re.compile(r"\w+(?:\.\w+)*")
_FILLERS = frozenset({"a", "an", "the", "please", "пожалуйста", "мне", "же", "бы", "ка"})
_RUSSIAN_ENDING = re.compile(
    r"(?<=\w\w)(?:[ая]ми|[ое]го|[ое]му|[ыи]ми|[аяыи]х|[аяоеыи]м|[оеы]й|[ое]в|ая|ую|[оы]е|ью"
    r"|[аяоеыиуюьй])$"
)


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word not in _FILLERS]


def _base(word: str) -> str:
    """The word without its plural or case ending."""
    if not word.isascii():
        return _RUSSIAN_ENDING.sub("", word)
    if len(word) < 4 or word[-1] != "s" or word[-2] == "s":
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


def _key(word: str) -> str:
    return word if word == GAP or word[0] == "=" or word[-1] == "*" else _base(word)


def _keys(slot: str) -> tuple[str, ...]:
    """The keys of one position in a cue."""
    return tuple(dict.fromkeys(map(_key, filter(None, slot.split("|")))))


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
        # Most cues are lone words, and one question needs only those with its words' initials.
        self._lone_words: dict[str, list[tuple[str, str, Value]]] = defaultdict(list)
        self._lone_nodes = cache(self._index_lone_words)
        for cue, value in entries:
            self._add(cue, value)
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
        written = fold(cue).replace("-", " ").replace("/", " ").split()
        slots = [slot for slot in written if slot not in _FILLERS]
        if len(slots) == 1:
            for word in slots[0].split("|"):
                self._lone_words[word.lstrip("=")[:1]].append((word, cue, value))
            return
        nodes = [self._root]
        for keys in map(_keys, slots):
            self._keys.update(keys)
            nodes = [node.next.setdefault(key, _Node()) for node in nodes for key in keys]
        for node in nodes:
            node.values.append(value)

    def _index_lone_words(self, initial: str) -> dict[str, _Node[Value]]:
        nodes: dict[str, _Node[Value]] = defaultdict(_Node)
        # Two forms of a word in one cue have one key, and count once.
        listed = self._lone_words.get(initial, ())
        for (key, _), value in {(_key(word), cue): value for word, cue, value in listed}.items():
            nodes[key].values.append(value)
        return nodes

    def _match_word(self, word: str) -> _Word[Value]:
        # Only a prefix that has the underscore, such as `test_*`, matches a name from the code.
        shortest = max(word.find("_") + 1, 2)
        longest = min(len(word), MAX_PREFIX_CHARS)
        stems = [word[:length] + "*" for length in range(shortest, longest + 1)]
        # The word itself counts as a base, since "систем" only looks as if it had an ending.
        candidates = dict.fromkeys(("=" + word, word, _base(word), *stems))
        keys = [key for key in candidates if key in self._keys]
        phrases, lone = self._root.next, self._lone_nodes(word[0])
        begun = [phrases[key] for key in keys if key in phrases]
        return keys, begun + [lone[key] for key in candidates if key in lone]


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
