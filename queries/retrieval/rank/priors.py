"""Which kinds of file a question wants its answer from, and what each passage is then worth."""

import re
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, Mask

Audience = Literal["demote", "exclude", "prefer", "tests", "documents", "code", "how_to", "history"]

# What a match is worth in a file of each role. Tests repeat the words of the code that they
# test, and changelogs and generated files those of everything.
_USUAL = {
    "source": 1.0,
    "example": 0.9,
    "document": 0.9,
    "config": 0.8,
    "test": 0.7,
    "changelog": 0.6,
    "generated": 0.5,
}
ROLE_WEIGHTS: dict[Audience, dict[str, float]] = {
    "demote": _USUAL,
    "exclude": {**_USUAL, "test": 0},
    "prefer": {**_USUAL, "test": 1},
    "how_to": {**_USUAL, "document": 1.3},
    "history": {**_USUAL, "changelog": 1.8},
    "tests": {"test": 1},
    "code": {"source": 1, "example": 0.9},
    "documents": {"document": 1, "changelog": 0.6, "test": 0.5, "generated": 0.5},
}
# What is left to a file that is neither source nor a test, when the question is about internals.
OUTSIDER_WEIGHT = 0.7
# What a passage loses if it is all imports.
IMPORT_MARKDOWN = 0.5

HISTORY_CUE = re.compile(
    r"change ?log|release notes|(?:in|since) (?:which|what) (?:version|release)|when (?:was|did)"
    r"|ч[еэ]йн[дж]+лог|(?:истори|списк|журнал)\w* изменений|[вс] как\w+ (?:версии|релиз\w*)",
    re.IGNORECASE,
)
_HOW_TO_CUE = re.compile(
    r"\bhow (?:to|(?:do|can|should) i)\b|\bкак (?:мне )?\w+(?:ть|ти|ться)\b", re.IGNORECASE
)
_INTERNALS_CUE = re.compile(
    r"\b(?:(?:sub)?class|method|function|implement|inherit|codebase|класс|метод|функци|реализ)",
    re.IGNORECASE,
)


class Field(NamedTuple):
    """What is searched: which files count for how much, and whether C0 and D0 are read."""

    audience: Audience
    code: bool
    documents: bool
    internals: bool = False  # whether the question is about how the code is written


def audience_of(question: str, usual: Audience) -> Audience:
    """The code is the best answer, but for how to do a thing and for when it changed."""
    if usual in ("demote", "documents") and HISTORY_CUE.search(question):
        return "history"
    return "how_to" if usual == "demote" and _HOW_TO_CUE.search(question) else usual


def is_about_internals(question: str, audience: Audience) -> bool:
    return audience not in ("how_to", "history") and bool(_INTERNALS_CUE.search(question))


class Eligible(NamedTuple):
    """The passages of a field, column by column."""

    passages: Ints
    priors: Floats  # what each is worth before a word of the question is looked at
    files: Ints
    is_document: Mask

    def pick(self, scores: Floats) -> Floats:
        """Their scores, out of those of all passages."""
        return scores if len(scores) == len(self.passages) else scores.take(self.passages)


class Priors:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.eligible = lru_cache(None)(self._eligible)

    def _eligible(self, field: Field) -> Eligible:
        priors, column = self._weigh(field), self._index.passages.column
        kept = np.flatnonzero(priors).astype(np.int32)
        return Eligible(kept, priors[kept], column("file")[kept], column("is_document")[kept])

    def _weigh(self, field: Field) -> Floats:
        files, passages = self._index.files, self._index.passages
        weights = [_role_weight(role, field) for role in files.labels("role")]
        by_role = np.array(weights, np.float32)[files.column("role")][passages.column("file")]
        is_read = np.where(passages.column("is_document"), field.documents, field.code)
        return np.where(is_read, by_role * self._substance, np.float32(0))

    @cached_property
    def _substance(self) -> Floats:
        """For each passage, 1; less as far as it is imports, which name much and say nothing."""
        relations, passages = self._index.relations, self._index.passages
        is_import = relations.where("kind", ("imports",))
        sites = relations.column("file")[is_import].astype(np.int64) << 32
        sites |= relations.column("line")[is_import]
        files = passages.column("file").astype(np.int64) << 32
        starts, ends = passages.column("start_line"), passages.column("end_line")
        imports = sites.searchsorted(files | ends, "right") - sites.searchsorted(files | starts)
        shares = np.minimum(imports / (ends - starts + 1), 1)
        return (1 - IMPORT_MARKDOWN * shares).astype(np.float32)  # type: ignore[no-any-return]


def _role_weight(role: str, field: Field) -> float:
    is_outsider = field.internals and role not in ("source", "test")
    return ROLE_WEIGHTS[field.audience].get(role, 0) * (OUTSIDER_WEIGHT if is_outsider else 1)
