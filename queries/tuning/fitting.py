"""Fits retrieval and the gate, stage by stage, and tells what each example gets when held out.

A stage learns from what the stages before it give on examples that they did not see. Otherwise
the gate would trust the ranker as much as the ranker's own training data flatters it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from opora.layers.search.index import SearchIndex
from opora.queries.contracts.evidence import RetrievalRequest, RetrievalResult
from opora.queries.contracts.outcome import Finding
from opora.queries.gate.estimate import Estimators, load_estimators
from opora.queries.investigation import Investigator, as_general
from opora.queries.lockstep import in_lockstep
from opora.queries.retrieval.models import Models, load_models
from opora.queries.retrieval.retriever import Retriever
from opora.queries.retrieval.settings import RetrievalSettings
from opora.queries.settings import QuerySettings
from opora.queries.tuning.examples import Example
from opora.queries.tuning.gate import fit_gate, observe_gate
from opora.queries.tuning.ranking import Candidates, fit_ranking, observe_ranking
from opora.queries.tuning.words import fit_words, observe_words
from opora.queries.weights import Weights

FOLDS = 4
T = TypeVar("T")


class Fitted(NamedTuple):
    models: Models
    estimators: Estimators

    def write(self, folder: Path, origin: str) -> None:
        for name, weights in (self.models._asdict() | self.estimators._asdict()).items():
            weights.write(folder / f"{name}.tsv", origin)


def weights_in_force(settings: QuerySettings) -> Fitted:
    return Fitted(load_models(settings.retrieval.weights), load_estimators(settings.gate.weights))


class _Remembering(Retriever):
    """The gate's stages all judge the same evidence."""

    def __init__(self, index: SearchIndex, settings: RetrievalSettings, models: Models) -> None:
        super().__init__(index, settings, models)
        self._known: dict[str, RetrievalResult] = {}

    def retrieve(self, request: RetrievalRequest) -> RetrievalResult:
        if (key := request.model_dump_json()) not in self._known:
            self._known[key] = super().retrieve(request)
        return self._known[key]


class Fitter:
    """`folds` gives each example's, from 0. `firmness` multiplies every pull towards the prior."""

    def __init__(
        self,
        examples: Sequence[Example],
        folds: Sequence[int],
        prior: Fitted,
        settings: QuerySettings,
        firmness: float = 1,
    ) -> None:
        self._examples, self._folds = examples, folds
        self._prior, self._settings, self._firmness = prior, settings, firmness

    def fit(self) -> tuple[Fitted, list[Finding]]:
        """The weights that all the examples give, and each example's held-out finding."""
        models = self._fit_ranking(self._fit_words())
        retrievers = list(self._retrievers(models))
        estimators = [self._prior.estimators] * (FOLDS + 1)
        # A look-up's estimate rests on that of the search beside it.
        for name in Estimators._fields:
            estimators = self._fit_gate(name, retrievers, estimators)
        findings = list(self._for_each(Investigator.examine, retrievers, estimators))
        return Fitted(models[FOLDS], estimators[FOLDS]), findings

    def _fit_words(self) -> list[Models]:
        prior = self._prior.models
        pairs = zip(self._examples, self._retrievers([prior] * FOLDS), strict=True)
        seen = [[observe_words(example, retriever.repository)] for example, retriever in pairs]
        return [fit_words(own, prior, self._firmness) for own in self._training_sets(seen)]

    def _fit_ranking(self, models: list[Models]) -> list[Models]:
        def observe(example: Example, retriever: Retriever) -> list[Candidates]:
            ranking = retriever.search(as_general(example.request)).ranking
            return list(filter(None, [observe_ranking(example, ranking)]))

        pairs = zip(self._examples, self._retrievers(models), strict=True)
        seen = list(in_lockstep(partial(observe, *pair) for pair in pairs))
        return [
            model._replace(ranking=fit_ranking(own, model.ranking, self._firmness))
            for model, own in zip(models, self._training_sets(seen), strict=True)
        ]

    def _fit_gate(
        self, name: str, retrievers: list[Retriever], estimators: list[Estimators]
    ) -> list[Estimators]:
        found = self._for_each(Investigator.contenders, retrievers, estimators)
        seen = [
            [case for each in findings for case in observe_gate(name, example, each)]
            for example, findings in zip(self._examples, found, strict=True)
        ]
        prior: Weights = getattr(self._prior.estimators, name)
        return [
            own._replace(**{name: fit_gate(name, cases, prior, self._firmness)})
            for own, cases in zip(estimators, self._training_sets(seen), strict=True)
        ]

    def _for_each(
        self,
        work: Callable[[Investigator, Retriever, RetrievalRequest], T],
        retrievers: list[Retriever],
        estimators: list[Estimators],
    ) -> Iterator[T]:
        """For each example, with the weights that were fitted without its fold."""
        investigators = [Investigator(self._settings, own) for own in estimators]
        cases = zip(self._examples, self._folds, retrievers, strict=True)
        return in_lockstep(
            partial(work, investigators[fold], retriever, example.request)
            for example, fold, retriever in cases
        )

    def _training_sets(self, seen: Sequence[list[T]]) -> Iterator[list[T]]:
        """Without each fold in turn and, last, with all."""
        for left_out in range(FOLDS + 1):
            pairs = zip(seen, self._folds, strict=True)
            yield [each for own, fold in pairs if fold != left_out for each in own]

    def _retrievers(self, models: Sequence[Models]) -> Iterator[Retriever]:
        """For each example, one with the weights that were fitted without its fold."""

        def open_retriever(index: SearchIndex, fold: int) -> Retriever:
            return _Remembering(index, self._settings.retrieval, models[fold])

        opened: Callable[[SearchIndex, int], Retriever] = cache(open_retriever)
        return map(opened, [example.index for example in self._examples], self._folds)
