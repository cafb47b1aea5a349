"""A question's whole path: address, route, assign, retrieve, gate, answer."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from opora.layers.core.workspace import Workspace
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.outcome import Finding, Outcome, Query
from opora.queries.contracts.routing import Question, RouterResult
from opora.queries.investigation import Investigator
from opora.queries.retrieval.retriever import Retriever
from opora.queries.routing.loading import load_router
from opora.queries.settings import QuerySettings
from opora.queries.team.team import Team

if TYPE_CHECKING:
    from opora.queries.llm.chain import ModelChain


class Pipeline:
    def __init__(self, settings: QuerySettings) -> None:
        self.settings = settings
        self.router = load_router(settings.router)
        self.investigator = Investigator(settings)
        self.team = Team(settings.team, settings.answers)

    def route(
        self, text: str, current_file: str | None, previous: RouterResult | None = None
    ) -> RouterResult:
        return self.router.route(Question(text=text, current_file=current_file, previous=previous))

    def work_out(
        self, asked: Query, retriever: Retriever | None, route: RouterResult | None = None
    ) -> Outcome:
        """With no retriever, only route. A conversation's turn comes with its route."""
        addressed = self.team.address(asked.text)
        route = route or self.route(addressed.text, asked.current_file)
        assignment = self.team.assign(asked, addressed, route)
        finding = None
        if retriever:
            investigate = partial(self._investigate, retriever, asked.current_file)
            finding = self.team.respond(asked, addressed, route, assignment, investigate)
            finding = finding or investigate(addressed.text, route=route)[1]
        return Outcome(asked=asked, route=route, assignment=assignment, finding=finding)

    def _investigate(
        self,
        retriever: Retriever,
        current_file: str | None,
        text: str,
        previous: RouterResult | None = None,
        route: RouterResult | None = None,
        answered: bool = True,
    ) -> tuple[RouterResult, Finding]:
        route = route or self.route(text, current_file, previous)
        request = RetrievalRequest(question=text, route=route, current_file=current_file)
        finding = self.investigator.examine(retriever, request)
        return route, self.investigator.answer(request, finding) if answered else finding


def model_chain(settings: QuerySettings, workspace: Workspace) -> ModelChain:
    from opora.queries.llm.chain import ModelChain

    return ModelChain(settings.providers, settings.models, workspace.replies)


def with_replies(outcomes: Iterable[Outcome], chain: ModelChain) -> list[Outcome]:
    """Let the models answer a batch. They are given only what the gate let through."""
    batch = list(outcomes)
    findings = chain.answer([outcome.finding for outcome in batch if outcome.finding])
    pairs = zip(batch, findings, strict=True)
    return [outcome.model_copy(update={"finding": finding}) for outcome, finding in pairs]
