"""A question's whole path: address, route, assign, place, retrieve, gate, answer."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from opora.layers.core.workspace import Workspace
from opora.queries.company.company import Scope
from opora.queries.company.dispatch import Dispatcher, Improve, Result
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.outcome import Finding, Outcome, Query
from opora.queries.contracts.routing import Question, RouterResult
from opora.queries.investigation import Investigator
from opora.queries.lockstep import start_stage
from opora.queries.routing.loading import load_router
from opora.queries.settings import QuerySettings
from opora.queries.team.team import Team

if TYPE_CHECKING:
    from opora.queries.assisted import ModelSearch
    from opora.queries.llm.chain import ModelChain


class Pipeline:
    def __init__(self, settings: QuerySettings) -> None:
        self.settings = settings
        self.router = load_router(settings.router)
        self.investigator = Investigator(settings)
        self._dispatcher = Dispatcher(
            self.investigator, lambda text, past: self.route(text, None, past)
        )
        self.team = Team(settings.team, settings.answers)

    def route(
        self, text: str, current_file: str | None, previous: RouterResult | None = None
    ) -> RouterResult:
        return self.router.route(Question(text=text, current_file=current_file, previous=previous))

    def work_out(
        self,
        asked: Query,
        scope: Scope | None,
        route: RouterResult | None = None,
        search: ModelSearch | None = None,
    ) -> Outcome:
        """With no scope, only route. A conversation's turn comes with its route."""
        addressed = self.team.address(asked.text)
        start_stage("route")
        route = route or self.route(addressed.text, asked.current_file)
        start_stage("assign")
        assignment = self.team.assign(asked, addressed, route)
        if scope is None:
            return Outcome(asked=asked, route=route, assignment=assignment)
        results: list[Result] = []
        improve = partial(search.improve, self.investigator) if search else None
        investigate = partial(
            self._investigate, scope, asked.current_file, results, improve=improve
        )
        finding = self.team.respond(asked, addressed, route, assignment, investigate)
        finding = finding or investigate(addressed.text, route=route)[1]
        outcome = Outcome(asked=asked, route=route, assignment=assignment, finding=finding)
        return _placed(outcome, finding, results)

    def _investigate(
        self,
        scope: Scope,
        current_file: str | None,
        results: list[Result],
        text: str,
        previous: RouterResult | None = None,
        route: RouterResult | None = None,
        answered: bool = True,
        improve: Improve | None = None,
    ) -> tuple[RouterResult, Finding]:
        route = route or self.route(text, current_file, previous)
        request = RetrievalRequest(question=text, route=route, current_file=current_file)
        results.append(self._dispatcher.investigate(scope, request, answered, improve))
        return route, results[-1].finding


def _placed(outcome: Outcome, finding: Finding, results: list[Result]) -> Outcome:
    """An inferred repository is that of the leading evidence, whichever part of it that is from."""
    if not results or not (first := results[0]).member:
        return outcome
    leading = next((item for item in finding.retrieval.evidence if item.repo), first.member)
    source = first.source if leading.repo == first.member.repo else "inferred"
    place = {"repo": leading.repo, "snapshot_id": leading.snapshot_id, "repo_source": source}
    return outcome.model_copy(update=place)


def model_chain(settings: QuerySettings, workspace: Workspace) -> ModelChain:
    from opora.queries.llm.chain import ModelChain

    return ModelChain(settings.providers, settings.models, workspace.replies)
