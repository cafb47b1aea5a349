"""`opora tune`: fits to a user's labelled runs, and says what may be concluded from them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from opora.layers.build.search_folders import ready_search_folder
from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder
from opora.layers.core.workspace import Workspace
from opora.layers.search.index import SearchIndex
from opora.layers.warehouse.connections import column_names
from opora.layers.warehouse.history import read_history
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.runs import choose_run
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import Question, RouterResult
from opora.queries.investigation import Investigator
from opora.queries.retrieval.retriever import Retriever
from opora.queries.routing.router import IntentRouterV2
from opora.queries.settings import QuerySettings
from opora.queries.tuning.bounds import CONFIDENCE, Share, answers_needed, safest_threshold
from opora.queries.tuning.examples import Example, Span
from opora.queries.tuning.fitting import FOLDS, Fitter, weights_in_force
from opora.queries.tuning.router import fit_router, labelled_questions, routing_examples

sql = SqlFolder(__file__)
Row = dict[str, Any]

# With fewer labels a fit is noise, and a figure says nothing.
MIN_LABELS = 30
# A few hundred labels may move weights that thousands gave, but should not replace them.
FIRMNESS = 4
# One of the user's own routing examples, beside one of the bundled.
OWN_EXAMPLE_WEIGHT = 3
_LINES = re.compile(r"(.+):(\d+)(?:-(\d+))?")
# The label of an answer that was marked wrong, with no word of where the right one is.
_ELSEWHERE = (Span(""),)


class Tuner:
    def __init__(self, workspace: Workspace, settings: QuerySettings, out: Path) -> None:
        self._workspace, self._settings, self._out = workspace, settings, out
        self._advice: dict[str, dict[str, object]] = {}
        self._origin = ""

    def tune(self, runs: Sequence[str], max_error: float) -> Iterator[str]:
        """Writes the weights, and yields the lines of a report as they become known."""
        rows = self._read(runs)
        self._origin = f"Fitted by `opora tune` to {len(rows):,} labelled questions."
        routed = [row for row in rows if row["expected_sub_intent"]]
        yield from self._tune_router([(row["query"], row["expected_sub_intent"]) for row in routed])
        yield from self._tune_answers(self._examples(rows), max_error)
        if self._advice:
            yield "\nThe settings to put in opora.toml:"
        for section, values in self._advice.items():
            yield f"\n[{section}]"
            yield from (
                f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()
            )

    def _read(self, runs: Sequence[str]) -> list[Row]:
        with open_warehouse(self._workspace.warehouse) as db:
            result = db.execute(sql("labelled"), {"runs": [choose_run(db, run) for run in runs]})
            names = column_names(result)
            rows = [dict(zip(names, values, strict=True)) for values in result.fetchall()]
        if not rows:
            next_step = f"`opora label {runs[0]} --random` lists questions to label."
            raise InputError("no question in these runs has a label", next_step)
        return rows

    def _tune_router(self, own: list[tuple[str, str]]) -> Iterator[str]:
        if len(own) < MIN_LABELS or self._settings.router.plugin:
            why = "it is a plug-in" if self._settings.router.plugin else _too_few(len(own))
            yield f"Router: left as it is; {why}."
            return
        router = IntentRouterV2(self._settings.router)
        bundled = routing_examples(router, labelled_questions())

        def right(questions: list[tuple[str, str]]) -> int:
            return sum(router.route(Question(text=t)).sub_intent == label for t, label in questions)

        def fit_to(questions: list[tuple[str, str]]) -> None:
            examples = routing_examples(router, questions) * OWN_EXAMPLE_WEIGHT
            router.decider.weights = fit_router(bundled + examples)

        before, held_out = right(own), 0
        for fold in range(FOLDS):
            fit_to([each for number, each in enumerate(own) if number % FOLDS != fold])
            held_out += right(own[fold::FOLDS])
        fit_to(own)
        router.decider.weights.write(self._folder() / "routing.tsv", self._origin)
        yield _heading("Router", len(own))
        yield _line("right sub-intent", Share(before, len(own)), Share(held_out, len(own)))
        yield from self._advise(held_out > before, "router")

    def _tune_answers(self, examples: list[Example], max_error: float) -> Iterator[str]:
        if len(examples) < MIN_LABELS:
            yield f"Ranker and gate: left as they are; {_too_few(len(examples))}."
            return
        # With no threshold, the verdict says whether the facts allow an answer.
        unbounded = {"sufficient_p_right": 0, "partial_p_right": 0}
        gate = type(self._settings.gate).model_validate(
            self._settings.gate.model_dump(include=_KEPT_GATE_SETTINGS) | unbounded
        )
        settings = self._settings.model_copy(update={"gate": gate})
        retriever = cache(lambda index: Retriever(index, settings.retrieval))
        investigator = Investigator(settings)
        before = [investigator.examine(retriever(each.index), each.request) for each in examples]
        folds = [number % FOLDS for number in range(len(examples))]
        fitted, after = Fitter(
            examples, folds, weights_in_force(settings), settings, FIRMNESS
        ).fit()
        fitted.write(self._folder(), self._origin)

        threshold = self._settings.gate.sufficient_p_right
        old, new = (_figures(examples, findings, threshold) for findings in (before, after))
        yield _heading("Ranker and gate", len(examples))
        yield from (_line(name, old[name], new[name]) for name in old)
        is_better = _net_gain(new) > _net_gain(old)
        yield from self._advise(is_better, "retrieval", "gate")
        yield self._threshold(_cases(examples, after if is_better else before), max_error)

    def _threshold(self, cases: list[tuple[float, bool]], max_error: float) -> str:
        limit = f"at most {max_error:.0%} of confident answers wrong"
        if (needed := answers_needed(max_error)) > len(cases):
            return (
                f"\nToo few labels to promise {limit}: that takes {needed} or more answered "
                f"questions, and there are {len(cases)}."
            )
        if not (best := safest_threshold(cases, max_error)):
            return f"\nNo threshold is shown to keep {limit}. Label more, or raise --max-error."
        self._advice.setdefault("gate", {})["sufficient_p_right"] = best.value
        return (
            f"\nsufficient_p_right = {best.value} keeps {limit}, with {CONFIDENCE:.0%} confidence: "
            f"{best.wrong} of {best.answered} were. That holds if the labelled questions are "
            "a fair sample, as `opora label --random` gives."
        )

    def _advise(self, is_better: bool, *sections: str) -> Iterator[str]:
        for section in sections if is_better else ():
            self._advice[section] = {"weights": str(self._out.absolute())}
        if not is_better:
            yield "  The tuned weights are no better on these labels, so keep those that you have."

    def _folder(self) -> Path:
        self._out.mkdir(parents=True, exist_ok=True)
        return self._out

    def _examples(self, rows: list[Row]) -> list[Example]:
        """Of the questions whose snapshot is still there."""
        kept = {snapshot.snapshot_id for snapshot in read_history(self._workspace).snapshots}
        open_index: Callable[[str, str], SearchIndex] = cache(
            lambda *snapshot: SearchIndex(ready_search_folder(self._workspace, *snapshot))
        )
        return [
            Example(_request(row), open_index(row["repo"], row["snapshot_id"]), row["query"], spans)
            for row in rows
            if row["snapshot_id"] in kept and (spans := _spans(row)) is not None
        ]


_KEPT_GATE_SETTINGS = {"weights", "min_router_confidence", "reliable_test_score"}


def _request(row: Row) -> RetrievalRequest:
    route = RouterResult.model_validate_json(row["route"])
    return RetrievalRequest(question=row["query"], route=route, current_file=row["current_file"])


def _spans(row: Row) -> tuple[Span, ...] | None:
    """None where the labels do not say whether an answer is right."""
    if row["expected_verdict"] == "insufficient":
        return ()
    if not row["expected_paths"]:
        return _ELSEWHERE if row["wrong_paths"] else None
    found = [(label, _LINES.fullmatch(label)) for label in row["expected_paths"]]
    return tuple(
        Span(m[1], int(m[2]), int(m[3] or m[2])) if m else Span(label) for label, m in found
    )


def _cases(examples: Sequence[Example], findings: Sequence[Finding]) -> list[tuple[float, bool]]:
    """Of each answer that the facts allow: the highest threshold it passes, and if it is right."""
    return [
        (
            (gate.p_right or 0) if gate.is_estimated else 1,
            example.is_answered_by(f.retrieval.evidence),
        )
        for example, f in zip(examples, findings, strict=True)
        if (gate := f.gate).verdict == "sufficient"
    ]


def _figures(
    examples: Sequence[Example], findings: Sequence[Finding], threshold: float
) -> dict[str, Share]:
    answerable = sum(bool(example.spans) for example in examples)
    pairs = zip(examples, findings, strict=True)
    found = sum(example.is_answered_by(finding.retrieval.evidence) for example, finding in pairs)
    confident = [
        is_right for p_right, is_right in _cases(examples, findings) if p_right >= threshold
    ]
    return {
        "found": Share(found, answerable),
        "answered": Share(sum(confident), answerable),
        "right when sufficient": Share(sum(confident), len(confident)),
    }


def _net_gain(figures: dict[str, Share]) -> int:
    """A confident wrong answer costs as much as two right ones bring."""
    right, confident = figures["right when sufficient"]
    return figures["found"].part + right - 2 * (confident - right)


def _too_few(count: int) -> str:
    return f"too few labels to tell ({count}; {MIN_LABELS} are needed)"


def _heading(what: str, count: int) -> str:
    columns = _line("", "now", "tuned, held out")
    return f"{what}: {count:,} labels, with {CONFIDENCE:.0%} intervals\n{columns}"


def _line(name: str, before: object, after: object) -> str:
    return f"  {name:<24}{before!s:<22}{after}"
