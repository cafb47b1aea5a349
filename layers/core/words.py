"""How text becomes search terms. The index and the questions must agree on this."""

import re
from functools import lru_cache

import Stemmer

# Longer runs are hashes and encoded data, which nobody asks about.
MAX_WORD_CHARS = 64

# Chinese and Japanese have no spaces, so a change of script ends a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]+")
_PIECE = re.compile(r"[A-ZА-ЯЁ]+(?:s?(?![a-zа-яё]))|[A-ZА-ЯЁ]?[a-zа-яё]+|\d+|[^\W\d_]+")
# Their own caches would only slow them: most words come here once.
_ENGLISH = Stemmer.Stemmer("english", 0)
_RUSSIAN = Stemmer.Stemmer("russian", 0)
# They fill a sixth of the postings and tell no passage from another.
_EMPTY_WORDS = frozenset(
    {"an", "and", "are", "be", "def", "is", "it", "of", "or", "self", "that", "the", "this", "to"}
    | {"для", "из", "или", "как", "на", "не", "по", "что", "это"}
)


def fold(text: str) -> str:
    return text.lower().replace("ё", "е")


def stem(word: str) -> str:
    folded = fold(word)
    stemmer = _ENGLISH if folded.isascii() else _RUSSIAN
    return str(stemmer.stemWord(folded))


def split_identifier(word: str) -> list[str]:
    """
    >>> split_identifier("getHTTPResponse_v2")
    ['get', 'HTTP', 'Response', 'v', '2']
    """
    return _PIECE.findall(word)


def word_terms(word: str) -> list[str]:
    """The stem of each piece of a word and, last, that of the pieces run together.

    Running them together makes `send_file`, `SendFile`, `sendfile` and "send file" meet.

    >>> word_terms("send_files")
    ['send', 'file', 'sendfil']
    """
    if len(word) > MAX_WORD_CHARS:
        return []
    pieces = split_identifier(word)
    terms = list(filter(None, map(_piece_term, pieces)))
    return [*terms, stem("".join(pieces))] if len(pieces) > 1 else terms


def whole_terms(text: str) -> list[str]:
    """One term for each word of the text: that of the whole word."""
    return [terms[-1] for word in WORD.findall(text) if (terms := word_terms(word))]


def piece_terms(text: str) -> list[str]:
    """One term for each piece of each word of the text."""
    return list(filter(None, map(_piece_term, split_identifier(text))))


@lru_cache(maxsize=1 << 16)
def _piece_term(piece: str) -> str | None:
    return stem(piece) if len(piece) > 1 and piece.lower() not in _EMPTY_WORDS else None
