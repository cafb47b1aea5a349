"""Gives one word or name its marks: its classes, and the shapes that its spelling has."""

import re
from collections.abc import Iterator
from functools import lru_cache

from opora.layers.core.words import fold
from opora.queries.routing import shapes
from opora.queries.text.glossary import Glossary
from opora.queries.text.lexicon import Lexicon, Marks
from opora.queries.text.tokens import Token, token

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ENDS_LIKE_PROSE = re.compile(r"..(?:ing|ion|ment|ity|ness|ance|ence|ly|ed|[^s]s)$")
_OWN_RECEIVER = re.compile(r"^(?:self|this|cls)\.")


class Marker:
    def __init__(self, lexicon: Lexicon, glossary: Glossary, typo_min_letters: int) -> None:
        self._lexicon, self._glossary = lexicon, glossary
        self._typo_min_letters = typo_min_letters
        self.word = lru_cache(maxsize=100_000)(self._read_word)

    def code_name(self, text: str, is_marked_as_code: bool = False) -> str | None:
        name = shapes.as_name(text.lstrip("@.$"))
        if name and (is_marked_as_code or shapes.looks_like_code(name, self._lexicon)):
            return _OWN_RECEIVER.sub("", name)
        return None

    def name(self, name: str) -> Token:
        if self._lexicon.has(name.lower(), "BUILT_IN"):
            return token("name", name, "EXCEPTION")
        is_shape = {
            "CONSTANT": name.rpartition(".")[2].isupper(),
            "EXCEPTION": name.endswith(("Error", "Exception", "Warning")),
            "TEST_NAME": name.startswith(("test_", "Test")) or name.endswith(("Test", "Tests")),
            name: name.startswith("__"),  # so that a cue can name __main__
        }
        return token("name", name, "NAME", *[mark for mark, holds in is_shape.items() if holds])

    def _read_word(self, text: str) -> Token:
        if name := self.code_name(text):
            return self.name(name)
        if text in HTTP_METHODS:
            return token("method", text, "METHOD")
        if text.replace(".", "").isdigit():
            return token("word", text, "NUMBER")
        word = fold(text)
        marks = self._lexicon.marks(word)
        if not marks and (meant := self._meant(word)):
            marks = self._lexicon.marks(meant)
        elif not marks and self._glossary.is_run_together(word):
            return token("word", text, "WORD", "BARE")
        return token("word", text, *marks, *_word_shapes(text, marks))

    def _meant(self, word: str) -> str | None:
        """The cue word that this one is a typo for, unless the glossary knows it as it is."""
        if len(word) < self._typo_min_letters:
            return None
        meant = self._lexicon.corrected(word)
        return None if meant is None or self._glossary.lists(word) else meant


def _word_shapes(text: str, marks: Marks) -> Iterator[str]:
    is_content = "STOP" not in marks and "FILLER" not in marks and len(text.strip("_")) > 1
    could_be_name = is_content and "PRODUCT" not in marks
    is_latin = text.isascii() and "PRODUCT" not in marks
    is_shape = {
        "WORD": is_content,
        "LATIN": is_latin,
        "INFINITIVE": text.endswith(("ть", "ти", "чь")) and not text.endswith("ости"),
        "TITLE": could_be_name and text.istitle(),
        "CAPITALS": could_be_name and is_latin and text.isupper(),
        "BARE": could_be_name
        and is_latin
        and not (text.isupper() or _ENDS_LIKE_PROSE.search(text)),
    }
    return (shape for shape, holds in is_shape.items() if holds)
