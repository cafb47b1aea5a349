import pytest

from tests.queries.changes import replay

FIELDS = ("query", "current_file", "expected_sub_intent", "expected_paths")
OF_ONE_ROUTE = f"""
    SELECT {", ".join(FIELDS)} FROM results JOIN diagnostics USING (run, row_key)
    WHERE conversation_id IS NULL AND NOT (report ->> '$.router.general_search')::BOOLEAN
"""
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
        ("sufficient_p_right", 1),
        ("sufficient_coverage", 1),
        ("sufficient_attestation", 0.7),
        ("reliable_test_score", 1),
        ("min_router_confidence", 0.9),
    ],
)
def test_a_point_on_the_curve_is_what_a_replay_gives(sample, setting, value):
    # Where two kinds of evidence compete, another threshold may let the other one win.
    rows = [dict(zip(FIELDS, row, strict=True)) for row in sample.rows(OF_ONE_ROUTE)]
    for run, changed in (("usual", {}), ("strict", {setting: value})):
        lines = (f"{key} = {each}" for key, each in ({"sufficient_p_right": 0.8} | changed).items())
        replay(sample, run, rows, settings="\n".join(["[gate]", *lines]))
    (current,) = sample.column(
        "SELECT threshold FROM gate_thresholds "
        "WHERE run = 'usual' AND is_current AND setting = 'gate.' || ?",
        setting,
    )
    strict, usual = sample.rows(OBSERVED, "strict"), sample.rows(OBSERVED, "usual")

    assert strict != usual
    assert sample.rows(POINT, "usual", setting, value) == strict
    assert sample.rows(POINT, "strict", setting, current) == usual
