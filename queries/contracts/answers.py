"""What an answer is made from, and what a model made of it."""

from opora.queries.contracts.base import Contract
from opora.queries.contracts.evidence import Evidence, GateDecision, LayerHits, Target
from opora.queries.contracts.routing import Language, SubIntent


class ContextAssembly(Contract):
    budget_chars: int
    used_chars: int
    included: int
    shortened: int
    dropped: int


class EvidenceBundle(Contract):
    sub_intent: SubIntent
    targets: tuple[Target, ...]
    evidence: tuple[Evidence, ...]
    layers: tuple[LayerHits, ...]
    gate: GateDecision
    fast_context: str
    deep_context: str
    assembly: ContextAssembly


class AnswerSynthesisInput(Contract):
    question: str
    language: Language
    bundle: EvidenceBundle


class ModelReply(Contract):
    """What came of sending one prompt down the chain of providers."""

    text: str | None  # none when every provider failed
    provider: str | None  # the kind of the provider that answered
    model: str | None = None
    grounded: bool = False
    error: str | None = None
