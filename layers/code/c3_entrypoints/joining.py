"""How the parts of a route are put together."""

import re
from collections.abc import Sequence

from opora.layers.code.c3_entrypoints.evaluation.values import UNKNOWN

_UNKNOWNS = re.compile(f"{UNKNOWN}(?:[/ ]?{UNKNOWN})+")


def url(parts: Sequence[str]) -> str:
    """With one slash between parts. A slash at the end is kept.

    >>> url(["/api/", "", "/orders", "/"])
    '/api/orders/'
    """
    text = ""
    for part in filter(None, parts):
        text = f"{text.rstrip('/')}/{part.lstrip('/')}"
    return _rooted(text)


def trimmed_url(parts: Sequence[str]) -> str:
    """For frameworks to which a slash at the end means nothing."""
    return url(parts).rstrip("/") or "/"


def pattern(parts: Sequence[str]) -> str:
    """End to end, as Django matches them, and without the anchors of regular expressions.

    >>> pattern(["^shop/", "^(?P<id>[0-9]+)/$"])
    '/shop/(?P<id>[0-9]+)/'
    """
    bare = [part.removeprefix("^").removesuffix("$").removesuffix(r"\Z") for part in parts]
    if len(bare) > 1 and bare[0] == UNKNOWN:
        bare[0] += "/"
    return _rooted("/" + "".join(bare))


def words(parts: Sequence[str]) -> str:
    return _UNKNOWNS.sub(UNKNOWN, " ".join(filter(None, parts)))


def _rooted(text: str) -> str:
    text = _UNKNOWNS.sub(UNKNOWN, text)
    return text[1:] if text.startswith(f"/{UNKNOWN}") else text or "/"
