"""Finds what a name that is not in the repository may have been meant for."""

from collections.abc import Callable
from functools import lru_cache

from opora.layers.search.store import Strings


class Speller:
    """Suggests from a sorted list of lower-case names."""

    def __init__(self, names: Strings) -> None:
        self._names = names
        self._starting_with: Callable[[str], list[str]] = lru_cache(None)(self._list)

    def near(self, name: str, limit: int = 3) -> list[str]:
        # A slip spares the first letter, or swaps it with the second, or leaves it out.
        # That keeps the comparison to a small part of a large repository's names.
        initials = dict.fromkeys((name[:2], name[1::-1], name[:1] + name[2:3], name[1:3]))
        names = [known for initial in initials for known in self._starting_with(initial)]
        return closest(name, names, limit) or closest(name, self._starting_with(name[:1]), limit)

    def _list(self, prefix: str) -> list[str]:
        return self._names.listed(self._names.starting_with(prefix)) if prefix else []


def closest(name: str, names: list[str], limit: int = 3) -> list[str]:
    """The names within a slip or two of this one, nearest first."""
    # Imported late: most questions spell their names right, and `ask` must start quickly.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 0 if len(name) < 4 else 1 if len(name) < 8 else 2
    found = process.extract(name, names, scorer=OSA.distance, score_cutoff=slips, limit=None)
    ordered = sorted({(distance, known) for known, distance, _ in found})
    return [known for _, known in ordered[:limit]]
