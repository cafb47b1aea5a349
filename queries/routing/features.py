"""A question's wording as the features that weights are learnt for."""

from functools import lru_cache
from itertools import chain, pairwise

from opora.layers.core.words import fold
from opora.queries.routing.parsing import Reading
from opora.queries.text.morphology import root
from opora.queries.text.tokens import Token

# A Russian word's derivatives mostly share this many of its first letters.
RUSSIAN_STEM_LETTERS = 5
# Marks that nearly every question has.
_SAYS_NOTHING = frozenset({"WORD", "LATIN", "STOP", "EVERYDAY", "START", "END", "ASKS"})
_COUNTS_OF_NAMES = ("NO_NAME", "ONE_NAME", "SEVERAL_NAMES")


def features(reading: Reading) -> set[str]:
    """Stems, pairs of neighbouring stems, classes and shapes, and the number of names.

    "Where" asks for one thing beside a name and for another without one. So in a question with a
    name, each stem and class is also a second feature, such as "where+name".
    """
    stems, classes, beside_name = zip(*map(_of_token, reading.tokens), strict=True)
    found = {*stems, *map(" ".join, pairwise(stems)), *chain.from_iterable(classes)}
    if "NAMELESS" not in found or reading.matches.cues("possible_symbol"):
        found.update(*beside_name)
    found.add(_COUNTS_OF_NAMES[min(stems.count("NAME") + stems.count("URL"), 2)])
    return found


@lru_cache(maxsize=100_000)
def _of_token(token: Token) -> tuple[str, list[str], list[str]]:
    if token.kind == "word":
        key = root(fold(token.text))
        key = key if key.isascii() else key[:RUSSIAN_STEM_LETTERS]
    elif token.kind == "sign":
        key = next((mark for mark in ("END", "START", "ARROW") if mark in token.marks), "PAUSE")
    else:
        key = token.kind.upper()
    classes = [mark for mark in token.marks - _SAYS_NOTHING if mark.isupper()]
    return key, classes, [f"{feature}+name" for feature in (key, *classes)]
