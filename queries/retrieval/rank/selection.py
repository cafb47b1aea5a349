"""From ranked passages to the stretches of lines that are worth citing."""

from typing import NamedTuple

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.places import lines_per_bit
from opora.queries.retrieval.rank.ranking import Ranking

# A passage nearby joins a stretch if it has this share of the leading one's chance.
JOINING_SHARE = 0.1
# Each further stretch of one file counts for less, so that the list shows several files.
REPEAT_WEIGHT = 0.7


class Hit(NamedTuple):
    candidate: int  # the place in the ranking of its leading passage
    passage: int
    first_line: int
    last_line: int
    best_line: int  # or the first of a few, in a very long passage
    chance: float  # of all the passages in it


def select(index: SearchIndex, ranking: Ranking, limit: int, max_lines: int) -> list[Hit]:
    passages = ranking.passages
    starts = index.passages.column("start_line").take(passages)
    lengths = index.passages.column("end_line").take(passages) - starts + 1
    offsets = ranking.measures.best_bits * lines_per_bit(lengths)
    # What follows a matching line says more than what comes before it.
    skipped = np.clip(offsets - max_lines // 3, 0, np.maximum(lengths - max_lines, 0))
    firsts = (starts + skipped).tolist()
    lasts = (starts + skipped + np.minimum(lengths, max_lines) - 1).tolist()
    chances, files = ranking.chances.tolist(), ranking.files.tolist()
    by_file: dict[int, list[int]] = {}
    for at in np.argsort(-ranking.chances, kind="stable").tolist():
        by_file.setdefault(files[at], []).append(at)
    # Each file's claim to the next place is that of its best passage that is left.
    claims = {file: chances[own[0]] for file, own in by_file.items()}
    cited: dict[int, list[Hit]] = {}
    hits: list[Hit] = []
    while claims and len(hits) < limit:
        file = max(claims, key=claims.__getitem__)
        (lead, *others), earlier = by_file[file], cited.setdefault(file, [])
        first, last = firsts[lead], lasts[lead]
        for at in others:
            start, end = min(first, firsts[at]), max(last, lasts[at])
            is_free = not any(start <= hit.last_line and hit.first_line <= end for hit in earlier)
            if end - start < max_lines and chances[at] >= JOINING_SHARE * chances[lead] and is_free:
                first, last = start, end
        left = by_file[file] = [at for at in others if lasts[at] < first or firsts[at] > last]
        chance = chances[lead] + sum([chances[at] for at in others if at not in left])
        hit = Hit(lead, int(passages[lead]), first, last, int(starts[lead] + offsets[lead]), chance)
        hits.append(hit)
        earlier.append(hit)
        if left:
            claims[file] = chances[left[0]] * REPEAT_WEIGHT ** len(earlier)
        else:
            del claims[file]
    merits = {h: h.chance * REPEAT_WEIGHT**n for own in cited.values() for n, h in enumerate(own)}
    return sorted(hits, key=lambda hit: -merits[hit])
