"""C5: which tests exercise which symbols."""

from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.code.c5_test_mappings.chains import BY_NAME, BY_REQUEST, has_basis, hops_of
from opora.layers.code.c5_test_mappings.evidence import gather_evidence
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.code.c5_test_mappings.scoring import score, shipped_weights
from opora.layers.code.c5_test_mappings.wording import Weights
from opora.layers.core.rows import Numbers, among_first, pick, sort_rows, stack
from opora.layers.core.table import Table, Tables

LEAST_SCORE = 0.015
TESTS_PER_SYMBOL = 18  # beside those that use it directly
TESTS_PER_FILE = 4  # of those, so that one long test file does not hide the others
_REASONS = ("direct", "entrypoint", "name", "indirect", "wording")
_DIRECT = _REASONS.index("direct")
# Columns of node, doubt (1000 less the score in thousandths, so the best sort first), test, reason.
_Rows = list[Numbers]


class Coverage(NamedTuple):
    symbol_id: str
    test_id: str
    score: float
    reason: str  # direct, entrypoint, name, indirect, wording or measured
    path: str  # of the test
    line: int


C5 = Table("c5_test_mappings", Coverage)


def map_tests(tables: Tables, weights: Weights | None = None) -> pl.DataFrame:
    """Each symbol's best tests, and every test that uses it directly. In order of path."""
    nodes, weights = Nodes(tables), weights or shipped_weights()
    evidence = gather_evidence(tables, nodes, weights)
    scores, reason = score(evidence, nodes, weights), _reasons(evidence.chain)
    doubt = np.rint(1000 * (1 - scores)).astype(np.int32)
    rows = [evidence.node, doubt, evidence.test, reason]
    direct = pick(rows, reason == _DIRECT)
    others = _best(pick(rows, (reason != _DIRECT) & (scores >= LEAST_SCORE)), nodes)
    node, doubt, test, reason = _by_path(stack(direct, others), nodes)
    columns = {
        "symbol_id": nodes.rows["symbol_id"].gather(node),
        "test_id": nodes.rows["symbol_id"].gather(test),
        "score": (1000 - doubt) / 1000,
        "reason": pl.Series(_REASONS).gather(reason),
        "path": nodes.rows["path"].gather(test),
        "line": nodes.rows["line"].gather(test),
    }
    return C5.conform(pl.DataFrame(columns))


def _reasons(chain: Numbers) -> Numbers:
    """Positions in _REASONS."""
    hops = hops_of(chain)
    conditions = {
        "entrypoint": has_basis(chain, BY_REQUEST),
        "wording": hops == 0,
        "indirect": hops > 1,
        "name": has_basis(chain, BY_NAME),
    }
    return np.select([*conditions.values()], [*map(_REASONS.index, conditions)], _DIRECT)


def _best(rows: _Rows, nodes: Nodes) -> _Rows:
    node, doubt, test, reason = rows
    node, file, *rest = sort_rows(node, nodes.files[test], doubt, test, reason)
    spread = sort_rows(*pick((node, *rest), among_first(TESTS_PER_FILE, node, file)))
    return pick(spread, among_first(TESTS_PER_SYMBOL, spread[0]))


def _by_path(rows: _Rows, nodes: Nodes) -> _Rows:
    """As they are staged. Sorting numbers here spares sorting strings there."""
    _, _, test, _ = rows
    _, order = sort_rows(nodes.files[test], np.arange(len(test)))
    return pick(rows, order)
