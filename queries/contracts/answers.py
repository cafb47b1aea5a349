"""What an answer is made from, and what a model made of it."""

from typing import Literal

from msgspec import field

from opora.queries.contracts.base import Contract, Record
from opora.queries.contracts.evidence import Evidence, GateDecision, LayerHits, Part, Target
from opora.queries.contracts.routing import Language, RetrievalConstraints, SubIntent

EXTRACTIVE = "extractive"

Fault = Literal[
    "unreachable",
    "timeout",
    "tls",
    "auth",
    "quota",
    "rate_limited",
    "server_error",
    "not_found",
    "bad_request",
    "malformed",
    "filtered",
    "truncated",
    "empty",
    "over_budget",
]


class ContextAssembly(Record, frozen=True, kw_only=True):
    """How the evidence fitted into the context. Shortened items count as included too."""

    budget_chars: int
    used_chars: int
    included: int
    shortened: int
    dropped: int


class EvidenceBundle(Record, frozen=True, kw_only=True):
    sub_intent: SubIntent
    targets: tuple[Target, ...]
    evidence: tuple[Evidence, ...]
    layers: tuple[LayerHits, ...]
    gate: GateDecision
    fast_context: str  # the targets, the verdict and a line for each item
    deep_context: str  # the items' text
    assembly: ContextAssembly
    path_scope: tuple[str, ...] = ()
    unread_files: tuple[str, ...] = ()
    unread_frameworks: tuple[str, ...] = ()
    constraints: RetrievalConstraints = field(default_factory=RetrievalConstraints)
    totals: dict[Part, int] = field(default_factory=dict)  # before lists were cut to their limits


class Contribution(Record, frozen=True, kw_only=True):
    """One agent's share of an idea, or of a question with several parts."""

    agent: str
    role: str
    task: str
    bundle: EvidenceBundle | None = None


class AnswerSynthesisInput(Record, frozen=True, kw_only=True):
    question: str
    language: Language
    bundle: EvidenceBundle
    # For the coordinator's report only.
    contributions: tuple[Contribution, ...] = ()
    earlier_ideas: tuple[str, ...] = ()


class ProviderFailure(Contract):
    """Why one provider of the chain gave no reply."""

    provider: str
    model: str
    fault: Fault
    detail: str
    resting: bool = False  # it was passed over, having given this fault for earlier questions


class ModelReply(Contract):
    """What came of sending one prompt down the chain of providers."""

    prompt_id: str = ""
    text: str | None  # when every provider failed: a truncated reply, if there was one
    provider: str | None  # the kind of the provider that wrote the text
    model: str | None = None
    fallback: bool = False  # a whole reply came, but not from the chain's first provider
    cached: bool = False
    # Of the request that gave the text, as measured when it arrived, even if it is now cached.
    response_time_s: float | None = None
    # Over every provider that replied, usably or not.
    prompt_tokens: int = 0
    completion_tokens: int = 0
    paid_tokens: int = 0  # those of them that did not come from the cache

    truncated: bool = False
    structure_kept: bool = False
    grounded: bool = False
    unknown_citations: tuple[str, ...] = ()
    unknown_identifiers: tuple[str, ...] = ()
    confidence: float | None = None
    shown: bool = False  # the row's answer is the model's
    extractive_answer: str = ""

    failures: tuple[ProviderFailure, ...] = ()
    error: str | None = None
    retry_suggestion: str | None = None

    @property
    def answer_source(self) -> str:
        return self.provider if self.shown and self.provider else EXTRACTIVE
