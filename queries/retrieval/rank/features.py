"""How each candidate passage matches a question, as named features."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.places import LINE_KINDS
from opora.layers.search.store import Floats, Ints
from opora.queries.retrieval.question.kinds import KINDS
from opora.queries.retrieval.rank.concepts import SIGNS, Concept
from opora.queries.retrieval.rank.query import Query

_CONTEXT_SHARE = 0.7  # of a word in the folders or the class, beside one in the name itself
_MAX_PAIRS = 24
_TINY = 1e-6
# The keywords with each of these marks have their share of BM25 as a feature of its own.
_MARKS = ("everyday", "phrase", "in_phrase", "piece", "name", "in_title", "in_code", "last")
_RELATIVE = ("bm25", "file_bm25", "coverage", "line", "titled_line", "near", "window", "title")


# Of the lines of one passage, the value itself is a better one to show than a remark about it.
_LINES_WANTED = {
    "value": {"setting": 0.4, "number": 0.7, "comment": -0.3},
    "version": {"version": 0.6, "comment": -0.3},
    "data": {"column": 0.4, "comment": -0.3},
    "how_to": {"step": 0.4},
}
_LINE_LIKINGS = np.array(
    [
        [wanted.get(line, -0.5 if line == "import" else 0) for line in LINE_KINDS]
        for wanted in (_LINES_WANTED.get(kind, {}) for kind in KINDS)
    ],
    np.float32,
)


class Matching(NamedTuple):
    """Each keyword in each candidate: a row for a keyword, a column for a candidate."""

    gains: Floats
    file_gains: Floats
    signs: dict[str, Floats]
    lines: NDArray[np.uint64]


class Measures(NamedTuple):
    features: dict[str, Floats]
    best_bits: NDArray[np.intp]  # of the line that matches best
    # Of each keyword: its trust within a few lines of that line, and in a name or a heading.
    nearby: Floats
    titled: Floats


def match(concepts: Sequence[Concept], passages: Ints, files: Ints) -> Matching:
    shape = len(concepts), len(passages)
    gains, file_gains = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    signs, lines = np.zeros((*shape, len(SIGNS)), np.float32), np.zeros(shape, np.uint64)
    found, found_files = np.full(shape, -1, np.int32), np.full(shape, -1, np.int32)
    for row, concept in enumerate(concepts):
        if concept.trust:
            at = concept.passages.owners.searchsorted(passages)
            concept.passages.owners.take(at, None, found[row], "clip")
            concept.passages.gains.take(at, None, gains[row], "clip")
            concept.lines.take(at, None, lines[row], "clip")
            signs[row] = concept.signs.take(at, 0, None, "clip")
            at = concept.files.owners.searchsorted(files)
            concept.files.owners.take(at, None, found_files[row], "clip")
            concept.files.gains.take(at, None, file_gains[row], "clip")
    has = found == passages
    by_name = dict(zip(SIGNS, signs.transpose(2, 0, 1) * has, strict=True))
    return Matching(gains * has, file_gains * (found_files == files), by_name, lines * has)


def measure(
    query: Query, matching: Matching, files: Ints, line_kinds: NDArray[np.uint64]
) -> Measures:
    signs, shares = matching.signs, query.masses / query.attainable
    present = signs["present"]
    titled = np.maximum(signs["in_name"], signs["in_file_name"])
    np.maximum(titled, signs["in_context"] * _CONTEXT_SHARE, out=titled)
    by_line, best_bits, nearby = _by_line(query, matching, titled, line_kinds)
    needs = query.needs / query.attainable
    features = {
        "bm25": needs @ matching.gains,
        "file_bm25": needs @ matching.file_gains,
        "other_forms": np.log1p(3 * needs @ signs["other_forms"]),
        "coverage": shares @ present,
        "title": shares @ titled,
        **{name: shares @ signs[name] for name in SIGNS[3:]},
        "exact": shares @ signs["exact"],
        **by_line,
        **_by_keyword(query, matching, titled),
    }
    relative = np.array([features[name] for name in _RELATIVE])
    relative /= relative.max(axis=1, keepdims=True) + _TINY
    features.update(zip([f"{name}_relative" for name in _RELATIVE], relative, strict=True))
    features.update(_among_candidates(relative[0], files))
    return Measures(features, best_bits, nearby, titled)


def _by_line(
    query: Query, matching: Matching, titled: Floats, line_kinds: NDArray[np.uint64]
) -> tuple[dict[str, Floats], NDArray[np.intp], Floats]:
    """Words that meet on a line, or within a few, are about one thing."""
    shares, present, lines = (
        query.masses / query.attainable,
        matching.signs["present"],
        matching.lines,
    )
    near = lines | lines << 1 | lines >> 1
    window = near | near << 3 | near >> 3
    # For each candidate, four ways of weighting the keywords' lines.
    weights = (present * shares[:, None]).T[:, None]
    beyond_title = (np.maximum(present - titled, 0) * shares[:, None]).T[:, None]
    on_line = _bits(lines.T)
    line, untitled = (np.concatenate([weights, beyond_title], axis=1) @ on_line).transpose(1, 0, 2)
    in_near, in_window = (weights @ _bits(np.stack([near.T, window.T])))[:, :, 0]
    best = line.max(axis=1)
    of_kind = _bits(line_kinds)
    liking = 1 + np.array(query.kinds, np.float32) @ _LINE_LIKINGS @ of_kind
    best_bits = ((line + untitled + in_near / 2) * liking).argmax(axis=1)
    on_kinds = (of_kind * line[:, None]).max(axis=2).T
    features = {
        "line": best,
        "titled_line": untitled.max(axis=1) + shares @ titled,
        "near": in_near.max(axis=1),
        "window": in_window.max(axis=1),
        "good_lines": np.log1p((line > 0.6 * best[:, None]).sum(axis=1)) / 2,
        "pairs": _pairs(query, present, lines),
        **dict(zip([f"on_{kind}" for kind in LINE_KINDS], on_kinds, strict=True)),
    }
    return features, best_bits, present * (window >> best_bits.astype(np.uint64) & 1 > 0)


def _bits(lines: NDArray[np.uint64]) -> NDArray[Any]:
    as_bytes = np.ascontiguousarray(lines)[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, bitorder="little").astype(np.float32)


def _pairs(query: Query, present: Floats, lines: NDArray[np.uint64]) -> Floats:
    """Words that stand side by side in the question, on one line of the passage."""
    positions = np.array([keyword.position for keyword in query.keywords])
    gaps = positions[None] - positions[:, None]
    first, second = (each[:_MAX_PAIRS] for each in np.nonzero((gaps > 0) & (gaps <= 2)))
    worths = np.sqrt(query.masses[first] * query.masses[second]) / query.attainable
    together = present[first] * present[second] * (lines[first] & lines[second] > 0)
    return np.asarray(worths @ together, np.float32)


def _by_keyword(query: Query, matching: Matching, titled: Floats) -> dict[str, Floats]:
    present, needs = matching.signs["present"], query.needs
    attainable = query.masses * query.trusts / query.attainable
    first, second = np.argsort(-attainable, kind="stable").take((0, 1), mode="clip")
    marks = np.array(
        [[k.marks.get(mark, 0) for k in query.keywords] for mark in _MARKS], np.float32
    )
    # What nearly every candidate has tells none from another.
    telling = query.masses * (present == 0).mean(axis=1)
    telling /= telling @ query.trusts + _TINY
    return {
        "first_keyword": present[first] / (query.trusts[first] + _TINY),
        "second_keyword": present[second] / (query.trusts[second] + _TINY),
        "first_in_title": titled[first],
        "greatest_gain": (needs[:, None] * matching.gains).max(axis=0) / query.attainable,
        "greatest_lack": (attainable[:, None] * (present == 0)).max(axis=0),
        "keywords": np.log1p(np.minimum(needs, 1) @ present),
        "telling": telling @ present,
        "telling_in_title": telling @ titled,
        **dict(
            zip(
                [f"bm25_of_{mark}" for mark in _MARKS],
                (marks * (2 * needs / query.attainable)) @ matching.gains,
                strict=True,
            )
        ),
    }


def _among_candidates(relative: Floats, files: Ints) -> dict[str, Floats]:
    """A subject that comes up again and again in a file is that file's own."""
    same_file, strengths = files[:, None] == files, relative**3
    return {
        "file_mates": np.log1p(np.maximum(same_file @ strengths - strengths, 0)),
        "better_file_mates": np.log1p((same_file & (relative > relative[:, None])).sum(axis=1)),
        "first_stage_rank": np.log1p(np.arange(len(files))) / 4,
    }
