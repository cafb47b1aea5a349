"""The team as the pipeline sees it: who is addressed, who takes the question, who answers."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from opora.queries.answers.settings import AnswerSettings
from opora.queries.contracts.outcome import Finding, Query
from opora.queries.contracts.routing import Language, RouterResult, SubIntent
from opora.queries.contracts.team import (
    Addressed,
    Addressee,
    Alternative,
    Assignment,
    Role,
    SelectedBy,
)
from opora.queries.routing.plans import TEAM_TALK
from opora.queries.team import ideas, replies
from opora.queries.team.addressing import Addressing
from opora.queries.team.clarifying import chosen_agent, describes_an_idea
from opora.queries.team.coordinator import Coordinator, Investigate
from opora.queries.team.directory import Directory
from opora.queries.team.phrases import language_of, say
from opora.queries.team.registry import Registry, Selection, is_capable, priority
from opora.queries.team.roles import RoleChoice, RoleDetector, named_role
from opora.queries.team.settings import TeamSettings
from opora.queries.team.splitting import split_questions


class Team:
    def __init__(self, settings: TeamSettings, answers: AnswerSettings | None = None) -> None:
        self._registry = Registry(settings)
        self._roles = RoleDetector(settings)
        self._coordinator = Coordinator(self._registry, self._roles, answers or AnswerSettings())
        # Most questions share their role scores and sub-intent with an earlier one.
        self._assignment = lru_cache(maxsize=8192)(self._make_assignment)

    def roster(self) -> list[dict[str, object]]:
        """Every agent's introduction, whether it is ready or not."""
        return [self._registry.introduction(agent) for agent in self._registry.agents]

    def address(self, text: str) -> Addressed:
        return self._addressing.address(text)

    def complete(
        self,
        message: str,
        previous: str,
        route: Callable[[str], RouterResult],
        last_question: str,
        ideas_so_far: tuple[str, ...],
    ) -> str:
        """A plain reply to the team's own question, as a message that stands alone.

        Any other message is returned as it is. `previous` is the message before, itself completed.
        `last_question` and `ideas_so_far` already take it into account.
        """
        question, addressee = self.address(previous)
        if addressee and addressee.status == "ambiguous":
            name = chosen_agent(message, addressee.agents, self._registry)
            language = language_of(previous)
            return say(language, "for_agent", name=name, question=question) if name else message
        was_idea = ideas_so_far[-1:] == (question,)
        awaits_idea = was_idea and not ideas.is_complete(question, ideas_so_far[:-1])
        awaits_question = addressee and not last_question
        if not (awaits_idea or awaits_question) or self.address(message).addressee:
            return message
        if awaits_idea:
            if not describes_an_idea(message, route(message)):
                return message
            message = say(language_of(message), "more_of_the_idea", idea=message)
        if addressee and len(addressee.agents) == 1:
            name = addressee.agents[0]
            return say(language_of(message), "for_agent", name=name, question=message)
        return message

    def assign(self, asked: Query, addressed: Addressed, route: RouterResult) -> Assignment:
        text, addressee = addressed
        logged = (asked.role or "").strip()
        logged_role = named_role(logged) if logged else None
        choice = self._roles.detect(text, asked.current_file, route.sub_intent)
        if logged_role:
            choice = choice._replace(role=logged_role, source="log")
        elif choice.source == "default" and (role := self._role_of(addressee)):
            choice = choice._replace(role=role, source="addressee")
        coordinated = route.sub_intent in TEAM_TALK or len(_parts(text, route)) > 1
        unknown_role = logged if logged and not logged_role else None
        return self._assignment(choice, unknown_role, route.sub_intent, addressee, coordinated)

    def respond(
        self,
        asked: Query,
        addressed: Addressed,
        route: RouterResult,
        assignment: Assignment,
        investigate: Investigate,
    ) -> Finding | None:
        """The team's own answer; None for an ordinary question, which takes the usual path."""
        text, addressee = addressed
        if not addressee:
            return self._coordinate(text, asked, route, assignment, investigate)
        language = language_of(asked.text)
        if addressee.status == "unknown":
            return replies.report_unknown(self._registry, addressee, language)
        if addressee.status == "ambiguous":
            return replies.ask_which(self._registry, addressee, language)

        agent = self._registry.by_name[assignment.selected_agent]
        # A bare "спроси Елену" passes the previous question on to her.
        text = text or next((self.address(turn).text for turn in asked.history[-1:]), "")
        if not text:
            finding = replies.await_question(self._registry, agent, language)
        elif route.sub_intent == "ROLL_CALL" and agent is not self._registry.coordinator:
            finding = replies.introduce(self._registry, agent)
        else:
            route = route if addressed.text else investigate(text, answered=False)[0]
            coordinated = self._coordinate(text, asked, route, assignment, investigate)
            finding = coordinated or investigate(text, route=route)[1]
        if assignment.fallback_reason:
            return self._with_apology(finding, addressee, language)
        return finding

    def _coordinate(
        self,
        text: str,
        asked: Query,
        route: RouterResult,
        assignment: Assignment,
        investigate: Investigate,
    ) -> Finding | None:
        if route.sub_intent == "ROLL_CALL":
            return replies.roll_call(self._registry, route.language)
        if route.sub_intent == "ANALYZE_IDEA":
            return self._coordinator.analyse_idea(text, asked, route, assignment, investigate)
        if len(parts := _parts(text, route)) > 1:
            return self._coordinator.answer_parts(parts, asked, route, assignment, investigate)
        return None

    def _with_apology(self, finding: Finding, addressee: Addressee, language: Language) -> Finding:
        absent = (self._registry.by_name[name] for name in addressee.agents)
        names = ", ".join(map(self._registry.display_name, absent))
        note = say(language, "addressee_unavailable", names=names)
        return finding.model_copy(update={"answer": f"{note}\n\n{finding.answer}"})

    def _role_of(self, addressee: Addressee | None) -> Role | None:
        if not addressee or addressee.status != "found":
            return None
        roles = {self._registry.by_name[name].role for name in addressee.agents}
        return named_role(roles.pop()) if len(roles) == 1 else None

    def _make_assignment(
        self,
        choice: RoleChoice,
        unknown_log_role: str | None,
        sub_intent: SubIntent,
        addressee: Addressee | None,
        coordinated: bool,
    ) -> Assignment:
        selected_by: SelectedBy
        if addressee:
            selected_by, selection = "addressee", self._select_addressee(addressee, sub_intent)
        elif coordinated:
            selected_by, selection = "coordination", Selection(self._registry.coordinator, ())
        else:
            selected_by = "priority"
            selection = self._registry.select_for_role(choice.role, sub_intent)
        agent, others, fallback_reason = selection
        # The coordinator answers nothing itself, so it cannot lack a capability.
        answers_itself = agent is not self._registry.coordinator
        return Assignment(
            role=choice.role,
            role_source=choice.source,
            role_scores=choice.scores,
            unknown_log_role=unknown_log_role,
            selected_agent=agent.name,
            priority_score=priority(agent, sub_intent),
            selected_by="fallback" if fallback_reason else selected_by,
            alternative_agents=tuple(
                Alternative(
                    agent_id=other.name,
                    priority_score=priority(other, sub_intent),
                    available=other.available,
                )
                for other in others
            ),
            capability_missed=answers_itself and not is_capable(agent, sub_intent),
            fallback_reason=fallback_reason,
            addressee=addressee,
        )

    def _select_addressee(self, addressee: Addressee, sub_intent: SubIntent) -> Selection:
        if addressee.status == "unknown":
            return Selection(self._registry.coordinator, (), "unknown_addressee")
        agents = tuple(self._registry.by_name[name] for name in addressee.agents)
        if addressee.status == "ambiguous":
            return Selection(self._registry.coordinator, agents, "ambiguous_addressee")
        return self._registry.select(agents, sub_intent, "addressee_unavailable")

    @cached_property
    def _addressing(self) -> Addressing:
        return Addressing(Directory(self._registry))


def _parts(text: str, route: RouterResult) -> tuple[str, ...]:
    """The questions in a report of a fault are all about that fault."""
    return (text,) if route.constraints.is_report else split_questions(text)
