"""The terms of what things are called: paths, headings, names and summaries."""

from functools import lru_cache
from itertools import chain

from opora.layers.core.words import WORD, word_terms

# The same few words make up most names and paths.
_terms_of = lru_cache(1 << 16)(word_terms)


def title_terms(*texts: str) -> frozenset[str]:
    """Of each word, and of each of its pieces."""
    return frozenset(chain.from_iterable(map(_terms_of, WORD.findall(" ".join(texts)))))
