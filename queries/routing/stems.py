"""Stems of Russian and English words."""

import threading

import Stemmer


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own. Callers do the caching."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)
        self.russian = Stemmer.Stemmer("russian", 0)


_stemmers = _Stemmers()


def stem(word: str) -> str:
    stemmer = _stemmers.english if word.isascii() else _stemmers.russian
    return str(stemmer.stemWord(word))


def fold(word: str) -> str:
    """The spelling under which a word is looked up."""
    return word.lower().replace("ё", "е")
