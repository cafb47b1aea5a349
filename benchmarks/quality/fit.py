"""Fits the bundled weights of the router, retrieval and the gate (data/weights).

    uv run python -m benchmarks.quality.fit --keep DIR --public DIR

It prints what each set gets from weights that were fitted without its repository. Sets whose
meta.json says `"split": "test"` are never read.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from benchmarks.quality.score import SETS, Row, Warehouse, read_rows, split_of
from opora.layers.build.search_folders import ready_search_folder
from opora.layers.core.workspace import Workspace
from opora.layers.search.index import SearchIndex
from opora.layers.warehouse.history import read_history
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import Question
from opora.queries.gate.estimate import LABELS, Estimators
from opora.queries.retrieval.models import RANKING_LABELS, Models
from opora.queries.retrieval.question.wording import KINDS
from opora.queries.routing.router import IntentRouterV2
from opora.queries.settings import QuerySettings
from opora.queries.tuning.examples import Example, Span
from opora.queries.tuning.fitting import FOLDS, Fitted, Fitter
from opora.queries.tuning.router import fit_router, labelled_questions, routing_examples
from opora.queries.weights import ANY, BUNDLED, Weights

COMMAND = "Fitted by `python -m benchmarks.quality.fit`"
# For each kind of set: its questions' kind, if they have none of their own; their weight; and how
# many files its figure looks at.
USES = {
    "answers": (None, 1.0, 3),
    "questions": ("internals", 1.5, 3),
    "sweqa": ("internals", 0.7, 5),
    "issues": ("report", 0.7, 5),
    "off_topic": ("generic", 0.3, 3),
}
NO_WEIGHTS = Fitted(
    Models(Weights([ANY]), Weights([ANY]), Weights(KINDS), Weights([ANY]), Weights(RANKING_LABELS)),
    Estimators(*[Weights(LABELS)] * 3),
)


@cache
def open_index(folder: Path, keep: Path) -> SearchIndex:
    workspace = Workspace.at(Warehouse(folder, keep).db)
    ((repo, snapshot_id),) = read_history(workspace).heads.items()
    return SearchIndex(ready_search_folder(workspace, repo, snapshot_id))


def spans_of(case: Row) -> tuple[Span, ...]:
    lines = [Span(span["path"], span["start"], span["end"]) for span in case.get("spans", ())]
    return (*lines, *map(Span, case.get("expected_paths", ())))


def read_examples(roots: Sequence[Path], keep: Path) -> Iterator[tuple[str, Example]]:
    router = IntentRouterV2()
    for file in sorted(file for root in roots for file in root.glob("*/*.jsonl")):
        if file.stem not in USES or split_of(file.parent) == "test":
            continue
        for case in read_rows(file):
            text, current_file = case["query"], case.get("current_file")
            route = router.route(Question(text=text, current_file=current_file))
            use = "issues" if file.stem == "sweqa" and "__" in case["id"] else file.stem
            kind, weight, depth = USES[use]
            request = RetrievalRequest(question=text, route=route, current_file=current_file)
            # Two releases of one project are one repository.
            name = (
                file.parent.name if "+" in file.parent.name else file.parent.name.rsplit("-", 1)[0]
            )
            index, spans = open_index(file.parent, keep), spans_of(case)
            yield use, Example(request, index, name, spans, kind or case["kind"], weight, depth)


def repositories_in_turn(uses: Sequence[str], examples: Sequence[Example]) -> list[str]:
    """Those with one kind of set stand together, so that no fold is dealt all of a rare kind."""
    held = {(example.group, use) for use, example in zip(uses, examples, strict=True)}
    names = sorted({name for name, _ in held})
    return sorted(names, key=lambda name: [(name, use) not in held for use in reversed(USES)])


def print_figures(
    uses: Sequence[str], examples: Sequence[Example], found: Sequence[Finding]
) -> None:
    marks: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for use, example, finding in zip(uses, examples, found, strict=True):
        own, is_right = marks[use], example.is_answered_by(finding.retrieval.evidence)
        is_sufficient = finding.gate.verdict == "sufficient"
        if is_sufficient:
            own["right_when_sufficient"].append(is_right)
        if example.spans:
            own["found"].append(is_right)
            own["answered"].append(is_right and is_sufficient)
        else:
            own["held_back"].append(not is_sufficient)
            own["refused"].append(finding.gate.verdict == "insufficient")
        own["p_right_error"].append((finding.gate.p_right or 0) - is_right)
    for use, own in marks.items():
        print(use, *(f"{name}={fmean(values):.3f}" for name, values in sorted(own.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, required=True, help="a folder for the warehouses")
    parser.add_argument("--public", type=Path, required=True, help="where public_sets.py wrote")
    args = parser.parse_args()
    routing = fit_router(routing_examples(IntentRouterV2(), labelled_questions()))
    routing.write(BUNDLED / "routing.tsv", f"{COMMAND} to data/examples/routing.")

    uses, examples = zip(*read_examples([SETS, args.public], args.keep), strict=True)
    names = repositories_in_turn(uses, examples)
    folds = [names.index(example.group) % FOLDS for example in examples]
    fitted, findings = Fitter(examples, folds, NO_WEIGHTS, QuerySettings()).fit()
    data = (
        f"{len(examples):,} questions on {len(names)} repositories (benchmarks/quality/README.md)"
    )
    fitted.write(BUNDLED, f"{COMMAND} to {data}.")
    print_figures(uses, examples, findings)


if __name__ == "__main__":
    main()
