"""From ranked passages to the stretches of lines that are worth citing."""

from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.index import SearchIndex
from opora.layers.search.places import lines_per_bit
from opora.layers.search.store import Floats
from opora.queries.retrieval.rank.batch import Batch
from opora.queries.retrieval.settings import RetrievalSettings

# A passage nearby joins a stretch if it has this share of the leading one's chance.
JOINING_SHARE = 0.02
# Each further stretch of one file counts for less, so that the list shows several files.
REPEAT_WEIGHT = 0.7


class Hit(NamedTuple):
    candidate: int  # the place in the ranking of its leading passage
    passage: int
    first_line: int
    last_line: int
    best_line: int  # or the first of a few, in a very long passage
    chance: float  # of all the passages in it


def select(
    index: SearchIndex,
    batch: Batch,
    chances: Floats,
    best_bits: NDArray[np.intp],
    limits: RetrievalSettings,
) -> list[list[Hit]]:
    """For each question."""
    max_lines = limits.max_lines
    starts = index.passages.column("start_line").take(batch.passages)
    lengths = index.passages.column("end_line").take(batch.passages) - starts + 1
    offsets = best_bits * lines_per_bit(lengths)
    # What follows a matching line says more than what comes before it.
    firsts = starts + np.clip(offsets - max_lines // 3, 0, np.maximum(lengths - max_lines, 0))
    lasts = firsts + np.minimum(lengths, max_lines) - 1
    orders = np.argsort(-chances, kind="stable").tolist()
    columns = batch.passages, batch.files, firsts, lasts, starts + offsets, chances
    return [
        _Candidates(*own).hits(order[:count], limits)
        for order, count, *own in zip(
            orders, batch.is_real.sum(axis=1), *(each.tolist() for each in columns), strict=True
        )
    ]


class _Candidates(NamedTuple):
    """One question's, with the lines that would be cited for each."""

    passages: list[int]
    files: list[int]
    firsts: list[int]
    lasts: list[int]
    best_lines: list[int]
    chances: list[float]

    def hits(self, best_first: list[int], limits: RetrievalSettings) -> list[Hit]:
        by_file: dict[int, list[int]] = {}
        for at in best_first:
            by_file.setdefault(self.files[at], []).append(at)
        # Each file's claim to the next place is that of its best passage that is left.
        leading = enumerate(islice(by_file.values(), limits.max_passages))
        claims: list[tuple[float, int, list[int], list[Hit]]] = [
            (-self.chances[own[0]], place, own, []) for place, own in leading
        ]
        merited: list[tuple[float, int, Hit]] = []
        while claims and len(merited) < limits.max_passages:
            _, place, own, earlier = heappop(claims)
            hit, left = self._joined(own, earlier, limits.max_lines)
            merited.append((-hit.chance * REPEAT_WEIGHT ** len(earlier), len(merited), hit))
            if left:
                claim = self.chances[left[0]] * REPEAT_WEIGHT ** (len(earlier) + 1)
                heappush(claims, (-claim, place, left, [*earlier, hit]))
        return [hit for _, _, hit in sorted(merited)]

    def _joined(self, own: list[int], earlier: list[Hit], max_lines: int) -> tuple[Hit, list[int]]:
        """The first of a file's candidates with those that can join it, and those that are left."""
        passages, _, firsts, lasts, best_lines, chances = self
        lead, *others = own
        first, last, chance = firsts[lead], lasts[lead], chances[lead]
        for at in others:
            if chances[at] < JOINING_SHARE * chance:
                break
            start, end = min(first, firsts[at]), max(last, lasts[at])
            if end - start < max_lines and not any(
                start <= hit.last_line and hit.first_line <= end for hit in earlier
            ):
                first, last = start, end
        left = []
        for at in others:
            if lasts[at] < first or firsts[at] > last:
                left.append(at)
            else:
                chance += chances[at]
        return Hit(lead, passages[lead], first, last, best_lines[lead], chance), left
