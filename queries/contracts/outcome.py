"""All that is known about one question in one context."""

from typing import Literal

from opora.queries.contracts.answers import EXTRACTIVE, AnswerSynthesisInput, ModelReply
from opora.queries.contracts.base import Contract, Record
from opora.queries.contracts.evidence import GateDecision, RetrievalResult
from opora.queries.contracts.routing import RouterResult
from opora.queries.contracts.team import Analysis, Assignment


class Query(Contract):
    """A question as the log or the command line gave it."""

    text: str
    current_file: str | None = None
    role: str | None = None
    # The turn before, only where this one names an agent and asks nothing: "Спроси Елену".
    history: tuple[str, ...] = ()
    earlier_ideas: tuple[str, ...] = ()


class Finding(Record, frozen=True, kw_only=True):
    """What retrieval, the gate and the extractive answer made of a routed question."""

    retrieval: RetrievalResult
    gate: GateDecision
    answer: str
    # None where no model may be asked, as for an insufficient verdict.
    synthesis: AnswerSynthesisInput | None = None
    analysis: Analysis | None = None
    reply: ModelReply | None = None
    searches: tuple[ModelReply, ...] = ()  # a model's search terms and chosen lines, in order

    @property
    def answer_source(self) -> str:
        return self.reply.answer_source if self.reply else EXTRACTIVE


class Outcome(Record, frozen=True, kw_only=True):
    asked: Query
    route: RouterResult
    assignment: Assignment
    finding: Finding | None = None  # none with --route-only
    # Set only where the pipeline chose the repository.
    repo: str | None = None
    snapshot_id: str | None = None
    repo_source: Literal["conversation", "inferred"] | None = None
