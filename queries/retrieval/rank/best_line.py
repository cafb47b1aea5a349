"""Which line of a passage answers: one with the question's words, and of the kind that it wants."""

import re
from functools import lru_cache

import numpy as np

from opora.layers.search.places import LINE_KINDS
from opora.queries.retrieval.question.wording import KINDS
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.query import Query

# Of the lines of one passage, the value itself is a better one to show than a remark about it.
_LINES_WANTED = {
    "value": {"setting": 0.4, "number": 0.7, "comment": -0.3},
    "version": {"version": 0.6, "comment": -0.3},
    "data": {"column": 0.4, "comment": -0.3},
    "how_to": {"step": 0.4},
}
# By kind of question and kind of line.
LINE_LIKINGS = np.array(
    [
        [wanted.get(line, -0.5 if line == "import" else 0) for line in LINE_KINDS]
        for wanted in (_LINES_WANTED.get(kind, {}) for kind in KINDS)
    ],
    np.float32,
)
_LIKED = [
    (at, re.compile(p)) for at, p in enumerate(LINE_KINDS.values()) if LINE_LIKINGS[:, at].any()
]
_KINDS_OF_ANSWER = frozenset({("version",), ("column",), ("tabl",)})
_SAY_OF_A_KIND = 0.3
_FORMS_READ, _LINES_COMPARED, _CHARS_READ = 3, 6, 200


def say_of(concept: Concept) -> float:
    """The likings count "version" already, and "which version of X" wants the line with X."""
    return 1 if _KINDS_OF_ANSWER.isdisjoint(concept.forms) else _SAY_OF_A_KIND


def best_line_in(text: str, query: Query) -> int | None:
    """From the text itself, for a passage so long that the index has its lines only in pairs."""
    whole = text.lower()
    lowered, worths = whole.split("\n"), dict[int, float]()
    for concept, need in zip(query.concepts, query.needs, strict=True):
        # A stem may end in a letter that its word lacks: "proxi" for proxy.
        stems = [form[0].removesuffix("i") for form in concept.forms[:_FORMS_READ]]
        present = [stem for stem in stems if stem in whole]
        for at in {at for stem in present for at, line in enumerate(lowered) if stem in line}:
            worths[at] = worths.get(at, 0) + need * concept.rarity * say_of(concept)
    lines, likings = text.split("\n"), (np.array(query.kinds) @ LINE_LIKINGS).tolist()

    def merit(at: int) -> float:
        return worths[at] * (1 + sum([likings[n] for n in _kinds_of(lines[at][:_CHARS_READ])]))

    best = sorted(worths, key=lambda at: (-worths[at], at))[:_LINES_COMPARED]
    return max(best, key=merit, default=None)


@lru_cache(1 << 14)
def _kinds_of(line: str) -> list[int]:
    return [number for number, pattern in _LIKED if pattern.search(line)]
