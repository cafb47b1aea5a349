"""Fits data/weights/routing.tsv. Run it after changing the examples, cues or word classes."""

from collections.abc import Iterable, Iterator

from opora.queries.routing.classifier.examples import example_files, labelled_questions
from opora.queries.routing.classifier.fitting import Example, Fit, fit
from opora.queries.routing.decision import LEARNT
from opora.queries.routing.features import features
from opora.queries.routing.router import IntentRouterV2

ROUTING = Fit(odds_per_point=0.5, lasso=0.1, ridge=0.5, min_examples=2)

Questions = Iterable[tuple[str, str]]


def routing_examples(router: IntentRouterV2, questions: Questions) -> Iterator[Example]:
    for text, label in questions:
        if label in LEARNT:
            reading = router.reader.read(text)
            scores = router.decider.weigh(reading).scores
            yield Example(features(reading), scores, LEARNT.index(label))


def main() -> None:
    router = IntentRouterV2()
    examples = routing_examples(router, labelled_questions(*example_files("routing")))
    router.decider.weights.write(fit(list(examples), ROUTING))


if __name__ == "__main__":
    main()
