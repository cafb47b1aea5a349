"""Evidence and findings written by hand, so that answers are tested apart from retrieval."""

from typing import Any

from opora.queries.answers.bundle import assemble_bundle
from opora.queries.answers.extractive import extractive_answer
from opora.queries.answers.settings import AnswerSettings
from opora.queries.contracts.answers import AnswerSynthesisInput
from opora.queries.contracts.evidence import Evidence, GateDecision, RetrievalResult, Target
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import RetrievalConstraints, RouterResult


def item(part: str, path: str, line: int, text: str, **fields: Any) -> Evidence:
    fields = {"layer": "C1", "score": 1, "end_line": line + text.count("\n"), **fields}
    return Evidence(part=part, path=path, start_line=line, text=text, **fields)


def found(name: str) -> Target:
    return Target(asked=name.rpartition(".")[2], kind="symbol", status="found", matches=(name,))


TOTAL = item(
    "definition",
    "shop/cart.py",
    10,
    'def total(self):\n    """Sum the lines."""\n    return add_tax(sum(self.line_prices))',
    title="shop.cart.Cart.total",
    kind="method",
    detail="Sum the lines.",
)
CHECKOUT = item(
    "usage",
    "shop/orders.py",
    42,
    "    amount = cart.total()",
    title="shop.orders.checkout",
    kind="calls",
    detail="shop.cart.Cart.total",
)


def synthesis(
    sub_intent: str = "EXPLAIN",
    evidence: tuple[Evidence, ...] = (TOTAL, CHECKOUT),
    *,
    question: str = "What does Cart.total do?",
    language: str = "en",
    targets: tuple[Target, ...] = (found("shop.cart.Cart.total"),),
    totals: dict[str, int] | None = None,
    asked: dict[str, Any] | None = None,
    settings: AnswerSettings | None = None,
    **gate: Any,
) -> AnswerSynthesisInput:
    route = RouterResult(
        domain="code",
        intent="CODE_QA",
        sub_intent=sub_intent,
        layers=(),
        confidence=1,
        constraints=RetrievalConstraints(**asked or {}),
    )
    bundle = assemble_bundle(
        route,
        RetrievalResult(targets=targets, evidence=evidence, totals=totals or {}),
        GateDecision(**{"verdict": "sufficient", **gate}),
        settings or AnswerSettings(),
    )
    return AnswerSynthesisInput(question=question, language=language, bundle=bundle)


def answer(*args: Any, **kwargs: Any) -> str:
    return extractive_answer(synthesis(*args, **kwargs))


def finding(*args: Any, **kwargs: Any) -> Finding:
    made = synthesis(*args, **kwargs)
    retrieval = RetrievalResult(targets=made.bundle.targets, evidence=made.bundle.evidence)
    return Finding(
        retrieval=retrieval, gate=made.bundle.gate, answer=extractive_answer(made), synthesis=made
    )
