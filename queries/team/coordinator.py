"""Shares an idea, or a question with several parts, among agents, and merges what they find."""

from collections.abc import Sequence
from typing import Protocol

from opora.queries.answers.bundle import assemble_bundle
from opora.queries.answers.merging import merge_for_coordinator
from opora.queries.answers.settings import AnswerSettings
from opora.queries.contracts.answers import AnswerSynthesisInput
from opora.queries.contracts.evidence import GateDecision, RetrievalResult
from opora.queries.contracts.outcome import Finding, Query
from opora.queries.contracts.routing import Language, RouterResult
from opora.queries.contracts.team import Analysis, Assignment
from opora.queries.team import ideas
from opora.queries.team.merging import merge_gates, merge_retrievals
from opora.queries.team.phrases import say
from opora.queries.team.registry import COORDINATOR, Registry, Selection, is_capable
from opora.queries.team.report import one_line, render_report
from opora.queries.team.roles import ROLES, RoleDetector
from opora.queries.team.work import Work

_CLARIFYING_QUESTIONS = ("ask_problem", "ask_users", "ask_features", "ask_limits")


class Investigate(Protocol):
    """Routes a text after `previous` (or takes `route` as given), and finds its answer.

    If it is not to be `answered`, the finding has only the evidence and the verdict.
    """

    def __call__(
        self,
        text: str,
        previous: RouterResult | None = None,
        route: RouterResult | None = None,
        answered: bool = True,
    ) -> tuple[RouterResult, Finding]: ...


