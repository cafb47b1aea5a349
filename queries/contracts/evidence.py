"""What retrieval is asked for, what it finds, and what the gate makes of that."""

from typing import Literal

from opora.queries.contracts.base import Contract
from opora.queries.contracts.routing import Layer, RouterResult

Verdict = Literal["sufficient", "partial", "insufficient"]
# The part that an item plays in an answer.
Part = Literal[
    "file",
    "definition",
    "member",
    "candidate",
    "usage",
    "callee",
    "test",
    "entrypoint",
    "hop",
    "fact",
    "doc",
    "match",
]


class RetrievalRequest(Contract):
    question: str
    route: RouterResult
    current_file: str | None = None


class Evidence(Contract):
    layer: Layer
    part: Part
    path: str
    start_line: int
    end_line: int
    text: str  # exactly those lines of the file
    score: float
    symbol_id: str | None = None
    title: str = ""  # a qualified name, "POST /orders", or a section's headings
    kind: str = ""  # the kind column of the item's own layer
    detail: str = ""  # a definition's doc, a fact's value, a test mapping's reason, a hop's callee
    ranked_by: str = ""  # why it stands where it does


class Target(Contract):
    """Something that the question names, and what the index has under that name."""

    asked: str
    kind: Literal["symbol", "path", "url", "fact"]
    status: Literal["found", "ambiguous", "misspelt", "absent"]
    # The match; or the candidates of an ambiguous name; or the suggestions for a misspelt one.
    matches: tuple[str, ...] = ()


class LayerHits(Contract):
    layer: Layer
    hits: int  # before the list of evidence was cut to its limit


class RetrievalResult(Contract):
    targets: tuple[Target, ...] = ()
    evidence: tuple[Evidence, ...] = ()  # best first
    layers: tuple[LayerHits, ...] = ()  # every layer that was read, empty ones too
    # For a subject given in words: the share of it that the best evidence covers, and the rest.
    coverage: float | None = None
    uncovered_terms: tuple[str, ...] = ()


class GateCheck(Contract):
    name: str
    passed: bool
    detail: str = ""


class GateDecision(Contract):
    verdict: Verdict
    failure_reasons: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # the names, paths or terms that were not found
    checks: tuple[GateCheck, ...] = ()
    # The figure, 0 to 1, that the gate held against its threshold; 0 or 1 where it has none.
    support: float = 0
