"""One agent's share of a coordinated answer, and the forms in which it is reported."""

from typing import Literal, NamedTuple

from opora.queries.answers.markdown import code, location
from opora.queries.contracts.answers import Contribution
from opora.queries.contracts.evidence import Evidence, Verdict
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import Language, RouterResult
from opora.queries.contracts.team import AgentPart
from opora.queries.team.phrases import say
from opora.queries.team.registry import Registry, Selection
from opora.queries.team.report import MAX_CITED

_STATUS: dict[Verdict, Literal["done", "partial", "no_evidence"]] = {
    "sufficient": "done",
    "partial": "partial",
    "insufficient": "no_evidence",
}
_CREDIT: dict[Verdict, float] = {"sufficient": 1.0, "partial": 0.5, "insufficient": 0.0}


class Work(NamedTuple):
    """What one agent was given, and what it came back with."""

    selection: Selection
    role: str
    task: str
    route: RouterResult
    finding: Finding

    @property
    def credit(self) -> float:
        return _CREDIT[self.finding.gate.verdict]

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """What was found, unless the gate refused it."""
        return self.finding.retrieval.evidence if self.credit else ()

    def part(self, registry: Registry) -> AgentPart:
        agent, verdict = self.selection.agent, self.finding.gate.verdict
        return AgentPart(
            agent=agent.name,
            display_name=registry.display_name(agent),
            role=self.role,
            task=self.task,
            sub_intent=self.route.sub_intent,
            status=_STATUS[verdict],
            verdict=verdict,
            evidence=tuple(dict.fromkeys(map(location, self.evidence))),
            answer=self.finding.answer,
            fallback_reason=self.selection.fallback_reason,
        )

    def aspect(self, language: Language) -> str:
        """Its line among the report's key aspects."""
        task = self.task.rstrip("?.")
        names = list(dict.fromkeys(code(item.title or item.path) for item in self.evidence))
        if not names:
            return say(language, "nothing_related", task=task)
        return say(language, "see", task=task, places=", ".join(names[:MAX_CITED]))

    def contribution(self) -> Contribution:
        """What a model is shown of it."""
        synthesis = self.finding.synthesis
        return Contribution(
            agent=self.selection.agent.name,
            role=self.role,
            task=self.task,
            bundle=synthesis.bundle if synthesis else None,
        )
