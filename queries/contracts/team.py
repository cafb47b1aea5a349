"""Who takes a question, and what the coordinator makes of one with several parts."""

from typing import Literal, NamedTuple

from opora.queries.contracts.base import Contract, Record
from opora.queries.contracts.evidence import Verdict
from opora.queries.contracts.routing import SubIntent

Role = Literal["developer", "business_analyst", "qa_engineer", "architect", "devops"]
# "context" is the current file or the sub-intent; "default" means that every role scored zero.
RoleSource = Literal["log", "words", "context", "addressee", "default"]
SelectedBy = Literal["priority", "addressee", "coordination", "fallback"]
FallbackReason = Literal[
    "no_agent_for_role",
    "no_available_agent",
    "addressee_unavailable",
    "ambiguous_addressee",
    "unknown_addressee",
]


class Addressee(Contract):
    written: str  # as the question has it: "Елену", "agent.qa.001", "team=payments"
    status: Literal["found", "ambiguous", "unknown"]
    # Stable names: the agent, a selector's agents, or the namesakes to choose between.
    agents: tuple[str, ...] = ()


class Addressed(NamedTuple):
    """A question with the words that address it taken out. `text` is empty if no more was said."""

    text: str
    addressee: Addressee | None = None


class Alternative(Contract):
    agent_id: str
    priority_score: float
    available: bool


class Assignment(Contract):
    role: Role
    selected_agent: str
    priority_score: float
    role_source: RoleSource = "default"
    role_scores: dict[Role, float] = {}  # noqa: RUF012 (pydantic copies a default)
    # A role in the log that is none of the five, and so left the choice to detection.
    unknown_log_role: str | None = None
    selected_by: SelectedBy = "priority"
    alternative_agents: tuple[Alternative, ...] = ()  # highest priority first
    # The selected agent does not list the question's sub-intent among its capabilities.
    capability_missed: bool = False
    fallback_reason: FallbackReason | None = None
    addressee: Addressee | None = None


class AgentPart(Record, frozen=True, kw_only=True):
    """One agent's share of a coordinated answer."""

    agent: str
    display_name: str = ""
    role: str  # one of the five, or another, such as "organizer"
    task: str
    sub_intent: SubIntent
    status: Literal["done", "partial", "no_evidence"]
    verdict: Verdict
    evidence: tuple[str, ...] = ()  # "path:start-end" of each item
    answer: str = ""  # to a part that is a question of its own
    # Why the coordinator did this part itself.
    fallback_reason: FallbackReason | None = None


class Analysis(Record, frozen=True, kw_only=True):
    """The coordinator's report. Recommendations stay empty until a model writes them."""

    summary: str
    key_aspects: tuple[str, ...]
    recommendations: tuple[str, ...]
    agents_involved: tuple[str, ...]
    confidence: float
    kind: Literal["idea", "incomplete_idea", "several_parts"] = "idea"
    parts: tuple[AgentPart, ...] = ()
    clarifying_questions: tuple[str, ...] = ()
    earlier_ideas: tuple[str, ...] = ()
