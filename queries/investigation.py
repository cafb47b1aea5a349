"""One routed question against one snapshot: retrieve, gate, answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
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
from opora.queries.gate.estimate import Estimators, load_estimators
from opora.queries.lockstep import start_stage
from opora.queries.retrieval.rank.signs import LEADING
from opora.queries.retrieval.retriever import Retriever
from opora.queries.routing.plans import PLANS
from opora.queries.settings import QuerySettings

# A list of routes or of tests says more than passages that are about as likely to be right.
# A report asks for no such list, so there the search has the lead.
ROUTE_LEAD = 0.2


class Lines(NamedTuple):
    path: str
    first: int
    last: int


class Investigator:
    def __init__(self, settings: QuerySettings, estimators: Estimators | None = None) -> None:
        self._settings = settings
        self._estimators = estimators or load_estimators(settings.gate.weights)

    def investigate(self, retriever: Retriever, request: RetrievalRequest) -> Finding:
        return self.answer(request, self.examine(retriever, request))

    def examine(self, retriever: Retriever, request: RetrievalRequest) -> Finding:
        """The evidence and the verdict, with no answer written yet."""
        lead = -ROUTE_LEAD if request.route.constraints.is_report else ROUTE_LEAD
        return max(self.contenders(retriever, request), key=partial(_merit, lead))

    def contenders(self, retriever: Retriever, request: RetrievalRequest) -> list[Finding]:
        """What the route finds and then, if that may be a misreading, what a search does."""
        retrieval = retriever.retrieve(request)
        own = self.judge(request, retrieval)
        if not _needs_general_search(request.route, own):
            return [own]
        generally = as_general(request)
        found = retriever.retrieve(generally).model_copy(update={"general_route": generally.route})
        general = self.judge(request, found)
        if not retrieval.is_ranked:
            signs = _beside(retrieval, general)
            own = self.judge(request, retrieval.model_copy(update={"signs": signs}))
        return [own, general]

    def judge(self, request: RetrievalRequest, retrieval: RetrievalResult) -> Finding:
        start_stage("judge")
        route = followed_route(request, retrieval)
        gate = decide(route, retrieval, self._settings.gate, self._estimators)
        return Finding(retrieval=retrieval, gate=gate, answer="")

    def answer(self, request: RetrievalRequest, finding: Finding) -> Finding:
        start_stage("answer")
        route = followed_route(request, finding.retrieval)
        return self._written(request.question, route, finding.retrieval, finding.gate)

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


def as_general(request: RetrievalRequest) -> RetrievalRequest:
    asked = request.route.constraints
    # Asking for tests or for a table's users was the route's reading, not the question's words.
    update = {"fact_kinds": (), "tests": "exclude" if asked.tests == "exclude" else "demote"}
    route = {
        "sub_intent": "GENERAL_QA",
        "layers": PLANS["GENERAL_QA"].layers,
        "constraints": asked.model_copy(update=update),
    }
    return request.model_copy(update={"route": request.route.model_copy(update=route)})


def followed_route(request: RetrievalRequest, retrieval: RetrievalResult) -> RouterResult:
    return retrieval.general_route or request.route


def _needs_general_search(route: RouterResult, own: Finding) -> bool:
    was_general = own.retrieval.is_ranked and "C0" in route.layers
    if not route.general_search or (was_general and not route.constraints.is_report):
        return False
    # Where the route is sure of a name that is written as code, no search has more to say of it.
    return route.is_doubtful or not (own.gate.verdict == "sufficient" or route.constraints.symbols)


def _beside(looked_up: RetrievalResult, general: Finding) -> dict[str, float]:
    """The signs of a look-up that come from a general search for the same question."""
    shared = [
        passage.score
        for passage in general.retrieval.evidence
        for item in looked_up.evidence[:LEADING]
        if item.path == passage.path
        and item.start_line <= passage.end_line
        and passage.start_line <= item.end_line
    ]
    return {
        "agrees_with_search": max(shared, default=0),
        "search_p_right": general.gate.p_right or 0,
    }


def _merit(route_lead: float, finding: Finding) -> tuple[bool, float]:
    lead = 0 if finding.retrieval.searched_generally else route_lead
    return finding.gate.verdict == "sufficient", (finding.gate.p_right or 0) + lead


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
                    best_line=0,
                    score=1.0,
                    ranked_by="chosen by a model",
                )
    return None
