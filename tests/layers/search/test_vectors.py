"""A passage's vectors say what it is about, and depend on nothing around it."""

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.core.words import piece_terms
from opora.layers.search.passage_vectors import passage_vectors
from opora.layers.search.places import IN_NAME
from opora.layers.search.term_counts import TermCounts
from opora.layers.search.term_vectors import SCALE, term_vectors

SCHEMA = {"terms": pl.List(pl.String), "counts": pl.List(pl.UInt8), "places": pl.List(pl.UInt8)}
TERMS = [*list(term_vectors().rows)[::97], "zzqx", ":setting"]
POSTINGS = st.tuples(st.sampled_from(TERMS), st.integers(0, 255), st.integers(0, 15))
PASSAGES = st.lists(st.lists(POSTINGS, unique_by=lambda posting: posting[0]), max_size=5)


def vectors_of(passages):
    rows = [[[posting[at] for posting in own] for at in range(3)] for own in passages]
    return passage_vectors(
        TermCounts.of(pl.DataFrame(rows, SCHEMA, orient="row").with_columns(lines="counts"))
    )


def worded(text, name=""):
    return [(t, 1, 0) for t in piece_terms(text)] + [(t, 0, IN_NAME) for t in piece_terms(name)]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(PASSAGES, st.integers(0, 70))
def test_a_passage_gets_the_same_vectors_in_any_company(passages, before):
    together = vectors_of([worded("cookie expiry")] * before + passages)[before:]
    for own, vectors in zip(passages, together, strict=True):
        assert (vectors_of([own])[0] == vectors).all()


def test_passages_on_one_subject_are_close_in_either_language():
    texts = ("smtp mail sender", "почтовый сервер письмо", "thumbnail resize crop")
    mail, russian_mail, pictures = vectors_of(list(map(worded, texts)))[:, 0] / SCALE
    assert mail @ russian_mail > 0.4 > 0.2 > mail @ pictures


def test_a_title_has_only_names_and_unknown_words_give_no_direction():
    named, other, unknown = vectors_of(
        [worded("retry", "invoice"), worded("colour", "invoice"), worded("zzqx")]
    )
    assert (named[1] == other[1]).all()
    assert (named[0] != other[0]).any()
    assert not np.any(unknown)
