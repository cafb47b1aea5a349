import pytest

from tests.queries.changes import replay
from tests.support import SAMPLE

POINT = """
    SELECT answered, answered_wrongly FROM gate_thresholds
    WHERE run = ? AND setting = 'gate.' || ? AND threshold = ?
"""
OBSERVED = """
    SELECT count(*), count(*) FILTER (row_key IN (
        SELECT row_key FROM label_checks WHERE run = $1 AND label <> 'role' AND NOT is_right
    ))
    FROM results
    WHERE run = $1 AND verdict = 'sufficient'
        AND row_key NOT IN (SELECT row_key FROM analyses WHERE run = $1)
"""


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("sufficient_p_right", 0.95),
        ("sufficient_coverage", 1),
        ("sufficient_attestation", 0.7),
        ("reliable_test_score", 1),
        ("min_router_confidence", 0.9),
    ],
)
def test_a_point_on_the_curve_is_what_a_replay_gives(sample, setting, value):
    replay(sample, "strict", SAMPLE / "questions.jsonl", settings=f"[gate]\n{setting} = {value}")
    (current,) = sample.column(
        "SELECT threshold FROM gate_thresholds "
        "WHERE run = 'sample' AND is_current AND setting = 'gate.' || ?",
        setting,
    )
    strict, usual = sample.rows(OBSERVED, "strict"), sample.rows(OBSERVED, "sample")

    assert strict != usual
    assert sample.rows(POINT, "sample", setting, value) == strict
    assert sample.rows(POINT, "strict", setting, current) == usual
