"""The marks of a word: the classes that it belongs to, and the cue words that it is a form of."""

from collections.abc import Mapping, Sequence
from functools import cache

from opora.queries.text.morphology import dictionary_forms, root

Marks = frozenset[str]

# Lists the classes whose words no typo is corrected into. It gives no word a mark.
NEVER_MEANT = "NEVER_MEANT"
_VOWELS = "aeiouаеиоуыэюя"


# Classes are named in capitals, and words are listed in lower case.
is_class = str.isupper


class Lexicon:
    """An entry is `word` as written, `word*` with any ending, or `word~` in any inflection."""

    def __init__(self, classes: Mapping[str, list[str]], cue_words: Sequence[str]) -> None:
        self._marks: dict[str, tuple[str, ...]] = {_key(word): (word,) for word in cue_words}
        self._cue_words = set(cue_words)
        for name, entries in classes.items():
            if name == NEVER_MEANT:
                continue
            mark = (name,)
            for entry in entries:
                key = _key(entry) if entry[-1] == "~" else entry
                self._marks[key] = self._marks.get(key, ()) + mark
            if name not in classes[NEVER_MEANT]:
                self._cue_words.update(entries)
        self._cues_starting = cache(self._find_cues_starting)

    def marks(self, word: str) -> Marks:
        inflects = [root(word)] if word.isascii() else dictionary_forms(word)
        starts = [f"{word[:end]}*" for end in range(2, len(word) + 1)]
        forms = (word, *[f"{form}~" for form in inflects], *starts)
        found = {mark for form in forms for mark in self._marks.get(form, ())}
        classes = list(filter(is_class, found))
        for member in classes:  # The list grows with the classes that take in those found.
            classes += [mark for mark in self._marks.get(member, ()) if mark not in classes]
        return frozenset(found.union(classes))

    def has(self, word: str, mark: str) -> bool:
        """Whether the class lists exactly this word."""
        return mark in self._marks.get(word, ())

    def corrected(self, word: str) -> str | None:
        """The cue word that `word` is a slip of the finger for."""
        meant = [_undo_slip(word, entry) for entry in self._cues_like(word[0], word[1:3])]
        return min(filter(None, meant), key=lambda cue: (-len(cue), cue), default=None)

    def _cues_like(self, first: str, next_two: str) -> list[str]:
        """One slip cannot drive both a cue's second letter and its third out of those places."""
        cues = self._cues_starting(first)
        return [cue for cue in cues if cue[1:2] in next_two or cue[2:3] in next_two]

    def _find_cues_starting(self, letter: str) -> list[str]:
        return [entry for entry in self._cue_words if entry[0] == letter]


def _key(entry: str) -> str:
    return f"{root(entry[:-1])}~" if entry[-1] == "~" and entry.isascii() else entry


def _undo_slip(word: str, entry: str) -> str | None:
    if entry[-1] != "*":
        return cue if _is_slip(word, cue := entry.rstrip("~")) else None
    start = entry[:-1]
    ends = range(len(start) - 1, len(start) + 2) if len(start) >= 6 else ()
    return next((start + word[end:] for end in ends if _is_slip(word[:end], start)), None)


def _is_slip(typed: str, meant: str) -> bool:
    """The shorter the word, the fewer kinds of slip count: "text" is not a misspelt "test"."""
    extra = len(typed) - len(meant)
    if abs(extra) > 1 or typed == meant:
        return False
    at = 0
    while typed[at : at + 1] == meant[at : at + 1]:
        at += 1
    if extra == 0:
        swapped = typed[:at] + typed[at : at + 2][::-1] + typed[at + 2 :] == meant
        wrong_vowel = typed[at] in _VOWELS and meant[at] in _VOWELS and at < len(meant) - 1
        return swapped or (wrong_vowel and len(meant) >= 7 and typed[at + 1 :] == meant[at + 1 :])
    if extra < 0:
        return len(meant) >= 6 and at < len(typed) and typed[at:] == meant[at + 1 :]
    doubled = len(meant) >= 4 and typed[at] == typed[at - 1]
    return (doubled or (len(meant) >= 8 and at < len(meant))) and typed[at + 1 :] == meant[at:]
