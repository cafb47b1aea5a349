"""The team as the pipeline sees it: who is addressed, who takes the question, who answers."""

from opora.queries.contracts.outcome import Finding, Inquiry
from opora.queries.contracts.routing import RouterResult
from opora.queries.contracts.team import Addressed, Assignment
from opora.queries.team.registry import Registry, priority
from opora.queries.team.roles import RoleDetector
from opora.queries.team.settings import TeamSettings


class Team:
    def __init__(self, settings: TeamSettings, answers: object = None) -> None:
        self._registry = Registry(settings)
        self._roles = RoleDetector(settings)

    def roster(self) -> list[dict[str, object]]:
        return [self._registry.introduction(agent) for agent in self._registry.agents]

    def address(self, text: str) -> Addressed:
        return Addressed(text)

    def assign(self, inquiry: Inquiry, addressed: Addressed, route: RouterResult) -> Assignment:
        choice = self._roles.detect(addressed.text, inquiry.current_file, route.sub_intent)
        agent = self._registry.select_for_role(choice.role, route.sub_intent).agent
        return Assignment(
            role=choice.role,
            selected_agent=agent.name,
            priority_score=priority(agent, route.sub_intent),
        )

    def respond(
        self,
        inquiry: Inquiry,
        addressed: Addressed,
        route: RouterResult,
        assignment: Assignment,
        investigate: object,
    ) -> Finding | None:
        return None
