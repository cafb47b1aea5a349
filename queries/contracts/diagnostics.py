"""Why a question got its answer."""

from opora.queries.contracts.answers import ContextAssembly
from opora.queries.contracts.base import Record
from opora.queries.contracts.evidence import Evidence, GateDecision, LayerHits, Target
from opora.queries.contracts.routing import RouterResult


class DiagnosticsReport(Record, frozen=True, kw_only=True):
    # Five lines: intent, target, retrieval, evidence, answer.
    summary: tuple[str, ...]
    router: RouterResult
    targets: tuple[Target, ...] = ()
    layers: tuple[LayerHits, ...] = ()
    ranking: tuple[Evidence, ...] = ()
    gate: GateDecision | None = None
    context: ContextAssembly | None = None
