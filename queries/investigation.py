"""One routed question against one snapshot: retrieve, gate, answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from opora.queries.answers.bundle import assemble_bundle
from opora.queries.answers.extractive import extractive_answer
from opora.queries.contracts.answers import AnswerSynthesisInput
from opora.queries.contracts.evidence import (
    Evidence,
    GateDecision,
    RetrievalRequest,
    RetrievalResult,
)
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import RouterResult
from opora.queries.gate.decision import decide, decide_on_chosen
from opora.queries.retrieval.retriever import Retriever
from opora.queries.settings import QuerySettings


class Lines(NamedTuple):
    path: str
    first: int
    last: int


class Investigator:
    def __init__(self, settings: QuerySettings) -> None:
        self._settings = settings

    def investigate(self, retriever: Retriever, request: RetrievalRequest) -> Finding:
        return self.answer(request, self.examine(retriever, request))

    def examine(self, retriever: Retriever, request: RetrievalRequest) -> Finding:
        """The evidence and the verdict, with no answer written yet."""
        return self.judge(request, retriever.retrieve(request))

    def judge(self, request: RetrievalRequest, retrieval: RetrievalResult) -> Finding:
        gate = decide(request.route, retrieval, self._settings.gate)
        return Finding(retrieval=retrieval, gate=gate, answer="")

    def answer(self, request: RetrievalRequest, finding: Finding) -> Finding:
        return self._written(request.question, request.route, finding.retrieval, finding.gate)

    def judge_lines(
        self, request: RetrievalRequest, candidates: Finding, chosen: Sequence[Lines]
    ) -> Finding:
        """The finding if a model says that these lines answer; with none, that nothing does."""
        offered = candidates.retrieval.evidence
        picked = [item for lines in chosen if (item := _within(offered, lines))]
        retrieval = candidates.retrieval
        if picked:
            retrieval = retrieval.model_copy(update={"evidence": tuple(picked), "totals": {}})
        gate = decide_on_chosen(len(chosen), len(picked), candidates.gate)
        route = request.route.model_copy(update={"sub_intent": "GENERAL_QA"})
        return self._written(request.question, route, retrieval, gate)

    def _written(
        self, question: str, route: RouterResult, retrieval: RetrievalResult, gate: GateDecision
    ) -> Finding:
        bundle = assemble_bundle(route, retrieval, gate, self._settings.answers)
        synthesis = AnswerSynthesisInput(question=question, language=route.language, bundle=bundle)
        return Finding(
            retrieval=retrieval,
            gate=gate,
            answer=extractive_answer(synthesis),
            synthesis=None if gate.verdict == "insufficient" else synthesis,
        )


def _within(offered: Sequence[Evidence], lines: Lines) -> Evidence | None:
    """The chosen part of the item that holds all of these lines, if they have any text."""
    for item in offered:
        if (
            item.path == lines.path
            and item.start_line <= lines.first <= lines.last <= item.end_line
        ):
            own = item.text.split("\n")[lines.first - item.start_line :]
            text = "\n".join(own[: lines.last - lines.first + 1])
            if text.strip():
                return replace(
                    item,
                    start_line=lines.first,
                    end_line=lines.last,
                    text=text,
                    omitted_lines=0,
                    score=1.0,
                    ranked_by="chosen by a model",
                )
    return None
