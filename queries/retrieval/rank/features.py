"""How each candidate passage matches a question, as named features."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.index import PassageVectors
from opora.layers.search.places import LINE_BITS, LINE_KINDS
from opora.layers.search.store import Floats, Mask
from opora.layers.search.term_vectors import SCALE, term_vectors
from opora.queries.retrieval.lookup.occurrences import LineBits
from opora.queries.retrieval.question.meaning import direction_of, meaning_of
from opora.queries.retrieval.rank.batch import TINY, Batch, total
from opora.queries.retrieval.rank.best_line import LINE_LIKINGS, say_of
from opora.queries.retrieval.rank.concepts import SIGNS

_CONTEXT_SHARE = 0.7  # of a word in the folders or the class, beside one in the name itself
_MAX_PAIRS = 24
# A good passage has a cosine of about this with its question.
_CLOSE_COSINE = 0.25
# From this share of that cosine a keyword counts as met, so that it cannot make up for another.
_CLOSE_ENOUGH = 0.6
# The keywords with each of these marks have their share of BM25 as a feature of its own.
_MARKS = ("everyday", "phrase", "in_phrase", "piece", "name", "in_title", "in_code", "last")
_RELATIVE = ("bm25", "file_bm25", "coverage", "line", "titled_line", "near", "window", "title")


class Measures(NamedTuple):
    features: dict[str, Floats]  # each by question and candidate
    best_bits: NDArray[np.intp]  # of the line that matches best
    # Of each keyword: its trust within a few lines of that line, and in a name or a heading.
    nearby: Floats
    titled: Floats


def measure(
    batch: Batch, line_kinds: LineBits, name_lengths: Floats, vectors: PassageVectors
) -> Measures:
    """`line_kinds` is by kind, question and candidate."""
    signs, shares, needs = batch.signs, batch.shares, batch.needs / batch.attainable
    titled = np.maximum(signs["in_name"], signs["in_file_name"])
    np.maximum(titled, signs["in_context"] * _CONTEXT_SHARE, out=titled)
    by_line, best_bits, nearby = _by_line(batch, titled, line_kinds)
    features = {
        "bm25": total(needs * batch.gains),
        "file_bm25": total(needs * batch.file_gains),
        "other_forms": np.log1p(3 * total(needs * signs["other_forms"])),
        "coverage": total(shares * signs["present"]),
        "title": total(shares * titled),
        **{name: total(shares * signs[name]) for name in (*SIGNS[3:], "exact")},
        **by_line,
        **_by_keyword(batch, titled),
        **_by_meaning(batch, vectors),
    }
    for name in _RELATIVE:
        highest = features[name].max(axis=1, keepdims=True)
        features[f"{name}_relative"] = features[name] / (highest + TINY)
    features.update(_among_candidates(batch, features["bm25_relative"]))
    features["name_spelt_out"] = np.minimum(total(signs["in_name"]) / name_lengths, 1)
    return Measures(features, best_bits, nearby, titled)


class _Spots:
    """The lines that have a keyword, of all the candidates end to end. Each has at least one."""

    def __init__(self, lines: LineBits) -> None:
        marked = np.maximum(np.bitwise_or.reduce(lines), 1)
        spots = np.flatnonzero(np.unpackbits(marked.view(np.uint8), bitorder="little").view(bool))
        self.bits = spots & LINE_BITS - 1
        self._bytes, self._in_byte = spots >> 3, np.uint8(1) << (spots & 7).astype(np.uint8)
        self._shape, self._counts = marked.shape, np.bitwise_count(marked).ravel().astype(np.intp)
        self._firsts = self._counts.cumsum() - self._counts

    def are_in(self, lines: NDArray[np.integer]) -> Mask:
        """For each keyword or kind, which spots are among its lines."""
        as_bytes = np.ascontiguousarray(lines).view(np.uint8).reshape(len(lines), -1)
        return as_bytes.take(self._bytes, axis=1) & self._in_byte != 0  # type: ignore[no-any-return]

    def spread(self, values: Floats) -> Floats:
        """Each candidate's value, at each of its spots."""
        return values.reshape(*values.shape[:-2], -1).repeat(self._counts, axis=-1)

    def gather(self, how: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """The values of each candidate's spots, as one."""
        return how.reduceat(values, self._firsts, -1).reshape(*values.shape[:-1], *self._shape)


def _by_line(
    batch: Batch, titled: Floats, line_kinds: LineBits
) -> tuple[dict[str, Floats], NDArray[np.intp], Floats]:
    """Words that meet on a line, or within a few, are about one thing."""
    present, lines, spots = batch.signs["present"], batch.lines, _Spots(batch.lines)
    weights = spots.spread(present * batch.shares)
    beyond_title = spots.spread(np.maximum(present - titled, 0) * batch.shares)
    on_line, of_kind = spots.are_in(lines), spots.are_in(line_kinds)
    line, untitled = total(weights * on_line), total(beyond_title * on_line)
    around = lines | lines << 1 | lines >> 1
    # The best run of three or nine lines may as well start at a keyword.
    three = lines | lines >> 1 | lines >> 2
    nine = three | three >> 3 | three >> 6
    in_three, in_nine = (total(weights * spots.are_in(run)) for run in (three, nine))
    is_around = spots.are_in(around)

    likings = total(batch.kinds.T[:, None] * LINE_LIKINGS[:, :, None])[:, :, None]
    liking = 1 + total(spots.spread(likings * batch.is_real) * of_kind)
    says = spots.spread(batch.of_concepts(say_of) * batch.is_real)
    merits = total(says * ((weights + beyond_title) * on_line + weights * is_around / 2)) * liking
    is_best = merits == spots.spread(spots.gather(np.maximum, merits))
    best_bits = spots.gather(np.minimum, np.where(is_best, spots.bits, LINE_BITS))

    best, on_kinds = spots.gather(np.maximum, line), spots.gather(np.maximum, of_kind * line)
    is_good = (line > 0.6 * spots.spread(best)).astype(np.float32)
    features = {
        "line": best,
        "titled_line": spots.gather(np.maximum, untitled) + total(batch.shares * titled),
        "near": spots.gather(np.maximum, in_three),
        "window": spots.gather(np.maximum, in_nine),
        "good_lines": np.log1p(spots.gather(np.add, is_good)) / 2,
        "pairs": _pairs(batch),
        **dict(zip([f"on_{kind}" for kind in LINE_KINDS], on_kinds, strict=True)),
    }
    window = around | around << 3 | around >> 3
    return features, best_bits, present * (window >> best_bits.astype(np.uint64) & 1 > 0)


def _pairs(batch: Batch) -> Floats:
    """Words that stand side by side in the question, on one line of the passage."""
    positions = batch.of_keywords(lambda keyword: keyword.position)
    positions = np.where(batch.needs > 0, positions, np.nan)[:, :, 0].T
    gaps = positions[:, None] - positions[:, :, None]
    questions, firsts, seconds = np.nonzero((gaps > 0) & (gaps <= 2))
    one, other = (firsts, questions), (seconds, questions)
    worths = np.sqrt(batch.masses[one] * batch.masses[other]) / batch.attainable[questions]
    present, meet = batch.signs["present"], batch.lines[one] & batch.lines[other] > 0
    numbers = np.arange(len(questions)) - questions.searchsorted(questions)
    by_pair = np.zeros((numbers.max(initial=0) + 1, *batch.passages.shape), np.float32)
    by_pair[numbers, questions] = worths * present[one] * present[other] * meet
    return total(by_pair[:_MAX_PAIRS])


def _by_keyword(batch: Batch, titled: Floats) -> dict[str, Floats]:
    present, needs, trusts = batch.signs["present"], batch.needs, batch.trusts
    attainable, questions = batch.shares * trusts, np.arange(len(batch.queries))
    order = np.argsort(-attainable[:, :, 0], axis=0, kind="stable")
    has_two = np.array([len(query.keywords) > 1 for query in batch.queries], np.intp)
    first, second = (order[0], questions), (order[has_two, questions], questions)
    is_lacking, gains = present == 0, needs / batch.attainable * batch.gains
    # What nearly every candidate has tells none from another.
    telling = batch.masses * batch.mean(is_lacking)
    telling /= total(telling * trusts) + TINY
    return {
        "first_keyword": present[first] / (trusts[first] + TINY),
        "second_keyword": present[second] / (trusts[second] + TINY),
        "first_in_title": titled[first],
        "greatest_gain": gains.max(axis=0),
        "greatest_lack": (attainable * is_lacking).max(axis=0),
        "keywords": np.log1p(total(np.minimum(needs, 1) * present)),
        "telling": total(telling * present),
        "telling_in_title": total(telling * titled),
        **{f"bm25_of_{mark}": 2 * total(batch.marked(mark) * gains) for mark in _MARKS},
    }


def _by_meaning(batch: Batch, vectors: PassageVectors) -> dict[str, Floats]:
    """A passage that is all about one keyword can be close to the question, and no answer to it.

    So each keyword is held against the passage too.
    """
    dimensions = term_vectors().vectors.shape[1]
    # By question, and then the whole question followed by its keywords.
    asked = np.zeros((len(batch.queries), 1 + len(batch.needs), dimensions), np.float32)
    for own, query in zip(asked, batch.queries, strict=True):
        words = [keyword.word for keyword in query.keywords]
        own[: 1 + len(words)] = meaning_of(words), *[direction_of(word)[0] for word in words]
    said = vectors.take(batch.passages, dimensions).astype(np.float32)
    products = said.reshape(len(asked), -1, dimensions) @ asked.transpose(0, 2, 1)
    closeness = products.reshape(*said.shape[:3], -1) / (SCALE**2 * _CLOSE_COSINE)
    to_text, to_title = np.ascontiguousarray(closeness.transpose(2, 3, 0, 1))
    says = batch.needs * batch.of_keywords(lambda keyword: direction_of(keyword.word)[1])
    says /= total(says) + TINY
    return {
        "meaning": to_text[0],
        "meaning_of_title": to_title[0],
        "meaning_of_each": total(says * np.minimum(to_text[1:], _CLOSE_ENOUGH)),
        "meaning_of_each_in_title": total(says * to_title[1:]),
        "meaning_of_each_anywhere": total(says * np.maximum(to_text[1:], to_title[1:])),
        "meaning_of_the_matched": total(says * to_text[1:] * batch.signs["present"]),
        "meaning_of_the_closest": np.maximum(to_text[1:], 0).max(axis=0),
    }


def _among_candidates(batch: Batch, relative: Floats) -> dict[str, Floats]:
    """A subject that comes up again and again in a file is that file's own."""
    # By the other candidate, the question and the candidate.
    is_mate = np.where(batch.is_real, batch.files, -1).T.copy()[:, :, None] == batch.files
    others, strengths = relative.T.copy()[:, :, None], relative * relative * relative
    of_mates = total(is_mate * (others * others * others))
    better_mates = (is_mate & (others > relative)).view(np.uint8).sum(axis=0, dtype=np.uint8)
    places = np.arange(relative.shape[1], dtype=np.float32)
    return {
        "file_mates": np.log1p(np.maximum(of_mates - strengths, 0)),
        "better_file_mates": np.log1p(better_mates, dtype=np.float32),
        "first_stage_rank": np.broadcast_to(np.log1p(places) / 4, relative.shape),
    }