class Coordinator:
    def __init__(self, registry: Registry, roles: RoleDetector, answers: AnswerSettings) -> None:
        self._registry, self._roles, self._answers = registry, roles, answers

    def answer_parts(
        self,
        questions: Sequence[str],
        asked: Query,
        route: RouterResult,
        assignment: Assignment,
        investigate: Investigate,
    ) -> Finding:
        works: list[Work] = []
        # The first part of a follow-up takes the subject that the whole of it inherited.
        previous = route if route.conversation_mode == "CONTINUE" else None
        for question in questions:
            previous, finding = investigate(question, previous)
            choice = self._roles.detect(question, asked.current_file, previous.sub_intent)
            unsure = choice.source == "default" and assignment.role_source == "log"
            role = assignment.role if unsure else choice.role
            selection = self._addressee(assignment) or self._registry.select_for_role(
                role, previous.sub_intent
            )
            works.append(Work(selection, role, one_line(question), previous, finding))

        parts = tuple(work.part(self._registry) for work in works)
        done = sum(part.status == "done" for part in parts)
        analysis = Analysis(
            kind="several_parts",
            summary=say(route.language, "parts_summary", parts=len(parts), done=done),
            key_aspects=tuple(work.aspect(route.language) for work in works),
            recommendations=(),
            agents_involved=self._involved(works),
            confidence=_mean([work.credit * work.route.confidence for work in works]),
            parts=parts,
        )
        gate = merge_gates([work.finding.gate for work in works])
        # The gate has refused the other parts, so no model may hear of them.
        answerable = [work for work in works if work.finding.synthesis]
        question = "\n".join(work.task for work in answerable)
        return self._report(question, route.language, analysis, gate, works, answerable)

    def analyse_idea(
        self,
        idea: str,
        asked: Query,
        route: RouterResult,
        assignment: Assignment,
        investigate: Investigate,
    ) -> Finding:
        language, earlier = route.language, asked.earlier_ideas
        if not ideas.is_complete(idea, earlier):
            return self._ask_for_more(idea, earlier, language)
        subject = idea
        if not ideas.specific_words(idea):
            subject = next(text for text in reversed(earlier) if ideas.specific_words(text))
            route = investigate(subject, answered=False)[0]

        works: list[Work] = []
        for role, selection in self._called_for(subject, assignment).items():
            search = ideas.search_of(role, route)
            _, finding = investigate(subject, route=search, answered=False)
            task = ideas.task_of(role, language)
            works.append(Work(selection, role, task, search, self._related(search, finding)))

        supported = sum(bool(work.finding.retrieval.evidence) for work in works)
        analysis = Analysis(
            summary=say(
                language,
                "idea_summary",
                idea=one_line(subject),
                parts=len(works),
                supported=supported,
            ),
            key_aspects=tuple(work.aspect(language) for work in works),
            recommendations=(),
            agents_involved=self._involved(works),
            confidence=_mean([work.credit for work in works]),
            parts=tuple(work.part(self._registry) for work in works),
            earlier_ideas=earlier,
        )
        gate = merge_gates([work.finding.gate for work in works])
        if gate.verdict == "insufficient":
            # A new idea has no code yet, and can be thought about all the same.
            gate = gate.model_copy(update={"verdict": "partial"})
        return self._report(idea, language, analysis, gate, works, works)

    def _called_for(self, idea: str, assignment: Assignment) -> dict[str, Selection]:
        """The agent for each side of an idea, by role."""
        roles = ideas.roles_for(self._roles.detect(idea).scores)
        outsiders = {
            agent.role
            for agent in self._registry.agents
            if agent.role == "organizer" or is_capable(agent, "ANALYZE_IDEA")
        }
        roles += sorted(outsiders - {*ROLES, COORDINATOR})
        called = {role: self._registry.select_for_role(role, "ANALYZE_IDEA") for role in roles}
        if addressee := self._addressee(assignment):
            called[addressee.agent.role] = addressee
        return called

    def _related(self, search: RouterResult, finding: Finding) -> Finding:
        """The finding judged as material for an idea, which need not answer anything."""
        retrieval, gate = finding.retrieval, finding.gate
        if not ideas.is_related(retrieval):
            return Finding(
                retrieval=retrieval.model_copy(update={"evidence": ()}),
                gate=GateDecision(verdict="insufficient", failure_reasons=("no_related_evidence",)),
                answer="",
            )
        if gate.verdict == "insufficient":
            gate = gate.model_copy(update={"verdict": "partial"})
        bundle = assemble_bundle(search, retrieval, gate, self._answers)
        synthesis = AnswerSynthesisInput(question="", language=search.language, bundle=bundle)
        return Finding(retrieval=retrieval, gate=gate, answer="", synthesis=synthesis)

    def _addressee(self, assignment: Assignment) -> Selection | None:
        agent = self._registry.by_name[assignment.selected_agent]
        by_name = assignment.selected_by == "addressee" and agent is not self._registry.coordinator
        return Selection(agent, ()) if by_name else None

    def _ask_for_more(self, idea: str, earlier: tuple[str, ...], language: Language) -> Finding:
        analysis = Analysis(
            kind="incomplete_idea",
            summary=say(language, "incomplete_summary", idea=one_line(idea)),
            key_aspects=(),
            recommendations=(),
            agents_involved=self._involved([]),
            confidence=0,
            clarifying_questions=tuple(say(language, name) for name in _CLARIFYING_QUESTIONS),
            earlier_ideas=earlier,
        )
        return Finding(
            retrieval=RetrievalResult(),
            gate=GateDecision(verdict="insufficient", failure_reasons=("incomplete_idea",)),
            answer=render_report(analysis, language),
            analysis=analysis,
        )

    def _report(
        self,
        question: str,
        language: Language,
        analysis: Analysis,
        gate: GateDecision,
        works: Sequence[Work],
        for_model: Sequence[Work],
    ) -> Finding:
        synthesis = None
        if contributions := [work.contribution() for work in for_model]:
            synthesis = merge_for_coordinator(
                question, language, contributions, analysis.earlier_ideas, self._answers
            )
        best_first = sorted(
            works, key=lambda work: (-work.credit, -(work.finding.gate.p_right or 0))
        )
        return Finding(
            retrieval=merge_retrievals([work.finding.retrieval for work in best_first]),
            gate=gate,
            answer=render_report(analysis, language),
            synthesis=synthesis,
            analysis=analysis,
            searches=tuple(reply for work in works for reply in work.finding.searches),
        )

    def _involved(self, works: Sequence[Work]) -> tuple[str, ...]:
        agents = [self._registry.coordinator, *(work.selection.agent for work in works)]
        return tuple(dict.fromkeys(agent.name for agent in agents))


def _mean(values: Sequence[float]) -> float:
    return round(sum(values) / len(values), 2)
