"""A quick check of the bundled weights, which a worse ranking or a bolder gate fails."""

from pathlib import Path
from statistics import fmean

import pytest

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import FILE_NAME
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import Question
from opora.queries.investigation import Investigator
from opora.queries.retrieval.models import load_models
from opora.queries.retrieval.question.wording import expectation_of
from opora.queries.retrieval.retriever import Retriever
from opora.queries.settings import QuerySettings
from opora.queries.tuning.examples import Example, Span
from opora.queries.weights import Weights
from tests.support import SAMPLE, Opora

LINES = (Path(__file__).parent / "fixtures/bookshop_questions.txt").read_text("utf-8").splitlines()
LEAST_RECIPROCAL_RANK = 0.85


def span(label):
    path, lines = label.split(":")
    return Span(path, int(lines.split("-")[0]), int(lines.split("-")[-1]))


@pytest.fixture(scope="module")
def examples(router, tmp_path_factory):
    opora = Opora(tmp_path_factory.mktemp("bookshop") / "opora.duckdb")
    opora("index", SAMPLE / "bookshop")
    index = SearchIndex(next(opora.work.rglob(FILE_NAME)).parent)
    return [
        Example(
            RetrievalRequest(question=text, route=router.route(Question(text=text))),
            index,
            "bookshop",
            tuple(span(label) for label in labels.split() if label != "-"),
        )
        for text, labels in (line.split(" | ") for line in LINES if line[0] != "#")
    ]


def findings(examples, models):
    settings = QuerySettings()
    retriever = Retriever(examples[0].index, settings.retrieval, models)
    return [(each, Investigator(settings).examine(retriever, each.request)) for each in examples]


def reciprocal_rank(found):
    return fmean(
        max(
            (
                1 / rank
                for rank, item in enumerate(finding.retrieval.evidence, 1)
                if example.is_answered_by([item])
            ),
            default=0,
        )
        for example, finding in found
        if example.spans
    )


def test_natural_questions_are_answered_rightly_or_held_back(examples):
    found = findings(examples, load_models())
    confident = [
        example.is_answered_by(finding.retrieval.evidence)
        for example, finding in found
        if finding.gate.verdict == "sufficient"
    ]
    assert reciprocal_rank(found) >= LEAST_RECIPROCAL_RANK
    assert sum(confident) >= 20
    assert confident.count(False) <= 1


@pytest.mark.parametrize("neutral", [["ranking"], ["variants", "keywords", "kinds"]])
def test_the_ranking_is_worse_without_its_weights(examples, neutral):
    models = load_models()
    without = models._replace(**{name: Weights(getattr(models, name).labels) for name in neutral})
    worse, better = (reciprocal_rank(findings(examples, each)) for each in (without, models))
    assert worse < better


def test_wording_tells_what_most_repositories_have_from_what_few_do():
    models = load_models()
    usual, rare = (
        expectation_of(text, models.kinds, models.answerable).answerable_odds
        for text in ("what is the default port", "where is the terraform for the cluster")
    )
    assert usual > 0 > rare
